// Connects the editor, the tracks, the table and the panels to each other and to the server.
// Python sends a layout, whose parts these attributes bring to life:
//
//   data-editor           the text box
//   data-testid="tracks"  the painted spans
//   data-lines            the token table
//   data-part             HTML that follows the workspace
//   data-slot             HTML that comes with each scene
//   data-panel            HTML that is fetched when data-when says so
//   data-morphs           a large panel, which is changed in place
//   data-section          something that can be folded away
//   data-command          a button handled here
//   data-copy             a button that copies a panel's text
//   data-save             a button that saves one of the view's files, or an image, as data-file
//   data-remark           where a copy or a save says what it left out
//   data-set              a button that changes the parameters of the panel it is in
//   data-select           anything that selects a position of the text

import { copyText, element, saveFile, setHtml } from "./dom.js";
import { Editor } from "./editor.js";
import { exportImage } from "./export-image.js";
import { Lines } from "./lines.js";
import { morph } from "./morph.js";
import { Panels } from "./panels.js";
import { patchedScene } from "./scene-patch.js";
import { bufferFor } from "./text-buffer.js";
import { Tracks } from "./tracks.js";

// Panels wait for a pause in typing.
const PANELS_DELAY_MS = 90;
const COPIED_MS = 1400;
const MAIN_BOX = "main";

export class Workbench {
  #timer = null;
  #hover = null;
  #hasPanels = false;
  /** The number of the view whose complete scene is painted. */
  #painted = null;

  /** `onShown` is called after each scene. */
  constructor(parent, toolbar, onShown = () => {}) {
    Object.assign(this, { parent, toolbar, onShown, connection: toolbar.connection });
    // The first request already carries the selection that the page before left.
    if (this.connection.page !== "learn") this.buffer = bufferFor(MAIN_BOX, this.connection);
    this.connection.view = this;
    this.connection.sync();
  }

  destroy() {
    this.#takeDown();
    if (this.connection.view === this) this.connection.view = null;
  }

  /** What this has already, and what is selected. */
  request() {
    const has = { layout: this.view?.layoutKey, box_text: this.buffer?.textKey, scene: this.#painted };
    return { ...has, parameters: this.#parameters("selection") };
  }

  onWait() {
    clearTimeout(this.#timer);
    if (this.tracks) this.tracks.host.dataset.state = "partial";
  }

  onView(view) {
    const { connection } = this;
    if (this.panels && view.number !== this.view.number) this.panels.settings.selection = {};
    this.view = view;
    if (view.layout !== null) this.#build(view);
    for (const part of this.root.querySelectorAll("[data-part]"))
      morph(part, view.parts[part.dataset.part], connection.isSettled);
    if (!connection.outbox.isEditing(view.box)) this.#takeText(view);
    if (connection.isSettled) this.#showDisplay();
    if (view.number === this.#painted) this.#settle(this.tracks.scene);
  }

  #takeText({ box, textKey, text }) {
    const wanted = textKey === null ? this.connection.textOf(box) : (text ?? this.buffer.text);
    this.buffer.textKey = textKey;
    if (wanted === this.buffer.text) return;
    this.editor.replace(wanted);
    this.tracks.select(this.buffer.selection);
  }

  #takeDown() {
    clearTimeout(this.#timer);
    this.tracks?.destroy();
    this.root?.remove();
  }

  #build(view) {
    const hadFocus = this.editor?.box === document.activeElement;
    this.#takeDown();
    const root = element("div", "tl-root tl-workbench");
    root.innerHTML = view.layout;
    this.parent.append(root);
    this.root = root;
    this.#painted = null;
    this.buffer = bufferFor(view.box, this.connection);
    const ask = (names, parameters) => {
      const { page } = this.connection;
      return this.connection.ask((transport) => transport.json("panels", { page, names, parameters }));
    };
    this.panels = new Panels(
      root,
      ask,
      (when) => this.#parameters(when),
      (node) => this.#onFilled(node),
    );

    const editor = root.querySelector("[data-editor]");
    this.editor = new Editor(editor, view, this.buffer, this);
    if (hadFocus) this.editor.box.focus();
    this.alert = Object.assign(element("div", "tl-notice tl-error"), { role: "alert", hidden: true });
    editor.append(this.alert);
    this.tracks = new Tracks(root.querySelector('[data-testid="tracks"]'), this);
    const lines = root.querySelector("[data-lines]");
    const fetchLines = async (first, count) => (await this.panels.fetch(["lines"], { first, count })).lines ?? "";
    this.lines = lines && new Lines(lines, fetchLines, (target) => this.onSelect(target));
    for (const section of root.querySelectorAll("[data-section]")) section.openAtFirst = section.open;
    this.#showDisplay();
    root.addEventListener("click", (event) => this.#click(event));
    root.querySelector("[data-ids-to-decode]")?.addEventListener("input", ({ target }) => {
      this.#setDisplay({ field: "ids_to_decode", value: target.value.toWellFormed() });
    });
  }

  #parameters(when) {
    const target = (when === "focus" && this.#hover) || this.buffer?.selection;
    return { ...target, width: this.parent.clientWidth, address: location.origin + location.pathname };
  }

  onEdit() {
    this.toolbar.clearMessages();
    this.toolbar.host.isTyping = true;
    this.alert.hidden = true;
    setHtml(this.root.querySelector("[data-remark]"), "");
  }

  onRefusal(message) {
    if (this.alert) Object.assign(this.alert, { textContent: message, hidden: false });
    else this.toolbar.onRefusal(message);
  }

  onScene(sent) {
    const scene = sent.patch ? patchedScene(this.tracks.scene, sent) : sent;
    for (const slot of this.root.querySelectorAll("[data-slot]")) setHtml(slot, scene.slots?.[slot.dataset.slot] ?? "");
    for (const button of this.root.querySelectorAll('[data-command="next"], [data-command="previous"]')) {
      button.disabled = !scene.stops?.starts.length;
    }
    this.tracks.show(scene, sent.patch && sent);
    const suggested = scene.suggested === undefined ? null : { position: scene.suggested };
    const selection = this.buffer.selection;
    this.tracks.select(suggested && selection?.position !== suggested.position ? suggested : selection, false);
    // Explain's scene is a window that follows the selection, so it is always asked for again.
    this.#painted = scene.complete && scene.offset === undefined ? scene.number : null;
    this.#settle(scene);
    this.onShown();
  }

  #settle(scene) {
    if (!this.connection.isCurrent) return;
    this.tracks.host.dataset.state = scene.complete ? "complete" : "partial";
    if (scene.preview) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#refreshAll(scene), this.#hasPanels ? PANELS_DELAY_MS : 0);
  }

  #refreshAll(scene) {
    this.#hasPanels = true;
    this.panels.refreshAll();
    this.lines?.show(scene.lines ?? 0);
  }

  onHover(target) {
    this.#hover = target;
    this.panels.refresh("focus");
  }

  onSelect(target, byPointer = false) {
    this.#hover = null;
    this.buffer.selection = target;
    this.tracks.select(target);
    this.lines?.select(target);
    this.revealLine = true;
    if (target?.position !== undefined && this.editor.isLong) this.#markInEditor(target, byPointer);
    this.panels.settings.selection = {};
    if (this.tracks.scene.offset !== undefined && !this.tracks.holds(target)) return this.connection.sync();
    this.panels.refresh("focus");
    this.panels.refresh("selection");
  }

  async #markInEditor(target, focus) {
    const { text } = this.buffer;
    let stretch = this.tracks.stretchOf(target);
    if (this.view.derived) stretch = (await this.panels.fetch(["origin"], { stretch })).origin?.stretch;
    if (stretch && this.buffer.text === text && this.buffer.selection === target)
      this.editor.mark(...stretch, { focus });
  }

