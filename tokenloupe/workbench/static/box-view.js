// Keeps a textarea showing a TextWindow, and moves that window as the box is scrolled.

import { BoxLines } from "./box-lines.js";
import { element } from "./dom.js";
import { PositionBar } from "./position-bar.js";
import { TextWindow } from "./text-window.js";

const EDGE_LINES = 1.5;
const MOST_SLIDES_AT_ONCE = 50;

export class BoxView {
  window = new TextWindow();
  /** What `TextWindow.follow` is told. A "press" of the mouse sets the caret, and then extends from it. */
  gesture = null;
  /** Setting the value would end a composition, so the window then stays. */
  composing = false;
  #top = 0;
  #pinned = null;

  constructor(host, box) {
    this.box = box;
    this.lines = new BoxLines(box);
    this.bar = new PositionBar(box, (index) => this.#jump(index));
    this.frame = element("div", "tl-editor-frame", box, this.lines.node);
    host.append(this.frame, this.bar.node);
    box.addEventListener("scroll", () => this.#scrolled());
    box.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get #boxSelection() {
    const { selectionStart, selectionEnd, selectionDirection } = this.box;
    return selectionDirection === "backward" ? [selectionEnd, selectionStart] : [selectionStart, selectionEnd];
  }

  /** Bring the window's selection up to date with the box's. */
  follow() {
    if (this.composing) return;
    const { window } = this;
    const { start, end } = window;
    const top = window.offsetOf(this.#top);
    if (!window.follow(this.#boxSelection, this.gesture)) return;
    if (this.gesture === "press") this.gesture = "extend";
    if (window.start !== start || window.end !== end) {
      const below = this.lines.topOf(top) - this.box.scrollTop;
      this.#write();
      this.#scrollTo(this.#top, below);
      this.#pin();
    }
    this.#describe();
  }

  /** Show another text, with its caret in sight. */
  reset(text, caret) {
    this.box.disabled = false;
    this.#measure(text);
    this.window.reset(text, caret);
    this.#write();
    if (caret < text.length || this.window.isPartial) this.#scrollTo(caret, this.lines.lineHeight);
    // The end is found without measuring, which would lay the whole text out a second time.
    else this.#scrollToPixel(this.box.scrollHeight);
  }

  /** Select a stretch, and bring `index` into sight. */
  select(anchor, focus, index = focus) {
    this.window.select(anchor, focus);
    this.#approach(index);
    this.#write();
    this.#reveal(index);
  }

  /** Put the caret in sight with text on either side, so that the browser can move it or edit at it. */
  makeRoom() {
    const { window } = this;
    this.#pinned = null;
    if (this.composing || !window.isCramped(window.focus)) return;
    this.#approach(window.focus);
    this.#reveal(window.focus);
  }

  /** Take the edit that the browser has made in the box. */
  accept(text) {
    this.window.accept(text, this.#boxSelection);
    this.makeRoom();
    this.#describe();
  }

  #measure(text) {
    const isLong = text.length > this.window.longText;
    this.frame.classList.toggle("tl-long", isLong);
    if (isLong) this.window.columns = this.lines.columns;
  }

  #approach(index) {
    const { window } = this;
    if (!window.isCramped(index)) return;
    if (window.start <= index && index <= window.end) return this.#slide(index);
    window.centre(index);
    this.#write();
    this.#scrollTo(index, this.lines.lineHeight);
  }

  /** Centre the window on an index that it holds, which stays where it is on the screen. */
  #slide(index) {
    const { window } = this;
    const below = this.lines.topOf(window.offsetOf(index)) - this.box.scrollTop;
    this.#measure(window.text);
    window.centre(index);
    this.#write();
    this.#scrollTo(index, below);
  }

  #write() {
    const { box, window } = this;
    const { value } = window;
    if (box.value !== value) box.value = value;
    const [anchor, focus] = window.selectInBox();
    box.setSelectionRange(Math.min(anchor, focus), Math.max(anchor, focus), focus < anchor ? "backward" : "forward");
  }

  /** So that the line with this index is `below` pixels under the box's first. */
  #scrollTo(index, below) {
    this.#scrollToPixel(index ? this.lines.topOf(this.window.offsetOf(index)) - below : 0);
  }

  #scrollToPixel(top) {
    this.#pinned = null;
    this.box.scrollTop = top;
    this.#locate();
  }

