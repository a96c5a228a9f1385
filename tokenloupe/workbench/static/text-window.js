// A text, its selection, and the stretch of it that the box holds. No DOM.
//
// An index counts UTF-16 units of the whole text, and an offset those of the box's value.
// The box is wholly selected only if the text is. That is how a Select All is known, whoever makes it.

import { splitsPair } from "./text-units.js";

/** A browser lays out more than this too slowly. */
const LONG_TEXT = 20_000;
// More than the box shows, so that no key can take the caret to where the text is cut.
const MARGIN_LINES = 5;
// On either side of its centre. Each line more costs every keystroke a little.
const REACH_LINES = 7;
// A textarea turns CR into LF. This stands for it instead, and one backspace deletes it.
const CR_STAND_IN = "\u240D\uFE0E";

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

export class TextWindow {
  text = "";
  start = 0;
  end = 0;
  anchor = 0;
  focus = 0;
  /** How many characters fit on a line of the box. */
  columns = 80;
  #selectedInBox = [0, 0];

  constructor(longText = LONG_TEXT) {
    this.longText = longText;
  }

  get value() {
    return this.text.slice(this.start, this.end).replaceAll("\r", CR_STAND_IN);
  }

  get isPartial() {
    return this.end - this.start < this.text.length;
  }

  /** The selection, from its lower index to its higher. */
  get range() {
    return [Math.min(this.anchor, this.focus), Math.max(this.anchor, this.focus)];
  }

  /** Whether the browser may be left to edit at the selection. */
  get holdsSelection() {
    return this.#holds(this.anchor) && this.#holds(this.focus);
  }

  #holds(index) {
    return (this.start < index || !this.start) && (index < this.end || this.end === this.text.length);
  }

  offsetOf(index) {
    const held = this.text.slice(this.start, clamp(index, this.start, this.end));
    return held.length + held.split("\r").length - 1;
  }

  /** Of an offset inside a stand-in or a pair, the index before that. */
  indexOf(offset) {
    let index = this.start;
    for (let left = offset; index < this.end; index++) {
      left -= this.text[index] === "\r" ? CR_STAND_IN.length : 1;
      if (left < 0) break;
    }
    return this.#whole(index);
  }

  #whole(index) {
    return splitsPair(this.text, index) ? index - 1 : index;
  }

  #after(index) {
    return index + (splitsPair(this.text, index + 1) ? 2 : 1);
  }

  select(anchor, focus = anchor) {
    Object.assign(this, { anchor, focus });
  }

  /** Take another text, with the window around its caret. */
  reset(text, caret) {
    this.text = text;
    this.select(this.#whole(Math.min(caret, text.length)));
    this.centre(this.focus);
  }

  /** Whether the window should move before the caret does anything at this index. */
  isCramped(index) {
    const margin = this.columns * MARGIN_LINES;
    if (this.text.length <= this.longText) return this.isPartial;
    if (this.end - this.start > this.longText) return true;
    return (
      (this.start > 0 && index - this.start < margin) || (this.end < this.text.length && this.end - index < margin)
    );
  }

  centre(index) {
    const { length } = this.text;
    const reach = length > this.longText ? this.columns * REACH_LINES : length;
    const start = clamp(index - reach, 0, Math.max(0, length - 2 * reach));
    this.#cover(start, start + 2 * reach);
  }

  /** The window starts where a line of the box would, so that a sequence wraps alike wherever it is cut. */
  #cover(start, end) {
    const line = start > 0 ? this.text.lastIndexOf("\n", start - 1) + 1 : 0;
    this.start = start > 0 ? this.#whole(start - ((start - line) % this.columns)) : 0;
    this.end = this.#whole(Math.min(end, this.text.length));
  }

  /** The anchor and focus to give the box, as offsets. An end that is out of reach stops just short of the edge. */
  selectInBox() {
    const [first, last] = this.range;
    const inside = (index) =>
      last - first === this.text.length || this.#holds(index)
        ? index
        : clamp(index, this.#after(this.start), this.#whole(this.end - 1));
    this.#selectedInBox = [this.anchor, this.focus].map((index) => this.offsetOf(inside(index)));
    return this.#selectedInBox;
  }

  /**
   * Follow the box's selection, and say whether it had changed. `gesture` is the key or pointer that is at work,
   * if any, and is "extend" where that leaves the anchor alone. The window may grow.
   */
  follow([anchor, focus], gesture) {
    const [oldAnchor, oldFocus] = this.#selectedInBox;
    if ((anchor === oldAnchor && focus === oldFocus) || (anchor === oldFocus && focus === oldAnchor)) return false;
    this.#selectedInBox = [anchor, focus];
    const coversBox = Math.abs(focus - anchor) === this.offsetOf(this.end);
    if (gesture === "extend" && (anchor === oldAnchor || focus === oldAnchor)) {
      this.focus = this.indexOf(anchor === oldAnchor ? focus : anchor);
    } else if (coversBox && !gesture && this.isPartial) this.select(0, this.text.length);
    else this.select(this.indexOf(anchor), this.indexOf(focus));
    if (coversBox && gesture) this.#cover(this.start - this.columns, this.end + this.columns + 2);
    return true;
  }

  /** The text with the selection replaced. */
  replaced(inserted) {
    const [first, last] = this.range;
    return this.text.slice(0, first) + inserted + this.text.slice(last);
  }

  /** The text after the browser has changed the box's value. Only what differs is read back from the box. */
  edited(value) {
    const old = this.value;
    const most = Math.min(old.length, value.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === value[head]) head++;
    while (head + tail < most && old[old.length - 1 - tail] === value[value.length - 1 - tail]) tail++;
    const first = this.indexOf(head);
    let last = this.indexOf(old.length - tail);
    if (this.offsetOf(last) < old.length - tail) last = this.#after(last);
    const inserted = value.slice(this.offsetOf(first), value.length - (old.length - this.offsetOf(last)));
    return this.text.slice(0, first) + inserted.replaceAll(CR_STAND_IN, "\r") + this.text.slice(last);
  }

  /** Take what `edited` gave, and the box's selection after that edit. */
  accept(text, selection) {
    this.end += text.length - this.text.length;
    this.text = text;
    this.#selectedInBox = selection;
    this.select(...selection.map((offset) => this.indexOf(offset)));
  }
}
