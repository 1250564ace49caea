import { isInvisible } from "../shared/text/invisible.ts";
import { isHighSurrogate, isLowSurrogate } from "../shared/text/surrogates.ts";
import type { Character } from "./parser.ts";

/** A pattern with this flag matches code points, so it skips the low surrogate of a pair. */
export const SKIPS_LOW_SURROGATES = 1;
/** A pattern with this flag skips invisible characters. */
export const SKIPS_INVISIBLE = 2;

/**
 * An equivalence class of the code units that no pattern distinguishes, with one representative.
 */
export interface InputClass {
  id: number;
  codeUnit: number;
  /** The code point that contains `codeUnit`, or -1 at the start or end of the text. */
  codePoint: number;
  /** Patterns whose `skipMask` has any of these flags skip this class. */
  skipFlags: number;
}

/** The set of input classes that one character of a pattern matches. */
export class Atom {
  readonly id: number;
  readonly skipMask: number;
  readonly #character: Character;
  readonly #literal: number;
  readonly #matchCache: boolean[] = [];
  #nativePattern: RegExp | undefined;

  constructor(id: number, character: Character, skipMask: number) {
    const { source, flags } = character;
    const isLiteral = source.length === 1 && source !== "." &&
      !flags.includes("i");
    this.#literal = isLiteral ? source.charCodeAt(0) : -1;
    this.#character = character;
    this.id = id;
    this.skipMask = skipMask;
  }

  /** False only if the atom cannot match any character outside ASCII. */
  get mayMatchNonAscii(): boolean {
    const { source, flags } = this.#character;
    return /i.*u|u.*i/.test(flags) ||
      /^\.|^\[\^|\\[\duxpPsSDW]|[^ -~]/.test(source);
  }

  matchesClass(inputClass: InputClass): boolean {
    return this.#matchCache[inputClass.id] ??= this.matchesCharacter(
      inputClass.codeUnit,
      inputClass.codePoint,
    );
  }

  matchesCharacter(codeUnit: number, codePoint: number): boolean {
    if (codePoint < 0) return false;
    const code = this.skipMask & SKIPS_LOW_SURROGATES ? codePoint : codeUnit;
    if (this.#literal >= 0) return code === this.#literal;
    this.#nativePattern ??= new RegExp(this.#character.source, this.#character.flags);
    return this.#nativePattern.test(String.fromCodePoint(code));
  }
}

/** Partitions code units into input classes on demand. Each ASCII character has its own class. */
export class Alphabet {
  readonly classes: InputClass[] = Array.from({ length: 129 }, (_, id) => {
    const code = id < 128 ? id : -1;
    return { id, codeUnit: code, codePoint: code, skipFlags: 0 };
  });
  /** The class of the start and the end of the text. */
  readonly boundaryClass: InputClass = this.classes[128];
  readonly #atoms = new Map<string, Atom>();
  readonly #classesBySignature = new Map<string, InputClass>();
  /** Classes by code point, with one entry for each surrogate. */
  readonly #classesByCharacter = new Map<number, InputClass>();
  readonly #registeredCharacters: [readonly Character[], number][] = [];
  #nonAsciiAtoms: Atom[] | undefined;

  /** Every character of every pattern must be registered before the first non-ASCII input. */
  registerCharacters(characters: readonly Character[], skipMask: number): void {
    this.#registeredCharacters.push([characters, skipMask]);
  }

  getAtom(character: Character, skipMask: number): Atom {
    const key = `${skipMask}${character.flags}/${character.source}`;
    let atom = this.#atoms.get(key);
    if (!atom) {
      this.#atoms.set(key, atom = new Atom(this.#atoms.size, character, skipMask));
    }
    return atom;
  }

  getClassAt(text: string, index: number): InputClass {
    const codeUnit = text.charCodeAt(index);
    if (codeUnit < 128) return this.classes[codeUnit];
    const surrogateIndex = isLowSurrogate(codeUnit) && isHighSurrogate(text.charCodeAt(index - 1))
      ? 1
      : 0;
    const codePoint = text.codePointAt(index - surrogateIndex)!;
    const key = codePoint * 2 + surrogateIndex;
    let inputClass = this.#classesByCharacter.get(key);
    if (!inputClass) {
      inputClass = this.#classifyCharacter(
        codeUnit,
        codePoint,
        surrogateIndex * SKIPS_LOW_SURROGATES,
      );
      this.#classesByCharacter.set(key, inputClass);
    }
    return inputClass;
  }

  #classifyCharacter(codeUnit: number, codePoint: number, skipFlags: number): InputClass {
    if (isInvisible(String.fromCodePoint(codePoint))) {
      skipFlags |= SKIPS_INVISIBLE;
    }
    for (const [characters, skipMask] of this.#registeredCharacters.splice(0)) {
      for (const character of characters) this.getAtom(character, skipMask);
    }
    this.#nonAsciiAtoms ??= [...this.#atoms.values()].filter((atom) => atom.mayMatchNonAscii);
    let signature = `${skipFlags}`;
    this.#nonAsciiAtoms.forEach((atom, index) => {
      if (atom.matchesCharacter(codeUnit, codePoint)) signature += `,${index}`;
    });
    let inputClass = this.#classesBySignature.get(signature);
    if (!inputClass) {
      inputClass = { id: this.classes.length, codeUnit, codePoint, skipFlags };
      this.classes.push(inputClass);
      this.#classesBySignature.set(signature, inputClass);
    }
    return inputClass;
  }
}
