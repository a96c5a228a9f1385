// Files between the browser and the server. Each is sent only when the other side lacks it.

import { digestsIn } from "./storage.js";

export class FileSync {
  checked = false;
  /** Uploaded, but perhaps not in the workspace: waiting to be added, or refused with an offer. */
  #recent = [];
  #keeping = Promise.resolve();

  constructor(connection) {
    this.connection = connection;
    this.storage = connection.storage;
  }

  /** Resolves to the digest, once both sides have the file. */
  async add(file, onProgress) {
    // A copy, since a chosen file is only a pointer to the disk, where it may change.
    const blob = new Blob([await file.arrayBuffer()]);
    const digest = await this.connection.ask((transport) => transport.upload(blob, onProgress));
    this.#recent.push(digest);
    this.storage.hold(this.#recent);
    await this.storage.files.put(digest, blob);
    return digest;
  }

  /** The uploads before this call are no longer on offer. */
  startAfresh() {
    this.#recent = [];
  }

  async handBack(digest) {
    const { outbox, transport, listener } = this.connection;
    const blob = await this.storage.files.get(digest);
    const show = (share) =>
      listener.onStatus("restoring", `Giving the server your files again… ${Math.round(share * 100)}%`, "info");
    try {
      if (blob && (await isReadable(blob)) && (await transport.upload(blob, show)) === digest) return;
    } finally {
      listener.onStatus("restoring", null);
    }
    outbox.addFirst({ name: "lose_file", page: this.connection.page, digest }, (action) =>
      digestsIn(action).includes(digest),
    );
  }

  /** Store every file of the workspace that was made or fetched by the server, and clear away the unused. */
  keepAll() {
    this.checked = true;
    this.#keeping = this.#keeping.then(() => this.#keepAll());
  }

  async #keepAll() {
    const { storage, connection } = this;
    const wanted = new Set([...storage.tab.files, ...storage.browser.own.map((entry) => entry.digest)]);
    this.#recent = this.#recent.filter((digest) => !wanted.has(digest));
    storage.hold(this.#recent);
    const stored = new Set(await storage.files.digests());
    for (const digest of [...wanted].filter((digest) => !stored.has(digest))) {
      try {
        await storage.files.put(digest, await (await connection.transport.post("file", digest)).blob());
      } catch {
        // It is asked for again after the next answer, and reported as lost once a page needs it.
        this.checked = false;
      }
    }
    connection.listener.onStored("files", ![...wanted].some((digest) => storage.files.isUnsaved(digest)));
    await storage.clearUnusedFiles();
  }
}

function isReadable(blob) {
  return blob
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );
}
