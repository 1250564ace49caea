// Runs the library's tokenizer and feature extractor for train.py, so that training and inference
// share them. Usage: node encode.ts tokens|features WORK_DIRECTORY
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { computeKey, extractFeatures, FEATURE_COUNT } from "../../src/entities/features.ts";
import { Lexicon } from "../../src/entities/lexicon.ts";
import { type Token, Tokenizer } from "../../src/entities/tokenizer.ts";

const MAX_KEY_DELTA = 4095;
const [command, directory] = process.argv.slice(2);

function readJson(name: string) {
  return JSON.parse(readFileSync(`${directory}/${name}.json`, "utf8"));
}

function tokenizeText(text: string, onToken: (token: Token) => void): void {
  const tokenizer = new Tokenizer(onToken);
  tokenizer.push(text);
  tokenizer.end();
}

/** Writes the distinct tokens, and a row index, type index and label for each token. */
function writeTokens(): void {
  const rows: { text: string; spans: number[][] }[] = readJson("rows");
  const types = new Map<string, number>(), records: number[] = [];
  rows.forEach(({ text, spans }, rowIndex) => {
    // Python's offsets count code points.
    tokenizeText(text.replace(/[\u{10000}-\u{10ffff}]/gu, "\ufffd"), (token) => {
      let type = token.isWord ? "w" : "s";
      for (let index = 0; index < token.length; index++) {
        type += String.fromCharCode(token.codeUnits[index]);
      }
      const span = spans.find(([start, end]) => token.start < end && token.end > start);
      records.push(rowIndex, types.getOrInsert(type, types.size), span?.[2] ?? 0);
    });
  });
  writeFileSync(`${directory}/types.json`, JSON.stringify([...types.keys()]));
  writeFileSync(`${directory}/tokens.bin`, Int32Array.from(records));
}

function encodeDigits(values: number[], shift: number): string {
  return values.map((value) => {
    const digit = value >> shift & 63;
    return String.fromCharCode(digit + (digit < 57 ? 0x23 : 0x24));
  }).join("");
}

/** Writes the encoded lexicon, and the embedding rows of each distinct token. */
function writeFeatures(): void {
  const valuesByKey = new Map<number, number>();
  for (const [word, value] of Object.entries<number>(readJson("words"))) {
    const keys: number[] = [];
    tokenizeText(word, (token) => keys.push(computeKey(token)));
    // Of two words with one key, the frequent one has the higher class.
    if (keys.length === 1) valuesByKey.set(keys[0], Math.max(value, valuesByKey.get(keys[0]) ?? 0));
  }
  const deltas: number[] = [], values: number[] = [];
  let previousKey = 0;
  for (const key of Uint32Array.from(valuesByKey.keys()).sort()) {
    while (previousKey < key) {
      deltas.push(Math.min(key - previousKey, MAX_KEY_DELTA));
      previousKey += deltas.at(-1)!;
      values.push(valuesByKey.get(previousKey) ?? 0);
    }
  }
  const encoded = {
    keyDeltas: [6, 0].map((shift) => encodeDigits(deltas, shift)),
    values: [12, 6, 0].map((shift) => encodeDigits(values, shift)),
  };
  const lexicon = new Lexicon(encoded), types: string[] = readJson("types");
  const features = new Int32Array(types.length * FEATURE_COUNT);
  types.forEach((type, index) => {
    const codeUnits = Uint16Array.from(type.slice(1), (character) => character.charCodeAt(0));
    const token = {
      codeUnits,
      length: codeUnits.length,
      isWord: type[0] === "w",
      start: 0,
      end: 0,
    };
    extractFeatures(token, lexicon, features.subarray(index * FEATURE_COUNT));
  });
  writeFileSync(`${directory}/lexicon.json`, JSON.stringify(encoded));
  writeFileSync(`${directory}/features.bin`, features);
}

if (command === "tokens") writeTokens();
else writeFeatures();
