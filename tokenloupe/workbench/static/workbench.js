// Connects the editor, the tracks, the table and the panels to each other and to the server.

import { copyText, element, saveFile, setHtml } from "./dom.js";
import { draftFor, forgetLinkedText } from "./draft.js";
import { Editor } from "./editor.js";
import { Lines } from "./lines.js";
import { Link } from "./link.js";
import { Panels } from "./panels.js";
import { pictureOf } from "./picture.js";
import { Tracks } from "./tracks.js";

// Panels wait for a pause in typing, and Streamlit's charts for a longer one.
const PANELS_DELAY_MS = 90;
const SETTLE_DELAY_MS = 450;
const COPIED_MS = 1400;

export class Workbench {
  #timers = [];
  #hover = null;

  constructor(parent) {
    this.parent = parent;
  }

  update(data, trigger) {
    const previous = this.data;
    Object.assign(this, { data, trigger });
    const same = ["layout", "visit", "bench", "draft"].every((key) => previous?.[key] === data[key]);
    if (!same) this.#build();
    if (!same || previous.stamp !== data.stamp) this.#sync();
  }

  destroy() {
    this.#stopTimers();
    this.link?.close();
    this.tracks?.destroy();
    this.root?.remove();
  }

  #build() {
    this.destroy();
    const { data } = this;
    const root = element("div", "tl-root tl-bench");
    root.innerHTML = data.layout;
    this.parent.append(root);
    this.root = root;
    this.draft = draftFor(data.draft, data.visit);
    this.draft.settings.selection = {};
    this.link = new Link(data, this.draft, this);
    this.panels = new Panels(
      root,
      this.link,
      this.draft.settings,
      (when) => this.#parameters(when),
      (node) => this.#onFilled(node),
    );

    const editor = root.querySelector("[data-editor]");
    this.editor = new Editor(editor, data, this.draft, this);
    this.alert = Object.assign(element("div", "tl-notice tl-error"), { role: "alert", hidden: true });
    editor.append(this.alert);
    this.tracks = new Tracks(root.querySelector('[data-testid="tracks"]'), this);
    const lines = root.querySelector("[data-lines]");
    const fetchLines = async (first, count) => (await this.panels.fetch(["lines"], { first, count })).lines ?? "";
    this.lines = lines && new Lines(lines, fetchLines, (target) => this.onSelect(target));
    this.#showIds(this.draft.showIds[data.bench] ?? data.showIds);
    root.addEventListener("click", (event) => this.#click(event));
    this.#showFieldColours(this.draft.fieldColours);
    root.addEventListener("change", ({ target }) => {
      if (target.dataset.choose) this.trigger("action", { name: target.dataset.choose, value: target.value });
    });
    root.addEventListener("keydown", ({ key, target }) => {
      const menu = key === "Escape" && target.closest(".tl-menu");
      if (!menu) return;
      menu.open = false;
      menu.firstElementChild.focus();
    });
    root.addEventListener("input", (event) => this.#input(event.target));
    for (const field of root.querySelectorAll("textarea[data-set]"))
      field.value = this.panels.settingsFor(field)[field.dataset.set] ?? "";
  }

  #sync() {
    this.#stopTimers();
    this.tracks.host.dataset.state = "partial";
    this.link.sync(this.#parameters("selection"));
  }

  #stopTimers() {
    for (const timer of this.#timers.splice(0)) clearTimeout(timer);
  }

  #parameters(when) {
    const target = (when === "focus" && this.#hover) || this.draft.selection;
    return { ...target, address: location.origin + location.pathname };
  }

  onEdit() {
    forgetLinkedText();
    this.panels.settings.selection = {};
    this.alert.hidden = true;
    setHtml(this.root.querySelector("[data-remark]"), "");
    this.#sync();
  }

  onText(text) {
    this.editor.replace(text);
    this.panels.settings.selection = {};
    this.tracks.select(this.draft.selection);
  }

  onRefusal(message) {
    Object.assign(this.alert, { textContent: message, hidden: false, lostConnection: false });
  }

  onDisconnect() {
    this.onRefusal("The server does not answer. Your text is kept here, and results return with the connection.");
    this.alert.lostConnection = true;
  }

  onScene(scene) {
    if (this.alert.lostConnection) this.alert.hidden = true;
    for (const slot of this.root.querySelectorAll("[data-slot]")) setHtml(slot, scene.slots?.[slot.dataset.slot] ?? "");
    for (const button of this.root.querySelectorAll('[data-command="next"], [data-command="previous"]')) {
      button.disabled = !scene.stops?.starts.length;
    }
    this.tracks.show(scene);
    const suggested = scene.suggested === undefined ? null : { position: scene.suggested };
    const selection = this.draft.selection;
    this.tracks.select(suggested && selection?.position !== suggested.position ? suggested : selection, false);
    if (!this.link.isCurrent) return;
    this.tracks.host.dataset.state = scene.complete ? "complete" : "partial";
    if (scene.preview) return;
    this.#stopTimers();
    this.#timers.push(setTimeout(() => this.#refreshAll(scene), PANELS_DELAY_MS));
    if (this.data.reportSettled)
      this.#timers.push(setTimeout(() => this.trigger("settled", Date.now()), SETTLE_DELAY_MS));
  }

  #refreshAll(scene) {
    this.panels.refreshAll();
    this.lines?.show(scene.lines ?? 0);
  }

