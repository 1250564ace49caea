// Lists the texts of a request, each with its origin.
import type { InputSource, PartKind } from "../providers/common/input.ts";
import {
  checkDepth,
  getObjectOrEmpty,
  isContainer,
  isObject,
  type JsonObject,
  MAX_DEPTH,
} from "../shared/json/values.ts";
import {
  decodeAttachment,
  type DecodedText,
  type PathNode,
  serializeData,
  type TextField,
} from "./fields.ts";
import { InputSchema } from "./request-schema.ts";

/** The texts of a request, and the boundary between earlier turns and the current one. */
export interface RequestTexts {
  /** In order: what lies outside the history, then the messages. */
  fields: TextField[];
  /** The number of fields before the model's last turn, which an earlier request also had. */
  earlierFieldCount: number;
}

let schema: InputSchema | undefined;

/** With `isCallParameters`, `request` is the AI SDK's, whose other fields are never text. */
export function readRequest(request: unknown, isCallParameters: boolean): RequestTexts {
  const reader = new RequestReader(schema ??= new InputSchema());
  if (Array.isArray(request) && isMessageList(request)) reader.readMessages(request, undefined);
  else reader.readRequest(request, undefined, isCallParameters);
  return reader;
}

function isMessageList(value: unknown): boolean {
  return Array.isArray(value) &&
    value.some((item) => isObject(item) && (item.role ?? item.type ?? item.parts) !== undefined);
}

function createNode(parent: PathNode, key: string | number): PathNode {
  const depth = (parent?.depth ?? 0) + 1;
  if (depth > MAX_DEPTH) {
    throw new RangeError(`A request may nest at most ${MAX_DEPTH} levels deep.`);
  }
  return { parent, key, depth };
}

class RequestReader implements RequestTexts {
  readonly fields: TextField[] = [];
  earlierFieldCount = 0;
  readonly #schema: InputSchema;
  #messageIndex: number | undefined;
  /** The index of the first field of the model's current turn, or -1 outside one. */
  #modelTurnStart = -1;

  constructor(inputSchema: InputSchema) {
    this.#schema = inputSchema;
  }

  readRequest(request: unknown, node: PathNode, isCallParameters = false): void {
    if (Array.isArray(request) && node) {
      return request.forEach((item, index) => this.readRequest(item, createNode(node, index)));
    }
    const body = getObjectOrEmpty(request), { fields } = this.#schema;
    const keys = Object.keys(body);
    const isHistory = (key: string) =>
      (fields.get(key) === "messages" || key === "prompt") &&
      isMessageList(Array.isArray(body[key]) ? body[key] : [body[key]]);
    const isPrompt = (key: string) =>
      fields.get(key) === "prompt" || (fields.get(key) === "messages" && !isObject(body[key]));
    const historyKeys = keys.filter(isHistory);
    // The other fields of a known protocol are settings, which may hold credentials of their own.
    const isKnown = isCallParameters || historyKeys.length > 0 ||
      (body.model !== undefined && keys.some(isPrompt));
    const isBatch = (key: string) => fields.get(key) === "request" && body.jsonrpc === undefined;
    if (!isKnown && !keys.some((key) => isPrompt(key) || isBatch(key))) {
      return this.#readData(request, node, "document");
    }
    for (const key of keys) {
      const value = body[key], child = createNode(node, key), kind = fields.get(key);
      if (kind === "system" || historyKeys.includes(key)) continue;
      if (kind === "tools") this.#readTools(value, child, false);
      else if (isBatch(key)) this.readRequest(value, child);
      else if (isPrompt(key)) this.#readValue(value, child, "user");
      else if (kind || !isKnown) this.#readData(value, child, "document");
    }
    for (const key of historyKeys) this.readMessages(body[key], createNode(node, key));
  }

  readMessages(messages: unknown, node: PathNode): void {
    if (Array.isArray(messages)) {
      for (let index = 0; index < messages.length; index++) {
        this.#readMessage(messages[index], createNode(node, index), index);
      }
    } else this.#readMessage(messages, node, 0);
    this.#messageIndex = undefined;
    this.#modelTurnStart = -1;
  }