  /** The inspector knows which line of the table a selection is on. */
  #onFilled(node) {
    const line = node.querySelector("[data-line]")?.dataset.line;
    if (line === undefined || this.#hover || !this.revealLine) return;
    this.revealLine = false;
    this.lines?.select(this.buffer.selection, +line);
  }

  #showDisplay() {
    const { root, view } = this;
    const display = this.connection.storage.tab.settings?.display;
    this.#showIds(display?.ids[view.name] ?? view.showsIds);
    this.#showFieldColours(display?.field_colours ?? false);
    for (const section of root.querySelectorAll("[data-section]")) {
      section.open = display?.sections[section.dataset.section] ?? section.openAtFirst;
    }
    const field = root.querySelector("[data-ids-to-decode]");
    if (field && field !== document.activeElement) field.value = display?.ids_to_decode ?? "";
  }

  #setDisplay(change) {
    this.toolbar.send({ name: "set_value", group: "display", ...change }, { supersedes: true });
  }

  #showIds(shown) {
    this.root.querySelector('[data-command="ids"]')?.setAttribute("aria-pressed", shown);
    if (this.tracks.showIds === shown) return;
    this.tracks.showIds = shown;
    this.tracks.repaint();
  }

  #showFieldColours(shown) {
    this.root.querySelector('[data-command="colours"]')?.setAttribute("aria-pressed", shown);
    this.root.classList.toggle("tl-field-colours", shown);
  }

  #click(event) {
    const section = event.target.closest("[data-section] > summary")?.parentElement;
    if (section) this.#setDisplay({ field: "sections", key: section.dataset.section, value: !section.open });
    const control = event.target.closest("[data-command], [data-copy], [data-save], [data-select], [data-set]");
    const { command, copy, save, select, set } = control?.dataset ?? {};
    if (command === "ids") {
      this.#showIds(!this.tracks.showIds);
      this.#setDisplay({ field: "ids", key: this.view.name, value: this.tracks.showIds });
    } else if (command === "colours") {
      const value = !this.root.classList.contains("tl-field-colours");
      this.#showFieldColours(value);
      this.#setDisplay({ field: "field_colours", value });
    } else if (command) this.tracks.jump(command === "next");
    else if (copy || save !== undefined) this.#takeAway(control, copy || save);
    else if (select) this.onSelect({ position: +select });
    else if (set) this.panels.set(control, JSON.parse(set));
  }

  async #textOf(name) {
    const answer = (await this.panels.fetch([name], this.#parameters("selection")))[name];
    // A panel that fails answers with its message instead.
    setHtml(this.root.querySelector("[data-remark]"), (typeof answer === "string" ? answer : answer?.remark) ?? "");
    return answer?.text;
  }

  async #fileOf(name, file) {
    if (!name) return exportImage(this.tracks, file.split(".").pop());
    const asked = { page: this.connection.page, names: [name] };
    const fetchFile = async (transport) => (await transport.post("save", asked)).blob();
    const blob = await this.connection.ask(fetchFile).catch((error) => this.onRefusal(error.message));
    return blob?.size ? blob : null;
  }

  async #takeAway(button, name) {
    const { file } = button.dataset;
    const content = await (file ? this.#fileOf(name, file) : this.#textOf(name));
    if (content) await (file ? saveFile(content, file) : copyText(content));
    button.dataset.done = !content ? "Nothing to take" : file ? "Saved" : "Copied";
    clearTimeout(button.doneTimer);
    button.doneTimer = setTimeout(() => delete button.dataset.done, COPIED_MS);
  }
}