  /** Stay scrolled to here. Before its next frame, Firefox goes back to a selection that a script has set. */
  async #pin() {
    const pinned = { scrollTop: this.box.scrollTop };
    this.#pinned = pinned;
    // From within a scroll event, the first of these frames is the present one.
    for (let frame = 0; frame < 2; frame++) {
      await new Promise(requestAnimationFrame);
      if (this.#pinned !== pinned) return;
      this.box.scrollTop = pinned.scrollTop;
    }
    this.#pinned = null;
  }

  #reveal(index) {
    const { box, lines } = this;
    const below = lines.topOf(this.window.offsetOf(index)) - box.scrollTop;
    // A line, and as much again for the padding.
    this.#scrollTo(index, Math.max(0, Math.min(below, box.clientHeight - 2 * lines.lineHeight)));
  }

  #jump(index) {
    this.follow();
    this.#measure(this.window.text);
    this.window.centre(index);
    this.#write();
    this.#scrollTo(index, 0);
    this.#pin();
  }

  /** How many pixels the box can still be scrolled in a direction, and whether text is cut off beyond them. */
  #ahead(down) {
    const { box, window } = this;
    return down
      ? { room: box.scrollHeight - box.clientHeight - box.scrollTop, cut: window.end < window.text.length }
      : { room: box.scrollTop, cut: window.start > 0 };
  }

  /** By a key, a finger or a drag past the edge. */
  #scrolled() {
    const { box, lines, window } = this;
    if (!window.isPartial || this.composing || this.#pinned) return;
    this.follow();
    const atEdge = ({ room, cut }) => cut && room < EDGE_LINES * lines.lineHeight;
    // Where both edges are near, as in a text of combining marks, no move would help.
    if (atEdge(this.#ahead(true)) === atEdge(this.#ahead(false))) return this.#locate();
    this.#slide(window.indexOf(lines.offsetAt(box.scrollTop + box.clientHeight / 2 - lines.lineHeight)));
    this.#pin();
  }

  #wheel(event) {
    const { box, window } = this;
    const down = event.deltaY > 0;
    const { room, cut } = this.#ahead(down);
    if (!window.isPartial || this.composing || event.ctrlKey || !event.deltaY || (room < 1 && !cut)) return;
    event.preventDefault();
    this.follow();
    if (this.#pinned) box.scrollTop = this.#pinned.scrollTop;
    let left = Math.abs(event.deltaY) * [1, this.lines.lineHeight, box.clientHeight][event.deltaMode];
    for (let slides = 0; slides < MOST_SLIDES_AT_ONCE; slides++) {
      const { room, cut } = this.#ahead(down);
      box.scrollTop += down ? left : -left;
      if (left <= room || !cut) break;
      // A window of combining marks may fit without scrolling, and then counts as one line.
      left -= box.scrollHeight > box.clientHeight ? room : this.lines.lineHeight;
      this.#slide(down ? window.end : window.start);
      if (left <= 0) break;
    }
    this.#locate();
    this.#pin();
  }

  #locate() {
    const { box, lines, window } = this;
    this.#top = window.isPartial ? window.indexOf(lines.offsetAt(box.scrollTop - lines.lineHeight / 2)) : 0;
    this.#describe();
  }

  #describe() {
    const { window } = this;
    this.frame.classList.toggle("tl-caret-away", window.focus < window.start || window.focus > window.end);
    this.bar.show(window, this.#top);
  }
}
