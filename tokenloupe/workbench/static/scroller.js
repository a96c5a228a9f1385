// A list of equally tall rows, of which only the visible ones exist.

import { element } from "./dom.js";

// Browsers cap an element's height, so a longer list scrolls proportionally.
const TALLEST = 8_000_000;
const SPARE_ROWS = 1;

export class Scroller {
  count = 0;
  rowHeight = 1;
  rows = new Map();
  #outdated = null;

  /** `makeRow(index)` returns the row's element, or null if it cannot be made yet. */
  constructor(viewport, makeRow, onPaint = () => {}) {
    Object.assign(this, { viewport, makeRow, onPaint });
    this.sheet = element("div", "tl-sheet");
    this.spacer = element("div", "tl-spacer", this.sheet);
    viewport.append(this.spacer);
    viewport.addEventListener("scroll", () => this.paint(), { passive: true });
  }

  reset(count, rowHeight) {
    this.rowHeight = rowHeight;
    this.#outdated = this.rows;
    this.rows = new Map();
    this.resize(count);
    this.#outdated = null;
  }

  /** The rows that are shown stay as they are. */
  resize(count) {
    this.count = count;
    this.spacer.style.height = `${Math.min(count * this.rowHeight, TALLEST)}px`;
    this.paint();
  }

  /** How many pixels of rows one pixel of scrolling moves. */
  get #scale() {
    const visible = this.viewport.clientHeight;
    return Math.max(1, (this.count * this.rowHeight - visible) / (TALLEST - visible));
  }

  paint() {
    const { scrollTop, clientHeight } = this.viewport;
    const top = scrollTop * this.#scale;
    const first = Math.max(0, Math.floor(top / this.rowHeight) - SPARE_ROWS);
    const last = Math.min(this.count, Math.ceil((top + clientHeight) / this.rowHeight) + SPARE_ROWS);
    const rows = new Map();
    for (let index = first; index < last; index++) {
      const row = this.rows.get(index) ?? this.#make(index);
      if (!row) break;
      rows.set(index, row);
    }
    const wanted = new Set(rows.values());
    for (const row of [...this.sheet.children]) if (!wanted.has(row)) row.remove();
    // Rows that stay are not moved, which would lay them out again.
    let next = this.sheet.firstChild;
    for (const row of wanted) {
      if (row === next) next = next.nextSibling;
      else this.sheet.insertBefore(row, next);
    }
    this.rows = rows;
    this.sheet.style.top = `${first * this.rowHeight - top + scrollTop}px`;
    this.onPaint();
  }

  /** A row that has not changed keeps its element, which the browser need not lay out again. */
  #make(index) {
    const [row, old] = [this.makeRow(index), this.#outdated?.get(index)];
    return old?.isEqualNode(row) ? Object.assign(old, row) : row;
  }

  /** `covered` is how much of the viewport's height something else takes, such as a header. */
  reveal(index, covered = 0) {
    const scale = this.#scale;
    const top = this.viewport.scrollTop * scale;
    const height = this.viewport.clientHeight - covered;
    const rowTop = index * this.rowHeight;
    if (rowTop < top) this.viewport.scrollTop = rowTop / scale;
    else if (rowTop + this.rowHeight > top + height) {
      this.viewport.scrollTop = Math.ceil((rowTop + this.rowHeight - height) / scale);
    }
    this.paint();
  }
}
