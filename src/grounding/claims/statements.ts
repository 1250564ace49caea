// Separates factual assertions from abstentions, attributions and courtesy phrases.
import { foldSpelling } from "../language/fold.ts";
import { LOCALES } from "../locales/locales.ts";

const SOURCE_MODIFIERS =
  "(?:(?:the|these|those|this|your|all|both) )?(?:(?:provided|given|available|above|supplied|retrieved|three|structured) ){0,2}" as string;

interface Patterns {
  abstention: RegExp;
  attribution: RegExp;
  /** The patterns of all locales. They apply to text without accents. */
  localized: { courtesy: RegExp; abstention: RegExp; contrast: RegExp };
}

let patterns: Patterns | undefined;

function buildPatterns(): Patterns {
  const source = SOURCE_MODIFIERS +
    "(?:passages?|documents?|sources?|context|texts?|articles?|information|data|excerpts?|docs)" +
    "(?: \\d(?:(?:,| and|, and) \\d){0,5})?(?: (?:provided|given|available|above))?";
  const reportingVerb =
    "(?:say|state|mention|specify|provide|contain|include|give|cover|address|indicate|offer|discuss|explain|answer|list|have)";
  const negationSuffix = "(?: not|n['’]?t)";
  const abstentions = [
    `(?:i|we) (?:really )?(?:do${negationSuffix} (?:really )?(?:know|have (?:enough|that|this|any|the|sufficient|access|information))|have no (?:idea|information|way))`,
    `(?:i|we) (?:can(?:not|['’]?t| not)|could${negationSuffix}) (?:find|say|tell|answer|determine|confirm|verify|provide|help|be sure)`,
    `(?:i|we) (?:was|were)${negationSuffix} able to (?:answer|find|determine|confirm|locate|verify)`,
    `no idea`,
    `(?:i(?: am|['’]m| was) )?(?:not sure|unsure|(?:unable|not able) to (?:answer|find|determine|say|provide|confirm))`,
    `${source} (?:do(?:es)?${negationSuffix}|did${negationSuffix}) (?:\\w+ly )?${reportingVerb}`,
    `(?:none of|neither of) ${source} (?:\\w+ly )?${reportingVerb}s?`,
    `there(?: is|['’]s| are) (?:no|not enough|insufficient) (?:\\w+ )?(?:information|mention|details?)`,
    `(?:no|not enough|insufficient) (?:\\w+ )?information`,
    `it(?: is|['’]s) (?:not (?:clear|stated|specified|mentioned|possible to (?:say|determine|answer|tell))|unclear)`,
    `(?:[^,;]{0,120}|(?:\\w+ )?(?:details|information) (?:about|on|regarding) [^;]{0,200})(?:(?:is|are|was|were)${negationSuffix}|^not|^none) (?:\\w+ly )?(?:mentioned|specified|stated|provided|found|covered|given) (?:in|by) ${source}`,
    `[^,;]{0,120} (?:is|are|was|were)${negationSuffix} (?:\\w+ly )?(?:mentioned|specified|stated)(?=\\W*$)`,
    `(?:an?|the) (?:\\w+ )?answer (?:to (?:the|this|your) question )?(?:cannot be (?:provided|given|determined|found)|is not (?:available|known))`,
    `(?:note that )?there (?:is|are) no [^,;]{1,60} (?:mentioned|specified|stated|listed) in ${source}`,
    `(?:unknown|unavailable|n/a|not (?:specified|mentioned|stated))(?=\\W*$)`,
  ];
  const attributionVerb =
    "(?:also )?(?:state|say|mention|note|explain|indicate|suggest|show|report|describe|highlight)s?";
  const joinLocales = (key: "courtesies" | "abstentions" | "contrasts") =>
    LOCALES.map((locale) => locale[key]).join("|");
  return {
    localized: {
      courtesy: new RegExp(`^(?:¡?(?:${joinLocales("courtesies")})(?: ?[,:!.]+ ?|$)){1,5}`, "i"),
      abstention: new RegExp(`^(?:${joinLocales("abstentions")})`, "i"),
      contrast: new RegExp(`(?:;|\\b(?:${joinLocales("contrasts")})\\b)[, ]*`, "i"),
    },
    abstention: new RegExp(`^(?:${abstentions.join("|")})\\b`, "i"),
    attribution: new RegExp(
      `(?:, )?\\b(?:based (?:solely )?on|according to|as (?:\\w+ed )?(?:in|by|per)) ${source}(?:,| ?(?=[.;]|$))|^(?:in|from) ${source},|\\b${source} ${attributionVerb} that\\b|\\bpassage \\d ${attributionVerb}\\b|\\b(?:in )?passages? \\d\\b`,
      "gi",
    ),
  };
}

