// Records the fields that contain a tool call's input.
import { type JsonObject, tryParseJson } from "../../shared/json/values.ts";
import type { ChannelBuffer } from "../channels/channel-buffer.ts";
import { getChannelScanConfig, getLabelContext } from "../channels/scan-configs.ts";
import { PARSED_INPUT_PATH, type TrackedToolCall } from "../channels/tool-call.ts";
import type { TextFieldRecorder } from "./text-field-recorder.ts";

/** Records the string `parent[key]` as the next delta of the argument at `path`. */
export function recordInputDelta(
  recorder: TextFieldRecorder,
  parent: JsonObject,
  key: string,
  callName: string,
  path: string,
): void {
  const { toolCalls } = recorder.reply, call = toolCalls.getCall(callName)!;
  toolCalls.reopen(call);
  recorder.recordDelta(parent, key, openInputBuffer(recorder, call, callName, path));
}

/** Records `parent[key]`, a string or a parsed value, as the complete argument at `path`. */
export function recordCompleteInput(
  recorder: TextFieldRecorder,
  parent: JsonObject,
  key: string,
  callName: string,
  path: string,
): void {
  const { toolCalls } = recorder.reply, call = toolCalls.getCall(callName)!;
  const value = parent[key], copyPath = path || PARSED_INPUT_PATH;
  if (value === undefined || value === null || value === "") return;
  if (typeof value === "string") {
    let buffer = openInputBuffer(recorder, call, callName, path);
    // The client executes the last copy, so a copy that differs from the deltas replaces them.
    if (buffer.input.length > 0 && !value.startsWith(buffer.input.slice() ?? value)) {
      buffer = openInputBuffer(recorder, call, `${callName} ${value}`, copyPath);
    }
    if (buffer.input.length < value.length) toolCalls.reopen(call);
    return void recorder.recordCopy(parent, key, { buffer, start: 0 });
  }
  const json = JSON.stringify(value);
  if (json === "{}" && !call.inputBuffers.get(path)?.input.length) return;
  const streamedJson = call.inputBuffers.get(path)?.input.slice();
  const isDuplicate = streamedJson !== undefined &&
    JSON.stringify(tryParseJson(streamedJson)) === json;
  const previousBuffer = call.inputBuffers.get(copyPath);
  const buffer = previousBuffer?.input.slice() === json ? previousBuffer : openInputBuffer(
    recorder,
    call,
    `${callName}\0${++call.inputVersionCount}`,
    copyPath,
    isDuplicate,
  );
  if (buffer.input.length === 0 && !isDuplicate) toolCalls.reopen(call);
  call.jsonPaths.add(path);
  recorder.unclaimedFields.claimField(parent, key);
  recorder.recordCopy(parent, key, { buffer, start: 0 }, json);
  buffer.close();
}

function openInputBuffer(
  { reply }: TextFieldRecorder,
  call: TrackedToolCall,
  name: string,
  path: string,
  suppressesFindings = false,
): ChannelBuffer {
  const { buffer } = reply.textParts.openPart(`input ${path} ${name}`, {
    ...getChannelScanConfig("tool-call"),
    suppressesFindings,
    precedingText: getLabelContext(path),
  });
  call.inputBuffers.set(path, buffer);
  return buffer;
}
