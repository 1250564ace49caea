import { removeInvisible } from "../shared/text/invisible.ts";
import { HAN, MYANMAR, THAI_AND_LAO, TIBETAN } from "../shared/text/scripts.ts";
import { createRuleFactory, regex } from "./rule-factory.ts";
import type { PatternRule } from "./types.ts";

// Bodies of character classes. They use ranges, because large Unicode properties compile slowly.
const SELECTOR = "\\ufe00-\\ufe0f\\u180b-\\u180d\\u180f\\u{e0100}-\\u{e01ef}";
const BIDI_CONTROL = "\\u202a-\\u202e\\u2066-\\u2069";
const BIDI_MARK = "\\u061c\\u200e\\u200f";
const JOINER = "\\u200c\\u200d";
/** Invisible characters that some scripts need after a letter. */
const ORTHOGRAPHIC = "\\u034f\\u115f\\u1160\\u180e";
/** Hebrew, Arabic, the scripts of South and South-East Asia, and Mongolian. */
const JOINING_SCRIPTS =
  "\\u0590-\\u061b\\u061d-\\u109f\\u1780-\\u17b3\\u17b6-\\u180a\\u1810-\\u1cff" +
  "\\ua800-\\uabff\\ufb1d-\\ufdff\\ufe70-\\ufefc";
/** Scripts in which U+200B separates words. The Khmer range omits its two invisible vowels. */
const UNSPACED_SCRIPTS = `${THAI_AND_LAO}${TIBETAN}${MYANMAR}\\u1780-\\u17b3\\u17b6-\\u17ff`;
const EMOJI = "\\u2190-\\u2bff\\u{1f000}-\\u{1faff}";

/**
 * Creates the rules for invisible characters. Each match starts at the first character that is
 * invalid in its context and includes the rest of the run, so removal never creates a new run.
 */
export function createHiddenTextRules(): PatternRule[] {
  const invisible = "\\p{DI}";
  /** An invisible character that no script needs, and that no other rule matches. */
  const nonOrthographic =
    `(?![${SELECTOR}${BIDI_CONTROL}${BIDI_MARK}${JOINER}${ORTHOGRAPHIC}\\xad\\u200b\\ufeff\\u{e0000}-\\u{e007f}])${invisible}`;
  const visible = `[^\\n${invisible}]`;
  const afterNoLetter = `(?<![^\\0-\\x7f${invisible}])`;
  const createRule = (name: string, firstCharacter: RegExp, overrides?: Partial<PatternRule>) =>
    createRuleFactory("hidden-text", "high")(
      name,
      regex("u")`${firstCharacter}${invisible}*(?!${invisible})`,
      {
        matchesInvisible: true,
        omitsMarker: true,
        ...overrides,
      },
    );
  const zeroWidth = regex(
    "u",
  )`${nonOrthographic}|(?<=[^\n"'\x60])\ufeff|(?<=[^])\ufeff${invisible}
    |${afterNoLetter}[${ORTHOGRAPHIC}]|[\xad\u200b${ORTHOGRAPHIC}]${invisible}|(?<![${UNSPACED_SCRIPTS}])\u200b
    |(?<![${JOINING_SCRIPTS}])([${JOINER}]${invisible}
    |(\u200c|(?<![${EMOJI}])\u200d(?![${EMOJI}]))(?![${JOINING_SCRIPTS}]))
    |[${BIDI_MARK}]${invisible}{2}|(?<=[A-Za-z])[${BIDI_MARK}](?=[A-Za-z]|${invisible})`;
  return [
    createRule("Tag characters", /\u{1f3f4}?[\u{e0000}-\u{e007f}]/u, {
      locateSpans: locateTagsOutsideFlag,
    }),
    createRule(
      "Variation selectors",
      regex("u")`(?<=${invisible})[${SELECTOR}]|(?<![${HAN}])[\u{e0100}-\u{e01ef}]
    |(?![\ufe0e\ufe0f])(${afterNoLetter}|[${SELECTOR}])[${SELECTOR}]`,
    ),
    // A short visible text in balanced isolates is how a name is embedded in another direction.
    createRule("Bidi control", /./, {
      pattern: regex("u")`((?<![\w=${invisible}-])|(?<=\u2069))[\u2066-\u2068]
    (${visible}([${JOINER}\ufe0f]${visible})?){1,100}\u2069|[${BIDI_CONTROL}]${invisible}*`,
      validate: (run) => removeInvisible(run) === "",
    }),
    // A single character between quotes is a string literal in source code, so it is kept.
    createRule(
      "Zero-width characters",
      regex("u")`(?<!["'\x60])${zeroWidth}|${zeroWidth}(?!["'\x60])`,
    ),
  ];
}

/**
 * Only the flags of England, Scotland and Wales render. Any other tag sequence could encode text.
 */
function locateTagsOutsideFlag(run: string): [number, number][] {
  const decoded = run.replace(/\udb40([\udc00-\udc7f])/g, (_, tag: string) => {
    return String.fromCharCode(tag.charCodeAt(0) & 0x7f);
  });
  const flagLength = /^🏴gb(eng|sct|wls)\x7f/.test(decoded) ? 14 : run.startsWith("🏴") ? 2 : 0;
  return flagLength < run.length ? [[flagLength, run.length]] : [];
}
