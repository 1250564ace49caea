// A help desk answers from retrieved passages. Run it with `node examples/verified-retrieval.ts`.
//
// The model is scripted to get the return period wrong until it is told so. Replace `client` with
// a call to your own.
import {
  completeVerified,
  type CompletionRequest,
  groundingScanner,
  TextGuardStream,
} from "../mod.ts";

const context = [
  "Shipping is free on all orders.",
  "We accept returns within 30 days of delivery.",
  '{"store":"Leeds","parking":true,"wifi":false}',
];
const draft = "Shipping is free. We accept returns within 90 days.";
const client = {
  complete: ({ messages }: CompletionRequest) => {
    const corrected = String(messages.at(-1)?.content).includes("the source says 30 days");
    return Promise.resolve({ content: corrected ? draft.replace("90", "30") : draft });
  },
};

const request = { messages: [{ role: "user", content: "What are your terms?" }] };
const { content, meta: { verification } } = await completeVerified(client, request, { context });
for (const { text, reason } of verification.repair?.first.report.unsupported ?? []) {
  console.log(`Sent back: ${text} (${reason})`);
}
console.log(`Answer: ${verification.ok ? content : "I don't know."}`);
for (const { text, evidence } of verification.facts) {
  console.log(`  ${text} <- passage ${evidence?.passage}: ${evidence?.text}`);
}

// A stream cannot be taken back, so each sentence is checked before it is shown.
const deltas = new ReadableStream<string>({
  start(controller) {
    for (const word of draft.split(/(?= )/)) controller.enqueue(word);
    controller.close();
  },
});
const guard = new TextGuardStream({ scanners: [groundingScanner({ context })] });
let shown = "";
for await (const text of deltas.pipeThrough(guard)) shown += text;
console.log(`Streamed: ${shown}`);
