// One row of the picture as elements: the ruler, and each track's boxes with their ids.

import { element, lastAtMost } from "./dom.js";
import { FATE_MASK, labelOf, REWRITTEN, rewriteOf } from "./layout.js";
import { textOf, withBase } from "./measure.js";
import { placeRow } from "./place.js";

export const RULER_HEIGHT = 17;
const BOX_HEIGHT = 33;
const LABEL_HEIGHT = 14;
const ROW_GAP = 6;
const HUES = 8;
const GAP = 2;
const TICK_DISTANCE = 64;
const JOINER = "\u200D";
const ARABIC_LETTER = /[\u0622-\u064A\u066E-\u06D3]/;
const NEVER_JOINS_NEXT =
  /[\u0622-\u0625\u0627\u0629\u062F-\u0632\u0648\u0671-\u0673\u0688-\u0699\u06C0\u06C3-\u06CB\u06D2\u06D3]/;

export const trackHeight = (showIds) => BOX_HEIGHT + (showIds ? LABEL_HEIGHT : 0);
export const rowHeight = (scene, showIds) => RULER_HEIGHT + scene.tracks.length * trackHeight(showIds) + ROW_GAP;

export function paintRow(view, start, end) {
  const { scene, layout, showIds } = view;
  const { cells, marks } = placeRow(scene, layout, start, end);
  const row = element("div", "tl-row", paintRuler(scene, cells));
  row.style.height = `${rowHeight(scene, showIds)}px`;
  row.cells = cells;
  scene.tracks.forEach((track, index) => {
    const lane = element("div", "tl-lane");
    if (!track.bounds) lane.append(element("span", "tl-muted", track.message));
    else for (const fragment of fragmentsOf(track, cells)) lane.append(...paintFragment(view, track, fragment));
    if (index === 0) for (const mark of marks) lane.append(...paintMark(mark, showIds));
    const line = element("div", "tl-track", lane);
    line.dataset.track = track.name;
    line.style.height = `${trackHeight(showIds)}px`;
    if (scene.aligned)
      line.prepend(Object.assign(element("span", "tl-name", track.title ?? track.name), { title: track.name }));
    row.append(line);
  });
  return row;
}

function placed(node, x, width) {
  node.style.cssText = `left:${x.toFixed(1)}px;width:${width.toFixed(1)}px`;
  return node;
}

function paintRuler(scene, cells) {
  const ruler = element("div", "tl-ruler");
  ruler.setAttribute("aria-hidden", "true");
  const bounds = scene.tracks[0].bounds;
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

function paintFragment({ scene, showIds }, track, fragment) {
  const span = fragment.key;
  const [start, end, count] = [track.bounds[span], track.bounds[span + 1], track.counts[span]];
  const fate = scene.fates[track.flags[span] & FATE_MASK];
  const id = track.ids?.[track.first[span] + count - 1];
  const look = fate === "token" ? (track.look ?? `hue${id % HUES}`) : fate;
  const box = placed(element("span", `tl-span tl-${look}`), fragment.x, fragment.width - GAP);
  Object.assign(box.dataset, { fate, start, end });
  if (count && track.ids)
    box.dataset.id = track.ids.subarray(track.first[span], track.first[span] + Math.min(count, 32)).join(" ");
  if (track.flags[span] & REWRITTEN) box.classList.add("tl-rewritten");
  const [opens, closes] = [fragment.start === start, fragment.end === end];
  if (!(fragment.run ? closes : opens)) box.classList.add("tl-open-left");
  if (!(fragment.run ? opens : closes)) box.classList.add("tl-open-right");
  if (opens && count > 1) box.dataset.count = count;
  if (fragment.run) box.dir = "rtl";

  if (scene.aligned) box.append(...fragment.cells.map((cell) => paintCell(scene, cell)));
  else box.append(...contentOf(scene, fragment.cells));
  const rewrite = closes && rewriteOf(scene, track, span);
  if (rewrite) box.append(Object.assign(element("span", "tl-rewrite", rewrite), { dir: "ltr" }));
  const label = showIds && opens && labelOf(track, span);
  return label ? [box, placed(element("span", "tl-id", label), fragment.x, fragment.width - GAP)] : [box];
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
  const node = element("span", "tl-cell", ...content);
  node.style.width = `${cell.width.toFixed(1)}px`;
  return node;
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
