// Sets of labels, which pair reference images with their definitions in either order.

/** Above this many image or definition labels, every label is assumed to match. */
const MAX_LABELS = 1000;

/** A normalized label, or `undefined` if it could be any label. */
export type LabelKey = string | undefined;
/** The URL that each label is defined as. It is unset for an image, and if duplicated or long. */
export type Labels = Map<LabelKey, string | undefined>;

export function addLabel(labels: Labels, key: LabelKey, url?: string): void {
  if (labels.size >= MAX_LABELS) key = undefined;
  labels.set(key, key === undefined || labels.has(key) || url?.[2048] ? undefined : url);
}

export function matchesLabel(labels: Labels, key: LabelKey): boolean {
  return key === undefined ? labels.size > 0 : labels.has(key) || labels.has(undefined);
}

export function isMarker(key = ""): boolean {
  return /REDACTED:|^BLOCKED$/.test(key);
}
