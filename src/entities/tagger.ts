import { FEATURE_COUNT } from "./features.ts";
import {
  FIXED_POINT_SCALE,
  GATE_CONFIDENCE,
  type Model,
  PREFILTER_THRESHOLD,
  TOKENS_AFTER,
  TOKENS_BEFORE,
  WINDOW_SIZE,
} from "./model.ts";
import { type EntitySpan, SpanBuilder } from "./span-builder.ts";
import { SCORES_OFFSET, type TokenCache } from "./token-cache.ts";
import { type Token, Tokenizer } from "./tokenizer.ts";

/** The hidden layer also reads the context vector of the next token. */
const LOOKAHEAD = TOKENS_AFTER + 1;
const RING_SIZE = 16, RING_MASK = RING_SIZE - 1;

/** What all texts share. No text relies on the content of the two buffers between pushes. */
export interface Workspace {
  readonly model: Model;
  readonly tokenCache: TokenCache;
  /** The previous, current and next context vector. */
  readonly contexts: Float32Array;
  readonly sums: Int32Array;
}

/** The fields of a token in the ring buffer, after its embedding rows. */
const START = FEATURE_COUNT, END = START + 1, PREFILTER_SUM = END + 1;
/** The first code unit of a word, or its complement for a symbol. */
const FIRST_CODE_UNIT = PREFILTER_SUM + 1;
const RECORD_SIZE = FIRST_CODE_UNIT + 1;

let emptyRing: number[] | undefined;

function getRecordOffset(index: number): number {
  return (index & RING_MASK) * RECORD_SIZE;
}

/**
 * Finds the entities of one chunked text. A linear prefilter on a window of eight tokens dismisses
 * most tokens. For the rest, the first layer turns the window into a context vector, which a linear
 * gate classifies. If it is unsure, the hidden layer classifies three adjacent context vectors.
 */
export class Tagger {
  readonly #workspace: Workspace;
  readonly #spans: SpanBuilder;
  readonly #tokenizer = new Tokenizer((token) => this.#addToken(token));
  /** A ring buffer of the recent tokens. */
  readonly #ring = (emptyRing ??= Array.from({ length: RING_SIZE * RECORD_SIZE }, () => 0)).slice();
  #nameProbability = 0;
  #addressProbability = 0;
  readonly #minPrefilterSum: number;
  #tokenCount = 0;
  /** The index of the token whose context vector is in each third of `contexts`. */
  readonly #contextIndexes = [-2, -2, -2];

  constructor(workspace: Workspace, threshold: number, onSpan: (span: EntitySpan) => void) {
    this.#workspace = workspace;
    this.#spans = new SpanBuilder(threshold, onSpan);
    this.#minPrefilterSum =
      (PREFILTER_THRESHOLD - workspace.model.prefilterBias) * FIXED_POINT_SCALE | 0;
  }

  /** The number of code units pushed so far. */
  get offset(): number {
    return this.#tokenizer.offset;
  }

  /** No future span starts before this offset. */
  get firstPendingOffset(): number {
    if (this.#tokenCount === 0) return this.#tokenizer.firstPendingOffset;
    return this.#spans.openOffset ??
      this.#ring[getRecordOffset(Math.max(0, this.#tokenCount - LOOKAHEAD)) + START];
  }

  push(text: string, isFinal: boolean): void {
    this.#contextIndexes[1] = this.#contextIndexes[2] = -2;
    this.#tokenizer.push(text);
    if (!isFinal) return;
    this.#tokenizer.end();
    const count = this.#tokenCount;
    for (let index = Math.max(0, count - LOOKAHEAD); index < count; index++) {
      this.#labelToken(index);
    }
    this.#spans.closeSpan();
  }

  #addToken(token: Token): void {
    const index = this.#tokenCount++, record = getRecordOffset(index), ring = this.#ring;
    const { tokenCache } = this.#workspace, { entries } = tokenCache;
    const entry = tokenCache.findEntry(token), scores = entry + SCORES_OFFSET;
    ring[record + START] = token.start;
    ring[record + END] = token.end;
    ring[record + FIRST_CODE_UNIT] = token.isWord ? token.codeUnits[1] : ~token.codeUnits[1];
    for (let feature = 0; feature < FEATURE_COUNT; feature++) {
      ring[record + feature] = entries[entry + feature];
    }
    // The token is at position 0 of a window that no earlier token belongs to.
    const last = index + TOKENS_BEFORE;
    ring[getRecordOffset(last) + PREFILTER_SUM] = entries[scores];
    for (let position = 1; position < WINDOW_SIZE; position++) {
      ring[getRecordOffset(last - position) + PREFILTER_SUM] += entries[scores + position];
    }
    if (index >= LOOKAHEAD) this.#labelToken(index - LOOKAHEAD);
  }

