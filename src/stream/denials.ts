// An agent loop that gets an empty reply, because its call was dropped, repeats its request. The
// reason for the denial is appended to that request, so that the model can choose another action.
import { isObject, tryParseJson } from "../shared/json/values.ts";
import type { GuardOptions } from "./options.ts";

const MAX_PENDING_REQUESTS = 64;
const NOTE_TIMEOUT_MS = 10_000;

/** Returns the body editor and the `onToolCall` for one request, or neither if no call is denied. */
export function trackDenials(
  notesByRequest: Map<string, [note: string, time: number]>,
  { onToolCall, enforcementMode }: GuardOptions,
): [((body: string, url: string, headers: Headers) => string)?, GuardOptions["onToolCall"]?] {
  if (!onToolCall || enforcementMode === "observe") return [undefined, onToolCall];
  let key = "", note = "";

  function appendNote(body: string, url: string, headers: Headers): string {
    key = [url, [...headers].filter(([name]) => /^auth|api-key/.test(name)), body].join();
    const [pendingNote, time = 0] = notesByRequest.get(key) ?? [];
    notesByRequest.delete(key);
    const request = Date.now() - time < NOTE_TIMEOUT_MS && tryParseJson(body);
    if (!isObject(request)) return body;
    const field = request.contents ? "contents" : request.messages ? "messages" : "input";
    const turns = request[field], parts = [{ text: pendingNote }];
    if (!turns) return body;
    request[field] = [
      ...Array.isArray(turns) ? turns : [{ role: "user", content: turns }],
      request.contents
        ? { role: "user", parts }
        : { role: "user", content: /\/converse/.test(url) ? parts : pendingNote },
    ];
    note = pendingNote!;
    return JSON.stringify(request);
  }

  return [appendNote, (call) => {
    const result = onToolCall(call);
    // The caller handles a rejection of `result`.
    Promise.resolve(result).then((verdict: unknown) => {
      if (key && isObject(verdict) && verdict.allowed !== true && verdict.reason) {
        note += `Your call of ${call.name} was denied: ${verdict.reason}\n`;
        notesByRequest.set(key, [note, Date.now()]);
        if (notesByRequest.size > MAX_PENDING_REQUESTS) {
          notesByRequest.delete(notesByRequest.keys().next().value!);
        }
      }
    }).catch(() => {});
    return result;
  }];
}
