// Python counts code points and JavaScript UTF-16 units. These are the only conversions.

const SURROGATE = /[\uD800-\uDFFF]/;

/** Whether an index falls between the two units of one code point. */
export const splitsPair = (text, index) => text.codePointAt(index - 1) > 0xffff;

export function countCodePoints(text) {
  if (!SURROGATE.test(text)) return text.length;
  let count = 0;
  for (let index = 0; index < text.length; index += splitsPair(text, index + 1) ? 2 : 1) count++;
  return count;
}

export function unitIndex(text, position) {
  if (!SURROGATE.test(text)) return Math.max(0, Math.min(position, text.length));
  let index = 0;
  for (let seen = 0; seen < position && index < text.length; seen++) index += splitsPair(text, index + 1) ? 2 : 1;
  return index;
}
