import { createBuiltInDetectors } from "../../guard/detectors/built-in.ts";
import type { DetectorFactory } from "../../guard/detectors/factory.ts";
import type { TextGuardOptions } from "../../guard/types.ts";
import type { Hit } from "../../rules/types.ts";
import { listKeysAndValues } from "../json.ts";
import type { ConversationState } from "../tool-guard/state.ts";
import { type Substitution, VariableFiller } from "./variable-filler.ts";

type Stages = readonly (readonly DetectorFactory[])[];

/** The first delimiter inside a URL, which distinguishes it from the preceding markup. */
const URL_DELIMITER = /[\\/.?#&]|\w:/;
const HTTP_URL = /https?:\/\/[^\s"'<>\\\]]+/gi;

/**
 * Returns the stages for one text of an answer. Variables are filled first, so that `stages` scan
 * the text as the user will see it. If `isStreamed`, each filled reference is recorded.
 */
export function createAnswerStages(
  conversation: ConversationState,
  stages: Stages,
  options: TextGuardOptions,
  isStreamed: boolean,
): Stages {
  const valueOffsets: number[] = [];
  let firstRestrictedOffset = Infinity;
  /** The tokens in URLs that a tool returned, such as that of a password reset link. */
  const urlTokens = new Set<string>();
  let originalUrls: Set<string> | undefined;

  function recordSubstitution({ reference, variable, text, offset }: Substitution): void {
    valueOffsets.push(offset);
    if (variable.label.readers) firstRestrictedOffset = Math.min(firstRestrictedOffset, offset);
    if (isStreamed) conversation.streamedReferences.add(reference);
    for (const [url] of text.matchAll(HTTP_URL)) {
      // The quarantined model may quote a URL, but could also write a secret into one of its own.
      const isOriginal = variable.origin !== undefined ||
        (originalUrls ??= collectOriginalUrls(conversation)).has(trimPunctuation(url));
      if (isOriginal) { for (const token of listUrlTokens(url)) urlTokens.add(token); }
    }
  }

  const filler: DetectorFactory = {
    rules: [],
    isRestorer: true,
    jsonMode: "decoded",
    open: (report, _isFragment, baseOffset = 0) =>
      new VariableFiller(conversation.variables, report, -baseOffset, recordSubstitution),
  };

  /** A model that has read untrusted text or restricted data can write that data into a link. */
  function isUnsafeLink({ start, end }: Hit, getText: (start: number, end: number) => string) {
    const { sources, readers } = conversation.context;
    if (sources.length > 0 || readers || end > firstRestrictedOffset) return true;
    // Markup can extend a URL past a space, or encode it with entities.
    const lastOffset = findLastOffsetBefore(valueOffsets, end);
    if (lastOffset <= start) return false;
    const delimiterOffset = getText(start, lastOffset).search(URL_DELIMITER);
    return delimiterOffset >= 0;
  }

  const isUrlToken = ({ rule, value }: Hit) =>
    rule.category === "secret" && (rule.severity !== "critical" || rule.id === "jwt") &&
    urlTokens.has(value!);
  const exemptUrlTokens = (factory: DetectorFactory): DetectorFactory => ({
    ...factory,
    open: (report, ...rest) => factory.open((hit) => isUrlToken(hit) || report(hit), ...rest),
  });

  return [
    [filler],
    ...options.allowedLinks ? [] : [[createLinkFactory(options, isUnsafeLink)]],
    ...stages.with(0, stages[0].map(exemptUrlTokens)),
  ];
}

/** Finds every link, and reports those for which `isUnsafe` returns true. */
function createLinkFactory(
  { allowedImages }: TextGuardOptions,
  isUnsafe: (hit: Hit, getText: (start: number, end: number) => string) => boolean,
): DetectorFactory {
  const [factory] = createBuiltInDetectors({ allowedImages, allowedLinks: [] }).outputStage;
  return {
    rules: factory.rules,
    jsonMode: factory.jsonMode,
    open(report, ...rest) {
      // The text from `textOffset` on, in which a hit can still start.
      let text = "", textOffset = 0;
      const getText = (start: number, end: number) =>
        text.slice(Math.max(0, start - textOffset), end - textOffset);
      const detector = factory.open((hit) => isUnsafe(hit, getText) && report(hit), ...rest)!;
      const pushText = detector.push.bind(detector);
      detector.push = (chunk) => {
        text += chunk;
        pushText(chunk);
        const discardedLength = Math.min(detector.firstPendingOffset - textOffset, text.length);
        if (discardedLength <= 0) return;
        text = text.slice(discardedLength);
        textOffset += discardedLength;
      };
      return detector;
    },
  };
}

function collectOriginalUrls({ variables }: ConversationState): Set<string> {
  return new Set(
    [...variables.byName.values()].filter(({ origin }) => origin !== undefined)
      .flatMap(({ value }) => listKeysAndValues(value))
      .flatMap((text) => text.match(HTTP_URL) ?? []).map(trimPunctuation),
  );
}

/** Lists each path segment and parameter value, also without trailing punctuation. */
function listUrlTokens(url: string): string[] {
  return url.split(/[/&#]/).slice(2).flatMap((part) => {
    const token = part.slice(part.indexOf("=") + 1);
    return [token, trimPunctuation(token)];
  });
}

function trimPunctuation(text: string): string {
  let end = text.length;
  while (end > 0 && ".,;:!)".includes(text[end - 1])) end--;
  return text.slice(0, end);
}

/** Returns the largest of the ascending `offsets` that is below `limit`, or -1. */
function findLastOffsetBefore(offsets: number[], limit: number): number {
  let low = 0, high = offsets.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (offsets[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return offsets[low - 1] ?? -1;
}
