// The token table, whose lines are fetched a block at a time as they scroll into view.

import { element } from "./dom.js";
import { Scroller } from "./scroller.js";

const LINE_HEIGHT = 30;
const BLOCK = 40;
const KEPT_BLOCKS = 8;

export class Lines {
  #blocks = new Map();
  #fetching = false;
  selection = null;

  constructor(host, fetchLines, onSelect) {
    Object.assign(this, { host, fetchLines });
    host.tabIndex = 0;
    this.scroller = new Scroller(
      host,
      (index) => this.#line(index),
      () => this.#highlight(),
    );
    host.addEventListener("click", (event) => onSelect(targetOf(event.target.closest("[data-row]"))));
    host.closest("details").addEventListener("toggle", () => this.scroller.paint());
  }

  async show(count) {
    const blocks = new Map();
    this.#blocks = blocks;
    // The old lines stay until the first new ones are here, so the table does not flash.
    const top = Math.floor(Math.min(this.host.scrollTop / LINE_HEIGHT, Math.max(0, count - 1)) / BLOCK);
    if (count && this.host.checkVisibility()) await this.#load(blocks, top);
    if (this.#blocks === blocks) this.scroller.reset(count, LINE_HEIGHT);
  }

  select(target, line) {
    this.selection = target;
    if (line === undefined) this.#highlight();
    else this.scroller.reveal(line, LINE_HEIGHT);
  }

  async #load(blocks, block) {
    const holder = element("div");
    holder.innerHTML = await this.fetchLines(block * BLOCK, BLOCK);
    blocks.set(block, [...holder.children]);
    if (blocks.size > KEPT_BLOCKS) blocks.delete(blocks.keys().next().value);
  }

  #line(index) {
    const block = Math.floor(index / BLOCK);
    if (this.#blocks.has(block)) return this.#blocks.get(block)[index % BLOCK];
    if (!this.#fetching && this.host.checkVisibility()) {
      this.#fetching = true;
      this.#load(this.#blocks, block).then(() => {
        this.#fetching = false;
        this.scroller.paint();
      });
    }
    return null;
  }

  #highlight() {
    const { row, position } = this.selection ?? {};
    for (const line of this.scroller.rows.values()) {
      const { start, end } = line.dataset;
      line.classList.toggle(
        "tl-selected",
        row === undefined ? start <= position && position < end : row === +line.dataset.row,
      );
    }
  }
}

function targetOf(line) {
  if (!line) return null;
  return line.dataset.start === undefined ? { row: +line.dataset.row } : { position: +line.dataset.start };
}
