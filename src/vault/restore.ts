import type { Detector, Hit } from "../rules/types.ts";
import type { DetectorFactory } from "../guard/detectors/factory.ts";
import { PLACEHOLDER, type PlaceholderMap } from "./placeholder-map.ts";
import { createUrlContextTracker } from "./url-context.ts";

const PLACEHOLDER_PREFIX =
  /P(?:I(?:I\\{0,2}(?:_[A-Z]{0,16}\\{0,2}(?:_\d{0,9}(?:v\d{0,9})?)?)?)?)?$/y;
/** A longer text is assumed to be irreversible, which bounds memory. */
const MAX_VERIFIED_LENGTH = 1_048_576;
/** Matches the text after a complete host, which is not part of a longer name or a user name. */
const HOST_END = /^(?::\d{1,5})?(?:[/?#]|[.,;)"'`]{0,3}(?:\s|$)|"[,}\]])/;
const HOST_END_LENGTH = 10;

/**
 * Creates the factory of the detector that replaces placeholders with their values. It calls
 * `onIrreversible` if masking the restored text would not reproduce what the model wrote.
 */
export function createRestorerFactory(
  placeholders: PlaceholderMap,
  onIrreversible?: () => void,
): DetectorFactory {
  return {
    rules: [],
    isRestorer: true,
    // Only the raw text distinguishes a quote that ends a JSON string from one inside a URL.
    jsonMode: "raw",
    open: (report, _isFragment, baseOffset = 0) =>
      placeholders[0].size > 0
        ? createRestorer(placeholders, report, Math.max(0, -baseOffset), onIrreversible)
        : undefined,
    isMatchFree: (text) => !text.includes("PII"),
  };
}

function createRestorer(
  [values, maskRestoredValues]: PlaceholderMap,
  report: (hit: Hit) => void,
  precedingLength: number,
  onIrreversible?: () => void,
): Detector {
  const [appendText, checkInsertion] = createUrlContextTracker();
  const pattern = new RegExp(PLACEHOLDER, "y");
  let pendingText = "";
  /** The whole text, before and after restoring. */
  let input = "", output = "";
  const restorer = {
    firstPendingOffset: 0,
    push(chunk: string, isFinal?: boolean): void {
      const text = pendingText + chunk, base = restorer.firstPendingOffset;
      let readOffset = 0, copiedOffset = 0, index = -1;
      while ((index = text.indexOf("P", index + 1)) >= 0) {
        PLACEHOLDER_PREFIX.lastIndex = pattern.lastIndex = index;
        if (!isFinal && PLACEHOLDER_PREFIX.test(text)) break;
        const placeholder = pattern.exec(text)?.[0] ?? "", end = index + placeholder.length;
        const key = placeholder.replaceAll("\\", ""), value = values.get(key);
        if (!value || value === key) continue;
        appendText(text.slice(readOffset, readOffset = index));
        let [isSafe, isAtHost] = checkInsertion(value);
        if (isAtHost && placeholder.includes("_IP")) {
          if (!isFinal && text.length < end + HOST_END_LENGTH) break;
          isSafe = HOST_END.test(text.slice(end, end + HOST_END_LENGTH));
        }
        if (!isSafe) continue;
        // After a guard's scan, a line break could end a code block and activate the markup in it.
        const replacement = onIrreversible ? value.replace(/[\r\n]+/g, " ") : value;
        report({
          rule: { id: "vault", category: "vault", severity: "low", message: "" },
          start: base + index,
          end: base + end,
          replacement,
        });
        output += text.slice(copiedOffset, index) + replacement;
        copiedOffset = end;
      }
      if (index < 0) index = text.length;
      appendText(text.slice(readOffset, index));
      pendingText = text.slice(index);
      input += chunk;
      output += text.slice(copiedOffset, index);
      if (base > MAX_VERIFIED_LENGTH) input = output = "";
      restorer.firstPendingOffset += index;
    },
    end(): void {
      restorer.push("", true);
      if (
        onIrreversible && (input.length < restorer.firstPendingOffset ||
          maskRestoredValues(output.slice(precedingLength), Infinity) !==
            input.slice(precedingLength))
      ) onIrreversible();
    },
  };
  return restorer;
}
