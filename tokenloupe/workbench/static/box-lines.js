// Where a textarea's lines fall. It does not tell, so an unseen copy of it is measured.

import { element } from "./dom.js";

const SAMPLE = "0".repeat(100);
const FEWEST_COLUMNS = 20;
const MOST_COLUMNS = 400;

export class BoxLines {
  #text = document.createTextNode("");
  #range = document.createRange();
  #sample = element("span", "", SAMPLE);

  constructor(box) {
    this.box = box;
    this.copy = element("div", "", this.#text);
    this.node = element("div", "tl-editor-copy");
    this.#sample.style.cssText = "position:absolute;white-space:pre";
    // So that whatever reads the page finds the text only once.
    this.node.attachShadow({ mode: "closed" }).append(this.copy, this.#sample);
  }

  get lineHeight() {
    return this.#sample.offsetHeight;
  }

  get columns() {
    this.#fit();
    const letter = this.#sample.getBoundingClientRect().width / SAMPLE.length;
    const columns = Math.floor(this.copy.getBoundingClientRect().width / letter) || 0;
    return Math.max(FEWEST_COLUMNS, Math.min(columns, MOST_COLUMNS));
  }

  #fit() {
    const { offsetWidth, clientWidth } = this.box;
    this.node.style.width = `${this.box.getBoundingClientRect().width - (offsetWidth - clientWidth)}px`;
  }

  #update() {
    this.#fit();
    // The end of the value needs a character to be measured by.
    const value = `${this.box.value}\u200B`;
    if (this.#text.data !== value) this.#text.data = value;
  }

  /** The `scrollTop` at which the line with this offset is the box's first. */
  topOf(offset) {
    this.#update();
    return this.#top(offset);
  }

  #top(offset) {
    this.#range.setStart(this.#text, offset);
    this.#range.setEnd(this.#text, offset + 1);
    const top = [...this.#range.getClientRects()].at(-1)?.top ?? 0;
    const { lineHeight } = this;
    return Math.round((top - this.copy.getBoundingClientRect().top) / lineHeight) * lineHeight || 0;
  }

  /** The offset at which the first line at or below this height starts. */
  offsetAt(top) {
    this.#update();
    let [low, high] = [0, this.#text.length - 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#top(middle) < top) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
