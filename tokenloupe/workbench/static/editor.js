// The text box. A browser lays a long text out slowly, so the box then holds only a window of it:
// the text is before + the box's value + after.

import { element } from "./dom.js";
import { countCodePoints, unitIndex } from "./draft.js";

const LONG_TEXT = 20_000;
const WINDOW = 1_000;
const UNDO_STEPS = 200;
const UNDO_PAUSE_MS = 700;
// A textarea turns CR into LF. This stands for it instead, and one backspace deletes it.
const CR_STAND_IN = "\u240D\uFE0E";

const toBox = (text) => text.replaceAll("\r", CR_STAND_IN);
const fromBox = (value) => value.replaceAll(CR_STAND_IN, "\r");
const splitsPair = (text, index) => text.codePointAt(index - 1) > 0xffff;

export class Editor {
  #before = "";
  #after = "";
  #lastInput = { time: 0, type: "" };

  /** `listener` has onEdit and onRefusal. */
  constructor(host, data, draft, listener) {
    Object.assign(this, { data, draft, listener });
    const box = element("textarea");
    Object.assign(box, { rows: 1, spellcheck: false, disabled: true, placeholder: "Type or paste a text" });
    box.dataset.testid = "editor";
    box.setAttribute("aria-label", host.dataset.editor);
    for (const name of ["autocapitalize", "autocomplete", "autocorrect"]) box.setAttribute(name, "off");
    this.box = box;
    this.note = element("p", "tl-muted tl-window-note");
    host.append(box, this.note);

    box.addEventListener("beforeinput", (event) => this.#beforeInput(event));
    box.addEventListener("input", () => this.#input());
    box.addEventListener("paste", (event) => this.#insert(event, event.clipboardData.getData("text/plain")));
    box.addEventListener("keydown", (event) => this.#keyDown(event));
    box.addEventListener("copy", (event) => this.#copy(event));
    box.addEventListener("cut", (event) => this.#copy(event) && this.#insert(event, "", true));
    if (draft.text === null) this.#showWindowNote();
    else this.#show(draft.text, 0);
  }

  /** Take a text from the server. Undo brings the user's own back. */
  replace(text) {
    if (text === this.draft.text) return;
    if (this.draft.text !== null) this.#remember();
    this.draft.text = text;
    this.draft.selection = null;
    this.#show(text, 0);
  }

  /** Bring a position of a long text into the box, so that it can be edited. */
  reveal(position) {
    if (this.#before || this.#after) this.#show(this.draft.text, unitIndex(this.draft.text, position));
  }

  #show(text, caret) {
    let start = text.length > LONG_TEXT ? Math.max(0, Math.min(caret - 100, text.length - WINDOW)) : 0;
    let end = text.length > LONG_TEXT ? start + WINDOW : text.length;
    if (splitsPair(text, start)) start -= 1;
    if (splitsPair(text, end)) end += 1;
    this.#before = text.slice(0, start);
    this.#after = text.slice(end);
    this.box.value = toBox(text.slice(start, end));
    this.box.disabled = false;
    const at = toBox(text.slice(start, caret)).length;
    this.box.setSelectionRange(at, at);
    this.box.scrollTop = caret === text.length ? this.box.scrollHeight : 0;
    this.#showWindowNote();
  }

  #showWindowNote() {
    this.note.hidden = !(this.#before || this.#after);
    const side = this.#before && this.#after ? "a part" : this.#after ? "the start" : "the end";
    this.note.textContent = `The box shows ${side} of this long text. Click a span to edit there; select all to replace it.`;
  }

  /** The selection as indices into the whole text. Selecting the whole box means the whole text. */
  #selection() {
    const { value, selectionStart, selectionEnd } = this.box;
    if (value && selectionEnd - selectionStart === value.length) return [0, this.draft.text.length];
    return [selectionStart, selectionEnd].map((at) => this.#before.length + fromBox(value.slice(0, at)).length);
  }

  #beforeInput(event) {
    const type = event.inputType;
    if (type.startsWith("history")) return this.#travel(event, type === "historyUndo");
    if (event.cancelable) this.#insert(event, event.data ?? "");
    if (event.defaultPrevented) return;
    const [start, end] = this.#selection();
    const last = this.#lastInput;
    const continues = type === last.type && (event.isComposing || event.timeStamp - last.time < UNDO_PAUSE_MS);
    if (!continues || (end > start && !event.isComposing)) this.#remember();
    this.#lastInput = { time: event.timeStamp, type };
    if (end - start === this.draft.text.length) {
      this.#before = "";
      this.#after = "";
      this.#showWindowNote();
    }
  }

  #input() {
    const text = this.#before + fromBox(this.box.value) + this.#after;
    if (!this.#accepts(text)) return this.#show(this.draft.text, 0);
    this.#commit(text);
    // An emptied window moves on to what is left, which could otherwise not be reached.
    if (text && !this.box.value) this.#show(text, this.#before.length);
  }

  /** Insert text ourselves where the browser would be slow or would alter it. */
  #insert(event, inserted, always = false) {
    if (!always && inserted.length <= LONG_TEXT && !inserted.includes("\r")) return;
    event.preventDefault();
    const [start, end] = this.#selection();
    const text = this.draft.text.slice(0, start) + inserted + this.draft.text.slice(end);
    if (!this.#accepts(text)) return;
    this.#remember();
    this.#commit(text);
    this.#show(text, start + inserted.length);
  }

  #accepts(text) {
    if (text.length > this.data.limit && countCodePoints(text) > this.data.limit) {
      this.listener.onRefusal(this.data.tooLong.replace("{}", countCodePoints(text).toLocaleString("en")));
      return false;
    }
    if (text.isWellFormed()) return true;
    this.listener.onRefusal(
      "This text holds half of a UTF-16 pair, which the library cannot take. The previous text is kept.",
    );
    return false;
  }

  #commit(text) {
    this.draft.edit(text);
    this.listener.onEdit();
  }

  #copy(event) {
    const [start, end] = this.#selection();
    event.clipboardData.setData("text/plain", this.draft.text.slice(start, end));
    event.preventDefault();
    return end > start;
  }

  #keyDown(event) {
    const key = event.key.toLowerCase();
    if ((event.ctrlKey || event.metaKey) && !event.altKey && (key === "z" || key === "y")) {
      this.#travel(event, key === "z" && !event.shiftKey);
    }
  }

  // The browser's own history ends whenever a script sets the value, so the draft keeps one.
  #remember() {
    const { undo, redo, text } = this.draft;
    undo.push({ text, caret: this.#selection()[1] });
    undo.splice(0, undo.length - UNDO_STEPS);
    redo.length = 0;
    this.#lastInput.type = "";
  }

  #travel(event, backwards) {
    event.preventDefault();
    const { undo, redo } = this.draft;
    const [from, to] = backwards ? [undo, redo] : [redo, undo];
    if (!from.length) return;
    to.push({ text: this.draft.text, caret: this.#selection()[1] });
    const { text, caret } = from.pop();
    this.#lastInput.type = "";
    this.#commit(text);
    this.#show(text, caret);
  }
}
