import type { Span } from "./find-spans.ts";
import type { KnownValue } from "./known-values.ts";
import {
  IN_MODEL_TURN,
  IN_SUMMARY,
  IS_SIGNED,
  mapTexts,
  type PathMatcher,
  type TextVisitor,
} from "./map-texts.ts";
import { compareSpans, PLACEHOLDER, type PlaceholderMap } from "./placeholder-map.ts";
import type { Finding } from "../guard/types.ts";

/** A span to mask. One with neither a rule nor a known value is a literal placeholder. */
type Candidate = Pick<Span, "start" | "end"> & Partial<Span> & { known?: KnownValue };

/** Values are restored after the scan, so a masked value must contain no markup characters. */
const FREE_OF_MARKUP = /[^\s<>[\]`\\](?:[^<>[\]`\\\r\n]*[^\s<>[\]`\\])?/g;

/**
 * Masks `request` in two passes, because a value found through its label may also occur earlier
 * without one.
 *
 * A provider's signature covers everything before its block, so that prefix must be masked as it was
 * when the provider signed it. The first pass records how many values were known at each signed
 * block, and the second applies no later value to the text before it.
 *
 * @returns The masked copy, and a finding for each masked span.
 */
export function maskRequest(
  request: unknown,
  [
    values,
    maskRestoredValues,
    checkpoints,
    findKnownValues,
    getPlaceholder,
    getOrCreatePlaceholder,
  ]: PlaceholderMap,
  findSpans: TextVisitor<Span[]>,
  isSelected: PathMatcher,
): [unknown, Finding[]] {
  const initialValues = new Set(typeof request === "string" ? [] : values.keys());
  const limits: number[] = [];
  let findings: Finding[] = [], signedBlockCount = 0;

  function maskText(text: string, flags: number, key: string, path: string): string {
    const limit = limits[signedBlockCount] ?? Infinity;
    const candidates: Candidate[] = [];
    for (const { 0: literal, index: start } of text.matchAll(PLACEHOLDER)) {
      const placeholder = literal.replaceAll("\\", "");
      if (!values.has(placeholder)) values.set(placeholder, placeholder);
      // Text that collides with a placeholder is masked, so that it is not restored to a value. In a
      // request, the placeholder of an earlier call is one that was not restored.
      const collides = values.get(placeholder) !== placeholder &&
        (!initialValues.has(placeholder) || getPlaceholder(literal, limit));
      if (collides && !(flags & IN_MODEL_TURN)) {
        candidates.push({ start, end: start + literal.length });
      }
    }
    if (flags & IS_SIGNED) {
      return flags & IN_SUMMARY ? text : maskRestoredValues(text, limit);
    }
    const spans = candidates.concat(
      findSpans(text, flags, key, path),
      findKnownValues(text, limit),
    ).sort(compareSpans);
    let masked = "", copiedOffset = 0;
    for (let index = 0; index < spans.length;) {
      const span = spans[index], { start, rule, category = "personal", severity = "low" } = span;
      let { end, known } = span;
      // A digit right after a placeholder would become part of its number.
      do {
        for (; spans[index]?.start < end; index++) {
          end = Math.max(end, spans[index].end);
          known ??= spans[index].known;
        }
      } while (/^v?\d/.test(text.slice(end, end + 2)) && ++end);
      const kind = rule ? getPlaceholderKind(rule) : known?.[0] ?? "TEXT";
      const maskValue = (value: string) => getOrCreatePlaceholder(value, kind);
      const value = text.slice(start, end);
      // A known value stays whole across a line break, which a guard restores as a space.
      const isWhole = kind === "TEXT" ? end === span.end : known && !/[<>[\]`\\]/.test(value);
      masked += text.slice(copiedOffset, start) +
        (isWhole ? maskValue(value) : value.replace(FREE_OF_MARKUP, maskValue));
      copiedOffset = end;
      if (!rule && !known) continue;
      findings.push({
        rule: rule ?? "known-value",
        category,
        severity,
        action: "redact",
        start,
        end,
        message: "Masked by the vault",
      });
    }
    return masked + text.slice(copiedOffset);
  }

  function runPass(): unknown {
    findings = [];
    signedBlockCount = 0;
    return mapTexts(request, maskText, isSelected, (signature) => {
      const key = `${signedBlockCount} ${signature.slice(-24)}`;
      if (!checkpoints.has(key)) checkpoints.set(key, values.size);
      limits[signedBlockCount++] = checkpoints.get(key)!;
    });
  }

  const masked = runPass();
  const isFinal = masked === request || (values.size === initialValues.size && !signedBlockCount);
  return [isFinal ? masked : runPass(), findings];
}

function getPlaceholderKind(id: string): string {
  return id.replace(/-(?:address|number)$/, "").replace(/[^a-z]/gi, "").slice(0, 16)
    .toUpperCase() || "VALUE";
}
