// The painted view: keeps the visible rows painted, and follows the pointer and the keys.
// A target is {position, track} for the text, or {row, position} for an inserted token.

import { element, lastAtMost } from "./dom.js";
import { Layout } from "./layout.js";
import { Measure } from "./measure.js";
import { nameOf, paintRow, rowHeight } from "./paint.js";
import { Scroller } from "./scroller.js";

const LONGEST_NAME = 320;
const NAME_LETTER = 7.6;
const STAGE_LETTER = 6.5;
// In characters: what is laid out before the first paint, and then in each pause between frames.
const FIRST_PART = 4000;
const LATER_PARTS = 60_000;
const PAUSE_MS = 16;
// Long enough for the first rows to reach the screen.
const FIRST_PAUSE_MS = 50;

export class Tracks {
  scene = null;
  selection = null;
  hover = null;
  showIds = true;
  #timer = null;

  /** `listener` has onHover and onSelect. */
  constructor(host, listener) {
    Object.assign(this, { host, listener });
    host.tabIndex = 0;
    host.setAttribute("role", "group");
    host.dataset.state = "partial";
    host.dataset.chars = 0;
    this.scroller = new Scroller(
      host,
      (row) => this.#makeRow(row),
      () => this.#highlight(),
    );
    host.addEventListener("pointermove", (event) => this.#setHover(this.#targetAt(event)));
    host.addEventListener("pointerleave", () => this.#setHover(null));
    host.addEventListener("click", (event) => this.#report(this.#targetAt(event), true));
    host.addEventListener("keydown", (event) => this.#keyDown(event));
    this.observer = new ResizeObserver(() => host.clientWidth !== this.width && this.repaint());
    this.observer.observe(host);
    // Widths measured before the font arrives are another font's.
    document.fonts.load('17px "Source Code Pro"').then(() => {
      this.measure = null;
      this.repaint();
    });
  }

  destroy() {
    this.observer.disconnect();
    clearTimeout(this.#timer);
  }

  /** `changed` is the scene of the one stretch in which it differs from the last. */
  show(scene, changed = null) {
    const last = this.scene;
    this.scene = scene;
    if (changed && this.measure && this.layout?.scene === last) this.#take(this.layout.patched(scene, changed));
    else this.repaint();
    this.host.dataset.chars = scene.covers ?? scene.codes.length;
  }

  repaint() {
    const { host, scene } = this;
    if (!scene || !host.clientWidth) return;
    this.width = host.clientWidth;
    this.measure ??= new Measure(getComputedStyle(host).fontFamily);
    const longest = Math.max(
      0,
      ...scene.tracks.flatMap((track) =>
        nameOf(track)
          .split("\n")
          .map((line) => line.length),
      ),
    );
    const gutter = scene.aligned
      ? Math.min(
          longest * (scene.offset === undefined ? NAME_LETTER : STAGE_LETTER) + 14,
          LONGEST_NAME,
          this.width * 0.3,
        )
      : 0;
    host.style.setProperty("--tl-gutter", `${gutter}px`);
    this.#take(new Layout(scene, this.measure, this.width - gutter - 8, this.showIds));
  }

  #take(layout) {
    this.layout = layout;
    // Away from the top, an estimate of the height would move the view.
    layout.reach(this.scroller.rows.size && !this.scroller.rows.has(0) ? Infinity : FIRST_PART);
    this.scroller.reset(layout.rowCount, rowHeight(this));
    this.#layOutLater(FIRST_PAUSE_MS);
  }

  #layOutLater(pause = PAUSE_MS) {
    const { layout } = this;
    clearTimeout(this.#timer);
    if (layout.isWhole) return this.#fitScroller();
    this.#timer = setTimeout(() => {
      layout.reach(layout.rows.at(-1) + LATER_PARTS);
      this.#layOutLater();
    }, pause);
  }

  #fitScroller() {
    if (this.scroller.count !== this.layout.rowCount) this.scroller.resize(this.layout.rowCount);
  }

  #reveal(position) {
    const row = this.layout.rowAt(position);
    if (!this.scroller.rows.has(row)) this.layout.reach(Infinity);
    this.#fitScroller();
    this.scroller.reveal(row);
  }

