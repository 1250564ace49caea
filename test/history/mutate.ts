import { expect } from "vitest";
import {
  assertValidContinuation,
  ContinuationValidationError,
  validateContinuation,
} from "../../mod.ts";
import type { Random } from "../support/random.ts";
import { cloneViaJson } from "./samples.ts";

const MARKER = "forged text";
const FIELDS = [
  "content",
  "text",
  "name",
  "reasoning_content",
  "refusal",
  "providerOptions",
  "extra",
  "__proto__",
];
const UNEXPECTED_VALUES = [
  null,
  7,
  true,
  [],
  {},
  "system",
  "assistant",
  "tool",
  "output-available",
  "approval-responded",
];

type JsonObject = Record<string, unknown>;

function listProperties(
  value: unknown,
  properties: [JsonObject, string][] = [],
): [JsonObject, string][] {
  if (typeof value !== "object" || !value) return properties;
  for (const [key, item] of Object.entries(value)) {
    properties.push([value as JsonObject, key]);
    listProperties(item, properties);
  }
  return properties;
}

function mutate(history: unknown[], random: Random): unknown[] {
  const copy = cloneViaJson(history);
  for (let count = 1 + random.nextInteger(2); count > 0 && copy.length; count--) {
    const properties = listProperties(copy);
    const [parent, key] = random.pick(properties);
    const value = parent[key];
    const array = Array.isArray(parent) ? parent : undefined;
    const [sourceParent, sourceKey] = random.pick(properties);
    const kind = random.nextInteger(6);
    if (kind === 0) parent[key] = typeof value === "string" ? `${value} ${MARKER}` : MARKER;
    else if (kind === 1) parent[key] = cloneViaJson(random.pick(UNEXPECTED_VALUES));
    else if (kind === 2) array ? array.splice(Number(key), 1) : delete parent[key];
    else if (kind === 3) parent[key] = cloneViaJson(sourceParent[sourceKey]);
    else if (array) array.splice(random.nextInteger(array.length + 1), 0, cloneViaJson(value));
    else {Object.defineProperty(parent, random.pick(FIELDS), {
        value: MARKER,
        enumerable: true,
        writable: true,
        configurable: true,
      });}
  }
  return copy;
}

/** The messages without client-writable content, computed independently of the validator. */
function extractServerContent(messages: unknown[]): string[] {
  const responseFields = new Set(["state", "output", "errorText", "approved", "reason"]);
  return (messages as JsonObject[])
    .filter(({ role, type }) =>
      role ? role !== "user" && role !== "tool" : !/_(output|response)$/.test(`${type}`)
    )
    .map((message) =>
      JSON.stringify(message, (key, value) => responseFields.has(key) ? undefined : value)
    );
}

/**
 * Mutates `validRequest` at random. Each mutation must be rejected or leave `record` unchanged.
 * Returns the number of rejections.
 */
export function expectMutationsHarmless(
  record: unknown[],
  validRequest: unknown[],
  random: Random,
  roundCount: number,
): number {
  const originalJson = JSON.stringify(record);
  const serverContent = extractServerContent(record);
  const pendingApprovals = originalJson.match(/approval.request/g)?.length ?? 0;
  let rejectedCount = 0;
  for (let round = 0; round < roundCount; round++) {
    const incoming = mutate(validRequest, random);
    const verdict = validateContinuation(record, incoming, { clientTools: "*" });
    if (!verdict.ok) {
      rejectedCount++;
      continue;
    }
    const retained = extractServerContent(verdict.messages);
    expect(retained).toEqual(serverContent.slice(0, retained.length));
    // Only the record's last message can be updated in place.
    const immutableCount = Math.min(Math.max(0, record.length - 1), verdict.messages.length);
    expect(verdict.messages.slice(0, immutableCount).every((message, i) => message === record[i]))
      .toBe(
        true,
      );
    expect(verdict.approvals.length).toBeLessThanOrEqual(pendingApprovals);
    if (JSON.stringify(verdict.messages).includes(MARKER)) continue;
    const visible = JSON.stringify(
      incoming,
      (key, value) => /^(metadata|parsed.*|cache_control)$/.test(key) ? undefined : value,
    );
    if (visible.includes(MARKER)) {
      expect(() => assertValidContinuation(record, incoming), visible).toThrow(
        ContinuationValidationError,
      );
    }
  }
  expect(JSON.stringify(record)).toBe(originalJson);
  return rejectedCount;
}
