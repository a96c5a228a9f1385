// The scene after an edit, from the one before and a scene of the stretch that changed. See workbench/patching.py.

import { lastAtMost } from "./dom.js";

// New memory is slow to touch, so a column is given room to grow, and later edits move its rest in place.
const SPARE_ITEMS = 4096;
const roomy = new WeakSet();

/**
 * `column` with `middle` in place of `from` to `to`. `shift` is added to the middle, and `later` to what follows.
 * A column that this has returned before may be overwritten.
 */
export function spliced(column, from, to, middle, shift = 0, later = 0) {
  // Columns come in the narrowest type that holds them.
  const wider = middle.BYTES_PER_ELEMENT > column.BYTES_PER_ELEMENT ? middle : column;
  const Type = shift || later ? Int32Array : wider.constructor;
  const length = column.length - (to - from) + middle.length;
  const size = Type.BYTES_PER_ELEMENT;
  const fits = column instanceof Type && roomy.has(column.buffer) && length * size <= column.buffer.byteLength;
  const result = new Type(fits ? column.buffer : new ArrayBuffer((length + SPARE_ITEMS) * size), 0, length);
  roomy.add(result.buffer);
  const rest = from + middle.length;
  if (!fits) result.set(column.subarray(0, from));
  result.set(column.subarray(to), rest);
  result.set(middle, from);
  if (shift) for (let index = from; index < rest; index++) result[index] += shift;
  if (later) for (let index = rest; index < result.length; index++) result[index] += later;
  return result;
}

/** For columns that are left out where they would be all zero. */
function splicedFlags(column, length, from, to, middle, middleLength) {
  if (!column && !middle) return null;
  return spliced(column ?? new Uint8Array(length), from, to, middle ?? new Uint8Array(middleLength));
}

export function patchedScene(old, part) {
  const { start, oldEnd, firstToken, oldEndToken } = part.patch;
  const [before, middle] = [old.tracks[0], part.tracks[0]];
  const growth = part.codes.length - (oldEnd - start);
  const [from, to] = [start, oldEnd].map((position) => lastAtMost(before.bounds, position));
  const moreTokens = middle.ids.length - (oldEndToken - firstToken);
  const track = {
    ...middle,
    bounds: spliced(before.bounds, from, to + 1, middle.bounds, start, growth),
    flags: spliced(before.flags, from, to, middle.flags),
    counts: spliced(before.counts, from, to, middle.counts),
    first: spliced(before.first, from, to, middle.first, firstToken, moreTokens),
    ids: spliced(before.ids, firstToken, oldEndToken, middle.ids),
    roles: splicedFlags(before.roles, before.flags.length, from, to, middle.roles, middle.flags.length),
    rewrites: { ...before.rewrites, ...middle.rewrites },
  };
  const [firstStop, endStop] = [start, oldEnd].map((position) => lastAtMost(old.stops.starts, position - 1) + 1);
  const stops = (name) => spliced(old.stops[name], firstStop, endStop, part.stops[name], start, growth);
  return {
    ...part,
    codes: spliced(old.codes, start, oldEnd, part.codes),
    continues: splicedFlags(old.continues, old.codes.length, start, oldEnd, part.continues, part.codes.length),
    standIns: { ...old.standIns, ...part.standIns },
    tracks: [track],
    stops: { starts: stops("starts"), ends: stops("ends") },
  };
}
