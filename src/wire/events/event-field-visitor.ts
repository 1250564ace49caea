import { WeirError } from "../../shared/errors.ts";
import type { WireSession } from "../options.ts";
import type { Channel } from "../../guard/types.ts";
import { isContainer, type JsonObject } from "../../shared/json/values.ts";
import { getChannelScanConfig } from "../channels/scan-configs.ts";
import type { TextPart } from "../channels/text-part.ts";
import { EDITED_SIGNATURE } from "../edited-signature.ts";
import type { CallDetails, Fields, Outcome, SpanKeys } from "../format.ts";
import type { BufferedEvent } from "./buffered-event.ts";
import { recordEmbeddedEvent, recordLogProbabilities } from "./duplicate-text-fields.ts";
import { createCitationEdit } from "./field-edits.ts";
import type { ReplyState } from "./reply-state.ts";
import type { TextFieldRecorder } from "./text-field-recorder.ts";
import { recordCompleteInput, recordInputDelta } from "./tool-input-fields.ts";
import type { UnclaimedTextHandler } from "./unclaimed-field-scanner.ts";
import { recordUnclaimedText } from "./unclaimed-text.ts";

/** Implements `Fields` for one event: dispatches each field that a format declares to its handler. */
export class EventFieldVisitor implements Fields {
  readonly whole: boolean;
  readonly eventName: string;
  readonly #session: WireSession;
  /** How the event ends the reply. After "provisional", more events may follow. */
  endState: "provisional" | "complete" | "error" | undefined;
  readonly #recorder: TextFieldRecorder;
  readonly #event: BufferedEvent<unknown>;
  readonly #reply: ReplyState;
  /** How many edits and calls of this event precede its last signature. */
  #signedCounts = [0, 0];

  constructor(recorder: TextFieldRecorder, session: WireSession, eventName: string) {
    this.#session = session;
    this.eventName = eventName;
    this.#recorder = recorder;
    this.#event = recorder.event;
    this.#reply = recorder.reply;
    this.whole = recorder.reply.isBody;
  }

  /** Scans the strings of `value` that the format did not declare. */
  scanUnclaimedFields(value: JsonObject): void {
    const recorder = this.#recorder, { endState } = this;
    const mayContainDeltas = !this.whole && endState !== "error" && !this.#event.isKeepAlive;
    const recordUnclaimed: UnclaimedTextHandler = (field) =>
      recordUnclaimedText(recorder, field, this.eventName, endState === "complete");
    recorder.unclaimedFields.scanEvent(value, mayContainDeltas ? recordUnclaimed : undefined);
    if (recorder.unclaimedFields.hasToolCall && this.#session.options.onToolCall) {
      const message = 'Cannot pass a tool call to "onToolCall": its format is unknown. ' +
        'Set "format" or "extraFormats".';
      throw new WeirError("unknown-format", message);
    }
    if (endState === "error") this.#event.blocksReply = false;
  }

  text(parent: JsonObject, key: string, part: string, channel: Channel = "text"): void {
    if (!hasText(parent, key)) return;
    this.#recorder.recordDelta(parent, key, this.#openPart(part, channel).buffer);
  }

