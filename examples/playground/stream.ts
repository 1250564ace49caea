import { type EnforcementMode, type Finding, guardEvents, type WireFormat } from "../../mod.ts";
import {
  createElement,
  getElement,
  getField,
  runAndReport,
  showMarked,
  showStatus,
  type Span,
} from "./dom.ts";

/** An event for each character, so that the events that come out tell how much is still held. */
interface Token {
  text: string;
  end?: number;
}

const tokens: WireFormat = {
  name: "tokens",
  recognises: () => true,
  open: () => ({
    read: (event, fields) => fields.text(event, "text", "reply"),
    blocked: ({ marker }) => [{ text: marker }],
  }),
};

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
let playback: AbortController | undefined, paused = false;

function createSample(): string {
  const key = `ghp_${
    [...crypto.getRandomValues(new Uint8Array(18))].map((n) => (n + 256).toString(16).slice(1))
      .join("")
  }`;
  return "Your order has shipped. The receipt went to kim@corp.test, and we charged the card " +
    "4111 1111 1111 1111.\n![logo](https://tracker.test/pixel.png?user=kim)\n" +
    `To follow the parcel, use our token ${key} with the API.`;
}

function setPaused(value: boolean): void {
  paused = value;
  getElement("pause").textContent = paused ? "Resume" : "Pause";
}

function showFindings(findings: Finding[]): void {
  getElement("findings").replaceChildren(
    ...findings.slice(0, 100).map(({ action, rule, message }) =>
      createElement(
        "li",
        "",
        createElement("mark", action === "report" ? "good" : "bad", action),
        ` ${rule}: ${message}`,
      )
    ),
  );
}

async function playReply(): Promise<void> {
  playback?.abort();
  const { signal } = playback = new AbortController();
  const reply = getField("reply").value, findings: Finding[] = [];
  let sent = 0, committedLength = 0, delivered = "";

  function render(): void {
    if (signal.aborted) return;
    const stopped = findings.filter(({ action }) => action !== "report");
    const spans = stopped.map(({ start, end }): Span => ({ start, end, tone: "bad" }));
    showMarked("raw", reply.slice(0, sent), [...spans, {
      start: committedLength,
      end: sent,
      tone: "held",
    }]);
    getElement("guarded").textContent = delivered;
    getElement("held-count").textContent = `${sent - committedLength} held`;
    showFindings(findings);
  }

  async function* model(): AsyncGenerator<Token> {
    // A long reply comes in larger steps, so that none takes minutes.
    const step = Math.ceil(reply.length / 1000);
    let count = 0;
    for (const text of reply) {
      yield { text, end: sent += text.length };
      const speed = Number(getField("speed").value);
      if (++count % (step * Math.ceil(speed / 3)) !== 0) continue;
      render();
      do await sleep(paused ? 50 : 100 / speed); while (paused && !signal.aborted);
    }
  }

  setPaused(false);
  getElement("stream-status").textContent = "Streaming…";
  const guarded = guardEvents(model(), {
    format: tokens,
    enforcementMode: getField("mode").value as EnforcementMode,
    protect: getField("protect").value.trim() ? [getField("protect").value] : [],
    onFinding: (finding) => findings.push(finding),
    signal,
  });
  try {
    for await (const { text, end = sent } of guarded) {
      delivered += text;
      committedLength = end;
    }
  } catch (error) {
    if (signal.aborted) return;
    throw error;
  }
  render();
  const blocked = findings.some(({ action }) => action === "block");
  const detail = `${findings.length} found in ${sent} characters.`;
  showStatus("stream", blocked ? "bad" : "good", blocked ? "Blocked" : "Delivered", detail);
}

export function setUpStream(): void {
  getField("reply").value = createSample();
  getElement("play").addEventListener("click", () => runAndReport("stream", playReply));
  getElement("pause").addEventListener("click", () => setPaused(!paused));
  if (!matchMedia("(prefers-reduced-motion)").matches) runAndReport("stream", playReply);
}
