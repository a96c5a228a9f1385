// Gives every character a width and breaks the text into rows. All tracks share the result,
// which is what makes a column the same character in each of them.

import { textOf } from "./measure.js";
import { spliced } from "./scene-patch.js";

export const FATE_MASK = 7;
export const REWRITTEN = 8;
const SPAN_PADDING = 11;
const COLUMN_SPACING = 9;
const WIDEST_COLUMN_SPACING = 22;
const MARK_PADDING = 14;
const LONGEST_GRAPHEME = 32;
const NEWLINE = 10;
const SPACE = 32;
const LONGEST_WORD = 15;

/** How many of a span's tokens began in an earlier one: a byte-level token, or one around a removed character. */
export function carriedInto({ first, counts }, span) {
  if (!counts[span]) return 0;
  let earlier = span - 1;
  while (earlier >= 0 && !counts[earlier]) earlier -= 1;
  return earlier < 0 ? 0 : Math.min(counts[span], Math.max(0, first[earlier] + counts[earlier] - first[span]));
}

/** Whether a span's last token goes on in a later one. */
export function carriesOn(track, span) {
  if (!track.counts[span]) return false;
  let later = span + 1;
  while (later < track.counts.length && !track.counts[later]) later += 1;
  return carriedInto(track, later) > 0;
}

/** What is written under a span: the ids of the tokens that begin in it. */
export function labelOf(track, span) {
  if (!track.ids) return "";
  const carried = carriedInto(track, span);
  const count = track.counts[span] - carried;
  if (!count) return "";
  const first = track.first[span] + carried;
  return count === 2 ? `${track.ids[first]} ${track.ids[first + 1]}` : `${track.ids[first]}${count > 2 ? "…" : ""}`;
}

/** The token to write after a span whose text was rewritten, as in X→S. */
export function rewriteOf(scene, track, span) {
  if (!(track.flags[span] & REWRITTEN) || track.counts[span] !== 1) return "";
  const spelling = track.rewrites?.[track.ids[track.first[span]]];
  // A space written as ▁ is in every word of such tokenizers, and says nothing new.
  return spelling && scene.codes[track.bounds[span]] !== 32 ? `→${spelling}` : "";
}

export function layOut(scene, measure, room, showIds) {
  const tracks = scene.tracks.filter((track) => track.bounds);
  const size = scene.codes.length;
  const isBound = new Uint8Array(size + 1);
  for (const { bounds } of tracks) for (let span = 0; span < bounds.length; span++) isBound[bounds[span]] = 1;

  // A short text spreads out, which reads better from the back of a room.
  const roomy = scene.offset === undefined ? Math.floor(room / size - measure.character) - 2 : 0;
  const spacing = scene.aligned ? Math.max(COLUMN_SPACING, Math.min(roomy, WIDEST_COLUMN_SPACING)) : 0;
  const widths = cellWidths(scene, measure, isBound, spacing);
  for (const track of tracks) if (track.labels) fitLabels(track, widths, measure);
  for (const track of tracks) widenSpans(scene, track, widths, measure, showIds);
  const marks = marksOf(scene, measure, showIds);
  return { widths, isBound, marks, room, rows: breakRows(scene, widths, marks, isBound, room) };
}

/** The same for a scene that differs from the layout's in one stretch, of which `changed` is the scene. */
export function layOutAgain({ room, ...old }, scene, changed, measure, showIds) {
  const { start, oldEnd } = changed.patch;
  const part = layOut(changed, measure, room, showIds);
  const [widths, isBound] = ["widths", "isBound"].map((name) =>
    spliced(old[name], start, oldEnd, part[name].subarray(0, -1)),
  );
  // A patch has the marks of the whole text.
  return { widths, isBound, marks: part.marks, room, rows: breakRows(scene, widths, part.marks, isBound, room) };
}

/** By position, the marks of every track, and the room that the fullest track needs there. */
function marksOf(scene, measure, showIds) {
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
function cellWidths({ codes, continues, standIns, aligned }, measure, isBound, spacing) {
  const widths = new Float32Array(codes.length + 1);
  const plain = measure.character + spacing;
  const widthOf = (code) => (standIns[code] ? measure.standIn(standIns[code]) : measure.text(code));
  for (let start = 0, end = 1; start < codes.length; start = end, end += 1) {
    while (continues?.[end] && !isBound[end] && end - start < LONGEST_GRAPHEME) end += 1;
    const code = codes[start];
    if (end - start === 1 && code >= 32 && code < 127) widths[start] = plain;
    else {
      const width = end - start === 1 ? widthOf(code) : measure.text(textOf(codes, start, end));
      widths[start] = (aligned ? Math.max(width, measure.character) : width) + spacing;
    }
  }
  return widths;
}

function widenSpans(scene, track, widths, measure, showIds) {
  const { bounds, counts, first, ids, flags } = track;
  if (track.isAnnotation || (scene.aligned && !showIds)) return;
  for (let span = 0; span + 1 < bounds.length; span++) {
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
function fitLabels({ bounds, labels }, widths, measure) {
  labels.forEach((label, span) => {
    const cells = widths.subarray(bounds[span], bounds[span + 1]);
    const missing = measure.text(label ?? "") + COLUMN_SPACING - cells.reduce((sum, width) => sum + width, 0);
    const share = missing / cells.filter(Boolean).length;
    if (missing > 0) cells.set(cells.map((width) => width && width + share));
  });
}

function digits(number) {
  let count = 1;
  for (let bound = 10; number >= bound; bound *= 10) count += 1;
  return count;
}

/** Where each row starts. A last, empty cell carries the marks that follow the text. */
function breakRows({ codes, aligned, secondStart, offset, tracks }, widths, marks, isBound, room) {
  const size = codes.length;
  const positions = [...marks.keys()].sort((one, other) => one - other);
  // Explain's rows break between the model's tokens.
  const tokenStarts = offset === undefined ? null : new Set(tracks.find((track) => track.ids)?.bounds);
  const endsColumns = (index, lastSpace) =>
    tokenStarts?.has(index) ?? (index === lastSpace || (index % 5 === 0 && index - lastSpace > LONGEST_WORD));
  let upcoming = 0;
  const rows = [0];
  let rowStart = 0;
  let x = 0;
  let goodBreak = 0;
  let goodBreakX = 0;
  let lastSpace = -Infinity;
  for (let index = 0; index <= size; index++) {
    let width = widths[index];
    if (index === positions[upcoming]) width += marks.get(positions[upcoming++]).width;
    if (!width) continue;
    // Columns break between words or else, like an alignment, at round numbers. Spans in flow stay whole if they can.
    if (aligned && codes[index] === SPACE) lastSpace = index;
    if (aligned ? index < size && endsColumns(index, lastSpace) : isBound[index]) {
      goodBreak = index;
      goodBreakX = x;
    }
    const forced = index > rowStart && (codes[index - 1] === NEWLINE || (index === secondStart && index < size));
    if (forced || (x + width > room && index > rowStart)) {
      const early = !forced && goodBreak > rowStart && (tokenStarts || goodBreakX > room / 2);
      rowStart = early ? goodBreak : index;
      x = early ? x - goodBreakX : 0;
      rows.push(rowStart);
    }
    x += width;
  }
  return rows;
}