  #readMessage(message: unknown, node: PathNode, index: number): void {
    const { role, type } = getObjectOrEmpty(message);
    const kind = this.#schema.roles.get(role as string) ??
      this.#schema.classifyType(type) ?? "user";
    if (kind === "unread") return;
    this.#messageIndex = index;
    if (kind !== "assistant") this.#modelTurnStart = -1;
    else if (this.#modelTurnStart < 0) {
      this.#modelTurnStart = this.earlierFieldCount = this.fields.length;
    }
    if (kind === "tool-description") this.#readTools(message, node, false);
    else this.#readValue(message, node, kind);
  }

  #readValue(value: unknown, node: PathNode, source: InputSource): void {
    if (typeof value === "string") this.#addField({ text: value }, node, source);
    else if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) {
        this.#readValue(value[index], createNode(node, index), source);
      }
    } else if (isContainer(value)) this.#readPart(value, node, source);
  }

  #readPart(part: JsonObject, node: PathNode, parentSource: InputSource): void {
    // A message is neither signed nor a file, and the tests for those take most of the time.
    const isMessage = part.role !== undefined;
    if (parentSource === "assistant" && !isMessage && this.#schema.isSigned(part)) {
      return this.#lockModelTurn();
    }
    const source = narrowSource(parentSource, this.#schema.classifyType(part.type));
    if (source === "unread") return;
    const attachment = !isMessage && part.text === undefined && part.content === undefined &&
      this.#schema.findAttachment(part);
    if (attachment) {
      const content = attachment.path.reduce<unknown>(
        (item, key) => getObjectOrEmpty(item)[key],
        part,
      );
      const decoded = decodeAttachment(content, attachment.mediaType);
      const fileSource = source === "user" ? "document" : source;
      if (decoded) {
        this.#addField(decoded, attachment.path.reduce<PathNode>(createNode, node), fileSource);
      }
      return;
    }
    for (const key in part) {
      const value = part[key];
      if (key === "role" || key === "type" || !value) continue;
      if (key === "content" || key === "text") {
        const isData = source === "tool-result" && !isProtocolContent(value);
        if (isData) this.#readData(value, createNode(node, key), source);
        else this.#readValue(value, createNode(node, key), source);
        continue;
      }
      const keyInfo = this.#schema.describeKey(key), keySource = narrowSource(source, keyInfo.kind);
      if (keySource === "unread" || (keyInfo.isProtocol && typeof value === "string")) continue;
      // `value` is a list of parts under the AI SDK's `content` type. A `UIMessage` has bare output.
      const isData = key === "output"
        ? part.state !== undefined || !isProtocolContent(value)
        : keyInfo.isData && part.type !== "content" && part.type !== "file";
      if (isData) this.#readData(value, createNode(node, key), keySource);
      else this.#readValue(value, createNode(node, key), keySource);
    }
  }

  /** Reads free-form JSON, in which no key has a meaning in the protocol. */
  #readData(data: unknown, node: PathNode, source: InputSource): void {
    if (typeof data === "string") return this.#addField({ text: data }, node, source);
    if (!isContainer(data)) return;
    checkDepth(data);
    this.#addField(serializeData(data), node, source);
  }

  /** Reads descriptions and the prose in schemas. A tool's other fields may hold its credentials. */
  #readTools(value: unknown, node: PathNode, isInSchema: boolean): void {
    if (typeof value === "string") {
      if (node?.key === "description" || (isInSchema && value.includes(" "))) {
        this.#addField({ text: value }, node, "tool-description");
      }
    } else if (Array.isArray(value)) {
      value.forEach((item, index) => this.#readTools(item, createNode(node, index), isInSchema));
    } else if (isContainer(value)) {
      for (const key in value) {
        const isSchema = isInSchema || this.#schema.schemaKeys.has(key);
        if (key !== "type") this.#readTools(value[key], createNode(node, key), isSchema);
      }
    }
  }

  /** A signature covers all content before it, and the provider signed this turn unedited. */
  #lockModelTurn(): void {
    if (this.#modelTurnStart < 0) return;
    for (let index = this.fields.length - 1; index >= this.#modelTurnStart; index--) {
      if (!this.fields[index].isEditable) break;
      this.fields[index].isEditable = false;
    }
  }

  #addField({ text, encode }: DecodedText, node: PathNode, source: InputSource): void {
    if (!text) return;
    const messageIndex = this.#messageIndex;
    this.fields.push({ text, encode, source, node, messageIndex, isEditable: true });
  }
}

/** Whether `value` is a string, or parts that a protocol defines, as opposed to a tool's own JSON. */
function isProtocolContent(value: unknown): boolean {
  const isPart = (item: unknown) => isObject(item) && (item.type ?? item.text ?? item.json);
  return typeof value === "string" ||
    (Array.isArray(value) ? value.every(isPart) : !!isPart(value));
}

/** Everything in a tool result stays a tool result, even if it is typed as a document. */
function narrowSource(source: InputSource, kind: PartKind | undefined): PartKind {
  return kind === "unread" || (kind && source !== "tool-result") ? kind : source;
}
