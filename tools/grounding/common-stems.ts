import { SourceIndex } from "../../src/grounding/sources/sources.ts";
import { computeMean, type Row } from "./rows.ts";

/** The number of stems in each frequency band, the most frequent first. */
const BAND_SIZES = [40, 80, 160, 300, 500, 900, 1300];
/** A stem must occur in this many sources, which excludes the topics and names of one data set. */
const MIN_SOURCE_COUNT = 4;

/** The commonest stems of the training contexts, a band on each line. */
export function findCommonStems(rows: Row[]): string {
  const frequencies = new Map<string, Map<string, number>>();
  const names = [...new Set(rows.map(({ source }) => source))];
  for (const source of names) {
    const counts = new Map<string, number>();
    let total = 0;
    for (
      const context of new Set(
        rows.filter((row) => row.source === source).map((row) => row.context),
      )
    ) {
      const index = new SourceIndex(context);
      const tokens = index.segments.flatMap((_, id) => index.getSentence(id).tokens);
      for (
        const key of new Set(
          tokens.filter(({ name, quantity }) => !name && !quantity).map(({ term }) => term.key),
        )
      ) {
        counts.set(key, (counts.get(key) ?? 0) + 1);
        total++;
      }
    }
    for (const [key, count] of counts) {
      frequencies.set(key, (frequencies.get(key) ?? new Map()).set(source, count / total));
    }
  }
  const ranked = [...frequencies].filter(([key, bySource]) =>
    /^[a-z]{2,}$/.test(key) && bySource.size >= MIN_SOURCE_COUNT
  ).map(([key, bySource]) => ({
    key,
    share: computeMean(names.map((name) => Math.sqrt(bySource.get(name) ?? 0))),
  })).sort((a, b) => b.share - a.share).map(({ key }) => key);
  return BAND_SIZES.map((size) => ranked.splice(0, size).sort().join(" ")).join("\n");
}
