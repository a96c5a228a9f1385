// One row of the picture as elements: the ruler, and each track's boxes with their ids.

import { element, lastAtMost, setHtml } from "./dom.js";
import { neighbourHues } from "./hues.js";
import { textOf, withBase } from "./measure.js";
import { placeRow } from "./place.js";
import { carriedInto, carriesOn, FATE_MASK, labelOf, REWRITTEN, rewriteOf } from "./span-labels.js";

const RULER_HEIGHT = 17;
const BOX_HEIGHT = 33;
const LABEL_HEIGHT = 14;
const CAPTION_LINE = 16;
const CAPTION_GAP = 9;
const CAPTION_LETTER = 6.2;
const ROW_GAP = 6;
// As in workbench/annotations.py.
const ROLES = [
  [1, "template"],
  [2, "control-token"],
  [4, "trained"],
];
const GAP = 2;
const TICK_DISTANCE = 64;
const JOINER = "\u200D";
const ARABIC_LETTER = /[\u0622-\u064A\u066E-\u06D3]/;
const NEVER_JOINS_NEXT =
  /[\u0622-\u0625\u0627\u0629\u062F-\u0632\u0648\u0671-\u0673\u0688-\u0699\u06C0\u06C3-\u06CB\u06D2\u06D3]/;

function trackHeight(track, { showIds, layout }) {
  const lines = Math.ceil(((track.caption?.replace(/<[^>]*>/g, "").length ?? 0) * CAPTION_LETTER) / layout.room);
  const caption = lines && lines * CAPTION_LINE + CAPTION_GAP;
  return caption + (track.bounds || !lines ? BOX_HEIGHT : 0) + (showIds && track.ids ? LABEL_HEIGHT : 0);
}

export function rowHeight(view) {
  return view.scene.tracks.reduce((sum, track) => sum + trackHeight(track, view), RULER_HEIGHT + ROW_GAP);
}

export function paintRow(view, start, end) {
  const { scene, layout, showIds } = view;
  const { cells, marks } = placeRow(scene, layout, start, end);
  const row = element("div", "tl-row", paintRuler(scene, cells));
  row.style.height = `${rowHeight(view)}px`;
  row.cells = cells;
  for (const track of scene.tracks) {
    const lane = element("div", "tl-lane");
    if (!track.bounds) lane.append(element("span", "tl-muted", track.message));
    else {
      const hueOf = neighbourHues();
      for (const fragment of fragmentsOf(track, cells)) lane.append(...paintFragment(view, track, fragment, hueOf));
    }
    for (const mark of marks) if (mark.track === track) lane.append(...paintMark(mark, showIds));
    const line = element("div", track.bounds ? "tl-track" : "tl-track tl-empty", lane);
    line.dataset.track = track.name;
    line.style.height = `${trackHeight(track, view)}px`;
    if (scene.aligned) line.prepend(Object.assign(element("span", "tl-name", nameOf(track)), { title: track.name }));
    if (track.caption) line.append(paintCaption(track, showIds));
    row.append(line);
  }
  return row;
}

export const nameOf = (track) => track.title ?? track.name;

function paintCaption(track, showIds) {
  const caption = element("span", "tl-caption");
  setHtml(caption, track.caption);
  caption.style.top = `${track.bounds ? BOX_HEIGHT - 2 + (showIds && track.ids ? LABEL_HEIGHT : 0) : 2}px`;
  return caption;
}

function placed(node, x, width) {
  node.style.cssText = `left:${x.toFixed(1)}px;width:${width.toFixed(1)}px`;
  return node;
}

function paintRuler(scene, cells) {
  const ruler = element("div", "tl-ruler");
  ruler.setAttribute("aria-hidden", "true");
  const bounds = scene.tracks[0]?.bounds;
  const second = scene.secondStart ?? Infinity;
  const ticks =
    scene.aligned || !bounds
      ? cells.filter((cell, index) => !index || (cell.start + (scene.offset ?? 0)) % 5 === 0)
      : fragmentsOf(scene.tracks[0], cells);
  let free = -Infinity;
  for (const { x, start } of ticks.toSorted((one, other) => one.x - other.x)) {
    if (x < free) continue;
    const text = `${(scene.offset ?? 0) + (start >= second ? start - second : start)}`;
    const tick = element("span", "tl-tick", start === second ? "0 · second text" : text);
    tick.style.left = `${x}px`;
    ruler.append(tick);
    free = x + Math.max(scene.aligned ? 0 : TICK_DISTANCE, tick.textContent.length * 7 + 12);
  }
  if (scene.markStops && scene.stops) {
    const { starts, ends } = scene.stops;
    const stopOf = (cell) => {
      const stop = lastAtMost(starts, cell.start);
      return stop >= 0 && cell.start < ends[stop] ? stop : -1;
    };
    for (const { key, x, width } of groupCells(cells, stopOf)) {
      if (key >= 0) ruler.append(placed(element("span", "tl-stop"), x, width - GAP));
    }
  }
  return ruler;
}

/** Neighbouring cells with the same key, as long as they are side by side on the screen too. */
function groupCells(cells, keyOf) {
  const groups = [];
  for (const cell of cells) {
    const key = keyOf(cell);
    const group = groups.at(-1);
    if (group?.key === key && group.run === cell.run) {
      group.x = Math.min(group.x, cell.x);
      group.width += cell.width;
      group.end = cell.end;
      group.cells.push(cell);
    } else groups.push({ ...cell, key, cells: [cell] });
  }
  return groups;
}

