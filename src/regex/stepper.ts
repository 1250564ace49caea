import type { Atom, InputClass } from "./alphabet.ts";
import {
  BEGIN_ITERATION,
  END_ITERATION,
  LOOKAROUND,
  Nfa,
  type NfaNode,
  type Pattern,
  READ,
  SPLIT,
  UNEXPANDED,
} from "./nfa.ts";

/** What the patterns can assert about the previous character. */
export interface LookbehindContext {
  id: number;
  lookbehinds: Atom[];
  /** At a block boundary, a match may also start as it would at the start of a text. */
  isBlockBoundary: boolean;
  /** By input class: the next context. */
  next: LookbehindContext[];
  /** By input class: the threads that start with it. */
  startThreads: Threads[];
}

/** All active NFA threads at one offset of a text. */
export interface Configuration {
  context: LookbehindContext;
  /** Threads that are inside an `after` prefix, and so have no start offset yet. */
  prefixes: NfaNode[];
  /** Threads grouped by start offset, earliest first. Each group is in priority order. */
  groups: NfaNode[][];
}

/** How one input character changes a configuration. */
export interface Step {
  /** For each new group, its previous index, or -1 if it starts with this character. */
  origins: number[];
  /** Pairs of a pattern index and the group whose match ends just before this character. */
  matches: number[];
}

interface Threads {
  prefixes: NfaNode[];
  matchThreads: NfaNode[];
}

/**
 * Advances all NFA threads by one input character. A first scan builds its DFA states here before
 * the JIT has optimised anything, so the code marks nodes instead of allocating sets.
 */
export class Stepper {
  readonly nfa: Nfa;
  readonly initialConfiguration: Configuration;
  readonly #patterns: readonly Pattern[];
  readonly #contexts = new Map<string, LookbehindContext>();
  /** By input class: the next context, for classes that no pattern skips. */
  readonly #contextsAfter: LookbehindContext[] = [];
  /** The id of the current traversal, which it writes to the nodes that it visits. */
  #traversalId = 0;

  constructor(patterns: readonly Pattern[]) {
    this.#patterns = patterns;
    this.nfa = new Nfa(patterns);
    this.initialConfiguration = { context: this.#internContext([]), prefixes: [], groups: [] };
  }

  step(from: Configuration, inputClass: InputClass): [Configuration, Step] {
    const { context } = from, patterns = this.#patterns;
    const groups: NfaNode[][] = [],
      origins: number[] = [],
      matches: number[] = [];
    const matchedPatterns: number[] = [];
    const traversalId = ++this.#traversalId;
    from.groups.forEach((group, index) => {
      const advanced: NfaNode[] = [];
      for (const node of group) {
        // A match terminates the lower-priority and overlapping threads of the same pattern.
        if (matchedPatterns.includes(node.patternIndex)) continue;
        if (node.skipMask & inputClass.skipFlags) advanced.push(node);
        else if (advanceThread(node, context, inputClass, traversalId, advanced, advanced)) {
          matchedPatterns.push(node.patternIndex);
          matches.push(node.patternIndex, index);
        }
      }
      if (deduplicateThreads(advanced, traversalId) > 0) {
        origins[groups.push(advanced) - 1] = index;
      }
    });

    let prefixes: NfaNode[] = [],
      started: NfaNode[] = [],
      isAfterEscape = false;
    const prefixTraversalId = ++this.#traversalId;
    for (const node of from.prefixes) {
      if (node.skipMask & inputClass.skipFlags) prefixes.push(node);
      else if (advanceThread(node, context, inputClass, prefixTraversalId, prefixes, started)) {
        isAfterEscape ||= node.patternIndex < 0;
      }
    }
    const addStartThreads = (
      startContext: LookbehindContext,
      predicate: (node: NfaNode) => unknown = Boolean,
    ) => {
      const startThreads = this.#getStartThreads(startContext, inputClass);
      prefixes = prefixes.concat(startThreads.prefixes.filter(predicate));
      started = started.concat(startThreads.matchThreads.filter(predicate));
    };
    addStartThreads(context);
    if (context.isBlockBoundary) {
      addStartThreads(this.initialConfiguration.context);
    }
    if (isAfterEscape) {
      addStartThreads(
        this.#getContextAfter(" "),
        (node) => patterns[node.patternIndex]?.startsAfterEscapes,
      );
    }
    if (matchedPatterns.some((patternIndex) => patterns[patternIndex].isReplaced)) {
      addStartThreads(this.#getContextAfter("]"));
    }
    if (deduplicateThreads(started, traversalId) > 0) {
      origins[groups.push(started) - 1] = -1;
    }
    if (deduplicateThreads(prefixes, ++this.#traversalId) > 1) {
      prefixes.sort((a, b) => a.id - b.id);
    }
    return [{
      context: this.#getNextContext(context, inputClass),
      prefixes,
      groups,
    }, { origins, matches }];
  }

  markBlockBoundary({ context, prefixes, groups }: Configuration): Configuration {
    return { context: this.#internContext(context.lookbehinds, true), prefixes, groups };
  }

  #getStartThreads(context: LookbehindContext, inputClass: InputClass): Threads {
    let startThreads = context.startThreads[inputClass.id];
    if (!startThreads) {
      const { prefixes, matchThreads } = startThreads = { prefixes: [], matchThreads: [] };
      const starts = this.nfa.getStartNodes(inputClass), traversalId = ++this.#traversalId;
      for (const start of starts) {
        advanceThread(start, context, inputClass, traversalId, prefixes, matchThreads);
      }
      context.startThreads[inputClass.id] = startThreads;
    }
    return startThreads;
  }

  #getContextAfter(character: string): LookbehindContext {
    return this.#getNextContext(
      this.initialConfiguration.context,
      this.nfa.alphabet.getClassAt(character, 0),
    );
  }

  #getNextContext(context: LookbehindContext, inputClass: InputClass): LookbehindContext {
    return (inputClass.skipFlags ? context.next : this.#contextsAfter)[inputClass.id] ??= this
      .#internContext(this.nfa.getLookbehindsAfter(inputClass, context.lookbehinds));
  }

  #internContext(lookbehinds: Atom[], isBlockBoundary = false): LookbehindContext {
    const key = lookbehinds.map((atom) => atom.id).join() + isBlockBoundary;
    let context = this.#contexts.get(key);
    if (!context) {
      context = {
        id: this.#contexts.size,
        lookbehinds,
        isBlockBoundary,
        next: [],
        startThreads: [],
      };
      this.#contexts.set(key, context);
    }
    return context;
  }
}

