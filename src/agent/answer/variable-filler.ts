import type { Detector, Hit } from "../../rules/types.ts";
import { toText } from "../json.ts";
import {
  consumeBudget,
  MAX_SUBSTITUTED_CHARACTERS,
  REFERENCE,
  type Variable,
  type VariableStore,
} from "../tool-guard/variables.ts";

const URL_START = /\/\/|\bwww\.|\bmailto:|\]\(.|\w\.[a-z]{2,24}[/?#]/i;
/** Matches text after a reference that more input could turn into a path segment. */
const PARTIAL_SEGMENT = /(?:\??\.?|\[(?:[^\]\n$]{0,128}|"[^"\n]{0,128}"?|'[^'\n$]{0,128}'?))$/y;
const PREFIX = "$weir_";
/** A reference is resolved at this length, which bounds the pending text. */
const MAX_REFERENCE_LENGTH = 8192;
const TAIL_LENGTH = 32;
const RULE = { id: "variable", category: "variable", severity: "low", message: "" } as const;

/** A value that was written into the output. */
export interface Substitution {
  reference: string;
  variable: Variable;
  text: string;
  /** The value's offset in the output. */
  offset: number;
}

/** Replaces references to variables with their values, however the text is cut into chunks. */
export class VariableFiller implements Detector {
  firstPendingOffset = 0;
  readonly #variables: VariableStore;
  readonly #report: (hit: Hit) => void;
  readonly #onSubstitution: (substitution: Substitution) => void;
  /** The length of the preceding text, which is context and is not edited. */
  readonly #precedingLength: number;
  readonly #pattern = new RegExp(REFERENCE, "iy");
  readonly #budget = { remaining: MAX_SUBSTITUTED_CHARACTERS };
  #pendingText = "";
  #outputLength = 0;
  /** The end of the output's last word. */
  #tail = "";
  #isInUrl = false;

  constructor(
    variables: VariableStore,
    report: (hit: Hit) => void,
    precedingLength: number,
    onSubstitution: (substitution: Substitution) => void,
  ) {
    this.#variables = variables;
    this.#report = report;
    this.#precedingLength = precedingLength;
    this.#onSubstitution = onSubstitution;
  }

  push(chunk: string, isFinal = false): void {
    const text = this.#pendingText + chunk;
    let copiedOffset = 0, index = Math.max(0, this.#precedingLength - this.firstPendingOffset) - 1;
    while ((index = text.indexOf("$", index + 1)) >= 0) {
      this.#pattern.lastIndex = index;
      const reference = this.#pattern.exec(text)?.[0];
      if (!isFinal && isIncomplete(text, index, reference)) break;
      if (!reference) continue;
      this.#appendOutput(text.slice(copiedOffset, index));
      copiedOffset = index + reference.length;
      this.#fillReference(reference, this.firstPendingOffset + index);
      index = copiedOffset - 1;
    }
    if (index < 0) index = text.length;
    this.#appendOutput(text.slice(copiedOffset, index));
    this.#pendingText = text.slice(index);
    this.firstPendingOffset += index;
  }

  end(isTruncated?: boolean): void {
    if (!isTruncated) this.push("", true);
  }

  #fillReference(reference: string, start: number): void {
    const { variable, suffix } = this.#variables.lookUp(reference, true);
    const text = consumeBudget(this.#budget, toText(variable.value));
    // Following the link would send the value to the author of the URL's prefix.
    const replacement = this.#isInUrl ? "[REDACTED:variable-in-url]" : text;
    if (!this.#isInUrl) {
      this.#onSubstitution({ reference, variable, text, offset: this.#outputLength });
    }
    this.#report({ rule: RULE, start, end: start + reference.length - suffix.length, replacement });
    this.#appendOutput(replacement + suffix);
  }

  #appendOutput(segment: string): void {
    let start = segment.length;
    while (start > 0 && segment.charCodeAt(start - 1) > 32) start--;
    const word = start ? segment.slice(start) : this.#tail + segment;
    this.#isInUrl = !start && this.#isInUrl || URL_START.test(word);
    this.#tail = word.slice(-TAIL_LENGTH);
    this.#outputLength += segment.length;
  }
}

/** Whether more input could start or extend a reference at `index`. */
function isIncomplete(text: string, index: number, reference: string | undefined): boolean {
  if (!reference) return PREFIX.startsWith(text.slice(index, index + PREFIX.length).toLowerCase());
  PARTIAL_SEGMENT.lastIndex = index + reference.length;
  return reference.length < MAX_REFERENCE_LENGTH && PARTIAL_SEGMENT.test(text);
}
