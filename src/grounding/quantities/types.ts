import type { Unit } from "./units.ts";

/** A number, an amount, a time or one part of a date. */
export interface Quantity {
  start: number;
  end: number;
  value: number;
  /** The second interpretation of an ambiguous spelling ("03/05/2024", "3.400"). */
  alternativeValue: number | undefined;
  unit: Unit | undefined;
  /** The maximum rounding error. For a time of day, 12 if it may be a.m. or p.m. */
  tolerance: number;
  bound: "" | "about" | "over" | "under";
  /** Whether a source may omit it: "one" and "first" are often not counts. */
  isOptional: boolean;
  /** Whether it is an endpoint of a range. */
  isRangeEndpoint: boolean;
  /** The last day of a range of weekdays that it starts. */
  lastWeekday?: number;
}
