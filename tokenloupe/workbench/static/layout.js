// Breaks the text into rows, as far as anyone has asked. All tracks share the result,
// which is what makes a column the same character in each of them.

import { lastAtMost } from "./dom.js";
import { spliced } from "./scene-patch.js";
import { marksOf, measureStretch } from "./widths.js";

const NEWLINE = 10;
const SPACE = 32;
const LONGEST_WORD = 15;
const MEASURED_AT_ONCE = 4096;

export class Layout {
  /** Where each row starts. A last, empty cell carries the marks that follow the text. */
  rows = [0];
  isWhole = false;
  #measured = 0;
  #markPositions;
  #tokenStarts;
  /** The rows before an edit, which hold again once one of them starts where it did, past `end`. */
  #earlier = null;

  constructor(scene, measure, room, showIds) {
    Object.assign(this, { scene, measure, room, showIds });
    this.widths = new Float32Array(scene.codes.length + 1);
    this.isBound = new Uint8Array(scene.codes.length + 1);
    this.marks = marksOf(scene, measure, showIds);
    this.#markPositions = [...this.marks.keys()].sort((one, other) => one - other);
    // Explain's rows break between the model's tokens.
    this.#tokenStarts = scene.offset === undefined ? null : new Set(scene.tracks.find((track) => track.ids)?.bounds);
  }

  /** For a scene that differs from this one's in one stretch, of which `changed` is the scene. */
  patched(scene, changed) {
    const { start, oldEnd } = changed.patch;
    const [next, part] = [scene, changed].map((one) => new Layout(one, this.measure, this.room, this.showIds));
    if (this.#measured < oldEnd) return next;
    measureStretch(part, 0, Infinity);
    for (const name of ["widths", "isBound"])
      next[name] = spliced(this[name], start, oldEnd, part[name].subarray(0, -1));
    const growth = scene.codes.length - this.scene.codes.length;
    next.#measured = this.#measured + growth;
    if (this.#marksAround(start, oldEnd) !== next.#marksAround(start, oldEnd + growth)) return next;
    // The row before the edited one ends where the next one's start did not fit.
    next.rows = this.rows.slice(0, Math.max(1, lastAtMost(this.rows, start) - 1));
    next.#earlier = { rows: this.rows, isWhole: this.isWhole, end: oldEnd + growth, growth };
    return next;
  }

  #marksAround(start, end) {
    const outside = this.#markPositions.filter((at) => at < start || at > end);
    return outside.map((at) => `${at < start ? at : `+${at - end}`} ${this.marks.get(at).width}`).join();
  }

  #takeEarlierRows() {
    const { rows, isWhole, end, growth } = this.#earlier;
    const start = this.rows.at(-1);
    const row = lastAtMost(rows, start - growth);
    if (start <= end || rows[row] !== start - growth) return;
    for (let later = row + 1; later < rows.length; later++) this.rows.push(rows[later] + growth);
    this.isWhole = isWhole;
    this.#earlier = null;
  }

  /** An estimate, until the layout is whole. */
  get rowCount() {
    const { rows } = this;
    return this.isWhole
      ? rows.length
      : Math.ceil(((rows.length - 1) * this.scene.codes.length) / (rows.at(-1) || 1)) + 1;
  }

  /** Lay out the row with this position, and all before it. */
  reach(position) {
    while (!this.isWhole && this.rows.at(-1) <= position) this.#addRow();
  }

  rowAt(position) {
    this.reach(position);
    return Math.max(0, lastAtMost(this.rows, position));
  }

  /** Its start and end, or null if there is no such row. */
  boundsOf(row) {
    while (!this.isWhole && this.rows.length <= row + 1) this.#addRow();
    return row in this.rows ? [this.rows[row], this.rows[row + 1] ?? this.scene.codes.length + 1] : null;
  }

  #addRow() {
    const { widths, isBound, marks, room, rows } = this;
    const { codes, aligned, secondStart } = this.scene;
    const [start, size, positions] = [rows.at(-1), codes.length, this.#markPositions];
    let upcoming = lastAtMost(positions, start - 1) + 1;
    let [x, goodBreak, goodBreakX] = [0, start, 0];
    for (let index = start; index <= size; index++) {
      if (index === this.#measured && index < size)
        this.#measured = measureStretch(this, index, index + MEASURED_AT_ONCE);
      let width = widths[index];
      if (upcoming < positions.length && index === positions[upcoming]) width += marks.get(positions[upcoming++]).width;
      if (!width) continue;
      if (aligned ? index < size && this.#endsColumns(index) : isBound[index]) {
        goodBreak = index;
        goodBreakX = x;
      }
      const forced = index > start && (codes[index - 1] === NEWLINE || (index === secondStart && index < size));
      if (forced || (x + width > room && index > start)) {
        // Spans in flow stay whole if they can.
        const early = !forced && goodBreak > start && (this.#tokenStarts || goodBreakX > room / 2);
        rows.push(early ? goodBreak : index);
        if (this.#earlier) this.#takeEarlierRows();
        return;
      }
      x += width;
    }
    this.isWhole = true;
  }

  /** Columns break between words or else, like an alignment, at round numbers. */
  #endsColumns(index) {
    const { codes } = this.scene;
    if (this.#tokenStarts) return this.#tokenStarts.has(index);
    if (codes[index] === SPACE) return true;
    return index % 5 === 0 && !codes.subarray(Math.max(0, index - LONGEST_WORD), index).includes(SPACE);
  }
}
