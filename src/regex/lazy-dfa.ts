import { getCodeUnit } from "../shared/text/surrogates.ts";
import type { InputClass } from "./alphabet.ts";
import type { Pattern } from "./nfa.ts";
import { type Configuration, type Step, Stepper } from "./stepper.ts";

/** The number of cells in a row. A power of two would map the rows to few cache sets. */
export const ROW_WIDTH = 176;
/** The column of code units that are unclassified or whose class has no column. It stays empty. */
const UNKNOWN_COLUMN = 175;
/** The table is cleared above this many rows (13 MB), or this many threads in all states. */
const MAX_ROWS = 12_000;
const MAX_THREADS = 1_000_000;

/** A configuration that has a row in the table. */
export interface DfaState extends Configuration {
  row: number;
  /** The generation of the table that `row` refers to. */
  generation: number;
  /** For each group, whether it contains a thread of a pattern with `holdsBack`. */
  holdsBack: boolean[];
}

/** A DFA for a set of patterns, whose states are built when the input first reaches them. */
export class LazyDfa {
  readonly patterns: readonly Pattern[];
  /** Each code unit's column. */
  readonly columns: Uint8Array = new Uint8Array(0x10000).fill(UNKNOWN_COLUMN);
  /**
   * By cell: the row of the next state divided by `ROW_WIDTH`, negated if a match ends there, or 0
   * if not yet computed.
   */
  transitions: Int16Array = new Int16Array(ROW_WIDTH * 2);
  /** By cell: the index of its step. */
  #stepIds = new Int32Array(ROW_WIDTH * 2);
  /** Increases whenever the table is cleared, which invalidates every row. */
  #generation = 0;
  readonly #stepper: Stepper;
  #steps: Step[] = [];
  #stepsByKey = new Map<string, number>();
  #states: DfaState[] = [];
  #statesByKey = new Map<string, DfaState>();
  /** Cells for input classes that have no column. They are allocated from separate rows. */
  #overflowCells = new Map<number, number>();
  #nextOverflowCell = 0;
  #rowCount = 1;
  #threadCount = 0;
  #initialState: DfaState;

  constructor(patterns: readonly Pattern[]) {
    this.patterns = patterns;
    for (let code = 0; code < 128; code++) this.columns[code] = code;
    this.#stepper = new Stepper(patterns);
    this.#initialState = this.#internState(this.#stepper.initialConfiguration);
  }

  get initialState(): DfaState {
    return this.#initialState = this.refreshState(this.#initialState);
  }

  /** Whether the table has reached its limits and must be cleared. */
  get isFull(): boolean {
    return this.#rowCount > MAX_ROWS || this.#threadCount > MAX_THREADS;
  }

  /** Discards every row and cell. An existing state must then be passed to `refreshState`. */
  clear(): void {
    this.transitions.fill(0);
    this.#steps = [];
    this.#states = [];
    this.#stepsByKey.clear();
    this.#statesByKey.clear();
    this.#overflowCells.clear();
    this.#nextOverflowCell = this.#threadCount = 0;
    this.#rowCount = 1;
    this.#generation++;
  }

  refreshState(state: DfaState): DfaState {
    return state.generation === this.#generation ? state : this.#internState(state);
  }

  /** Returns the equivalent of `state` at a block boundary. */
  getBoundaryState(state: DfaState): DfaState {
    return this.#internState(this.#stepper.markBlockBoundary(state));
  }

  getState(row: number): DfaState {
    return this.#states[row / ROW_WIDTH | 0];
  }

  getStep(cell: number): Step {
    return this.#steps[this.#stepIds[cell]];
  }

  /**
   * Returns the cell for `row` and `text[index]`, or the end of the text. Computes it if needed.
   */
  getCell(row: number, text: string, index: number): number {
    const { alphabet } = this.#stepper.nfa;
    const inputClass = index < text.length
      ? alphabet.getClassAt(text, index)
      : alphabet.boundaryClass;
    let cell = row + inputClass.id;
    if (inputClass.id >= UNKNOWN_COLUMN) {
      cell = this.#getOverflowCell(row, inputClass);
    } else if (inputClass.id > 128 && (text.charCodeAt(index) & 0xf800) !== 0xd800) {
      // The class of a surrogate depends on the other half of its pair, so it has no column.
      this.columns[text.charCodeAt(index)] = inputClass.id;
    }
    if (this.transitions[cell] === 0) {
      const [next, step] = this.#stepper.step(this.getState(row), inputClass);
      const target = this.#internState(next).row;
      this.transitions[cell] = (step.matches.length > 0 ? -target : target) / ROW_WIDTH;
      const key = `${step.origins}/${step.matches}`;
      if (!this.#stepsByKey.has(key)) {
        this.#stepsByKey.set(key, this.#steps.push(step) - 1);
        this.#threadCount += step.origins.length;
      }
      this.#stepIds[cell] = this.#stepsByKey.get(key)!;
    }
    return cell;
  }

  /** Whether any pattern matches anywhere in the whole of `text`. */
  hasMatch(text: string): boolean {
    let { row } = this.initialState;
    for (let index = 0; index <= text.length && row > 0; index++) {
      let next = index < text.length
        ? this.transitions[row + this.columns[getCodeUnit(text, index)]]
        : 0;
      if (next === 0) {
        const cell = this.getCell(this.clearIfFull(row), text, index);
        next = this.transitions[cell];
      }
      row = next * ROW_WIDTH;
    }
    return row < 0;
  }

  /** Clears the table if it is full, and returns the current row of the state that was at `row`. */
  clearIfFull(row: number): number {
    if (!this.isFull) return row;
    const state = this.getState(row);
    this.clear();
    return this.refreshState(state).row;
  }

  #getOverflowCell(row: number, inputClass: InputClass): number {
    const key = inputClass.id * 2 ** 24 + row;
    let cell = this.#overflowCells.get(key);
    if (cell === undefined) {
      if (this.#nextOverflowCell % ROW_WIDTH === 0) {
        this.#nextOverflowCell = this.#addRow();
      }
      this.#overflowCells.set(key, cell = this.#nextOverflowCell++);
    }
    return cell;
  }

  #internState({ context, prefixes, groups }: Configuration): DfaState {
    const key = `${context.id}/${
      [prefixes, ...groups].map((threads) => threads.map(({ id }) => id)).join("/")
    }`;
    let state = this.#statesByKey.get(key);
    if (!state) {
      const holdsBack = groups.map((group) =>
        group.some((node) => this.patterns[node.patternIndex].holdsBack)
      );
      const row = this.#addRow();
      state = { context, prefixes, groups, holdsBack, row, generation: this.#generation };
      this.#statesByKey.set(key, this.#states[row / ROW_WIDTH] = state);
      this.#threadCount += groups.reduce((sum, group) => sum + group.length, prefixes.length);
    }
    return state;
  }

  #addRow(): number {
    const row = this.#rowCount++ * ROW_WIDTH;
    if (row === this.transitions.length) {
      const length = row + ROW_WIDTH * Math.min(this.#rowCount >> 1, 2048);
      const { transitions } = this, stepIds = this.#stepIds;
      (this.transitions = new Int16Array(length)).set(transitions);
      (this.#stepIds = new Int32Array(length)).set(stepIds);
    }
    return row;
  }
}
