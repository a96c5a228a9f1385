// Python counts code points and JavaScript UTF-16 units. These are the only conversions.

const SURROGATE = /[\uD800-\uDFFF]/;
const PAIRS = /[\uD800-\uDBFF][\uDC00-\uDFFF]/g;
const LONG_TEXT = 10_000;

// The latest long text without surrogates. An edit of it needs a look only where it differs.
let plain = "";

export function hasSurrogate(text) {
  if (text.length < LONG_TEXT) return SURROGATE.test(text);
  const [start, end] = unitsInCommon(plain, text);
  if (SURROGATE.test(text.slice(start, text.length - end))) return true;
  plain = text;
  return false;
}

/** How many units two texts share at their starts, and how many more at their ends. */
export function unitsInCommon(one, other) {
  if (one === other) return [one.length, 0];
  const most = Math.min(one.length, other.length);
  const start = longestRun(most, (from, to) => one.slice(from, to) === other.slice(from, to));
  const tail = (text, from, to) => text.slice(text.length - to, text.length - from);
  return [start, longestRun(most - start, (from, to) => tail(one, from, to) === tail(other, from, to))];
}

function longestRun(most, isSame) {
  let same = 0;
  for (let step = 1 << 15; step;) {
    if (same + step <= most && isSame(same, same + step)) same += step;
    else step >>= 1;
  }
  return same;
}

/** Whether an index falls between the two units of one code point. */
export const splitsPair = (text, index) => text.codePointAt(index - 1) > 0xffff;

/** Of the text, or of its units from `start` to `end`. */
export function countCodePoints(text, start = 0, end = text.length) {
  return hasSurrogate(text) ? text.slice(start, end).replace(PAIRS, "_").length : end - start;
}

export function unitIndex(text, position) {
  if (!hasSurrogate(text)) return Math.max(0, Math.min(position, text.length));
  let index = 0;
  for (let seen = 0; seen < position && index < text.length; seen++) index += splitsPair(text, index + 1) ? 2 : 1;
  return index;
}
