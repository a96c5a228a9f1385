// Opening data files, and adding tokenizers from files, the Hub or a paste. None of it depends on an open menu.

import { droppedFiles, groupFiles, neededPart } from "./model-files.js";
import { HttpError } from "./transport.js";

const TOO_LARGE = 413;
const FILE_MISSING = 409;

const percent = (share) => `${Math.round(share * 100)}%`;

export class Uploads {
  #count = 0;

  /** `toolbar` has root, onStatus, onMessages, onRefusal, clearMessages, openDialog, closeDialog and closeMenus. */
  constructor(connection, toolbar) {
    Object.assign(this, { connection, toolbar });
    this.rules = JSON.parse(toolbar.root.querySelector("[data-rules]").dataset.rules);
    document.addEventListener("change", ({ target }) => target.dataset?.upload && this.#take(target));
    document.addEventListener("drop", async (event) => {
      if (event.target.dataset?.upload !== "tokenizer") return;
      event.preventDefault();
      this.#addFiles(await droppedFiles(event.dataTransfer), true);
    });
    document.addEventListener("click", ({ target }) => {
      const name = target.closest?.("[data-fetch]")?.dataset.fetch;
      if (name) this.#fetch(name);
    });
    document.addEventListener("submit", ({ target }) => this.#submit(target));
  }

  #submit(form) {
    const value = (name) => form.elements[name].value;
    const kind = form.dataset.form;
    if (kind === "hub") this.#fetch([value("id").trim(), value("revision").trim()].filter(Boolean).join("@"));
    if (kind === "paste") this.#addFiles([{ path: "pasted.json", file: new Blob([value("json")]) }]);
    if (kind !== "answer") return;
    const candidate = JSON.parse(form.dataset.candidate);
    candidate.answers[form.dataset.key] = (form.elements.own?.value || value("choice")).toWellFormed();
    form.remove();
    this.#addCandidate(candidate);
  }

  #take(input) {
    const { upload, most, tooLarge } = input.dataset;
    const files = [...input.files];
    input.value = "";
    this.toolbar.clearMessages();
    if (upload !== "data")
      this.#addFiles(
        files.map((file) => ({ path: file.webkitRelativePath || file.name, file })),
        true,
      );
    else if (files[0]?.size > +most) this.toolbar.onRefusal(`${files[0].name} ${tooLarge}`);
    else if (files.length) this.#openData(files[0]);
  }

  #openData(file) {
    const { page } = this.connection;
    this.connection.files.startAfresh();
    return this.#working(file.name, async (say) => {
      const digest = await this.#send(file.name, file, say);
      say(`Reading ${file.name}…`);
      this.connection.dispatch({ name: "open_file", page, file_name: file.name.toWellFormed(), digest });
      await this.connection.synced();
      this.toolbar.closeMenus();
    });
  }

  async #addFiles(chosen, closesAnyway = false) {
    const { page } = this.connection;
    const entries = [];
    this.connection.files.startAfresh();
    for (const { name, items } of groupFiles(chosen, this.rules)) {
      await this.#working(name, async (say) => {
        const parts = await Promise.all(items.map((item) => neededPart(item, this.rules)));
        const refusal = this.#pastLimit(name, items, parts);
        if (refusal) return this.toolbar.onRefusal(refusal);
        const files = {};
        for (const [index, { path }] of items.entries())
          files[path.toWellFormed()] = await this.#send(path, parts[index], say);
        say(`Loading ${name}…`);
        entries.push(...(await this.#examine({ name: name.toWellFormed(), files, answers: {} }, () => {})));
      });
    }
    this.#add(entries, page, closesAnyway);
  }

  #pastLimit(name, items, parts) {
    const { fileBytes, folderBytes, folderFiles } = this.rules;
    const past = (what, limit) => `${what} was not added. It is past the limit of ${limit}.`;
    const large = items.find((_, index) => parts[index].size > fileBytes);
    if (large) return past(large.path, `${fileBytes / 1e6} MB for one file; a model's folder can be chosen unzipped`);
    if (items.length > folderFiles) return past(name, `${folderFiles} tokenizer and weights files`);
    if (parts.reduce((sum, part) => sum + part.size, 0) > folderBytes) return past(name, `${folderBytes / 1e6} MB`);
    return items.length ? null : `${name} was not added. It holds none of a tokenizer's files.`;
  }

  #fetch(name) {
    this.toolbar.clearMessages();
    return this.#addCandidate({ name: name.toWellFormed(), answers: {} });
  }

  #addCandidate(candidate) {
    const { page } = this.connection;
    const { name, files } = candidate;
    return this.#working(name, async (say) => {
      const show = (share) =>
        say(files || share >= 1 ? `Loading ${name}…` : `Fetching ${name}… ${share ? percent(share) : ""}`);
      show(0);
      this.#add(await this.#examine(candidate, show), page);
    });
  }

  #add(entries, page, closesAnyway = false) {
    if (entries.length) this.connection.dispatch({ name: "add_tokenizers", page, entries });
    if (this.toolbar.root.querySelector('[data-form="answer"]')) this.toolbar.openDialog();
    else if (entries.length || closesAnyway) this.toolbar.closeDialog();
  }

  #send(name, file, say) {
    say(`Sending ${name}…`);
    return this.connection.files.add(file, (share) => say(`Sending ${name}… ${percent(share)}`));
  }

  /** Resolves to a list of the entry, which is empty if the tokenizer was refused or a question was asked. */
  async #examine(candidate, onShare) {
    const examine = async (transport) => {
      for await (const { share, entry, notice } of transport.messages("examine", candidate)) {
        if (notice) this.toolbar.onMessages([notice]);
        if (share === undefined) return entry ? [entry] : [];
        onShare(share);
      }
      throw new TypeError("The answer was cut off");
    };
    try {
      return await this.connection.ask(examine);
    } catch (error) {
      if (error.status !== FILE_MISSING) throw error;
      for (const digest of Object.values(candidate.files)) await this.connection.files.handBack(digest);
      return this.connection.ask(examine);
    }
  }

  async #working(name, work) {
    const key = `upload ${this.#count++}`;
    try {
      await work((text) => this.toolbar.onStatus(key, text, "info"));
    } catch (error) {
      const isTooLarge = error instanceof HttpError && error.status === TOO_LARGE;
      const reason = isTooLarge
        ? "The server, or a proxy before it, refuses a file of this size."
        : "It could not be read or sent.";
      this.toolbar.onRefusal(`${name} was not added. ${reason}`);
    } finally {
      this.toolbar.onStatus(key, null);
    }
  }
}