/** The parts of the track's spans that lie in this row. Each one's `key` is its span. */
function fragmentsOf({ bounds }, cells) {
  let span = cells.length ? lastAtMost(bounds, cells[0].start) : 0;
  return groupCells(cells, (cell) => {
    while (bounds[span + 1] <= cell.start) span += 1;
    return span;
  });
}

function paintFragment({ scene, showIds }, track, fragment, hueOf) {
  const span = fragment.key;
  const [start, end, count] = [track.bounds[span], track.bounds[span + 1], track.counts[span]];
  const fate = scene.fates[track.flags[span] & FATE_MASK];
  const id = track.ids?.[track.first[span] + count - 1];
  // The spaces between pre-split words are no token's, and have met no other fate.
  const idOrLook = track.looks?.[span] ?? (fate !== "token" ? fate : count ? id : "blank");
  const look = typeof idOrLook === "number" ? `hue${hueOf(idOrLook)}` : idOrLook;
  const box = placed(element("span", `tl-span tl-${look}`), fragment.x, fragment.width - GAP);
  Object.assign(box.dataset, track.isAnnotation ? { start, end } : { fate, start, end });
  for (const [bit, role] of ROLES) {
    // Any other fate matters more than who wrote the text.
    if (track.roles?.[span] & bit && (fate === "token" || role === "trained")) box.classList.add(`tl-${role}`);
  }
  if (count && track.ids)
    box.dataset.id = track.ids.subarray(track.first[span], track.first[span] + Math.min(count, 32)).join(" ");
  if (track.flags[span] & REWRITTEN) box.classList.add("tl-rewritten");
  const [opens, closes] = [fragment.start === start, fragment.end === end];
  const openBefore = !opens || (track.ids && carriedInto(track, span));
  const openAfter = !closes || (track.ids && carriesOn(track, span));
  if (fragment.run ? openAfter : openBefore) box.classList.add("tl-open-left");
  if (fragment.run ? openBefore : openAfter) box.classList.add("tl-open-right");
  if (opens && count > 1 && !track.labels) box.dataset.count = count;
  if (fragment.run) box.dir = "rtl";

  if (track.isAnnotation) box.append(opens ? track.labels[span] : "");
  else if (typeof track.labels?.[span] === "string")
    box.append(...paintLabel(track.labels[span], fragment, start, end));
  else if (scene.aligned) box.append(...fragment.cells.map((cell) => paintCell(scene, cell)));
  else box.append(...contentOf(scene, fragment.cells));
  const rewrite = closes && rewriteOf(scene, track, span);
  if (rewrite) box.append(Object.assign(element("span", "tl-rewrite", rewrite), { dir: "ltr" }));
  const label = showIds && opens && labelOf(track, span);
  return label ? [box, placed(element("span", "tl-id", label), fragment.x, fragment.width - GAP)] : [box];
}

/** In the columns if it has a character for each; otherwise this fragment's share of it, centred. */
function paintLabel(label, fragment, start, end) {
  const letters = [...label];
  const share = (position) => Math.round(((position - start) * letters.length) / (end - start));
  if (letters.length !== end - start)
    return [withBase(letters.slice(share(fragment.start), share(fragment.end)).join(""))];
  return fragment.cells.map((cell) =>
    sized(element("span", "tl-cell", withBase(letters.slice(cell.start - start, cell.end - start).join(""))), cell),
  );
}

function sized(node, cell) {
  node.style.width = `${cell.width.toFixed(1)}px`;
  return node;
}

function paintCell(scene, cell) {
  const content = contentOf(scene, [cell]);
  // An Arabic letter in a column of its own keeps its joined form only if it is told to.
  const [before, letter, after] = [cell.start - 1, cell.start, cell.end].map((index) =>
    String.fromCodePoint(scene.codes[index] ?? 32),
  );
  if (cell.run && ARABIC_LETTER.test(letter)) {
    if (ARABIC_LETTER.test(before) && !NEVER_JOINS_NEXT.test(before)) content.unshift(JOINER);
    if (ARABIC_LETTER.test(after)) content.push(JOINER);
  }
  return sized(element("span", "tl-cell", ...content), cell);
}

/** Text, with an element in place of each invisible character. */
function contentOf({ codes, standIns }, cells) {
  const content = [];
  for (const { start, end } of cells) {
    const text = textOf(codes, start, end);
    const glyph = end - start === 1 && standIns[codes[start]];
    if (glyph) {
      const standIn = element("span", glyph.length > 1 ? "tl-stand-in tl-code" : "tl-stand-in", text);
      standIn.dataset.glyph = glyph;
      content.push(standIn);
    } else if (typeof content.at(-1) === "string") content[content.length - 1] += text;
    else content.push(withBase(text));
  }
  return content;
}

function paintMark(mark, showIds) {
  const box = placed(element("span", `tl-mark tl-${mark.kind}`, mark.text), mark.x, mark.width - GAP);
  if (mark.row === undefined) return [box];
  box.dataset.row = mark.row;
  return showIds ? [box, placed(element("span", "tl-id", `${mark.id}`), mark.x, mark.width - GAP)] : [box];
}
