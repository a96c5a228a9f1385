// Under the box of a long text: a slider over the whole of it, and how much is selected.

import { element } from "./dom.js";
import { countCodePoints } from "./text-units.js";

const counted = (...stretch) => countCodePoints(...stretch).toLocaleString("en");

export class PositionBar {
  #slider = Object.assign(element("input"), { type: "range", min: 0, step: "any" });
  #place = element("span");
  #selected = element("b");
  #held = false;

  /** `onMove` is given the index that should come to the top of the box. */
  constructor(box, onMove) {
    const slider = this.#slider;
    slider.setAttribute("aria-label", "Position in the text");
    this.node = element("div", "tl-editor-position", slider, element("p", "", this.#place, this.#selected));
    this.node.hidden = true;
    slider.addEventListener("input", () => onMove(Math.round(slider.valueAsNumber)));
    slider.addEventListener("pointerdown", () => {
      // Like a scroll bar, it leaves the keyboard with the box.
      const wasTyping = box.matches(":focus");
      const released = new AbortController();
      const release = () => {
        released.abort();
        this.#held = false;
        if (wasTyping) box.focus({ preventScroll: true });
      };
      this.#held = true;
      for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, { signal: released.signal });
    });
  }

  show({ text, range, isPartial }, top) {
    this.node.hidden = !isPartial;
    if (!isPartial) return;
    const place = `From character ${counted(text, 0, top)} of ${counted(text)}`;
    const selected = range[1] - range[0];
    this.#place.textContent = place;
    this.#selected.textContent = selected
      ? `${selected === text.length ? "All" : counted(text, ...range)} selected`
      : "";
    this.#slider.max = text.length;
    if (!this.#held) this.#slider.value = top;
    this.#slider.setAttribute("aria-valuetext", place);
  }
}
