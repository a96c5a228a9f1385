// How wide each character and mark must be for every track's boxes to hold what they show.

import { lastAtMost } from "./dom.js";
import { textOf } from "./measure.js";
import { carriedInto, labelOf, REWRITTEN, rewriteOf } from "./span-labels.js";

const SPAN_PADDING = 11;
const COLUMN_SPACING = 9;
const WIDEST_COLUMN_SPACING = 22;
const MARK_PADDING = 14;
const LONGEST_GRAPHEME = 32;

/** Fills in the layout's `widths` and `isBound` from `start` to at least `least`, and returns where it stopped. */
export function measureStretch(layout, start, least) {
  const { scene, measure, room, isBound } = layout;
  const tracks = scene.tracks.filter((track) => track.bounds);
  const end = commonBound(tracks, Math.min(least, scene.codes.length));
  const parts = tracks.map((track) => [track, lastAtMost(track.bounds, start), lastAtMost(track.bounds, end)]);
  for (const [{ bounds }, first, last] of parts) for (let span = first; span <= last; span++) isBound[bounds[span]] = 1;

  // A short text spreads out, which reads better from the back of a room.
  const roomy = scene.offset === undefined ? Math.floor(room / scene.codes.length - measure.character) - 2 : 0;
  const spacing = scene.aligned ? Math.max(COLUMN_SPACING, Math.min(roomy, WIDEST_COLUMN_SPACING)) : 0;
  measureCells(layout, start, end, spacing);
  for (const part of parts) if (part[0].labels) fitLabels(layout, ...part);
  for (const part of parts) widenSpans(layout, ...part);
  return end;
}

/** The first position from this one on that is inside no track's span. */
function commonBound(tracks, position) {
  for (let from = position; ;) {
    const next = Math.max(from, ...tracks.map(({ bounds }) => bounds[lastAtMost(bounds, from - 1) + 1] ?? from));
    if (next === from) return from;
    from = next;
  }
}

/** By position, the marks of every track, and the room that the fullest track needs there. */
export function marksOf(scene, measure, showIds) {
  const marks = new Map();
  for (const track of scene.tracks) {
    for (const mark of track.marks ?? []) {
      if (!marks.has(mark.at)) marks.set(mark.at, { width: 0, items: [] });
      const gap = marks.get(mark.at);
      const label = showIds ? `${mark.id ?? ""}`.length * measure.small : 0;
      const width = Math.max(measure.text(mark.text) * 0.85, label) + MARK_PADDING;
      const previous = gap.items.findLast((item) => item.track === track);
      const x = previous ? previous.x + previous.width : 0;
      gap.items.push({ ...mark, track, x, width });
      gap.width = Math.max(gap.width, x + width);
    }
  }
  return marks;
}

/** A cell is a grapheme, or the part of one that a span ends at. Its first code point has the width. */
function measureCells({ scene, measure, widths, isBound }, from, to, spacing) {
  const { codes, continues, standIns, aligned } = scene;
  const plain = measure.character + spacing;
  const widthOf = (code) => (standIns[code] ? measure.standIn(standIns[code]) : measure.text(code));
  for (let start = from, end = from + 1; start < to; start = end, end += 1) {
    while (continues?.[end] && !isBound[end] && end - start < LONGEST_GRAPHEME) end += 1;
    const code = codes[start];
    if (end - start === 1 && code >= 32 && code < 127) widths[start] = plain;
    else {
      const width = end - start === 1 ? widthOf(code) : measure.text(textOf(codes, start, end));
      widths[start] = (aligned ? Math.max(width, measure.character) : width) + spacing;
    }
  }
}

function widenSpans({ scene, measure, widths, showIds }, track, firstSpan, endSpan) {
  const { bounds, counts, first, ids, flags } = track;
  if (track.isAnnotation || (scene.aligned && !showIds)) return;
  for (let span = firstSpan; span < endSpan; span++) {
    const start = bounds[span];
    const end = bounds[span + 1];
    if (!scene.aligned) {
      let last = end - 1;
      while (!widths[last]) last -= 1;
      widths[start] += SPAN_PADDING / 2;
      widths[last] += SPAN_PADDING / 2;
      if (flags[span] & REWRITTEN) widths[last] += rewriteOf(scene, track, span).length * measure.character;
    }
    if (!showIds || !ids || !counts[span]) continue;
    const alone = counts[span] === 1 && !carriedInto(track, span);
    const letters = alone ? digits(ids[first[span]]) : labelOf(track, span).length;
    let missing = letters * measure.small + 6;
    for (let index = start; index < end && missing > 0; index++) missing -= widths[index];
    if (missing > 0) widths[start] += missing;
  }
}

/** A track may show something else than the source in its boxes, which then have to hold that. */
function fitLabels({ measure, widths }, { bounds, labels }, firstSpan, endSpan) {
  for (let span = firstSpan; span < endSpan; span++) {
    const cells = widths.subarray(bounds[span], bounds[span + 1]);
    const missing = measure.text(labels[span] ?? "") + COLUMN_SPACING - cells.reduce((sum, width) => sum + width, 0);
    const share = missing / cells.filter(Boolean).length;
    if (missing > 0) cells.set(cells.map((width) => width && width + share));
  }
}

function digits(number) {
  let count = 1;
  for (let bound = 10; number >= bound; bound *= 10) count += 1;
  return count;
}
