// Where each cell and mark of one row goes, with right-to-left stretches mirrored so that they read.

import { lastAtMost } from "./dom.js";

const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;

/** Returns cells and marks with `x` and `width`. Cells of one mirrored stretch share a `run` above 0. */
export function placeRow(scene, layout, start, end) {
  const cells = [];
  const marks = [];
  let x = 0;
  for (let index = start; index < end; index++) {
    const gap = layout.marks.get(index);
    for (const mark of gap?.items ?? []) marks.push({ ...mark, x: x + mark.x });
    x += gap?.width ?? 0;
    const width = layout.widths[index];
    if (width) cells.push({ start: index, end: index + 1, x, width, run: 0 });
    else if (index < scene.codes.length) cells.at(-1).end = index + 1;
    x += width;
  }
  if (cells.some((cell) => scene.codes[cell.start] >= 0x590)) mirror(scene, layout, cells);
  return { cells, marks };
}

function mirror(scene, layout, cells) {
  let run = [];
  let neutral = [];
  const finish = () => {
    if (run.length) {
      const sum = run[0].x + run.at(-1).x + run.at(-1).width;
      for (const cell of run) Object.assign(cell, { x: sum - cell.x - cell.width, run: run[0].start + 1 });
    }
    run = [];
    neutral = [];
  };
  for (const unit of unitsOf(scene, cells)) {
    if (unit.some((cell) => layout.marks.has(cell.start))) finish();
    const strong = unit
      .map((cell) => String.fromCodePoint(scene.codes[cell.start]))
      .find((text) => LETTER_OR_DIGIT.test(text));
    if (!strong) neutral.push(...(run.length ? unit : []));
    else if (RIGHT_TO_LEFT.test(strong) && !/\p{N}/u.test(strong)) run.push(...neutral.splice(0), ...unit);
    else finish();
  }
  finish();
}

/** What moves as one: a cell where tracks are aligned, otherwise a span. */
function unitsOf(scene, cells) {
  const bounds = scene.tracks[0].bounds;
  if (scene.aligned || !bounds) return cells.map((cell) => [cell]);
  return [...Map.groupBy(cells, (cell) => lastAtMost(bounds, cell.start)).values()];
}
