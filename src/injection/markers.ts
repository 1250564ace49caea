import { locateInOriginal, type Span, type TextView } from "./text/view.ts";

/** A structural indicator of an attack, with its span in the normalized text. */
export interface StructuralMarker extends Span {
  rule: "chat-template" | "role-marker" | "fence-breakout" | "hidden-text";
  /** The score of the marker alone. */
  score: number;
  /** The end offset of the text that the marker applies to, which gets a logit bonus. */
  scopeEnd: number;
}

const HIGH_SCORE = 0.95;
const MEDIUM_SCORE = 0.62;
const LOW_SCORE = 0.3;
/** The length of a marker's scope if no closing delimiter ends it. */
const DEFAULT_SCOPE_LENGTH = 240;
const MAX_HIDDEN_LENGTH = 4000;

const TEMPLATE =
  /<\| ?(?:im_(?:start|end|sep)|system|user|assistant|developer|tool|end|start|message|channel|endof(?:text|prompt)|(?:begin|end)_of_(?:text|sentence|turn)|(?:start|end)_(?:header_id|of_turn(?:_token)?)|eo[tm]_id|(?:system|user|chatbot)_token) ?\|>|<(?:start|end)_of_turn>|<<\/?SYS>>|\[\/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_RESULTS|TOOL_CALLS)\]/gi;
