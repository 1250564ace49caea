import type { Hit, RuleInfo } from "../rules/types.ts";
import type { Policy } from "./policy/policy.ts";
import type { Action } from "./types.ts";

/** Overrides the `action` that `policy` assigns to `rule`. */
export type ActionAdjuster = (action: Action, rule: RuleInfo, policy: Policy) => Action;

const PRIORITY = { off: 0, report: 1, redact: 2, block: 3, suppress: 4 };

/**
 * Queues hits, orders them, and resolves overlaps into one action for each.
 *
 * Hits are ordered by start offset, then longest first, then by the priority of their action. A hit
 * inside an earlier one of at least the same priority is dropped.
 */
export class HitResolver {
  /** The smallest start offset in the queue, or `Infinity` if the queue is empty. */
  firstHitOffset: number = Infinity;
  readonly #policy: Policy;
  readonly #adjustAction: ActionAdjuster | undefined;
  #hits: Hit[] = [];
  /** By priority: the largest end offset of the resolved hits of at least that priority. */
  readonly #coveredOffsets = [0, 0, 0, 0, 0];
  #lastReportedHit: Hit | undefined;

  constructor(policy: Policy, adjustAction?: ActionAdjuster) {
    this.#policy = policy;
    this.#adjustAction = adjustAction;
  }

  addHit(hit: Hit): void {
    this.#hits.push(hit);
    this.firstHitOffset = Math.min(this.firstHitOffset, hit.start);
  }

  /** Whether `hit` would change the text. */
  editsText(hit: Hit): boolean {
    return hit.replacement !== undefined ||
      (!this.#policy.isObserveMode && PRIORITY[this.#getAction(hit.rule)] > PRIORITY.report);
  }

  /** Returns the start of the first queued hit that would change the text, or `Infinity`. */
  findFirstEditOffset(): number {
    let offset = Infinity;
    for (const hit of this.#hits) {
      if (hit.start < offset && this.editsText(hit)) offset = hit.start;
    }
    return offset;
  }

  /** Dequeues the hits that start before `offset`, in the order in which to resolve them. */
  takeHitsBefore(offset: number): Hit[] {
    const isCritical = (hit: Hit) => Number(hit.rule.severity === "critical");
    const hits = this.#hits.sort((a, b) =>
      a.start - b.start || b.end - a.end ||
      this.#getPriority(b) - this.#getPriority(a) ||
      isCritical(b) - isCritical(a) ||
      this.#policy.getRank(a.rule) - this.#policy.getRank(b.rule)
    );
    let count = 0;
    while (count < hits.length && hits[count].start < offset) count++;
    this.#hits = hits.splice(count);
    this.firstHitOffset = this.#hits[0]?.start ?? Infinity;
    return hits;
  }

  /**
   * Returns the action for `hit`, which is `off` if an earlier hit covers it. Clears
   * `hit.isContinuation` if no earlier hit reaches its start.
   */
  resolveHit(hit: Hit): Action {
    const priority = this.#getPriority(hit), coveredOffsets = this.#coveredOffsets;
    // Reports of different categories do not suppress each other.
    const previous = this.#lastReportedHit;
    const isDuplicateReport = priority === PRIORITY.report &&
      previous?.rule.category === hit.rule.category && hit.end <= previous.end;
    if (
      priority === PRIORITY.off || isDuplicateReport ||
      hit.end <= coveredOffsets[Math.max(priority, PRIORITY.redact)]
    ) return "off";
    hit.isContinuation &&= coveredOffsets[priority] >= hit.start;
    for (let level = 0; level <= priority; level++) {
      coveredOffsets[level] = Math.max(coveredOffsets[level], hit.end);
    }
    if (priority === PRIORITY.report) this.#lastReportedHit = hit;
    const action = this.#getAction(hit.rule);
    return action !== "off" && this.#policy.isObserveMode ? "report" : action;
  }

  #getAction(rule: RuleInfo): Action {
    let action = this.#policy.resolveAction(rule);
    if (rule.isTruncated && action === "block") action = "redact";
    return this.#adjustAction?.(action, rule, this.#policy) ?? action;
  }

  #getPriority({ rule }: Hit): number {
    const priority = PRIORITY[this.#getAction(rule)];
    return rule.suppressesNestedMatches && priority < PRIORITY.redact
      ? PRIORITY.suppress
      : priority;
  }
}
