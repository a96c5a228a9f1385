// Files by digest, in IndexedDB. Those that it will not take are kept for as long as the page is open.

const STORE = "files";

export class FileStore {
  #unsaved = new Map();
  #database = null;

  constructor(name) {
    this.name = name;
  }

  /** Resolves to whether the file will outlast the page. */
  async put(digest, blob) {
    this.#unsaved.set(digest, blob);
    try {
      await this.#ask("readwrite", (store) => store.put(blob, digest));
    } catch {
      return false;
    }
    this.#unsaved.delete(digest);
    return true;
  }

  async get(digest) {
    return this.#unsaved.get(digest) ?? this.#ask("readonly", (store) => store.get(digest)).catch(() => undefined);
  }

  async digests() {
    return [...this.#unsaved.keys(), ...(await this.#ask("readonly", (store) => store.getAllKeys()).catch(() => []))];
  }

  isUnsaved(digest) {
    return this.#unsaved.has(digest);
  }

  async remove(digest) {
    this.#unsaved.delete(digest);
    await this.#ask("readwrite", (store) => store.delete(digest)).catch(() => {});
  }

  async clear() {
    this.#unsaved.clear();
    await this.#ask("readwrite", (store) => store.clear()).catch(() => {});
  }

  async #ask(mode, request) {
    this.#database ??= new Promise((resolve, reject) => {
      const opening = indexedDB.open(this.name, 1);
      opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
      opening.onerror = () => reject(opening.error);
      opening.onsuccess = () => {
        // The browser closes it when the site's data is cleared.
        opening.result.onclose = () => {
          this.#database = null;
        };
        resolve(opening.result);
      };
    });
    const transaction = (await this.#database).transaction(STORE, mode);
    const asked = request(transaction.objectStore(STORE));
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(asked.result);
      transaction.onabort = () => reject(transaction.error);
    });
  }
}