/**
 * Keeps only the first thread at each node, as later ones are equivalent. Returns the new length.
 */
function deduplicateThreads(threads: NfaNode[], traversalId: number): number {
  let count = 0;
  for (const node of threads) {
    if (node.threadMark === traversalId) continue;
    node.threadMark = traversalId;
    threads[count++] = node;
  }
  if (count < threads.length) threads.length = count;
  return count;
}

/**
 * Advances `thread`, in priority order, to the nodes that match `inputClass`, and collects their
 * successors. Stops and returns true if it reaches the end of the pattern.
 */
function advanceThread(
  thread: NfaNode,
  context: LookbehindContext,
  inputClass: InputClass,
  traversalId: number,
  prefixes: NfaNode[],
  matchThreads: NfaNode[],
): boolean {
  let backtrackStack: (NfaNode | number)[] | undefined;
  // As in RegExp, an optional iteration of a repeat fails if it consumes nothing.
  let inEmptyIteration = 0;
  for (let node: NfaNode | undefined = thread;;) {
    if (!node) {
      if (!backtrackStack?.length) return false;
      inEmptyIteration = backtrackStack.pop() as number;
      node = backtrackStack.pop() as NfaNode;
    }
    const opcode: number = node.opcode;
    let isAlive: boolean = opcode !== READ;
    if (opcode === READ) {
      if (node.atom!.matchesClass(inputClass)) {
        (node.isInPrefix ? prefixes : matchThreads).push(node.next);
      }
    } else if (opcode === UNEXPANDED) node.next ??= node.expand!();
    else if (opcode === LOOKAROUND) {
      const atom: Atom = node.atom!;
      isAlive =
        (node.isLookbehind ? context.lookbehinds.includes(atom) : atom.matchesClass(inputClass)) !==
          node.isNegated;
    } else if (opcode === SPLIT) {
      isAlive = (inEmptyIteration ? node.emptyVisitMark : node.visitMark) !==
        traversalId;
      if (inEmptyIteration) node.emptyVisitMark = traversalId;
      else node.visitMark = traversalId;
      if (isAlive) {
        (backtrackStack ??= []).push(node.alternative, inEmptyIteration);
      }
    } else if (opcode === BEGIN_ITERATION) inEmptyIteration = 1;
    else if (opcode === END_ITERATION) isAlive = !inEmptyIteration;
    else return true;
    node = isAlive ? node.next : undefined;
  }
}
