// The top of every page: the picker, the menus, the dialog for own tokenizers, and whatever has to be said.

import { following, linkIn, ownerKeyIn } from "./address.js";
import { Connection } from "./connection.js";
import { listenToControls } from "./controls.js";
import { element, saveFile } from "./dom.js";
import { morph } from "./morph.js";
import { WorkspaceStorage } from "./storage.js";
import { Uploads } from "./uploads.js";

export class Toolbar {
  #statuses = new Map();
  #lastAddress = null;
  #shown = {};

  /** `host` has redraw(workspace), which is told of each answer. `makeTransport` gets the owner key's getter. */
  constructor({ layout, linkNames, page }, loadedFrom, makeTransport, host) {
    Object.assign(this, { linkNames, host });
    const holder = element("div");
    holder.innerHTML = layout;
    this.root = holder.firstElementChild;
    this.dialog = this.root.querySelector("dialog");
    this.messages = element("div");
    this.notices = element("div", "", this.messages);
    this.#placeNotices();

    const storage = new WorkspaceStorage(new URL(".", loadedFrom.name).pathname, this);
    const transport = makeTransport(() => storage.ownerKey);
    this.connection = new Connection(transport, storage, this);
    this.connection.page = page;
    this.uploads = new Uploads(this.connection, this);
    listenToControls(this.connection, this.send.bind(this), this.onRefusal.bind(this));
    this.root.addEventListener("click", (event) => this.#click(event));
    this.dialog.addEventListener("close", () => this.#placeNotices());

    // After a reload or Back, the address only repeats the workspace, or an older state of it.
    const arrival = new URL(loadedFrom.name);
    arrival.hash = location.hash || arrival.hash;
    this.#arrive(arrival.href, storage.isNew || loadedFrom.type === "navigate");
    addEventListener("hashchange", ({ newURL }) => new URL(newURL).hash && this.#arrive(newURL, true));
    this.connection.start();
  }

  showPage(page) {
    this.connection.page = page;
    this.#lastAddress = null;
    this.closeMenus();
    this.connection.sync();
  }

  /** An action of the visitor's. `pauses` lets the page wait for a pause in typing before it is drawn again. */
  send(action, { supersedes = false, pauses = false } = {}) {
    this.clearMessages();
    // The action may be refused, and its field must then be set back by the same HTML.
    this.#shown = {};
    this.host.isTyping = pauses;
    this.connection.dispatch(action, supersedes);
  }

  async #arrive(address, isLink) {
    const key = ownerKeyIn(address);
    if (key) this.connection.storage.ownerKey = key;
    const query = isLink ? linkIn(address, this.linkNames) : {};
    if (!Object.keys(query).length) return this.connection.sync();
    this.send({ name: "follow_link", query });
    this.onStatus("link", "Opening the link…", "info");
    await this.connection.synced();
    this.onStatus("link", null);
  }

  onAddress(query = this.#lastAddress) {
    this.#lastAddress = query;
    if (!query || !this.connection.isSettled) return;
    const address = following(location.href, query, this.linkNames);
    // Adding to the history would trap Back.
    if (address !== location.href) history.replaceState(history.state, "", address);
  }

  onControls(parts) {
    for (const [name, html] of Object.entries(parts))
      if (html !== this.#shown[name]) morph(this.root.querySelector(`[data-part="${name}"]`), html);
    Object.assign(this.#shown, parts);
  }

  onWorkspace(workspace) {
    this.host.redraw(workspace);
  }

  /** HTML from the server, which stays until the visitor's next action. */
  onMessages(messages) {
    for (const html of messages) this.messages.insertAdjacentHTML("beforeend", html);
  }

  onRefusal(text) {
    this.messages.append(element("div", "tl-notice tl-error", element("p", "", text)));
  }

  clearMessages() {
    this.messages.replaceChildren();
  }

  /** A line that stays until it is called again with no text. */
  onStatus(key, text, level) {
    if (text === null) {
      this.#statuses.get(key)?.remove();
      this.#statuses.delete(key);
      return;
    }
    if (!this.#statuses.has(key)) this.#statuses.set(key, this.notices.appendChild(element("div")));
    const look = level === "info" ? "tl-info tl-passing" : `tl-${level}`;
    Object.assign(this.#statuses.get(key), { className: `tl-notice ${look}`, textContent: text });
  }

  /** After a reload there is not even a box in which to shorten the text, so this offers a way out. */
  onTooLarge() {
    const { tab } = this.connection.storage;
    const [box, text = ""] = Object.entries(tab.texts).sort(([, one], [, other]) => other.length - one.length)[0] ?? [];
    // A template or a second text may be the cause, and then the box is best left alone.
    const isCause = text.length > JSON.stringify([tab.settings, tab.outbox]).length;
    const message = `The server, or a proxy before it, refuses a ${isCause ? "text" : "request"} of this size. It is kept here.`;
    if (this.#statuses.get("connection")?.textContent.startsWith(message)) return;
    this.onStatus("connection", message, "error");
    if (!isCause) return;
    const button = Object.assign(element("button", "tl-button", "Save it as a file and empty the box"), {
      type: "button",
    });
    button.addEventListener("click", () => {
      saveFile(new Blob([this.connection.textOf(box)], { type: "text/plain" }), "text.txt");
      this.connection.edit(box, "");
    });
    this.#statuses.get("connection").append(button);
  }

  onStored(what, succeeded) {
    const warning = `This browser will not store your ${what}, because its storage is full or switched off. A reload would lose them, so keep a copy.`;
    this.onStatus(`storage ${what.split(" ")[0]}`, succeeded ? null : warning, "warning");
  }

  onOwnChanged(own) {
    this.connection.takeOwnList(own);
  }

  onForgotten() {
    this.connection.storage.forgetTab();
    location.replace(following(location.href, {}, this.linkNames));
  }

  openDialog() {
    if (!this.dialog.open) this.dialog.showModal();
    this.#placeNotices();
  }

  closeDialog() {
    this.dialog.close();
  }

  closeMenus() {
    for (const opener of this.root.querySelectorAll("[data-menu]")) opener.setAttribute("aria-expanded", "false");
  }

  #placeNotices() {
    this.root.querySelector(this.dialog.open ? "[data-dialog-notices]" : "[data-notices]").append(this.notices);
  }

  async #click({ target }) {
    if (target.closest("[data-dialog]")) {
      this.clearMessages();
      this.openDialog();
    } else if (target === this.dialog || target.closest("[data-close]")) this.closeDialog();
    else if (
      target.closest("[data-forget]") &&
      confirm("Remove your tokenizers, texts, files and settings from this browser, in every tab?")
    ) {
      const { storage, transport } = this.connection;
      await Promise.all([storage.forgetEverything(), transport.post("forget").catch(() => {})]);
      this.onForgotten();
    }
  }
}
