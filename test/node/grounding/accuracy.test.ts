import { expect, test } from "vitest";
import { verifyAgainstContext } from "../../../src/grounding/mod.ts";
import {
  computeMean,
  computeMetrics,
  type Outcome,
  readGroundingRows,
} from "../../../tools/grounding/rows.ts";
import { dataDirectory } from "../../support/data.ts";

// Fails when the features change and the weights are not retrained.
test.skipIf(!dataDirectory)("the shipped weights keep their accuracy on dev", async () => {
  const outcomes: Outcome[] = [];
  for (const { claim, context, source, supported } of readGroundingRows("dev")) {
    const { ok } = await verifyAgainstContext(claim, { context });
    outcomes.push({ source, supported, accepted: ok, score: +ok });
  }
  const metrics = computeMetrics(outcomes);
  expect(computeMean([...metrics.values()].map(({ balanced }) => balanced))).toBeGreaterThan(71.3);
  expect(metrics.get("ragtruth-answers")!.accepted).toBeGreaterThan(77.5);
}, 60_000);
