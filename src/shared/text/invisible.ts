let invisiblePattern: RegExp | undefined;

/** `text` without the characters that a renderer draws nothing for. */
export function removeInvisible(text: string): string {
  // Built on first use: an engine expands the property when it parses the expression.
  return text.replace(invisiblePattern ??= new RegExp("\\p{DI}", "gu"), "");
}

/** Whether a renderer draws nothing for `character`. */
export function isInvisible(character: string): boolean {
  return removeInvisible(character) === "";
}
