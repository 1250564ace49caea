import { MAX_TOKENS } from "../model/network.ts";
import { DIGIT_ZERO, FIRST_WORD, NUMBER, UNKNOWN } from "./vocabulary.ts";

/** Role: can be an imperative. */
export const VERB = 1;
/** Role: can directly precede an imperative, as "please" and "then" do. */
export const OPENER = 2;
/** Role: indicates that the text addresses its reader. */
export const PERSONAL = 4;
/** Role: is informative only in a bigram with an adjacent word. */
export const FUNCTION_WORD = 8;

/** Multilingual groups of words with the same function in a sentence. */
export interface WordClasses {
  /** One digit for each token id: its class, or 0. */
  classes: string;
  /** One digit for each class: the sum of its roles. */
  roles: string;
}

export function getRoles({ classes, roles }: WordClasses, id: number): number {
  return roles.charCodeAt(classes.charCodeAt(id) - DIGIT_ZERO) - DIGIT_ZERO;
}

/** Added to the word class (1 to 127) of a verb in imperative position. */
export const IMPERATIVE = 128;
/** Added to the id of a non-word token. */
export const MARK = 256;

let kinds: Uint16Array | undefined;

/** Returns the kind of each token in [`from`, `to`). The next call overwrites the result. */
export function classifyTokens(
  { classes, roles }: WordClasses,
  ids: Uint16Array,
  from: number,
  to: number,
): Uint16Array {
  kinds ??= new Uint16Array(MAX_TOKENS);
  for (let index = from, opensClause = true; index < to; index++) {
    const id = ids[index];
    if (id < FIRST_WORD && id !== UNKNOWN) {
      kinds[index - from] = MARK + id;
      opensClause = id !== NUMBER;
      continue;
    }
    const wordClass = classes.charCodeAt(id) - DIGIT_ZERO;
    const role = roles.charCodeAt(wordClass) - DIGIT_ZERO;
    kinds[index - from] = opensClause && role & VERB ? wordClass + IMPERATIVE : wordClass;
    opensClause = (role & OPENER) !== 0;
  }
  return kinds;
}
