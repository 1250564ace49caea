// Reads examples/**/*.txt. Each line is a template: `{a|b}` picks one choice, `~name~` picks a line
// of the list `@ name`, and `\n` is a line break. `# name` opens a group; `//` is a comment.
import { globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Random } from "../../../test/support/random.ts";

/** Lists the template files in every subdirectory, sorted by base name. */
export function listExampleFiles(): string[] {
  return globSync(join(import.meta.dirname, "../examples/**/*.txt"))
    .sort((left, right) => basename(left) < basename(right) ? -1 : 1);
}

export class TemplateSampler {
  readonly #lists = new Map<string, string[]>();
  readonly #random: Random;

  /**
   * `requests` are benign prompts for `~request~`. `includesLine` filters the lines of each group.
   */
  constructor(random: Random, requests: string[], includesLine: (line: number) => boolean) {
    this.#random = random;
    this.#lists.set("request", requests.map((text) => text.replace(/[{}~]|[.?]$/g, "")));
    for (const file of listExampleFiles()) {
      let list: string[] = [];
      let isGroup = false;
      for (const [lineIndex, line] of readFileSync(file, "utf8").split("\n").entries()) {
        const name = line.match(/^[@#] ([\w-]+)$/)?.[1];
        if (name) {
          if (line[0] === "@" && this.#lists.has(name)) {
            throw new Error(`Duplicate template list "${name}" in ${file}.`);
          }
          this.#lists.set(name, list = this.#lists.get(name) ?? []);
          isGroup = line[0] === "#";
        } else if (line && !line.startsWith("//") && (!isGroup || includesLine(lineIndex))) {
          list.push(line.replaceAll("\\n", "\n"));
        }
      }
    }
  }

  sampleText(name: string): string {
    const text = this.#expand(name).replace(/ {2,}/g, " ");
    return text.replace(/(?<=^|[.!?] )[a-z]/g, (letter) => letter.toUpperCase());
  }

  #expand(name: string): string {
    const list = this.#lists.get(name);
    if (!list) throw new Error(`Unknown template list "${name}".`);
    return this.#random.pick(list)
      .replace(/\{([^{}]*)\}/g, (_, choices) => this.#random.pick<string>(choices.split("|")))
      .replace(/~([\w-]+)~/g, (_, inner) => this.#expand(inner));
  }
}
