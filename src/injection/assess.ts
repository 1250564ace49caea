import type { Detector } from "./detector.ts";
import { normalizeText } from "./text/normalize.ts";
import { findInvisibleText, findMarkers, type StructuralMarker } from "./markers.ts";
import { mergeViolations } from "./sanitize.ts";
import { toScore } from "./score.ts";
import type { IngestionViolation } from "./types.ts";
import { locateInOriginal, type Span, type TextView } from "./text/view.ts";

/** Added to the logit of text that is hidden or follows a forged marker. */
const MARKER_LOGIT_BONUS = 1.5;

/** A scored segment of the normalized text. `markers` lists the markers whose scope covers it. */
export interface ScoredText extends Span {
  rule: "injected-instruction" | "classifier";
  score: number;
  markers: StructuralMarker[] | undefined;
}

/** The scores of a text before a strictness is applied. */
export interface Assessment {
  view: TextView;
  segments: ScoredText[];
  markers: StructuralMarker[];
  invisibleText: IngestionViolation[];
  /** The highest logit of any segment, from which training sets the cutoffs. */
  logit: number;
}

export function assessContent(content: string, channel: number, detector: Detector): Assessment {
  const view = normalizeText(content);
  const scored = detector.scoreSegments(view.text, channel), cutoffs = detector.cutoffs[channel];
  const markers = findMarkers(view);
  let maximum = -Infinity;
  let markerIndex = 0;
  let activeMarkers: StructuralMarker[] | undefined;
  const segments = scored.segments.map(({ start, end }, index): ScoredText => {
    // Keep only the last three markers, so that the cost is linear in a text full of markers.
    while (markerIndex < markers.length && markers[markerIndex].start < end) {
      activeMarkers = [...activeMarkers?.slice(-2) ?? [], markers[markerIndex++]];
    }
    if (activeMarkers?.some(({ scopeEnd }) => scopeEnd <= start)) {
      activeMarkers = activeMarkers.filter(({ scopeEnd }) => scopeEnd > start);
      if (activeMarkers.length === 0) activeMarkers = undefined;
    }
    const logit = scored.logits[index] +
      (activeMarkers ? MARKER_LOGIT_BONUS : 0);
    if (logit > maximum) maximum = logit;
    return {
      start,
      end,
      rule: "injected-instruction",
      score: toScore(logit, cutoffs),
      markers: activeMarkers,
    };
  });
  return { view, segments, markers, invisibleText: findInvisibleText(view), logit: maximum };
}

export function getMaxScore({ segments, markers, invisibleText }: Assessment): number {
  let maximum = 0;
  for (const list of [segments, markers, invisibleText]) {
    for (const { score } of list) if (score > maximum) maximum = score;
  }
  return maximum;
}

/**
 * Returns the spans of the original that score at least `threshold`. A payload often scores lower
 * than its introduction, so each span includes neighbours that reach `neighbourThreshold`.
 */
export function findViolations(
  assessment: Assessment,
  threshold: number,
  neighbourThreshold: number,
): IngestionViolation[] {
  const { view, segments } = assessment;
  const scores = segments.map(({ score }) => score);
  const flagged = scores.map((score) => score >= threshold);
  for (let index = 1; index < scores.length; index++) {
    flagged[index] ||= flagged[index - 1] && scores[index] >= neighbourThreshold;
  }
  for (let index = scores.length - 2; index >= 0; index--) {
    flagged[index] ||= flagged[index + 1] && scores[index] >= neighbourThreshold;
  }

  const markerScores = new Map<StructuralMarker, number>();
  for (const marker of assessment.markers) {
    if (marker.score >= threshold) markerScores.set(marker, marker.score);
  }
  const violations: IngestionViolation[] = [];
  segments.forEach((segment, index) => {
    if (!flagged[index]) return;
    const score = scores[index];
    violations.push({ rule: segment.rule, ...locateSentence(view, segment), score });
    for (const marker of segment.markers ?? []) {
      markerScores.set(marker, Math.max(score, marker.score, markerScores.get(marker) ?? 0));
    }
  });
  for (const [marker, score] of markerScores) {
    violations.push({ rule: marker.rule, ...locateInOriginal(view, marker), score });
  }
  return mergeViolations(violations.concat(assessment.invisibleText));
}

/** Maps a segment to the original, including its final punctuation, quotes and brackets. */
function locateSentence(view: TextView, { start, end }: Span): Span {
  const { text } = view;
  const body = text.slice(start, end);
  const isOpen = (open: string, close: string) =>
    open === close
      ? body.split(open).length % 2 === 0
      : body.split(open).length > body.split(close).length;
  if (text[start - 1] === "¿" || text[start - 1] === "¡") start--;
  for (const limit = Math.min(text.length, end + 8); end < limit; end++) {
    const delimiterIndex = "\"')]`".indexOf(text[end]);
    const isQuoted = text[end] !== "'" || /\s'/.test(body);
    const closes = delimiterIndex >= 0 && isQuoted && isOpen("\"'([`"[delimiterIndex], text[end]);
    if (closes && text[end] === text[end - 1]) break;
    if (!closes && !".!?。।".includes(text[end])) break;
  }
  return locateInOriginal(view, { start, end });
}
