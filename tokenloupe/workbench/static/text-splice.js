// An edit of a long text as the part that changed, so that a key does not send the whole text.

import { countCodePoints, splitsPair } from "./text-units.js";

/** The lengths of `before` and of what it keeps at each end, in code points, and what `after` has between those. */
export function spliceBetween(before, after) {
  const most = Math.min(before.length, after.length);
  let start = inCommon(most, (from, to) => before.slice(from, to) === after.slice(from, to));
  const tail = (text, from, to) => text.slice(text.length - to, text.length - from);
  let end = inCommon(most - start, (from, to) => tail(before, from, to) === tail(after, from, to));
  if (splitsPair(before, start) || splitsPair(after, start)) start -= 1;
  if (end && splitsPair(after, after.length - end)) end -= 1;
  return {
    length: countCodePoints(before),
    start: countCodePoints(after.slice(0, start)),
    end: countCodePoints(after.slice(after.length - end)),
    text: after.slice(start, after.length - end),
  };
}

function inCommon(most, isSame) {
  let same = 0;
  for (let step = 1 << 15; step;) {
    if (same + step <= most && isSame(same, same + step)) same += step;
    else step >>= 1;
  }
  return same;
}