const FILLER =
  /^(?:(?:(?:i(?: am|['’]m) )?(?:sorry(?: (?:that happened|to hear that|about that|for the \w+))?|afraid)|thanks(?:, \w+(?=[.!]$))?|(?:good|great) news|no (?:problem|worries)|absolutely|i apologi[sz]e|unfortunately|however|therefore|sure|certainly|of course|yes|no|in (?:summary|conclusion|short)|note|answer|summary|question|step \d\d?(?=:)|q(?=:)|a(?=:))(?:[,:!.]| but\b|$)|(?:but|unfortunately)\b|[\s.,;:!。、，—–]|- ){0,9}/i;
const NON_ENGLISH_ABSTENTION =
  /^(?:non lo so|(?:eu )?não sei|ik weet het niet|(?:я )?не знаю|我?不知道|[わ分]かりません|모르겠습니다)[.!。]?$/i;
const COURTESY =
  /^(?:(?:i )?hope (?:this|that) helps|(?:please )?let me know|(?:please )?feel free to|(?:thanks|thank you)(?: for [^,]*)?\W*$|(?:great|good) question|(?:i(?:['’]d| would| am|['’]m) )?(?:be )?(?:happy|glad) to help|i can (?:certainly )?help(?: you)?(?: with (?:that|this))?\W*$|you['’]re welcome\W*$|hello\W*$|hi\W*$|if you (?:have|need) any (?:other|more|further)|(?:enjoy|good luck)\W*$)/i;
/** A boundary after which a statement may follow an abstention or a courtesy phrase. */
const CLAUSE_BOUNDARY =
  /(?:\b(?:but|however|although|though|except that|only that)\b|;|—|: | - | and (?!wh|how|if|that)(?=(?:\S+ ){1,4}[$€£]?\d)(?=(?:\S+ ){1,3}(?:is|are|costs?|takes?) )|(?:, (?:and |yet |as |so )?| and (?=(?:\S+ ){1,4}(?:is|are|was|were|has|costs?|takes?) )|,? (?:because|since) )(?=(?:the|it|they|you|there|this|we) ))[, ]*/i;
/** Questions that contain an assertion. */
const ASSERTIVE_QUESTION =
  /^did you know (?:that )?(.+)|^(?!(?:wh|how|do|did|is|are|was|were|can|could|would|will|should|have|has|if))(.{12,}), (?:right|ok|okay|so |and |but |wh|how|do|did|is|are|would|have)/i;
const ASSERTION = /\b(?:is|are|was|were|has|have|costs?|takes?|will|must)\b|[$€£%]/i;
/** An amount makes a short phrase an assertion: "Returns: 90 days". */
const AMOUNT =
  /\d (?:business )?(?:minutes|hours|days|weeks|months|years|dollars|euros|[mk]g|km|miles)\b/i;

/** What a sentence asserts. */
export interface Statement {
  /** The sentence without a leading abstention such as "I don't know". */
  text: string;
  /**
   * The offset from which to search for `text` in the sentence: 1 if a prefix was removed, else 0.
   */
  prefixOffset: number;
  /** `text` without attributions to the sources. */
  statement: string;
}

/** Parses the statement in the plain-text `sentence`. Returns `undefined` if it makes none. */
export function parseStatement(sentence: string, isHeading: boolean): Statement | undefined {
  const { abstention, attribution, localized } = patterns ??= buildPatterns();
  const stripFraming = (text: string) =>
    text.replace(FILLER, "").replace(attribution, "").replace(FILLER, "");
  let text = sentence.replace(/^[\s.,;:!。、，—–]+(?!\d)(?:(?:but|however),? )?/i, "");
  let statement = stripFraming(text);
  for (
    let clauseCount = 0;
    clauseCount < 4 && (abstention.test(statement) || COURTESY.test(statement));
    clauseCount++
  ) {
    const boundary = CLAUSE_BOUNDARY.exec(statement);
    if (!boundary) return undefined;
    text = statement.slice(boundary.index + boundary[0].length).replace(FILLER, "");
    statement = stripFraming(text);
  }
  const folded = foldSpelling(statement), remainder = folded.replace(localized.courtesy, "");
  if (remainder !== folded) statement = remainder;
  if (localized.abstention.test(remainder)) {
    const contrast = localized.contrast.exec(remainder);
    if (!contrast) return undefined;
    statement = remainder.slice(contrast.index + contrast[0].length);
  }
  if (!/[\p{L}\p{N}]/u.test(statement) || NON_ENGLISH_ABSTENTION.test(statement)) return undefined;
  if (/[?？]["”')]?$/.test(statement)) {
    const asserted = ASSERTIVE_QUESTION.exec(statement);
    if (!asserted) return undefined;
    statement = asserted[1] ?? asserted[2];
  }
  if ((isHeading || /[:：]$/.test(statement)) && isTitle(statement, isHeading)) return undefined;
  return { text, prefixOffset: sentence.length - text.length && 1, statement };
}

/** Whether `text`, such as a title, contains an assertion. */
export function containsAssertion(text: string): boolean {
  return ASSERTION.test(text) || AMOUNT.test(text);
}

/** Whether a heading, or a line that ends in a colon, only introduces the following content. */
function isTitle(text: string, isHeading: boolean): boolean {
  if (/^(?:here|below)\b[^,]*, /i.test(text) && AMOUNT.test(text)) return false;
  if (/^(?:here|below|what|how|why|when|where|who|which|step \d)\b/i.test(text)) return true;
  if (isHeading) return !containsAssertion(text);
  if (/\b(?:the answer|question|as follows)\b/i.test(text)) return true;
  return !/\d/.test(text) || text.split(" ", 5).length < 5;
}