  onHover(target) {
    this.#hover = target;
    this.panels.refresh("focus");
  }

  onSelect(target) {
    this.#select(target);
    if (target?.position !== undefined && !this.tracks.scene.derived) this.editor.reveal(target.position);
    this.panels.settings.selection = {};
    if (this.tracks.scene.offset !== undefined && !this.tracks.holds(target)) return this.#sync();
    this.panels.refresh("focus");
    this.panels.refresh("selection");
  }

  #select(target) {
    this.#hover = null;
    this.draft.selection = target;
    this.tracks.select(target);
    this.lines?.select(target);
    this.revealLine = true;
  }

  /** The inspector knows which line of the table a selection is on. */
  #onFilled(node) {
    const line = node.querySelector("[data-line]")?.dataset.line;
    if (line === undefined || this.#hover || !this.revealLine) return;
    this.revealLine = false;
    this.lines?.select(this.draft.selection, +line);
  }

  #showIds(shown) {
    this.draft.showIds[this.data.bench] = shown;
    this.root.querySelector('[data-command="ids"]')?.setAttribute("aria-pressed", shown);
    this.tracks.showIds = shown;
    this.tracks.repaint();
  }

  #showFieldColours(shown) {
    this.draft.fieldColours = shown;
    this.root.querySelector('[data-command="colours"]')?.setAttribute("aria-pressed", shown);
    this.root.classList.toggle("tl-field-colours", shown);
  }

  #click(event) {
    const control = event.target.closest(
      "[data-command], [data-copy], [data-save], [data-action], [data-select], button[data-set]",
    );
    const { command, copy, save, action, select, set } = control?.dataset ?? {};
    if (!event.target.closest(".tl-menu")) this.root.querySelector(".tl-menu")?.removeAttribute("open");
    if (command === "ids") this.#showIds(!this.tracks.showIds);
    else if (command === "colours") this.#showFieldColours(!this.draft.fieldColours);
    else if (command) this.tracks.jump(command === "next");
    else if (copy || save !== undefined) this.#takeAway(control, copy || save);
    else if (action) this.trigger("action", JSON.parse(action));
    else if (select) this.onSelect({ position: +select });
    else if (set) this.panels.set(control, JSON.parse(set));
  }

  #input(control) {
    if (control.dataset.set) this.panels.set(control, { [control.dataset.set]: control.value });
  }

  async #takeAway(button, name) {
    const { file } = button.dataset;
    const answer = name && (await this.panels.fetch([name], this.#parameters("selection")))[name];
    // A panel that fails answers with its message instead.
    setHtml(this.root.querySelector("[data-remark]"), (typeof answer === "string" ? answer : answer?.remark) ?? "");
    const content = name ? answer?.text : await pictureOf(this.tracks, this.data.base, file.split(".").pop());
    if (content) await (file ? saveFile(content, file) : copyText(content));
    button.dataset.done = !content ? "Nothing to take" : file ? "Saved" : "Copied";
    setTimeout(() => delete button.dataset.done, COPIED_MS);
  }
}