  /** Targets leave and enter as positions in the whole text, of which the scene may be a window. */
  #moved(target, direction) {
    const offset = direction * (this.scene?.offset ?? 0);
    return target?.position === undefined ? target : { ...target, position: target.position + offset };
  }

  #report(target, byPointer = false) {
    this.listener.onSelect(this.#moved(target, 1), byPointer);
  }

  /** The start and end in the whole text of the span at a target. An inserted token has no width. */
  stretchOf(target) {
    const { position, row, track } = this.#moved(target, -1);
    const offset = this.scene.offset ?? 0;
    const bounds = this.scene.tracks.find(({ name, bounds }) => bounds && (!track || name === track))?.bounds;
    if (row !== undefined || !bounds || !this.holds(target)) return [target.position, target.position];
    const span = lastAtMost(bounds, position);
    return [bounds[span] + offset, bounds[span + 1] + offset];
  }

  holds(target) {
    const position = this.#moved(target, -1)?.position ?? 0;
    return position >= 0 && position < this.scene.codes.length;
  }

  select(wholeTextTarget, reveal = true) {
    const target = this.#moved(wholeTextTarget, -1);
    this.selection = target;
    this.hover = null;
    if (target && reveal && this.layout) this.#reveal(target.position);
    else this.#highlight();
  }

  /** Go to the next or previous stop, round the end of the text. */
  jump(forwards) {
    const starts = this.scene?.stops?.starts;
    if (!starts?.length) return;
    const position = this.selection?.position ?? (forwards ? -1 : Infinity);
    const index = forwards ? lastAtMost(starts, position) + 1 : lastAtMost(starts, position - 1);
    this.#report({ position: starts.at(index % starts.length), track: this.#track().name });
  }

  #makeRow(index) {
    const bounds = this.layout.boundsOf(index);
    return bounds && paintRow(this, ...bounds);
  }

  #targetAt(event) {
    const box = event.target.closest(".tl-span, .tl-mark[data-row]");
    if (!box) return null;
    const { cells } = box.closest(".tl-row");
    if (box.dataset.row)
      return this.#markTarget(this.scene.tracks[0].marks.find(({ row }) => row === +box.dataset.row));
    const x = event.clientX - box.parentElement.getBoundingClientRect().left;
    const cell = this.scene.aligned && cells.find((cell) => cell.x <= x && x < cell.x + cell.width);
    return {
      position: cell ? cell.start : +box.dataset.start,
      track: box.closest(".tl-track").dataset.track,
    };
  }

  #markTarget(mark) {
    return { row: mark.row, position: mark.at };
  }

  #setHover(target) {
    if (JSON.stringify(target) === JSON.stringify(this.hover)) return;
    this.hover = target;
    this.#highlight();
    this.listener.onHover(target);
  }

  #highlight() {
    const targets = { "tl-selected": this.selection, "tl-hovered": this.hover };
    for (const old of this.host.querySelectorAll(".tl-column")) old.remove();
    for (const [name, target] of Object.entries(targets)) {
      for (const box of this.host.querySelectorAll(`.${name}`)) box.classList.remove(name);
      if (!target) continue;
      if (target.row !== undefined) {
        this.host.querySelector(`.tl-mark[data-row="${target.row}"]`)?.classList.add(name);
        continue;
      }
      for (const box of this.host.querySelectorAll(".tl-span")) {
        if (box.dataset.start <= target.position && target.position < box.dataset.end) box.classList.add(name);
      }
      if (this.scene?.aligned && this.scene.offset === undefined) this.#drawColumn(target.position);
    }
  }

  #drawColumn(position) {
    const row = this.scroller.rows.get(lastAtMost(this.layout.rows, position));
    const cell = row?.cells.find((cell) => cell.start <= position && position < cell.end);
    if (!cell) return;
    const column = element("span", "tl-column");
    column.style.cssText = `left:calc(var(--tl-gutter) + ${cell.x - 1}px);width:${cell.width}px`;
    row.prepend(column);
  }

  #track() {
    const drawn = this.scene.tracks.filter((track) => track.bounds);
    return drawn.find((track) => track.name === this.selection?.track) ?? drawn[0];
  }

  #keyDown(event) {
    if (!this.scene || !this.#track() || event.ctrlKey || event.metaKey || event.altKey) return;
    const last = this.scene.codes.length - 1;
    const moves = {
      ArrowRight: () => this.#step(1),
      ArrowLeft: () => this.#step(-1),
      ArrowDown: () => this.#climb(1),
      ArrowUp: () => this.#climb(-1),
      Home: () => this.#go(0),
      End: () => this.#go(last),
      Escape: () => this.#report(null),
      n: () => this.jump(true),
      p: () => this.jump(false),
    };
    const move = moves[event.key] ?? moves[event.key.toLowerCase()];
    if (!move) return;
    event.preventDefault();
    move();
  }

  #go(position, track = this.#track()) {
    if (position >= 0 && position < this.scene.codes.length) this.#report({ position, track: track.name });
  }

  /** To the next column where tracks are aligned, otherwise to the next span or inserted token. */
  #step(direction) {
    const { selection, scene, layout } = this;
    if (scene.aligned) {
      let position = selection ? selection.position + direction : 0;
      layout.reach(position);
      while (layout.widths[position] === 0) position += direction;
      return this.#go(position);
    }
    const { bounds } = this.#track();
    const onMark = selection?.row !== undefined;
    const span = selection ? lastAtMost(bounds, selection.position) : 0;
    // The gap between spans that the step crosses or is in, and the inserted tokens there.
    const gap = onMark ? selection.position : bounds[span + (selection && direction > 0 ? 1 : 0)];
    const marks = (layout.marks.get(gap)?.items ?? []).filter((mark) => mark.row !== undefined);
    const entry = direction > 0 ? 0 : marks.length - 1;
    const mark = marks[onMark ? marks.findIndex(({ row }) => row === selection.row) + direction : entry];
    if (mark) this.#report(this.#markTarget(mark));
    else this.#go(direction > 0 ? gap : bounds[lastAtMost(bounds, gap - 1)]);
  }

  /** To the next track, and past the last one to the next row. */
  #climb(direction) {
    const drawn = this.scene.tracks.filter((track) => track.bounds);
    const position = this.selection?.position ?? 0;
    const track = drawn[drawn.indexOf(this.#track()) + direction];
    if (track || !this.selection) return this.#go(position, this.selection ? track : drawn[0]);
    const { layout, scene } = this;
    const row = layout.rowAt(position);
    const [start, end] = layout.boundsOf(row + direction) ?? [];
    const below = Math.min(start + position - layout.rows[row], end - 1, scene.codes.length - 1);
    this.#go(below, drawn.at(direction > 0 ? 0 : -1));
  }
}
