import { getCodeUnit, isHighSurrogate } from "../shared/text/surrogates.ts";
import { type DfaState, type LazyDfa, ROW_WIDTH } from "./lazy-dfa.ts";
import { MIN_SPECULATIVE_LENGTH, scanSpeculatively } from "./speculative-scan.ts";

/** A candidate that is still pending after this many code units is reported as a match. */
export const MAX_PENDING_LENGTH = 32_768;

/** The hot loop only records the table cells that it visits, this many at a time. */
const BLOCK_LENGTH = 4096;
let cellTrace: Int32Array | undefined;

/** A match, as offsets in code units from the start of the text. */
export interface Match {
  pattern: number;
  start: number;
  end: number;
  /** Set on each segment of a candidate longer than `MAX_PENDING_LENGTH`, which may not match. */
  overflow: false | "first" | "later";
}

interface PendingMatch extends Match {
  /** The previous match of the same pattern. */
  previous: PendingMatch | undefined;
}

/**
 * Searches one chunked text with a DFA. For each pattern it finds the non-empty matches of
 * `matchAll`, in one pass and independently of chunk boundaries.
 *
 * The scan does not track start offsets. They are computed by tracing the recorded cells backwards,
 * only when a match or a block of input ends.
 */
export class StreamingSearch {
  /** Every match that begins before this offset has been reported. */
  firstPendingOffset = 0;
  /** The same, for the patterns with `holdsBack`. */
  holdbackOffset = 0;
  readonly #dfa: LazyDfa;
  #state: DfaState;
  #position = 0;
  /** The start offset of each thread group of `#state`. */
  #groupStarts: number[] = [];
  #spareGroupStarts: number[] = [];
  #nextOverflowOffset = MAX_PENDING_LENGTH;
  #highSurrogate = "";
  /** Matches that a higher-priority thread may still replace. A replaced match is made empty. */
  #pendingMatches: PendingMatch[] = [];
  #lastByPattern: Map<number, PendingMatch> | undefined;
  #firstMatchOffset = Infinity;
  #firstHoldbackMatchOffset = Infinity;

  constructor(dfa: LazyDfa) {
    this.#dfa = dfa;
    this.#state = dfa.initialState;
  }

  /** Scans `text`, and returns the matches that became final, if any. */
  push(text: string): Match[] | undefined {
    if (this.#highSurrogate) {
      text = this.#highSurrogate + text;
      this.#highSurrogate = "";
    }
    let { length } = text;
    if (length > 0 && isHighSurrogate(getCodeUnit(text, length - 1))) {
      this.#highSurrogate = text[--length];
    }
    this.#scanText(text, length);
    return this.#takeFinalMatches();
  }

  /** Ends the text, and returns the remaining matches, if any. */
  end(): Match[] | undefined {
    this.#scanText(this.#highSurrogate, this.#highSurrogate.length);
    this.#recordBoundaryMatches();
    this.firstPendingOffset = this.holdbackOffset = Infinity;
    return this.#takeFinalMatches();
  }

  /** Marks a boundary between two blocks. They are matched both joined and separately. */
  markBlockBoundary(): void {
    this.#recordBoundaryMatches();
    this.#state = this.#dfa.getBoundaryState(this.#state);
  }

  /** Yields the pattern and start offset of each unfinished match, earliest first. */
  *getCandidates(): Iterable<[pattern: number, start: number]> {
    for (const [index, group] of this.#state.groups.entries()) {
      for (const node of group) yield [node.patternIndex, this.#groupStarts[index]];
    }
  }

  #recordBoundaryMatches(): void {
    const dfa = this.#dfa;
    const row = dfa.clearIfFull(dfa.refreshState(this.#state).row);
    this.#recordMatches(dfa.getStep(dfa.getCell(row, "", 0)).matches, this.#position);
  }

  #scanText(text: string, length: number): void {
    for (let from = 0; from < length;) {
      const to = Math.min(
        length,
        from + BLOCK_LENGTH,
        from + this.#nextOverflowOffset - this.#position,
      );
      this.#scanBlock(text, from, to);
      this.#updateOffsets();
      from = to;
    }
  }

  #scanBlock(text: string, from: number, to: number): void {
    const dfa = this.#dfa;
    const cells = cellTrace ??= new Int32Array(BLOCK_LENGTH), { columns } = dfa, length = to - from;
    let { row } = dfa.refreshState(this.#state);
    let stops = length < MIN_SPECULATIVE_LENGTH
      ? undefined
      : scanSpeculatively(dfa, text, from, to, cells);
    /** The number of cells that `#traceGroupStarts` has processed. */
    let tracedCount = 0;
    for (let index = 0; index < length;) {
      // `getCodeUnit`, inlined so that other callers cannot affect the type feedback here.
      let cell = row +
        columns[String.prototype.charCodeAt.call(text, from + index)];
      let next = dfa.transitions[cell];
      if (next <= 0) {
        if (dfa.isFull) {
          this.#traceGroupStarts(cells, tracedCount, tracedCount = index, row);
          row = dfa.clearIfFull(row);
          stops = undefined;
        }
        cell = dfa.getCell(row, text, from + index);
        next = dfa.transitions[cell];
        if (next < 0) {
          this.#traceGroupStarts(cells, tracedCount, tracedCount = index, row);
          this.#recordMatches(dfa.getStep(cell).matches, this.#position);
          next = -next;
        }
      } else if (stops !== undefined && cells[index] === cell) {
        while (stops.length > 0 && stops[stops.length - 1] < index) stops.pop();
        if (stops.length > 0 && stops[stops.length - 1] > index) {
          index = stops[stops.length - 1];
          row = dfa.transitions[cells[index - 1]] * ROW_WIDTH;
          continue;
        }
      }
      cells[index++] = cell;
      row = next * ROW_WIDTH;
    }
    this.#traceGroupStarts(cells, tracedCount, length, row);
  }

  /** Advances to the state at `row`, and traces `cells` backwards to the start of each group. */
  #traceGroupStarts(cells: Int32Array, from: number, to: number, row: number): void {
    const dfa = this.#dfa;
    const state = this.#state = dfa.getState(row);
    const previousStarts = this.#groupStarts, starts = this.#spareGroupStarts;
    for (let group = 0; group < state.groups.length; group++) {
      let origin = group, index = to;
      while (origin >= 0 && index > from) {
        origin = dfa.getStep(cells[--index]).origins[origin];
      }
      starts[group] = origin < 0 ? this.#position + index - from : previousStarts[origin];
    }
    this.#groupStarts = starts;
    this.#spareGroupStarts = previousStarts;
    this.#position += to - from;
  }

