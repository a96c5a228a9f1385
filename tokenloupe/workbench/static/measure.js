// How wide things will be, without laying them out.

const BOX_FONT_SIZE = 17;
const SMALL_FONT_SIZE = 11;
const DOTTED_CIRCLE = "\u25CC";

export class Measure {
  #widths = new Map();

  constructor(fontFamily) {
    this.context = document.createElement("canvas").getContext("2d");
    this.context.font = `${BOX_FONT_SIZE}px ${fontFamily}`;
    this.character = this.context.measureText("0").width;
    this.small = (this.character * SMALL_FONT_SIZE) / BOX_FONT_SIZE;
  }

  /** `key` is a code point or a string. */
  text(key) {
    let width = this.#widths.get(key);
    if (width === undefined) {
      const text = typeof key === "number" ? String.fromCodePoint(key) : key;
      width = Math.max(this.context.measureText(withBase(text)).width, this.character / 2);
      this.#widths.set(key, width);
    }
    return width;
  }

  standIn(glyph) {
    return glyph.length === 1 ? this.character : glyph.length * this.small;
  }
}

/** A combining mark that stands alone needs something to sit on. */
export function withBase(text) {
  return /^\p{M}/u.test(text) ? DOTTED_CIRCLE + text : text;
}

export function textOf(codes, start, end) {
  let text = "";
  for (let index = start; index < end; index++) text += String.fromCodePoint(codes[index]);
  return text;
}
