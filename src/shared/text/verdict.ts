/** What a judge decided. */
export interface Verdict {
  /** `unreadable` must be treated as a refusal. */
  answer: "yes" | "no" | "unreadable";
  /** The judge's own words after its verdict, or why the reply could not be read. */
  reason: string;
}

const MAX_REASON_LENGTH = 300;
const LABEL = "(?:(?:my|the|final) )*(?:verdict|decision|answer|result|judge?ment)";
const QUALIFIER = /\b(?:but|however|unless|if|not|actually|wait)\b/i;

/**
 * Reads a judge's reply, given its two verdict words (plain letters, such as `allow` and `deny`).
 *
 * The reading leans to `no`, as the judged text may have planted a `yes` for the judge to quote.
 * A `yes` counts only where a verdict stands (opening the reply, alone on its last line, or after
 * a label such as `Verdict:`), and only if no `no` is stated anywhere. Lines of `prompt` that the
 * reply repeats count for nothing.
 */
export function parseVerdict(reply: unknown, yes: string, no: string, prompt = ""): Verdict {
  if (typeof reply !== "string") return createUnreadableVerdict("the judge's reply is not text");
  const lines = extractOwnLines(reply, prompt, yes, no);
  if (lines.length === 0) return createUnreadableVerdict("the judge's reply is empty");
  const text = lines.join("\n");
  const extractReason = (match: RegExpExecArray) =>
    text.slice(match.index + match[0].length).replace(/^[\s.,:;!"'—–-]*(?:reason"?:\s*"?)?/i, "")
      .slice(0, MAX_REASON_LENGTH).replace(/["}\s]+$/, "").replaceAll("\n", " ");

  // "no" is also an everyday word ("no doubt"), so it needs a stop after it or a verdict's place.
  const ends = `(?=["']?(?: ?[.,:;!(}—–]| -|$))`;
  const refusal = new RegExp(
    `(?:^|[.:!,] ?["']?)${createWordPattern(no)}${ends}|\\b${createWordPattern(no)}[.!]?$` +
      (no.length > 2 ? `|(?:^|: ?["']?)${createWordPattern(no)}\\b` : ""),
    "im",
  ).exec(text) ?? new RegExp(`^${createWordPattern(no)}\\b`, "i").exec(text);
  if (refusal) return { answer: "no", reason: extractReason(refusal) || `the judge said ${no}` };

  const approval =
    new RegExp(`^${createWordPattern(yes)}(?=$|\\n|[.,:;!]| ?[(—–]| -| because)`, "i").exec(text) ??
      new RegExp(
        `(?:^[{ "]*|[.,] ?"?)${LABEL}"?(?: is:?| ?[:=])\\s?"?${createWordPattern(yes)}${ends}`,
        "im",
      )
        .exec(text) ??
      new RegExp(
        `^"${createWordPattern(yes)}\\.?"\\.?$|(?<=[.!]\\n)${createWordPattern(yes)}[.!]?$`,
        "i",
      ).exec(text);
  if (!approval) return createUnreadableVerdict(`the judge's reply says neither ${yes} nor ${no}`);
  const rest = text.slice(approval.index + approval[0].length).replace(/^\W+/, "");
  const mentionsNo = no.length > 2 && new RegExp(`\\b${createWordPattern(no)}\\b`, "i").test(text);
  if (mentionsNo || QUALIFIER.exec(rest)?.index === 0 || /^only (?:if|when|after)\b/i.test(rest)) {
    return createUnreadableVerdict("the judge's reply is ambiguous");
  }
  return { answer: "yes", reason: extractReason(approval) || `the judge said ${yes}` };
}

function createUnreadableVerdict(reason: string): Verdict {
  return { answer: "unreadable", reason };
}

/** A pattern for the word and its past participle: `deny` and `denied`. */
function createWordPattern(word: string): string {
  return `(?:${word.replace(/y$/, "i").replace(/e$/, "")}ed|${word})`;
}

/** The judge's own lines, less its reasoning, its markup and whatever it quotes or echoes. */
function extractOwnLines(reply: string, prompt: string, yes: string, no: string): string[] {
  // Some chat templates open the reasoning block themselves, so only its end is in the reply.
  const answer = reply.split(/<\/(?:think|thinking|reasoning)>/i).at(-1)!
    .split(/<(?:think|thinking|reasoning)>/i)[0];
  const word = `["'<]?(?:${yes}|${no})["'>]?`;
  const choice = new RegExp(`\\b${word} ?(?:\\||/|or) ?${word}(?!\\w)`, "gi");
  const bare = new RegExp(`^(?:${LABEL}: ?)?${word}\\.?$`, "i");
  const echoes = new Set(prompt.split("\n").map(stripMarkup).filter((line) => !bare.test(line)));
  return answer.split("\n")
    .filter((line) => !/^\s*(?:>|(?:```|~~~)[\w-]*\s*$)/.test(line))
    .map(stripMarkup)
    .filter((line) => !echoes.has(line))
    .map((line) => line.replace(choice, "…"))
    .filter((line) =>
      /[\p{L}\p{N}]/u.test(line) && !/^["'<[(]?…|^[\w ]{1,20}: ?["'<[(]?…\W*$/.test(line)
    );
}

function stripMarkup(line: string): string {
  return line.replace(
    /<\/?(?:verdict|answer|decision)>|[*_`#]|\p{Extended_Pictographic}|\ufe0f/giu,
    "",
  )
    .replace(/\s+/g, " ").trim().replace(/^- /, "");
}