  copy(parent: JsonObject, key: string, name: string, channel: Channel | false = "text"): void {
    if (!hasText(parent, key)) return;
    const part = channel ? this.#openPart(name, channel) : this.#reply.textParts.getPart(name);
    if (!part) return;
    const range = channel ? part : { end: part.buffer.input.length, ...part };
    if (this.#recorder.recordCopy(parent, key, range) || !channel) return;
    // Clients prefer a copy to the deltas, so a copy that differs is scanned as a separate part.
    const separatePart = this.#openPart(`${name} again`, channel);
    this.#recorder.recordCopy(parent, key, separatePart);
    separatePart.buffer.close();
  }

  span(parent: JsonObject, keys: SpanKeys, name: string): void {
    const part = this.#reply.textParts.getPart(name);
    if (!part || (parent[keys.start] ?? parent[keys.end ?? ""]) === undefined) return;
    const [edit, rewritesQuote] = createCitationEdit(parent, keys, part);
    if (rewritesQuote) this.#recorder.unclaimedFields.claimField(parent, keys.text!);
    this.#event.edits.push(edit);
    this.#recorder.isTextOnly = false;
  }

  tokens(parent: JsonObject, key: string, part?: string): void {
    if (isContainer(parent[key])) recordLogProbabilities(this.#recorder, parent, key, part);
  }

  nested(parent: JsonObject, key: string): void {
    if (parent[key] !== undefined) recordEmbeddedEvent(this.#recorder, parent, key);
  }

  data(parent: JsonObject, key: string, channel: Channel = "other"): void {
    this.#recorder.unclaimedFields.scanJsonValue(parent, key, channel);
  }

  echo(parent: JsonObject, key: string): void {
    this.#recorder.unclaimedFields.assignChannel(parent, key, "echo");
  }

  opaque(parent: JsonObject, key: string): void {
    if (parent[key] !== undefined) this.#recorder.unclaimedFields.claimField(parent, key);
  }

  signature(parent: JsonObject, key: string, part: string): void {
    if (!hasText(parent, key)) return;
    this.close(part);
    const { edits, calls = [] } = this.#event, [editCount, callCount] = this.#signedCounts;
    const earlierEdits = edits.slice(editCount), earlierCalls = calls.slice(callCount);
    this.#signedCounts = [edits.length, calls.length];
    this.amend((outcome) => {
      outcome.followsEdit ||= outcome.edited(part) ||
        earlierEdits.some(({ buffer }) => buffer.isEdited) ||
        earlierCalls.some(({ call }) => call.verdict === "dropped");
      if (outcome.followsEdit) outcome.set(parent, key, EDITED_SIGNATURE);
    });
  }

  summary(part: string): void {
    this.#reply.textParts.openPart(part, { channel: "other", skipsRestorer: true });
  }

  call(name: string, details: CallDetails = {}): void {
    const { toolCalls, textParts } = this.#reply;
    let call = toolCalls.getCall(name);
    if (!call) {
      textParts.closeJoinablePart();
      call = toolCalls.addCall(name);
    }
    if (details.name) {
      this.#recorder.isTextOnly = false;
      this.#recorder.unclaimedFields.addToolName(details.name);
    }
    call.mergeDetails(details);
    call.lastSequenceNumber = this.#event.sequenceNumber;
    (this.#event.calls ??= []).push({ call, remove: details.remove });
  }

  knows(call: string): boolean {
    return this.#reply.toolCalls.getCall(call) !== undefined;
  }

  input(parent: JsonObject, key: string, call: string, path = ""): void {
    if (hasText(parent, key)) recordInputDelta(this.#recorder, parent, key, call, path);
  }

  wholeInput(parent: JsonObject, key: string, call: string, path = ""): void {
    recordCompleteInput(this.#recorder, parent, key, call, path);
  }

  index(parent: JsonObject, key: string, scope = ""): void {
    const index = parent[key], { toolCalls } = this.#reply;
    // A block drops the buffered calls, but not the text between them.
    const mayChange = toolCalls.mayRenumber || (toolCalls.hasPendingCalls && !this.#event.calls);
    if (typeof index !== "number" || !mayChange) return;
    this.amend(({ set }) => set(parent, key, index - toolCalls.countDroppedBefore(index, scope)));
  }

  close(name: string, isJoinable = false): void {
    const { toolCalls, textParts } = this.#reply;
    const call = toolCalls.getCall(name);
    if (call) toolCalls.close(call);
    textParts.close(textParts.getPart(name), isJoinable);
    this.#recorder.isTextOnly = false;
  }

  closeBlock(name: string): void {
    this.close(name, true);
  }

  leave(part: string): void {
    this.#reply.textParts.markIdle(this.#reply.textParts.getPart(part));
  }

  ends(soFar?: boolean): void {
    if (this.endState !== "error") {
      this.endState = soFar ? this.endState ?? "provisional" : "complete";
    }
  }

  error(): void {
    this.endState = "error";
  }

  checkpoint(token: unknown): void {
    if (typeof token !== "string") return;
    this.#reply.textParts.saveCheckpoint(token);
    this.#recorder.isTextOnly = false;
  }

  keepAlive(): void {
    this.#event.isKeepAlive = true;
  }

  amend(callback: (outcome: Outcome) => void): void {
    (this.#event.amendments ??= []).push(callback);
    this.#recorder.isTextOnly = false;
  }

  #openPart(name: string, channel: Channel): TextPart {
    const { textParts } = this.#reply;
    return textParts.getPart(name) ?? textParts.openPart(name, getChannelScanConfig(channel));
  }
}

function hasText(parent: JsonObject, key: string): boolean {
  return typeof parent[key] === "string" && parent[key] !== "";
}
