// The text box: edits, the clipboard and undo. Of a long text the textarea holds only a window (see text-window.js).

import { watchGestures } from "./box-gestures.js";
import { BoxView } from "./box-view.js";
import { element } from "./dom.js";
import { countCodePoints, hasSurrogate, unitIndex } from "./text-units.js";

const UNDO_STEPS = 200;
const UNDO_PAUSE_MS = 700;
// The browser lays an insert out before it tells of it, and the server could be at work meanwhile.
const LONG_INSERT = 2000;
const LINE_BREAKS = ["insertLineBreak", "insertParagraph"];

export class Editor {
  #view;
  #lastInput = { time: 0, type: "" };

  /**
   * `data` has limit and tooLong; `buffer` has text, edit, undo, redo and selection;
   * `listener` has onEdit and onRefusal.
   */
  constructor(host, data, buffer, listener) {
    Object.assign(this, { data, buffer, listener });
    const box = element("textarea");
    Object.assign(box, { rows: 1, spellcheck: false, disabled: true, placeholder: "Type or paste a text" });
    box.dataset.testid = "editor";
    box.setAttribute("aria-label", host.dataset.editor);
    for (const name of ["autocapitalize", "autocomplete", "autocorrect"]) box.setAttribute(name, "off");
    this.box = box;
    this.#view = new BoxView(host, box);
    watchGestures(box, this.#view);

    box.addEventListener("beforeinput", (event) => this.#beforeInput(event));
    box.addEventListener("input", () => this.#input());
    box.addEventListener("compositionstart", () => this.#startComposing());
    box.addEventListener("compositionend", () => {
      this.#view.composing = false;
    });
    box.addEventListener("paste", (event) => this.#paste(event));
    box.addEventListener("keydown", (event) => this.#keyDown(event));
    box.addEventListener("copy", (event) => this.#copy(event));
    box.addEventListener("cut", (event) => this.#copy(event) && this.#insert(""));
    if (buffer.text !== null) this.#show(buffer.text, 0);
  }

  /** Whether the box holds only a part of the text. */
  get isLong() {
    return this.#view.window.isPartial;
  }

  /** Take a text from elsewhere. Undo brings the user's own back. */
  replace(text) {
    if (text === this.buffer.text) return;
    if (this.buffer.text !== null) this.#remember();
    this.buffer.text = text;
    this.buffer.selection = null;
    this.#show(text, 0);
  }

  /** Select a stretch, given in code points, and bring it into sight. The keyboard moves here only with `focus`. */
  mark(start, end, { focus = false } = {}) {
    const { text } = this.#view.window;
    const [first, last] = [start, end].map((position) => unitIndex(text, position));
    if (focus) this.box.focus({ preventScroll: true });
    this.#view.select(first, last, first);
  }

  #show(text, caret) {
    this.#view.composing = false;
    this.#view.reset(text, caret);
  }

  /** The window, with its selection up to date. The browser reports a change of that only later. */
  get #window() {
    this.#view.follow();
    return this.#view.window;
  }

  #beforeInput(event) {
    const type = event.inputType;
    if (type.startsWith("history")) return this.#travel(event, type === "historyUndo");
    const [start, end] = this.#window.range;
    const inserted = LINE_BREAKS.includes(type) ? "\n" : (event.data ?? "");
    if (event.cancelable && this.#needsOwnInsert(inserted)) {
      event.preventDefault();
      this.#insert(inserted);
      this.#lastInput = { time: event.timeStamp, type };
      return;
    }
    const last = this.#lastInput;
    const continues = type === last.type && (event.isComposing || event.timeStamp - last.time < UNDO_PAUSE_MS);
    if (!continues || (end > start && !event.isComposing)) this.#remember();
    this.#lastInput = { time: event.timeStamp, type };
  }

  #input() {
    // Not `#window`: the box's selection is already that of the new value.
    const { window } = this.#view;
    const text = window.edited(this.box.value);
    if (!this.#accepts(text)) return this.#show(window.text, window.focus);
    this.#view.accept(text);
    this.#commit(text);
  }

  /** A composition cannot be taken over, so a selection that is out of the browser's reach goes first. */
  #startComposing() {
    const window = this.#window;
    if (!window.holdsSelection && window.anchor !== window.focus) {
      this.#insert("");
      this.#lastInput.type = "insertCompositionText";
    } else if (!window.holdsSelection) this.#view.makeRoom();
    this.#view.composing = true;
  }

  #paste(event) {
    const pasted = event.clipboardData.getData("text/plain");
    if (!this.#needsOwnInsert(pasted)) return;
    event.preventDefault();
    if (pasted) this.#insert(pasted);
  }

  /** Where the browser would be slow, would alter the text, or cannot see all of the selection. */
  #needsOwnInsert(inserted) {
    return inserted.length > LONG_INSERT || inserted.includes("\r") || !this.#window.holdsSelection;
  }

  #insert(inserted) {
    const window = this.#window;
    const text = window.replaced(inserted);
    if (!this.#accepts(text)) return;
    this.#remember();
    this.#commit(text);
    this.#show(text, window.range[0] + inserted.length);
  }

  #accepts(text) {
    if (text.length > this.data.limit && countCodePoints(text) > this.data.limit) {
      this.listener.onRefusal(this.data.tooLong.replace("{}", countCodePoints(text).toLocaleString("en")));
      return false;
    }
    if (!hasSurrogate(text) || text.isWellFormed()) return true;
    this.listener.onRefusal(
      "This text holds half of a UTF-16 pair, which the library cannot take. The previous text is kept.",
    );
    return false;
  }

  #commit(text) {
    this.buffer.edit(text);
    this.listener.onEdit();
  }

  #copy(event) {
    const { text, range } = this.#window;
    const selected = text.slice(...range);
    if (!selected) return false;
    event.clipboardData.setData("text/plain", selected);
    event.preventDefault();
    return true;
  }

  #keyDown(event) {
    const key = event.key.toLowerCase();
    if ((event.ctrlKey || event.metaKey) && !event.altKey && (key === "z" || key === "y")) {
      this.#travel(event, key === "z" && !event.shiftKey);
    }
  }

  // The browser's own history ends whenever a script sets the value, so the buffer keeps one.
  #remember() {
    const { undo, redo, text } = this.buffer;
    undo.push({ text, caret: this.#window.range[1] });
    undo.splice(0, undo.length - UNDO_STEPS);
    redo.length = 0;
    this.#lastInput.type = "";
  }

  #travel(event, backwards) {
    event.preventDefault();
    const { undo, redo } = this.buffer;
    const [from, to] = backwards ? [undo, redo] : [redo, undo];
    if (!from.length) return;
    to.push({ text: this.buffer.text, caret: this.#window.range[1] });
    const { text, caret } = from.pop();
    this.#lastInput.type = "";
    this.#commit(text);
    this.#show(text, caret);
  }
}
