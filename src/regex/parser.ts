// Parses the structure of a regular expression: groups, alternations, repeats and assertions. The
// engine has already validated the syntax, and also decides what each character matches, so no
// Unicode table is needed. A parser library would take half of the text guard's size budget.

/** One character of a pattern, as a regular expression of its own. */
export interface Character {
  source: string;
  flags: string;
}

export type SyntaxNode =
  | ({ kind: "character" } & Character)
  | ({ kind: "look"; isLookbehind: boolean; isNegated: boolean } & Character)
  | { kind: "text"; text: string; flags: string }
  | { kind: "sequence" | "choice"; items: SyntaxNode[] }
  | {
    kind: "repeat";
    item: SyntaxNode;
    min: number;
    max: number;
    isLazy: boolean;
  };

export interface ParsedPattern {
  syntax: SyntaxNode;
  /** The characters that are not a single literal ASCII character. */
  characters: Character[];
  lookbehinds: Character[];
}

/** The maximum number of characters in a pattern after its counted repeats are expanded. */
export const MAX_PATTERN_SIZE = 10_000;
const MAX_GROUP_DEPTH = 100;

const GROUP = /\((?:\?(?:(<?)([=!])|<[^>]+>|([ims]*)-?([ims]*):))?/y;
const QUANTIFIER = /(?:([*+?])|\{(\d+)(,?)(\d*)\})(\??)/y;
/** A run of literal characters with no quantifier. */
const LITERAL_RUN = /[\w ,:=-]{2,}(?![*+?{])/y;
const CODE_UNIT =
  /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|0[0-7]{0,2}|[^])|\[(?:\\[^]|[^\]\\])*\]|[^]/y;
const CODE_POINT =
  /\\[upP]\{[^}]*\}|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|[\ud800-\udbff][\udc00-\udfff]/y;

