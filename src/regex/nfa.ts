import {
  Alphabet,
  type Atom,
  type InputClass,
  SKIPS_INVISIBLE,
  SKIPS_LOW_SURROGATES,
} from "./alphabet.ts";
import { type ParsedPattern, parsePattern, type SyntaxNode } from "./parser.ts";

/** A regular expression and its search options. */
export interface Pattern {
  /** The prefix of error messages about the pattern. */
  name: string;
  pattern: RegExp;
  /** Must match immediately before `pattern`, like a lookbehind of any length. */
  after?: RegExp;
  /** Whether a partial match limits `StreamingSearch.holdbackOffset`. */
  holdsBack: boolean;
  /** Whether invisible characters are skipped. */
  skipsInvisible?: boolean;
  /** Whether a match is replaced by a marker, after whose `]` another match may start. */
  isReplaced?: boolean;
  /** Whether a match may start after an escape such as `\n` or `%20`, as it would after a space. */
  startsAfterEscapes?: boolean;
}

export const READ = 0,
  LOOKAROUND = 1,
  SPLIT = 2,
  BEGIN_ITERATION = 3,
  END_ITERATION = 4,
  UNEXPANDED = 5,
  MATCH = 6;

/**
 * A node of the NFA. All opcodes share one object shape, which keeps property access monomorphic.
 */
export interface NfaNode {
  id: number;
  opcode: number;
  /** The index of the pattern, or -1 for the internal pattern that matches escapes. */
  patternIndex: number;
  skipMask: number;
  /** Whether the node belongs to `Pattern.after`, which is not part of the match. */
  isInPrefix: boolean;
  atom: Atom | undefined;
  isLookbehind: boolean;
  isNegated: boolean;
  next: NfaNode;
  /** The lower-priority branch of a split. */
  alternative: NfaNode;
  /** Builds `next`. Sequences and repeats are expanded only when the input reaches them. */
  expand: (() => NfaNode) | undefined;
  /**
   * The ids of the last traversals that visited the node, visited it in an empty iteration, and
   * left a thread at it.
   */
  visitMark: number;
  emptyVisitMark: number;
  threadMark: number;
}