  #labelToken(index: number): void {
    const ring = this.#ring, record = getRecordOffset(index), spans = this.#spans;
    const codeUnit = ring[record + FIRST_CODE_UNIT];
    const isCandidate = ring[record + PREFILTER_SUM] > this.#minPrefilterSum;
    if (codeUnit < 0) {
      // Of the symbols, only a full stop in a span needs a label: it may follow an initial.
      const needsLabel = isCandidate && codeUnit === ~0x2e && spans.openOffset !== undefined;
      if (needsLabel) this.#classifyToken(index);
      spans.addSymbol(~codeUnit, needsLabel && this.#nameProbability > 0.5);
    } else if (isCandidate) {
      this.#classifyToken(index);
      const start = ring[record + START], end = ring[record + END];
      spans.addWord(start, end, codeUnit === 0x30, this.#nameProbability, this.#addressProbability);
    } else spans.addOrdinaryWord();
  }

  #classifyToken(index: number): void {
    const { model: { gate, hidden, output, contextSize }, contexts } = this.#workspace;
    const indexes = this.#contextIndexes, { weights, biases } = gate;
    const isPreviousLoaded = indexes[1] === index - 1;
    if (isPreviousLoaded) this.#loadContext(index - 1, 0);
    this.#loadContext(index, 1);
    let none = biases[0], name = biases[1], address = biases[2];
    for (let row = 0; row < contextSize; row++) {
      const input = contexts[contextSize + row];
      none += input * weights[3 * row];
      name += input * weights[3 * row + 1];
      address += input * weights[3 * row + 2];
    }
    if (this.#applySoftmax(none, name, address) > GATE_CONFIDENCE) return;
    if (!isPreviousLoaded) this.#loadContext(index - 1, 0);
    this.#loadContext(index + 1, 2);
    const logits = output.computeOutputs(hidden.computeOutputs(contexts, 0), 0);
    this.#applySoftmax(logits[0], logits[1], logits[2]);
  }

  /** Stores the probabilities for three logits, and returns the highest. */
  #applySoftmax(none: number, name: number, address: number): number {
    const nameOdds = Math.exp(name - none), addressOdds = Math.exp(address - none);
    const total = 1 + nameOdds + addressOdds;
    this.#nameProbability = nameOdds / total;
    this.#addressProbability = addressOdds / total;
    return Math.max(1, nameOdds, addressOdds) / total;
  }

  /** Writes the context vector of the token `index` to the third of `contexts` numbered `part`. */
  #loadContext(index: number, part: number): void {
    const { model, contexts, sums } = this.#workspace;
    const { contextSize, contextBiases, projections } = model, target = part * contextSize;
    const indexes = this.#contextIndexes, count = this.#tokenCount;
    const source = part < 2 && indexes[2] === index ? 2 : part < 1 && indexes[1] === index ? 1 : 0;
    indexes[part] = index;
    if (source) {
      for (let column = 0; column < contextSize; column++) {
        contexts[target + column] = contexts[source * contextSize + column];
      }
    } else if (index < 0 || index >= count) {
      contexts.fill(0, target, target + contextSize);
    } else {
      for (let column = 0; column < contextSize; column++) sums[column] = contextBiases[column];
      const first = index - TOKENS_BEFORE, end = Math.min(count, first + WINDOW_SIZE);
      for (let token = Math.max(0, first); token < end; token++) {
        const offset = model.projectToken(this.#ring, getRecordOffset(token), token - first);
        // The context size is a multiple of four.
        for (let column = 0; column < contextSize; column += 4) {
          sums[column] += projections[offset + column];
          sums[column + 1] += projections[offset + column + 1];
          sums[column + 2] += projections[offset + column + 2];
          sums[column + 3] += projections[offset + column + 3];
        }
      }
      for (let column = 0; column < contextSize; column++) {
        const sum = sums[column];
        contexts[target + column] = (sum & ~(sum >> 31)) * (1 / FIXED_POINT_SCALE);
      }
    }
  }
}