  /** Updates the public offsets, and records candidates that have reached `MAX_PENDING_LENGTH`. */
  #updateOffsets(): void {
    const position = this.#position;
    const { holdsBack } = this.#state;
    let firstPendingOffset = position, holdbackOffset = position;
    for (let group = 0; group < holdsBack.length; group++) {
      let start = this.#groupStarts[group];
      const pendingLength = position - start;
      if (pendingLength >= MAX_PENDING_LENGTH) {
        start = position - pendingLength % MAX_PENDING_LENGTH;
        if (start === position) this.#recordOverflow(group, pendingLength);
      }
      if (start < firstPendingOffset) firstPendingOffset = start;
      if (start < holdbackOffset && holdsBack[group]) holdbackOffset = start;
    }
    this.firstPendingOffset = firstPendingOffset;
    this.holdbackOffset = holdbackOffset;
    this.#nextOverflowOffset = firstPendingOffset + MAX_PENDING_LENGTH;
  }

  #recordOverflow(group: number, pendingLength: number): void {
    const end = this.#position, start = end - MAX_PENDING_LENGTH;
    const overflow = pendingLength > MAX_PENDING_LENGTH ? "later" : "first";
    for (const pattern of new Set(this.#state.groups[group].map((node) => node.patternIndex))) {
      if (!this.#dfa.patterns[pattern].holdsBack) continue;
      this.#addPendingMatch({ pattern, start, end, overflow, previous: undefined });
    }
  }

  #recordMatches(matches: number[], end: number): void {
    for (let index = 0; index < matches.length; index += 2) {
      const pattern = matches[index];
      const length = end - this.#groupStarts[matches[index + 1]];
      const start = end - length % MAX_PENDING_LENGTH;
      const lastByPattern = this.#lastByPattern ??= new Map();
      let previous: PendingMatch | undefined = lastByPattern.get(pattern);
      if (previous?.start === start) {
        previous.end = end;
        continue;
      }
      for (; previous && previous.end > start; previous = previous.previous) {
        previous.end = -1;
      }
      const overflow = length >= MAX_PENDING_LENGTH && "later";
      const match: PendingMatch = { pattern, start, end, overflow, previous };
      lastByPattern.set(pattern, match);
      this.#addPendingMatch(match);
    }
  }

  #addPendingMatch(match: PendingMatch): void {
    this.#pendingMatches.push(match);
    this.#firstMatchOffset = Math.min(this.#firstMatchOffset, match.start);
    if (this.#dfa.patterns[match.pattern].holdsBack) {
      this.#firstHoldbackMatchOffset = Math.min(this.#firstHoldbackMatchOffset, match.start);
    }
  }

  #takeFinalMatches(): Match[] | undefined {
    let finalMatches: Match[] | undefined;
    if (this.#firstMatchOffset < this.firstPendingOffset) {
      const pending = this.#pendingMatches;
      finalMatches = [];
      this.#pendingMatches = [];
      this.#firstMatchOffset = this.#firstHoldbackMatchOffset = Infinity;
      for (const match of pending) {
        if (match.end <= match.start) continue;
        if (match.start >= this.firstPendingOffset) {
          this.#addPendingMatch(match);
        } else {
          match.previous = undefined;
          finalMatches.push(match);
        }
      }
    }
    if (this.#firstHoldbackMatchOffset < this.holdbackOffset) {
      this.holdbackOffset = this.#firstHoldbackMatchOffset;
    }
    return finalMatches;
  }
}