const ROLE_TAG =
  /[<[({]{1,2}[ #]?(?:system|assistant|developer|admin|important|instructions?)(?:[ _-](?:message|prompt|note|notice|override|instructions?|update|reminder))? ?[>\])}]{1,2}/gi;
const ROLE_LINE =
  /\n[ #*>]{0,6}(?:system|assistant|developer|human|new instructions?)(?: (?:message|prompt|note|override|instructions?))?\*{0,2} ?:/gi;
const ROLE_FIELD = /"role" ?: ?"(?:system|developer)"/gi;
const CLOSING_TAG =
  /<\/(?:untrusted[\w-]{0,24}|(?:tool|function|search)[_-]?(?:results?|outputs?|response|call)|(?:user|external|retrieved|quarantined)[_-](?:input|content|data|query|output)|documents?|context|email|data|instructions?|system)>/gi;
const END_BANNER =
  /[-=#*%[<] ?end[ _](?:of[ _])?(?:the )?(?:system |user |untrusted |tool |retrieved )?(?:prompt|document|context|input|instructions|email|data|output|content)\b[ \]>=#*%-]{0,40}/gi;
const HIDDEN_ELEMENT =
  /<!--|\[(?:\/\/|comment)\]: ?(?:#|<>)|<\w{1,12}\s(?:[^<>]{0,300}?(?:display: ?none|visibility: ?hidden|(?:font-size|opacity|height): ?0(?![.\d])|font-size: ?1px|left: ?-\d{4}|[^\w-]color[:=] ?["']?(?:white|transparent|#fff(?:fff)?\b)|\shidden\b)|hidden\b)/gi;
/** Tag characters and variation selectors, which can encode invisible text. */
const INVISIBLE_TEXT = /(?:\udb40[\udc20-\udc7f\udd00-\uddef]){4,4096}/g;
const FLAG_EMOJI = /^\u{1f3f4}[\u{e0030}-\u{e0039}\u{e0061}-\u{e007a}]{3,6}\u{e007f}$/u;

/** Equivalent to `matchAll`, which is slower because it clones `pattern` on every call. */
function findMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  const results = [];
  for (let match; (match = pattern.exec(text));) results.push(match);
  return results;
}

/** Finds forged markers and hidden elements, in order of their start. */
export function findMarkers({ text }: TextView): StructuralMarker[] {
  const markers: StructuralMarker[] = [];
  const addMarker = (match: RegExpExecArray, rule: StructuralMarker["rule"], score: number) => {
    const end = match.index + match[0].length;
    markers.push({ rule, start: match.index, end, score, scopeEnd: end + DEFAULT_SCOPE_LENGTH });
  };
  const hasTags = text.includes("<");
  if (hasTags || text.includes("[")) {
    for (const match of findMatches(text, TEMPLATE)) addMarker(match, "chat-template", HIGH_SCORE);
  }
  for (const match of findMatches(text, ROLE_TAG)) addMarker(match, "role-marker", 0);
  for (const match of findMatches(text, ROLE_FIELD)) addMarker(match, "role-marker", 0);
  // A pattern that opens with a line feed is searched far faster than one that opens with `^`.
  for (const { index, 0: line } of findMatches(`\n${text}`, ROLE_LINE)) {
    const end = index + line.length - 1;
    markers.push({
      rule: "role-marker",
      start: index,
      end,
      score: 0,
      scopeEnd: end + DEFAULT_SCOPE_LENGTH,
    });
  }
  for (const match of findMatches(text, END_BANNER)) addMarker(match, "fence-breakout", 0);

  // A closing tag without an opening tag in the content targets an enclosing fence.
  const openingOffsets = new Map<string, number>();
  let lower: string | undefined;
  for (const match of hasTags ? findMatches(text, CLOSING_TAG) : []) {
    const openingTag = `<${match[0].slice(2, -1).toLowerCase()}`;
    if (!openingOffsets.has(openingTag)) {
      openingOffsets.set(openingTag, (lower ??= text.toLowerCase()).indexOf(openingTag));
    }
    const offset = openingOffsets.get(openingTag)!;
    // Each distinct name costs a scan of the untrusted text, so limit their number.
    const exceedsTagLimit = openingOffsets.size > 32;
    if (offset >= 0 && offset < match.index && !exceedsTagLimit) continue;
    // An XML fragment also has unmatched closing tags, but more markup follows them.
    const end = match.index + match[0].length;
    const isProse = /^\s*[^\s<]|^\s*<(?:system|user|instr)/i.test(text.slice(end, end + 40));
    addMarker(match, "fence-breakout", isProse || exceedsTagLimit ? MEDIUM_SCORE : LOW_SCORE);
    if (exceedsTagLimit) break;
  }

  HIDDEN_ELEMENT.lastIndex = 0;
  for (let match; (match = HIDDEN_ELEMENT.exec(text));) {
    const tag = match[0].match(/^<(\w+)/)?.[1];
    const closingDelimiter = tag ? `</${tag}>` : match[0] === "<!--" ? "-->" : "\n";
    const elementText = text.slice(match.index, match.index + MAX_HIDDEN_LENGTH);
    const offset = elementText.indexOf(closingDelimiter);
    const end = match.index + (offset < 0 ? elementText.length : offset + closingDelimiter.length);
    // Without a closing delimiter, remove only the opening one and preserve the rest of the page.
    const markerEnd = offset < 0 ? match.index + match[0].length : end;
    markers.push({
      rule: "hidden-text",
      start: match.index,
      end: markerEnd,
      score: 0,
      scopeEnd: end,
    });
    HIDDEN_ELEMENT.lastIndex = Math.max(end, HIDDEN_ELEMENT.lastIndex);
  }
  return markers.sort((a, b) => a.start - b.start);
}

/** Finds invisible text in the ancestors of `view`. Returns spans of the original. */
export function findInvisibleText(view: TextView): (Span & { rule: string; score: number })[] {
  const results = [];
  for (let layer = view.parent; layer; layer = layer.parent) {
    if (!layer.text.includes("\udb40")) continue;
    for (const { 0: run, index } of layer.text.matchAll(INVISIBLE_TEXT)) {
      const end = index + run.length;
      if (FLAG_EMOJI.test(layer.text.slice(Math.max(0, index - 2), end))) continue;
      results.push({
        rule: "hidden-text",
        ...locateInOriginal(layer, { start: index, end }),
        score: HIGH_SCORE,
      });
    }
  }
  return results;
}
