// The workspace's home. A tab's record is in sessionStorage, which a duplicated tab copies; the browser's is in
// localStorage; files are in IndexedDB. workspace/stored.py reads both records.

import { FileStore } from "./file-store.js";
import { mergeOwn } from "./own-list.js";

export const VERSION = 1;
// A closed tab cannot be told from one that will come back, so its files are kept this long.
const KEPT_MS = 7 * 24 * 3600 * 1000;
const RENEW_MS = 3600 * 1000;
const LONG_TEXT = 50_000;
const SAVE_DELAY_MS = 400;
// About as long as the text's results take, which writing it would hold up.
const DELAY_MS_PER_CHARACTER = 0.001;

const randomId = () =>
  [...crypto.getRandomValues(new Uint32Array(5))].map((part) => part.toString(16).padStart(8, "0")).join("");

export class WorkspaceStorage {
  /** Set when something stored cannot be read, which must then not be written over. */
  readOnly = false;
  #timer = null;
  #storedAtLeaving = null;
  #held = { at: 0 };

  /** `place` tells apart apps on one host. `listener` has onStored(what, succeeded), onOwnChanged and onForgotten. */
  constructor(place, listener) {
    this.listener = listener;
    this.prefix = `tokenloupe ${place} `;
    this.files = new FileStore(`${this.prefix}files`);
    const tab = this.#read("sessionStorage", "tab");
    this.browser = this.#read("localStorage", "browser");
    if (!this.browser) {
      // Storage is off, or was cleared under this tab. What was done in it since then is still wanted.
      this.browser = { version: VERSION, secret: tab?.secret ?? randomId(), own: [] };
      this.#write("localStorage", "browser", this.browser);
    }
    // A tab from before Forget everything has another secret.
    this.isNew = tab?.secret !== this.browser.secret;
    this.tab = this.isNew ? { version: VERSION, secret: this.browser.secret, texts: {}, outbox: [], files: [] } : tab;
    // A holder that has not left belongs to the tab that this one is a copy of.
    if (!this.#read("localStorage", `holder ${this.tab.holder}`)?.left) this.tab.holder = randomId();
    this.hold();

    addEventListener(
      "storage",
      ({ key }) => (key === null || key === `${this.prefix}browser`) && this.lookForChanges(),
    );
    addEventListener("blur", () => this.#timer && this.saveTab(true));
    document.addEventListener("visibilitychange", () => this.#timer && this.saveTab(true));
    addEventListener("pageshow", ({ persisted }) => persisted && this.#resume());
    addEventListener("pagehide", () => {
      if (this.#timer) this.saveTab(true);
      this.hold([], true);
      this.#storedAtLeaving = JSON.stringify(this.#read("sessionStorage", "tab"));
    });
  }

  /** Back has woken this page as it was, but a later page of the same tab may have stored newer work. */
  #resume() {
    if (JSON.stringify(this.#read("sessionStorage", "tab")) !== this.#storedAtLeaving) {
      this.readOnly = true;
      location.reload();
    }
    this.hold();
    this.lookForChanges();
  }

  /** A long text is written once typing pauses, or the page is left. */
  saveTab(now = false) {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (this.readOnly) return;
    const longest = Math.max(0, ...Object.values(this.tab.texts).map((text) => text.length));
    const delay = SAVE_DELAY_MS + longest * DELAY_MS_PER_CHARACTER;
    if (longest > LONG_TEXT && !now) this.#timer = setTimeout(() => this.saveTab(true), delay);
    else if (this.#write("sessionStorage", "tab", this.tab)) this.listener.onStored("text", true);
    else {
      // Better no text than an older one, and the settings may still fit.
      const outbox = this.tab.outbox.filter((action) => action.name !== "edit");
      const rest = this.#write("sessionStorage", "tab", { ...this.tab, texts: {}, outbox });
      this.listener.onStored(rest ? "text" : "text and settings", false);
    }
  }

  /** Keeps what other tabs have changed meanwhile, which `lookForChanges` then finds. */
  saveOwn(own) {
    const base = this.browser.own;
    this.browser = { ...this.browser, own };
    if (this.readOnly) return;
    const stored = this.#read("localStorage", "browser");
    if (stored && stored.secret !== this.browser.secret) return this.listener.onForgotten();
    const merged = { ...this.browser, own: mergeOwn(base, own, stored?.own ?? base) };
    const succeeded = this.#write("localStorage", "browser", merged);
    this.listener.onStored("own tokenizers", succeeded || !own.length);
    this.ownUnsaved = !succeeded;
  }

  lookForChanges() {
    const stored = this.#read("localStorage", "browser");
    if (!stored || this.readOnly) return;
    if (stored.secret !== this.browser.secret) this.listener.onForgotten();
    else if (!this.ownUnsaved && JSON.stringify(stored.own) !== JSON.stringify(this.browser.own)) {
      this.listener.onOwnChanged(stored.own);
    }
  }

  /** Say which files this tab needs, so that no other tab clears them away. `more` are not in its workspace yet. */
  hold(more = [], left = false) {
    const digests = [...this.tab.files, ...more, ...this.tab.outbox.flatMap(digestsIn)];
    this.#held = { digests, at: Date.now(), left };
    if (this.readOnly) return;
    if (digests.length) this.#write("localStorage", `holder ${this.tab.holder}`, this.#held);
    else this.#remove("localStorage", `holder ${this.tab.holder}`);
  }

  renewHold() {
    if (Date.now() - this.#held.at > RENEW_MS) this.hold(this.#held.digests);
  }

  async clearUnusedFiles() {
    if (this.readOnly) return;
    const stored = await this.files.digests();
    const own = [...this.browser.own, ...(this.#read("localStorage", "browser")?.own ?? [])];
    const wanted = new Set([...this.#held.digests, ...own.map((entry) => entry.digest)]);
    for (const name of this.#names("localStorage").filter((name) => name.startsWith("holder "))) {
      const holder = this.#read("localStorage", name);
      if (Date.now() - holder?.at < KEPT_MS) for (const digest of holder.digests) wanted.add(digest);
      else this.#remove("localStorage", name);
    }
    await Promise.all(stored.filter((digest) => !wanted.has(digest)).map((digest) => this.files.remove(digest)));
  }

  get ownerKey() {
    return this.#read("localStorage", "owner") ?? this.unsavedKey;
  }

  set ownerKey(key) {
    if (!this.#write("localStorage", "owner", key)) this.unsavedKey = key;
  }

  forgetTab() {
    this.readOnly = true;
    this.#remove("sessionStorage", "tab");
  }

  async forgetEverything() {
    this.forgetTab();
    await this.files.clear();
    for (const name of this.#names("localStorage")) this.#remove("localStorage", name);
    this.#write("localStorage", "browser", { version: VERSION, secret: randomId(), own: [] });
  }

  // Where storage is switched off, even naming it throws.

  #read(area, name) {
    return attempt(() => JSON.parse(window[area].getItem(this.prefix + name))) ?? null;
  }

  #write(area, name, value) {
    return attempt(() => window[area].setItem(this.prefix + name, JSON.stringify(value)) ?? true) ?? false;
  }

  #remove(area, name) {
    attempt(() => window[area].removeItem(this.prefix + name));
  }

  #names(area) {
    const keys = attempt(() => Object.keys(window[area])) ?? [];
    return keys.filter((key) => key.startsWith(this.prefix)).map((key) => key.slice(this.prefix.length));
  }
}

export function digestsIn(action) {
  return [action, ...(action.entries ?? [])].flatMap(({ digest }) => digest ?? []);
}

export function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}
