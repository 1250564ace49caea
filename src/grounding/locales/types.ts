/**
 * A language other than English. Words are in lower case and without accents. In a word list,
 * spaces separate words and "_" joins the words of a phrase.
 */
export interface Locale {
  /** Frequent words that English and the related languages do not have. */
  readonly markers: string;
  /** Words that only match exactly, as comma-separated groups of "english=word word". */
  readonly grammar: string;
  /** Words that match in any inflection, in the format of `grammar`. */
  readonly glossary: string;
  /** Comma-separated groups of "value=word word". */
  readonly numbers: string;
  /** The word between the parts of a number: "und" in "einundzwanzig". */
  readonly numberConjunction: string;
  /** January to December. */
  readonly months: string;
  /** Monday to Sunday. */
  readonly weekdays: string;
  /** Matches the inflectional suffix of a word. */
  readonly suffix: RegExp;
  /** Whether all nouns are capitalized, so that a capital does not identify a name. */
  readonly capitalizesNouns: boolean;
  /** Whether compounds are written as one word. */
  readonly joinsCompounds: boolean;
  /** A pattern for phrases that assert nothing if punctuation follows them. */
  readonly courtesies: string;
  /** A pattern for the start of a clause that declines to answer. */
  readonly abstentions: string;
  /** A pattern for the conjunctions after which a statement may follow an abstention. */
  readonly contrasts: string;
}
