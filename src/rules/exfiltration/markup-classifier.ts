import type { Cursor } from "./cursor.ts";
import { readRawText, readTag, TAG_INTERRUPTION, type TagContext } from "./html.ts";
import {
  normalizeLabel,
  readBareUrl,
  readDestination,
  readLabel,
  readLinkEnd,
} from "./markdown.ts";
import { addLabel, isMarker, type LabelKey, type Labels, matchesLabel } from "./labels.ts";
import type { Violation } from "./rules.ts";
import type { UrlPolicy } from "./url-policy.ts";

const WELL_FORMED =
  /^<[\w-]+(\s+[a-z_:][\w.:-]*( ?= ?("[^"]*"|'[^']*'|[^\s"'=<>`]+))?)*\s*\/?>$|^<[a-z]+:[^\s<>=]*>$/i;

/** The classification of a construct, which ends at the cursor's position. */
export interface ConstructResult {
  violations: Violation[];
  /** The end of the image was not found, so any link in its paragraph may complete it. */
  opensImage?: boolean;
  /** The closing quote of the long data URL inside which the cursor has stopped. */
  quote?: string;
  /** A prefix of the construct would refer to a different URL than the allowed one. */
  isAtomic?: boolean;
  /** Whether `commit` can return a violation. */
  mayViolate?: boolean;
  /** Applies side effects once the result is final, and returns any further violations. */
  commit?(): (Violation | undefined | false)[];
}

/** Classifies each kind of construct that can contain a URL. */
export class MarkupClassifier {
  readonly #urlPolicy: UrlPolicy;
  readonly #isFragment: boolean;
  /** The labels of the reference images so far. */
  readonly #images: Labels = new Map();
  /** The delivered definitions that an image may not load. */
  readonly #definitions: Labels = new Map();
  /** After a tag such as `<code>`, and until its end tag, marked escapes nothing. */
  #isUnescaped = false;

  constructor(urlPolicy: UrlPolicy, isFragment: boolean) {
    this.#urlPolicy = urlPolicy;
    this.#isFragment = isFragment;
  }

  /** Whether an image could load something by its label alone. */
  get hasDefinitions(): boolean {
    return this.#definitions.size > 0;
  }

  /** Classifies the image, tag, link destination or bare URL that starts the cursor's text. */
  classifyInline(cursor: Cursor, context: TagContext, isInImage: boolean): ConstructResult {
    const character = cursor.text[0];
    if (character === "<") return this.#classifyTag(cursor, context);
    if (character !== "!" && character !== "]") return this.#classifyBareUrl(cursor);
    cursor.position = 2;
    return character === "!"
      ? { ...this.#classifyImage(cursor), mayViolate: this.hasDefinitions }
      : { violations: this.#classifyDestination(cursor, isInImage) };
  }

  #classifyImage(cursor: Cursor): ConstructResult {
    const label = readLabel(cursor), end = cursor.position;
    if (label === false) return { violations: [] };
    const createCommit = (...labels: (string | undefined)[]) => () =>
      labels.map((candidate) => this.#recordImage(candidate));
    // Redacting a bare URL in the label could also remove a bracket.
    if (
      label === undefined ||
      (this.#urlPolicy.limitsLinks && /\/\/|www\.|mailto:/i.test(label) &&
        cursor.peek() !== "(")
    ) {
      cursor.position = 2;
      return { violations: [], opensImage: true, commit: createCommit(undefined) };
    }
    // If what follows is malformed, a renderer falls back on the first label.
    if (cursor.consumeCharacter("(")) {
      const violations = this.#classifyDestination(cursor, true);
      return { violations, commit: violations.length > 0 ? undefined : createCommit(label) };
    }
    if (cursor.consumeCharacter("[")) {
      const reference = cursor.consumeMatch(/([^[\]\\\n]|\\.?|\n(?![ \t\r]*\n)){0,1000}/y);
      if (cursor.consumeCharacter("]")) {
        return { violations: [], commit: createCommit(label, reference) };
      }
      cursor.position = end;
      if (reference.length >= 1000) return { violations: [], commit: createCommit(undefined) };
    }
    return { violations: [], commit: createCommit(label) };
  }

  /** Classifies the destination of a link or an image. The cursor is just after its `(`. */
  #classifyDestination(cursor: Cursor, loadsResource: boolean): Violation[] {
    const url = readDestination(cursor, true);
    if (loadsResource && url === "" && cursor.peek() === "") {
      return [["markdown-image"]];
    }
    const violation = loadsResource
      ? this.#findImageViolation(url)
      : this.#urlPolicy.findLinkViolation(url);
    if (!violation) return [];
    readLinkEnd(cursor);
    return [violation];
  }

  /** Classifies the definition whose `]:` starts the cursor's text. */
  classifyDefinition(cursor: Cursor, label: string | undefined): ConstructResult {
    cursor.position = 2;
    const url = readDestination(cursor, false);
    // Any text appended later would become the URL.
    const isOpen = url === "" && cursor.peek() === "";
    const key = label && normalizeLabel(label);
    const violation: Violation | undefined = isOpen || isMarker(key)
      ? ["markdown-image"]
      : this.#findImageViolation(url);
    const commit = () => [
      violation && this.#recordDefinition(key, url) && violation,
      this.#urlPolicy.findLinkViolation(url),
    ];
    return {
      violations: [],
      commit,
      mayViolate: true,
      isAtomic: !violation && matchesLabel(this.#images, key),
    };
  }

  /** Classifies the tag or autolink whose `<` starts the cursor's text. */
  #classifyTag(cursor: Cursor, context: TagContext): ConstructResult {
    cursor.position = 1;
    const url = cursor.consumeMatch(/[^\0- <>]*/y);
    const linkViolation = /^[\w+.-]{2,32}:/.test(url) &&
      // Redacting a nested construct could close the autolink.
      (cursor.consumeCharacter(">") || cursor.peek() === "<" ||
        TAG_INTERRUPTION.test(url)) &&
      this.#urlPolicy.findLinkViolation(url);
    if (linkViolation) return { violations: [linkViolation] };
    cursor.position = 1;
    const isInHtmlBlock = context.isInHtmlBlock || this.#isUnescaped;
    const tag = readTag(cursor, this.#urlPolicy, { ...context, isInHtmlBlock }, this.#isFragment);
    const source = cursor.text.slice(0, cursor.position);
    // Markdown is still parsed inside a malformed tag, and would change its attributes.
    if (
      this.#isUnescaped && tag.end === "closed" && /[=:.]/.test(source) &&
      !WELL_FORMED.test(source)
    ) {
      tag.end = "open";
    }
    const { violations, end, name } = tag;
    const disablesEscaping = end === "closed" &&
      /^(code|kbd|pre)$/.test(name) &&
      !hasPlainContent(cursor, name);
    if (end === "closed" && /^s(tyle|cript)$/.test(name)) {
      readRawText(cursor, tag, this.#urlPolicy, context.startsBlock);
    }
    if (end === "open" || (end === "data-url" && name !== "img")) {
      // Without its start, the rest of a tag is only text.
      if (violations.length === 0) cursor.position = name.length + 1;
      violations.push(["html-resource"]);
    }
    const commit = () => (this.#isUnescaped ||= disablesEscaping, []);
    return {
      violations,
      commit,
      isAtomic: name === "style" || (isInHtmlBlock && tag.loadsResource),
      quote: end === "data-url" ? tag.quote : undefined,
    };
  }

  #classifyBareUrl(cursor: Cursor): ConstructResult {
    const url = readBareUrl(cursor);
    const absoluteUrls = /^www/i.test(url) ? [`https://${url}`, `http://${url}`] : [url];
    const isDisallowed = /^[^/:]/.test(url.replace(/^(www|\w+:)?\/*/i, "")) &&
      absoluteUrls.every((candidate) => this.#urlPolicy.findLinkViolation(candidate));
    return { violations: isDisallowed ? [["link", url]] : [] };
  }

  /** Records an image that uses `label`. Returns a violation if it is defined. */
  #recordImage(label: LabelKey): Violation | undefined {
    const key = label && normalizeLabel(label);
    addLabel(this.#images, key);
    if (matchesLabel(this.#definitions, key)) return ["markdown-image", this.#definitions.get(key)];
  }

  /** Records a definition that no image may load. Returns whether an image would load it. */
  #recordDefinition(key: LabelKey, url: string): boolean {
    // A redaction marker after an exclamation mark forms a reference image.
    if (matchesLabel(this.#images, key) || isMarker(key)) return true;
    addLabel(this.#definitions, key, url);
    return false;
  }

  #findImageViolation(url: string): Violation | undefined {
    if (this.#urlPolicy.mayLoad(url)) return undefined;
    return [
      this.#urlPolicy.findLinkViolation(url)?.[0] === "script-url"
        ? "script-url"
        : "markdown-image",
      url,
    ];
  }
}

/** Whether the end tag of `name` follows after a short text without markup. */
function hasPlainContent(cursor: Cursor, name: string): boolean {
  const start = cursor.position;
  const content = cursor.consumeMatch(/[^<`[\]\\|\r\n]{0,120}(<(\/[a-z]{0,4}>?)?)?/iy);
  cursor.position = start;
  return content.toLowerCase().endsWith(`</${name}>`);
}
