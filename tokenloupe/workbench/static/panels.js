// Panels are HTML that Python renders on request. Each kind of event has one request under way at most.

import { setHtml } from "./dom.js";
import { morph } from "./morph.js";

export class Panels {
  #busy = new Set();
  #again = new Set();

  /** What buttons with data-set have chosen, by kind of event. */
  settings = {};

  /**
   * `ask(names, parameters)` fetches panels. `parametersFor(when)` says what is selected or pointed at;
   * `onFilled(node)` follows each update.
   */
  constructor(root, ask, parametersFor, onFilled) {
    Object.assign(this, { root, ask, parametersFor, onFilled });
    root.addEventListener("toggle", (event) => event.target.querySelector("[data-panel]") && this.refreshAll(), true);
  }

  fetch(names, parameters) {
    // The next scene refreshes the panels.
    return this.ask(names, parameters).catch(() => ({}));
  }

  settingsFor(control) {
    const { when } = control.closest("[data-when]").dataset;
    this.settings[when] ??= {};
    return this.settings[when];
  }

  set(control, changes) {
    Object.assign(this.settingsFor(control), changes);
    this.refresh(control.closest("[data-when]").dataset.when);
  }

  refreshAll() {
    const kinds = [...this.root.querySelectorAll("[data-panel]")].map((node) => node.dataset.when);
    for (const when of new Set(kinds)) this.refresh(when);
  }

  async refresh(when) {
    if (this.#busy.has(when)) return void this.#again.add(when);
    const nodes = [...this.root.querySelectorAll(`[data-panel][data-when="${when}"]`)].filter(
      (node) => !node.closest("details:not([open]) > :not(summary)"),
    );
    if (!nodes.length) return;
    this.#busy.add(when);
    const filled = await this.fetch(
      nodes.map((node) => node.dataset.panel),
      { ...this.settings[when], ...this.parametersFor(when) },
    );
    this.#busy.delete(when);
    for (const node of nodes) {
      const html = filled[node.dataset.panel];
      if (typeof html !== "string") continue;
      if (!("morphs" in node.dataset)) setHtml(node, html);
      else if (node.shownHtml !== html) morph(Object.assign(node, { shownHtml: html }), html);
      this.onFilled(node);
    }
    if (this.#again.delete(when)) this.refresh(when);
  }
}
