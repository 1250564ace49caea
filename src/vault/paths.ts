import { isStringArray } from "../shared/options.ts";
import type { PathMatcher } from "./map-texts.ts";

const PATH = /^(?:\$\.)?[^.[\]]+(?:\.[^.[\]]+|\[\*?\])*$/;

export function isPathList(paths: unknown): boolean {
  return isStringArray(paths) && paths.every((path) => PATH.test(path));
}

/** Creates a test for whether a value is at or below one of `paths`. Arrays are transparent. */
export function createPathMatcher(paths: readonly string[] = []): PathMatcher {
  const patterns = paths.map((path) => {
    const segments = path.replace(/\[\*?\]/g, "").split(".").map((key) =>
      key === "$" ? "^" : key === "*" ? "(?:\\.[^.]*)?" : RegExp.escape(`.${key}`)
    );
    return new RegExp(`${segments.join("")}(?:\\.|$)`);
  });
  return (path) => patterns.some((pattern) => pattern.test(path));
}
