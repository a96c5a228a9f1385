// An edit of a long text as the part that changed, so that a key does not send the whole text.

import { countCodePoints, splitsPair, unitsInCommon } from "./text-units.js";

/** The lengths of `before` and of what it keeps at each end, in code points, and what `after` has between those. */
export function spliceBetween(before, after) {
  let [start, end] = unitsInCommon(before, after);
  if (splitsPair(before, start) || splitsPair(after, start)) start -= 1;
  if (end && splitsPair(after, after.length - end)) end -= 1;
  const kept = { start: countCodePoints(after, 0, start), end: countCodePoints(after, after.length - end) };
  const length = kept.start + countCodePoints(before.slice(start, before.length - end)) + kept.end;
  return { length, ...kept, text: after.slice(start, after.length - end) };
}
