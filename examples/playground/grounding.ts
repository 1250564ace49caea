import { verifyAgainstContext } from "../../mod.ts";
import {
  createElement,
  getElement,
  getField,
  showMarked,
  showStatus,
  updateOnInput,
} from "./dom.ts";

const SOURCES = "We accept returns within 30 days of delivery.\n\n" +
  "Shipping is free for orders over $50.00. Orders leave our Leeds warehouse on weekdays.";
const ANSWER = "Shipping is free for orders over 50 dollars. " +
  "We accept returns within 90 days of delivery. Every parcel comes with a gift voucher.";
const TONES = { supported: "good", unverified: "held", contradicted: "bad" } as const;

export function setUpGrounding(): void {
  getField("sources").value = SOURCES;
  getField("answer").value = ANSWER;
  updateOnInput("grounding", async () => {
    const answer = getField("answer").value, context = getField("sources").value.split(/\n\s*\n/);
    const { ok, facts, unsupported } = await verifyAgainstContext(answer, { context });
    const detail = `${facts.length - unsupported.length} of ${facts.length} claims are supported.`;
    showStatus("grounding", ok ? "good" : "bad", ok ? "ok" : "not ok", detail);
    showMarked("coloured", answer, facts.map((fact) => ({ ...fact, tone: TONES[fact.verdict] })));
    getElement("claims").replaceChildren(...facts.map(({ verdict, text, reason, evidence }) => {
      const quote = evidence ? ` Source ${evidence.passage + 1}: “${evidence.text}”` : "";
      const why = createElement("small", "", `Because ${reason}.${quote}`);
      return createElement(
        "li",
        "",
        createElement("mark", TONES[verdict], verdict),
        ` ${text}`,
        why,
      );
    }));
  });
}
