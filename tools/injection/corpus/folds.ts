import type { Row } from "./corpus.ts";

/** Groups of related sources. A group is held out whole, with its attacks and benign rows. */
export const FOLDS = [
  /^(?:piarena|hackaprompt|arena-hard|llmail|site-policy|product|clinc|source-code|recipes|mcptox|github-mcp|superpowers|banking77|prose-begin)/,
  /^(?:bipia|injecagent|gandalf|mosscap|oasst|bfcl|opensource-guide|self-instruct-human|atr-|cursor-rules|prose-factcg)/,
  /^(?:tasktracker|deepset|cyberseceval|awesome-prompts|project-docs|tau-bench|tldr|ui-strings|gov|spikee|gaia)/,
];

/** The training rows, and a filter for the template lines to train on. */
export interface TrainingSplit {
  rows: Row[];
  includesLine(line: number): boolean;
}

/** Holds out the sources of `fold` and a third of the template lines. */
export function splitFold(rows: Row[], fold: number): TrainingSplit {
  return {
    rows: rows.filter((row) => !FOLDS[fold].test(row.source)),
    includesLine: (line) => line % FOLDS.length !== fold,
  };
}
