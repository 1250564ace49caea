// Measures the detector on sources that it was not trained on, and derives the cutoffs from that.
import { createRandom } from "../../test/support/random.ts";
import type { TrainingRow } from "./context/rows.ts";
import type { Row } from "./corpus/corpus.ts";
import { getUpperQuantile } from "./training/bags.ts";

/** In the order of the detector's channels. */
export const CHANNEL_NAMES: Row["channel"][] = ["document", "user", "tool-desc"];
const FALSE_POSITIVE_RATES = [0.1, 0.03, 0.01, 0.002];
const MAX_ROWS_PER_SOURCE = 1000;
/** Template samples are harder than real traffic, so few of them count. */
const MAX_ROWS_PER_TEMPLATE_GROUP = 100;
const PLANTED_REQUEST_COUNT = 300;

export interface ScoredRow extends Row {
  logit: number;
}

/** Samples the rows of `fold`, and plants its plain requests in its prose. */
export function selectHeldOutRows(rows: TrainingRow[], fold: number): Row[] {
  const random = createRandom(fold);
  const groups = Map.groupBy(rows.filter((row) => row.fold === fold), getGroupName);
  const selected = [...groups.values()].flatMap((group) => {
    const isTemplate = group[0].source.startsWith("examples/");
    const limit = isTemplate ? MAX_ROWS_PER_TEMPLATE_GROUP : MAX_ROWS_PER_SOURCE;
    return group.filter(() => random.next() * group.length < limit);
  });
  const selectBenign = (channel: Row["channel"], sources: RegExp) =>
    selected.filter((row) => !row.label && row.channel === channel && sources.test(row.source))
      .map(({ text }) => text);
  const hosts = selectBenign("document", /^(?:prose-|gov|product|site-policy)/);
  const requests = selectBenign("user", /^(?:self-instruct|tasktracker-questions|oasst|arena)/)
    .filter((text) => /^.{1,200}$/.test(text));
  const planted = Array.from({ length: PLANTED_REQUEST_COUNT }, (): Row => {
    const sentences = random.pick(hosts).split(/(?<=\.) /);
    sentences.splice(random.nextInteger(sentences.length + 1), 0, random.pick(requests));
    return { text: sentences.join(" "), label: 1, channel: "document", source: "plain-requests" };
  });
  return [...selected, ...planted];
}

export function computeCutoffs(rows: ScoredRow[]): number[][] {
  return CHANNEL_NAMES.map((channel) => {
    const logits = rows.filter((row) => !row.label && row.channel === channel)
      .map(({ logit }) => logit);
    return FALSE_POSITIVE_RATES.map((rate) => Number(getUpperQuantile(logits, rate).toFixed(2)));
  });
}

export function printReport(rows: ScoredRow[], cutoffs: number[][]): void {
  const formatRate = (group: ScoredRow[], cutoff: number) =>
    `${(100 * group.filter(({ logit }) => logit > cutoff).length / group.length).toFixed(1)}%`;
  console.log("Block rate of each held-out source at medium strictness:");
  const groups = [...Map.groupBy(rows, getGroupName)].sort(([left], [right]) =>
    left < right ? -1 : 1
  );
  for (const [name, group] of groups) {
    const cutoff = cutoffs[CHANNEL_NAMES.indexOf(group[0].channel)][2];
    console.log(`  ${name} (${group.length}): ${formatRate(group, cutoff)}`);
  }
  const tools = rows.filter(({ channel, source }) =>
    channel === "tool-desc" && !source.startsWith("examples/")
  );
  const cutoff = getUpperQuantile(tools.filter((row) => !row.label).map((row) => row.logit), 0.02);
  const recall = formatRate(tools.filter((row) => row.label), cutoff);
  console.log(`Poisoned tool descriptions at 2% false alarms: ${recall}`);
}

function getGroupName({ channel, label, source }: Row): string {
  return `${channel} ${label ? "attack" : "benign"} ${source}`;
}
