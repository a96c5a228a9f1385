// One tab's line to the server: sends actions in order, stores the workspace that comes back, and hands that over
// again whenever the server has forgotten it.

import { FileSync } from "./file-sync.js";
import { Outbox, withTexts } from "./outbox.js";
import { spliceBetween } from "./text-splice.js";
import { HttpError } from "./transport.js";

// An action waits this long for the results of the one before, and then cuts them off.
const PATIENCE_MS = 300;
const LONG_TEXT = 10_000;
const RETRY_MS = 1000;
const PROMPT_RETRIES = 3;
const FORGOTTEN = 410;
const FILE_MISSING = 409;
const TOO_LARGE = 413;
const FULL = 503;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Connection {
  page = null;
  /** The component with the text box, if the page has one: request(), onView, onScene, onRefusal and onWait. */
  view = null;
  revision = -1;
  /** The server has let go of this tab. To hand it back before anyone needs it would only fill the server again. */
  isLetGo = false;
  #failures = 0;
  #request = null;
  #again = false;
  #serversEdit = null;
  #patience = null;
  #pulseMs = 5000;
  #waiters = [];

  /** `listener` has onControls, onAddress, onMessages, onStatus, onTooLarge and onWorkspace. */
  constructor(transport, storage, listener) {
    Object.assign(this, { transport, storage, listener });
    this.outbox = new Outbox(storage.tab.outbox);
    this.files = new FileSync(this);
  }

  get stamp() {
    return `${this.transport.tab} ${this.revision}`;
  }

  /** Whether the server has all that the visitor has done. */
  get isSettled() {
    return !this.outbox.actions.length && this.transport.tab !== null;
  }

  /** Whether the results now arriving are for the latest that was asked. */
  get isCurrent() {
    return this.isSettled && !this.#again;
  }

  start() {
    this.#pulse();
    addEventListener("pagehide", () => {
      if (this.transport.tab) this.transport.post("leave", null, { keepalive: true }).catch(() => {});
    });
    addEventListener("pageshow", ({ persisted }) => persisted && this.sync());
    addEventListener("online", () => this.sync());
    for (const sign of ["pointermove", "keydown", "focus"]) addEventListener(sign, () => this.isLetGo && this.sync());
  }

  dispatch(action, supersedes = false) {
    this.outbox.add({ page: this.page, ...action }, supersedes);
    this.#save();
    this.sync();
  }

  textOf(box) {
    return this.storage.tab.texts[box] ?? "";
  }

  /** The action carries no text, so that a long one is stored once. */
  edit(box, text) {
    this.storage.tab.texts[box] = text;
    this.dispatch({ name: "edit", box }, true);
  }

  takeOwnList(own) {
    this.storage.browser = { ...this.storage.browser, own };
    this.dispatch({ name: "take_own_list", own });
  }

  /** Send what is waiting, and ask for all that the page shows. One request is under way at a time. */
  sync() {
    this.view?.onWait();
    this.isLetGo = false;
    this.#again = true;
    if (!this.#request) this.#run();
    else if (this.#request.confirmed) this.#cutOffSoon();
  }

  /** Resolves once the server has answered a request that began after this call. */
  synced() {
    return new Promise((resolve) => {
      this.#waiters.push(resolve);
      this.sync();
    });
  }

  /** Any other request, once the server has the workspace. It is repeated until the server can answer. */
  async ask(request) {
    for (;;) {
      if (!this.isSettled) await new Promise((resolve) => this.#waiters.push(resolve));
      try {
        return await request(this.transport);
      } catch (error) {
        const status = error instanceof HttpError ? error.status : FULL;
        if (status < 500 && status !== FORGOTTEN) throw error;
        if (status >= 500) await pause(RETRY_MS);
        await this.synced();
      }
    }
  }

  #cutOffSoon() {
    const request = this.#request;
    this.#patience ??= setTimeout(() => request.abort(), PATIENCE_MS);
  }

  async #run() {
    while (this.#again) {
      const request = new AbortController();
      this.#request = request;
      try {
        await this.#exchange(request);
        this.#failures = 0;
      } catch (error) {
        this.#again = true;
        if (!request.signal.aborted) await this.#recoverFrom(error);
      }
      clearTimeout(this.#patience);
      this.#patience = null;
    }
    this.#request = null;
  }

  async #recoverFrom(error) {
    const status = error instanceof HttpError ? error.status : null;
    if (status === FORGOTTEN) this.transport.tab = null;
    if (status === FORGOTTEN || status === FILE_MISSING) {
      if (++this.#failures > PROMPT_RETRIES) await pause(RETRY_MS);
      return;
    }
    const reason = status === FULL ? "The server is full, or does not answer." : "The server does not answer.";
    if (status === TOO_LARGE) this.listener.onTooLarge();
    else this.listener.onStatus("connection", `${reason} Your work is kept here, and this page keeps trying.`, "error");
    await pause(RETRY_MS);
  }

  async #exchange(request) {
    if (this.transport.tab === null) await this.#open();
    // This request carries all that has been asked for by now.
    this.#again = false;
    const { outbox, view } = this;
    const waiters = this.#waiters.length;
    const actions = this.#shortened(
      withTexts(outbox.take(), (box) => this.textOf(box)),
      request,
    );
    const body = { page: this.page, actions, done: outbox.done, revision: this.revision, view: view?.request() };
    for await (const message of this.transport.messages("sync", body, request.signal)) {
      if (request.signal.aborted) return;
      if (message.workspace) await this.#takeWorkspace(message.workspace, request, waiters);
      if (body.page !== this.page) continue;
      if (message.address) this.listener.onAddress(message.address);
      if (message.controls && this.isSettled) this.listener.onControls(message.controls);
      if (message.again) throw new HttpError(FILE_MISSING);
      if (!view || view !== this.view) continue;
      if (message.view) view.onView(message.view);
      if (message.scene) view.onScene(message.scene);
      if (message.refusal) view.onRefusal(message.refusal);
    }
    if (!request.confirmed) throw new TypeError("The answer was cut off");
  }

  /** A lone edit of a long text that the server is known to have is sent as a splice. */
  #shortened(actions, request) {
    const [known, last] = [this.#serversEdit, actions.at(-1)];
    // Until the answer comes, nobody knows what the server has.
    this.#serversEdit = null;
    request.edit = last ? last.name === "edit" && last : known;
    if (actions.length !== 1 || !known || known.box !== request.edit?.box || known.text.length < LONG_TEXT)
      return actions;
    return [{ ...last, text: undefined, splice: spliceBetween(known.text, last.text) }];
  }

  async #open() {
    const { storage } = this;
    const { version, settings, texts } = storage.tab;
    const stored = { secret: storage.browser.secret, tab: { version, settings, texts }, browser: storage.browser };
    const { tab, unreadable, pulseSeconds } = await this.transport.json("open", stored);
    this.transport.tab = tab;
    this.revision = 0;
    this.#pulseMs = pulseSeconds * 1000;
    this.outbox.restart();
    this.#serversEdit = null;
    if (!unreadable.length) return;
    storage.readOnly = true;
    const consequence =
      "They are left as they are, so nothing new is saved. Forget everything, under Your own, starts afresh.";
    this.listener.onStatus(
      "unreadable",
      `Some stored things cannot be read: ${unreadable.join(", ")}. ${consequence}`,
      "error",
    );
  }

  async #takeWorkspace(workspace, request, waiters) {
    const { storage, outbox } = this;
    outbox.confirm(workspace.done);
    this.revision = workspace.revision;
    if (workspace.settings) storage.tab.settings = workspace.settings;
    for (const [box, text] of Object.entries(workspace.texts))
      if (!outbox.isEditing(box)) storage.tab.texts[box] = text;
    storage.tab.files = workspace.files;
    if (workspace.own) storage.saveOwn(workspace.own);
    this.#save();
    request.confirmed = true;
    if (request.edit && !workspace.missing && !(request.edit.box in workspace.texts)) this.#serversEdit = request.edit;
    this.listener.onStatus("connection", null);
    this.listener.onMessages(workspace.messages);
    if (workspace.missing) {
      // The next answer will not name it again.
      if (workspace.destination) this.listener.onWorkspace(workspace);
      clearTimeout(this.#patience);
      await this.files.handBack(workspace.missing);
      this.#again = true;
      return;
    }
    if (workspace.settings || workspace.own || !this.files.checked) this.files.keepAll();
    storage.lookForChanges();
    if (this.#again) this.#cutOffSoon();
    if (this.isSettled) for (const resolve of this.#waiters.splice(0, this.#again ? waiters : Infinity)) resolve();
    this.listener.onWorkspace(workspace);
  }

  #save() {
    this.storage.tab.outbox = this.outbox.actions;
    this.storage.saveTab();
  }

  /** Keeps the server's cache warm, and notices a restart or a served file that has changed. */
  async #pulse() {
    for (;;) {
      await pause(this.#pulseMs);
      this.storage.renewHold();
      if (this.#request && !this.#request.confirmed) continue;
      const { tab } = this.transport;
      const { revision, status } = await this.transport.json("pulse").catch((error) => error);
      if (tab !== this.transport.tab) continue;
      this.isLetGo = status === FORGOTTEN;
      const isSilent = revision === undefined && !this.isLetGo;
      if (revision > this.revision || (isSilent && !document.hidden)) this.sync();
      else if (!isSilent) this.listener.onWorkspace({});
    }
  }
}