/** Parses `pattern`, or throws a `TypeError` that starts with `name` and names the construct. */
export function parsePattern(pattern: RegExp, name: string): ParsedPattern {
  const { source } = pattern;
  const characters: Character[] = [], lookbehinds: Character[] = [];
  let offset = 0;

  function throwUnsupported(construct: string): never {
    throw new TypeError(
      `${name} uses ${construct}, which cannot be run on a stream in linear time.`,
    );
  }

  function consumeToken(token: RegExp): RegExpExecArray | null {
    token.lastIndex = offset;
    const match = token.exec(source);
    if (match) offset = token.lastIndex;
    return match;
  }

  function parseAlternation(flags: string, depth: number): SyntaxNode {
    if (depth > MAX_GROUP_DEPTH) {
      throwUnsupported(`groups nested over ${MAX_GROUP_DEPTH} deep`);
    }
    const branches: SyntaxNode[][] = [[]];
    while (offset < source.length && source[offset] !== ")") {
      if (source[offset] === "|") {
        offset++;
        branches.push([]);
      } else {
        // With `i` and `u` together, an ASCII letter may match one that is not.
        const text = !pattern.unicode && consumeToken(LITERAL_RUN);
        branches[branches.length - 1].push(
          text ? { kind: "text", text: text[0], flags } : parseQuantifier(parseTerm(flags, depth)),
        );
      }
    }
    return combineNodes("choice", branches.map((items) => combineNodes("sequence", items)));
  }

  function parseQuantifier(item: SyntaxNode): SyntaxNode {
    const match = "*+?{".includes(source[offset]) && consumeToken(QUANTIFIER);
    if (!match) return item;
    const { 1: operator, 2: minDigits, 3: comma, 4: maxDigits, 5: isLazy } = match;
    const min = operator ? Number(operator === "+") : Number(minDigits);
    const max = operator === "?"
      ? 1
      : operator || (comma && !maxDigits)
      ? Infinity
      : Number(maxDigits || minDigits);
    return { kind: "repeat", item, min, max, isLazy: isLazy !== "" };
  }

  function parseTerm(flags: string, depth: number): SyntaxNode {
    if (source[offset] === "(") return parseGroup(flags, depth);
    const text = "\\[".includes(source[offset]) || source[offset] > "~"
      ? (pattern.unicode && consumeToken(CODE_POINT) ||
        consumeToken(CODE_UNIT))![0]
      : source[offset++];
    if (text === "^" || text === "$") {
      const lineCharacter = flags.includes("m") ? "[^\\n\\r\\u2028\\u2029]" : "[^]";
      return createLookaround(text === "^", true, lineCharacter, flags);
    }
    if (text === "\\b" || text === "\\B") {
      return createWordBoundary(text === "\\b", flags);
    }
    if (text[0] === "\\") {
      if (/[1-9k]/.test(text[1])) throwUnsupported(`a backreference (${text})`);
      if (text === "\\c") {
        throwUnsupported("an unfinished control escape (\\c)");
      }
    }
    const character = { kind: "character", source: text, flags } as const;
    if (flags || text.length > 1 || text > "~" || text === ".") {
      characters.push(character);
    }
    return character;
  }

  function createLookaround(
    isLookbehind: boolean,
    isNegated: boolean,
    source: string,
    flags: string,
  ): SyntaxNode {
    const syntax = { kind: "look", isLookbehind, isNegated, source, flags } as const;
    (isLookbehind ? lookbehinds : characters).push(syntax);
    return syntax;
  }

  function createWordBoundary(isBoundary: boolean, flags: string): SyntaxNode {
    const createWordLookaround = (isLookbehind: boolean, isNegated: boolean) =>
      createLookaround(isLookbehind, isNegated, "\\w", flags);
    const sides = [false, true].map((isNegated) =>
      combineNodes("sequence", [
        createWordLookaround(true, isNegated),
        createWordLookaround(false, isNegated !== isBoundary),
      ])
    );
    return combineNodes("choice", sides);
  }

  function parseGroup(flags: string, depth: number): SyntaxNode {
    const start = offset;
    const {
      1: isLookbehind,
      2: operator,
      3: addedFlags = "",
      4: removedFlags = "",
    } = consumeToken(GROUP)!;
    const scopedFlags = addedFlags || removedFlags
      ? [...new Set(flags + addedFlags)].filter((f) => !removedFlags.includes(f)).join("")
      : flags;
    const body = parseAlternation(scopedFlags, depth + 1);
    offset++;
    if (!operator) return body;
    const isNegated = operator === "!";
    const lookarounds = (body.kind === "choice" ? body.items : [body]).map((item): SyntaxNode => {
      if (item.kind === "character") {
        return createLookaround(!!isLookbehind, isNegated, item.source, item.flags);
      }
      if (item.kind === "look") {
        return { ...item, isNegated: item.isNegated !== isNegated };
      }
      const construct = isLookbehind ? "lookbehind" : "lookahead";
      return throwUnsupported(`a ${construct} of more than one character (at offset ${start})`);
    });
    return combineNodes(isNegated ? "sequence" : "choice", lookarounds);
  }

  const unsupported = /[vy]/.exec(pattern.flags);
  if (unsupported) throwUnsupported(`the flag ${unsupported[0]}`);
  const syntax = parseAlternation(pattern.flags.replace(/[dg]/g, ""), 0);
  if (computeExpandedSize(syntax) > MAX_PATTERN_SIZE) {
    throwUnsupported(`counted repeats that expand to more than ${MAX_PATTERN_SIZE} characters`);
  }
  return { syntax, characters, lookbehinds };
}

function combineNodes(kind: "sequence" | "choice", items: SyntaxNode[]): SyntaxNode {
  return items.length === 1 ? items[0] : { kind, items };
}

function computeExpandedSize(syntax: SyntaxNode): number {
  if ("items" in syntax) {
    return syntax.items.reduce((sum, item) => sum + computeExpandedSize(item), 0);
  }
  if (syntax.kind === "text") return syntax.text.length;
  if (syntax.kind !== "repeat") return 1;
  return (computeExpandedSize(syntax.item) || 1) *
    (syntax.max === Infinity ? syntax.min + 1 : syntax.max);
}
