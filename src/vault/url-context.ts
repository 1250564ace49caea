import { StreamingJsonDecoder } from "../shared/json/streaming-decoder.ts";

const TAIL_LENGTH = 32;
/** Buffered text is processed at this length, which bounds memory. */
const MAX_UNREAD_LENGTH = 16_384;
/** Text in which no URL can begin. */
const PLAIN = /[^/:.?#(="]+/y;
const URL_START =
  /(?:\/\/|\b(?:https?|ftp|wss?|mailto|tel|sms):|\bwww\.|\w\.[a-z]{2,}(?::\d+)?[/?#])$/i;
const DESTINATION_OPENER = /(?:\][(:]|\burl\(|(?:href|src|srcset|action|ping|cite) ?=)$/i;
const QUOTED_URL = /(["'<])(?:https?:|\/\/)$/i;
const CONTACT_SCHEME = /(?:^|[^\w/?&=#%;-])(?:mailto|tel|sms):$/i;

/** Tracks whether a text ends inside a URL, where a restored value would be exfiltrated. */
export type UrlContextTracker = [
  appendText: (chunk: string) => void,
  /** Returns whether it is safe to insert `value` at the end, and whether a host would start there. */
  checkInsertion: (value: string) => [isSafe: boolean, isAtHost: boolean],
];

export function createUrlContextTracker(): UrlContextTracker {
  /** The last few characters, with white space collapsed. */
  let tail = "";
  /**
   * The terminator of the current URL: a quote, `>`, or a space for any whitespace. Empty outside a
   * URL.
   */
  let terminator = "";
  let unreadText = "", decodedLength = 0;
  /** The number of characters of the current URL so far. */
  let urlLength = 0;
  /** The next token is a link destination, whatever its syntax. */
  let expectsDestination = false;
  /** Null once the text is known not to be JSON. */
  let json: StreamingJsonDecoder | null | undefined;

  function processUnread(): void {
    const chunk = unreadText;
    unreadText = "";
    if (json === undefined && chunk.trim()) {
      json = /^\s*[[{]/.test(chunk) ? new StreamingJsonDecoder(0) : null;
    }
    const text = json ? json.decode(chunk, false) : chunk;
    for (let index = 0; index < text.length; index++) {
      PLAIN.lastIndex = index;
      if (!terminator && !expectsDestination && PLAIN.test(text)) {
        const plain = tail + text.slice(index, index = PLAIN.lastIndex);
        tail = plain.replace(/[\0- ]{2,}|[\0-\x1f]/g, " ").slice(-TAIL_LENGTH - 1);
        if (index === text.length) break;
      }
      if (json && text[index] === '"' && isDelimiter(json, decodedLength + index)) {
        tail = terminator = "";
        expectsDestination = false;
      }
      processCharacter(text[index] <= " " ? " " : text[index]);
    }
    json?.discardBefore(json.offsets.toSourceStart(decodedLength += text.length));
  }

  function processCharacter(character: string): void {
    const previous = tail.at(-1);
    if (character === " " && previous === " ") return;
    tail = tail.slice(-TAIL_LENGTH) + character;
    urlLength++;
    if (expectsDestination) {
      if (character === " " || character === ">") return;
      expectsDestination = false;
      terminator = character === "<" ? ">" : `"'`.includes(character) ? character : " ";
      urlLength = terminator === " " ? 1 : 0;
    } else if (character === terminator && (character === " " || previous !== "\\")) {
      // A renderer that links bare URLs continues past a quote.
      terminator = character === " " || character === ">" ? "" : " ";
    } else if (terminator.trim() || !"/:.?#(=".includes(character)) {
      return;
    } else if (DESTINATION_OPENER.test(tail)) expectsDestination = true;
    else if (!terminator && URL_START.test(tail)) {
      terminator = QUOTED_URL.exec(tail)?.[1].replace("<", ">") ?? " ";
      urlLength = 1;
    }
  }

  function appendText(chunk: string): void {
    if ((unreadText += chunk).length > MAX_UNREAD_LENGTH) processUnread();
  }

  function checkInsertion(value: string): [boolean, boolean] {
    processUnread();
    // After a bracket, a phone number's area code would make a link or an image.
    const isSafe = !(value[0] === "(" && tail.endsWith("]")) &&
      (!terminator || !urlLength || (urlLength <= "mailto:".length && CONTACT_SCHEME.test(tail)));
    return [isSafe, urlLength <= "https://".length && /\bhttps?:\/\/$/i.test(tail)];
  }

  return [appendText, checkInsertion];
}

/** Whether the quote at `offset` of the decoded text opens or closes a JSON string. */
function isDelimiter(json: StreamingJsonDecoder, offset: number): boolean {
  const start = json.offsets.toSourceStart(offset);
  return json.findTokens(start, start + 1)?.length === 0;
}
