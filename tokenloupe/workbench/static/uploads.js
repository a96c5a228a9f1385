// Opening data files, and adding tokenizers from a file, the Hub or a paste. None of it depends on an open menu.

import { HttpError } from "./transport.js";

const TOO_LARGE = 413;
const FILE_MISSING = 409;

export class Uploads {
  #count = 0;

  /** `toolbar` has onStatus, onMessages, onRefusal, send and closeDialog. */
  constructor(connection, toolbar) {
    Object.assign(this, { connection, toolbar });
    document.addEventListener("change", ({ target }) => target.dataset?.upload && this.#take(target));
    document.addEventListener("click", ({ target }) => {
      const hubId = target.closest?.("[data-hub]")?.dataset.hub;
      if (hubId) this.#addFromHub(hubId);
    });
    document.addEventListener("submit", ({ target }) => {
      const value = (name) => target.elements[name].value;
      if (target.dataset.form === "hub")
        this.#addFromHub([value("id").trim(), value("revision").trim()].filter(Boolean).join("@"));
      if (target.dataset.form === "paste") this.#addFiles([new File([value("json")], "pasted.json")]);
    });
  }

  #take(input) {
    const { upload, most, tooLarge } = input.dataset;
    const chosen = [...input.files];
    input.value = "";
    this.toolbar.clearMessages();
    const files = chosen.filter((file) => file.size <= +most || this.toolbar.onRefusal(`${file.name} ${tooLarge}`));
    if (upload === "tokenizer") this.#addFiles(files, true);
    else if (files.length) this.#openData(files[0]);
  }

  #openData(file) {
    const { page } = this.connection;
    this.connection.files.startAfresh();
    return this.#working(file.name, async (say) => {
      const digest = await this.#send(file, say);
      say(`Reading ${file.name}…`);
      this.connection.dispatch({ name: "open_file", page, file_name: file.name.toWellFormed(), digest });
      await this.connection.synced();
      this.toolbar.closeMenus();
    });
  }

  async #addFiles(files, closesAnyway = false) {
    const { page } = this.connection;
    const entries = [];
    for (const file of files) {
      await this.#working(file.name, async (say) => {
        const digest = await this.#send(file, say);
        say(`Loading ${file.name}…`);
        entries.push(...(await this.#examine({ file_name: file.name.toWellFormed(), digest }, () => {})));
      });
    }
    this.#add(entries, page);
    if (closesAnyway) this.toolbar.closeDialog();
  }

  #addFromHub(hubId) {
    const { page } = this.connection;
    this.toolbar.clearMessages();
    return this.#working(hubId, async (say) => {
      const show = (share) =>
        say(
          share >= 1
            ? `Loading ${hubId}…`
            : `Fetching ${hubId} from the Hub…${share ? ` ${Math.round(share * 100)}%` : ""}`,
        );
      show(0);
      this.#add(await this.#examine({ hub_id: hubId.toWellFormed() }, show), page);
    });
  }

  #add(entries, page) {
    if (!entries.length) return;
    this.connection.dispatch({ name: "add_tokenizers", page, entries });
    this.toolbar.closeDialog();
  }

  #send(file, say) {
    say(`Sending ${file.name}…`);
    return this.connection.files.add(file, (share) => say(`Sending ${file.name}… ${Math.round(share * 100)}%`));
  }

  /** Resolves to a list of the entry, which is empty if the tokenizer was refused. */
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
      await this.connection.files.handBack(candidate.digest);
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