const ESCAPE = /\\[nrtbf]|\\u00[0-3][\da-f]|%[0-3][\da-f]|\x1b\[[\d;]{0,9}m/i;
let parseCache: WeakMap<RegExp, ParsedPattern> | undefined;

/** A lazily built NFA for a set of patterns. Earlier branches have priority, as in `RegExp`. */
export class Nfa {
  readonly alphabet: Alphabet = new Alphabet();
  /** The atoms that are tested against the previous character. */
  readonly lookbehinds: Set<Atom> = new Set();
  /** For each atom, the start nodes of the patterns that can begin with it. */
  readonly #startsByAtom = new Map<Atom, NfaNode[]>();
  readonly #startsByClass: NfaNode[][] = [];
  #nodeCount = 0;

  constructor(patterns: readonly Pattern[]) {
    [{ name: "", pattern: ESCAPE, holdsBack: false }, ...patterns].forEach((pattern, index) => {
      this.#indexFirstAtoms(this.#compilePattern(pattern, index - 1));
    });
  }

  /**
   * Returns the start nodes of the patterns that can begin with `inputClass`, ignoring assertions.
   */
  getStartNodes(inputClass: InputClass): NfaNode[] {
    let starts = this.#startsByClass[inputClass.id];
    if (!starts) {
      const startNodes = new Set<NfaNode>();
      this.#startsByAtom.forEach((nodes, atom) => {
        if (atom.skipMask & inputClass.skipFlags || !atom.matchesClass(inputClass)) return;
        for (const node of nodes) startNodes.add(node);
      });
      starts = this.#startsByClass[inputClass.id] = [...startNodes];
    }
    return starts;
  }

  /** Returns the lookbehinds that match after `inputClass`, given those that matched before it. */
  getLookbehindsAfter(inputClass: InputClass, previous: readonly Atom[]): Atom[] {
    return [...this.lookbehinds].filter((atom) =>
      atom.skipMask & inputClass.skipFlags ? previous.includes(atom) : atom.matchesClass(inputClass)
    );
  }

  #indexFirstAtoms(start: NfaNode): void {
    for (const pending = [start]; pending.length > 0;) {
      const node = pending.pop()!;
      if (node.visitMark < 0 || node.opcode === MATCH) continue;
      node.visitMark = -1;
      if (node.opcode === SPLIT) pending.push(node.alternative);
      if (node.opcode !== READ) pending.push(node.next ??= node.expand!());
      else if (!this.#startsByAtom.get(node.atom!)?.push(start)) {
        this.#startsByAtom.set(node.atom!, [start]);
      }
    }
  }

  #compilePattern(
    { name, pattern, after, skipsInvisible }: Pattern,
    patternIndex: number,
  ): NfaNode {
    const compileExpression = (expression: RegExp, isInPrefix: boolean, next?: NfaNode) => {
      const skipMask = (expression.unicode ? SKIPS_LOW_SURROGATES : 0) |
        (skipsInvisible ? SKIPS_INVISIBLE : 0);
      parseCache ??= new WeakMap();
      const result = parseCache.get(expression) ??
        parsePattern(expression, name);
      parseCache.set(expression, result);
      // Input classes and contexts depend on every atom, including those of unexpanded nodes.
      for (const look of result.lookbehinds) {
        this.lookbehinds.add(this.alphabet.getAtom(look, skipMask));
      }
      this.alphabet.registerCharacters(result.characters, skipMask);
      return this.#buildGraph(result.syntax, patternIndex, skipMask, isInPrefix, next);
    };
    const start = compileExpression(pattern, patternIndex < 0);
    return after ? compileExpression(after, true, start) : start;
  }

  #buildGraph(
    root: SyntaxNode,
    patternIndex: number,
    skipMask: number,
    isInPrefix: boolean,
    end?: NfaNode,
  ): NfaNode {
    const createNode = (
      opcode: number,
      next?: NfaNode,
      alternative?: NfaNode,
      atom?: Atom,
    ): NfaNode => ({
      id: this.#nodeCount++,
      opcode,
      patternIndex,
      skipMask,
      isInPrefix,
      atom,
      isLookbehind: false,
      isNegated: false,
      next: next!,
      alternative: alternative!,
      expand: undefined,
      visitMark: 0,
      emptyVisitMark: 0,
      threadMark: 0,
    });
    const createStub = (expand: () => NfaNode) => {
      const stub = createNode(UNEXPANDED);
      stub.expand = expand;
      return stub;
    };

    const buildRepeat = (
      syntax: SyntaxNode & { kind: "repeat" },
      builtCount: number,
      next: NfaNode,
    ): NfaNode => {
      if (builtCount === syntax.max) return next;
      const stub: NfaNode = createStub(() => {
        if (builtCount < syntax.min) {
          return buildNode(syntax.item, buildRepeat(syntax, builtCount + 1, next));
        }
        const loopTarget = syntax.max === Infinity
          ? stub
          : buildRepeat(syntax, builtCount + 1, next);
        const iteration = createNode(
          BEGIN_ITERATION,
          buildNode(syntax.item, createNode(END_ITERATION, loopTarget)),
        );
        return syntax.isLazy
          ? createNode(SPLIT, next, iteration)
          : createNode(SPLIT, iteration, next);
      });
      return stub;
    };

    const buildSequence = (items: SyntaxNode[], builtCount: number, next: NfaNode): NfaNode =>
      builtCount === items.length ? next : buildNode(
        items[builtCount],
        builtCount + 1 === items.length
          ? next
          : createStub(() => buildSequence(items, builtCount + 1, next)),
      );

    const buildText = (
      literal: string,
      flags: string,
      builtCount: number,
      next: NfaNode,
    ): NfaNode => {
      const rest = builtCount + 1 < literal.length
        ? createStub(() => buildText(literal, flags, builtCount + 1, next))
        : next;
      return createNode(
        READ,
        rest,
        undefined,
        this.alphabet.getAtom({ source: literal[builtCount], flags }, skipMask),
      );
    };

    const buildNode = (syntax: SyntaxNode, next: NfaNode): NfaNode => {
      switch (syntax.kind) {
        case "sequence":
          return buildSequence(syntax.items, 0, next);
        case "text":
          return buildText(syntax.text, syntax.flags, 0, next);
        case "choice":
          return syntax.items.map((item) => buildNode(item, next)).reduceRight((rest, branch) =>
            createNode(SPLIT, branch, rest)
          );
        case "repeat":
          return buildRepeat(syntax, 0, next);
        case "character":
          return createNode(READ, next, undefined, this.alphabet.getAtom(syntax, skipMask));
        case "look": {
          const look = createNode(
            LOOKAROUND,
            next,
            undefined,
            this.alphabet.getAtom(syntax, skipMask),
          );
          look.isLookbehind = syntax.isLookbehind;
          look.isNegated = syntax.isNegated;
          return look;
        }
      }
    };

    return buildNode(root, end ?? createNode(MATCH));
  }
}
