// Talking to the bench on the server. bench/frames.py writes what this reads.

const COLUMN_TYPES = { bool: Uint8Array, uint8: Uint8Array, int32: Int32Array, uint32: Uint32Array };
// Edits wait this long for the request under way, and then replace it.
const PATIENCE_MS = 300;
const RETRY_MS = 1500;

export class Link {
  #request = null;
  #waiting = null;

  /** `listener` has onText, onScene, onRefusal and onDisconnect. */
  constructor(data, draft, listener) {
    Object.assign(this, { data, draft, listener });
  }

  /** Ask for a scene of the newest text, with one request under way at a time. */
  sync(parameters = {}) {
    this.parameters = parameters;
    if (!this.#request) this.#send();
    else this.#waiting ??= setTimeout(() => this.#send(), PATIENCE_MS);
  }

  get isCurrent() {
    return this.#waiting === null && !this.draft.unsent;
  }

  close() {
    this.listener = null;
    clearTimeout(this.#waiting);
    if (this.draft.unsent) this.#send();
    else this.#request?.abort();
  }

  async panels(names, parameters) {
    const response = await this.#post("panels", JSON.stringify({ names, parameters }));
    return response.json();
  }

  async #post(path, body, signal) {
    const { base, bench, visit } = this.data;
    const headers = { "X-Tokenloupe-Visit": visit };
    const response = await fetch(`${base}/${bench}/${path}`, { method: "POST", headers, body, signal });
    if (!response.ok) throw new Error(`The server answered ${response.status}`);
    return response;
  }

  async #send() {
    clearTimeout(this.#waiting);
    this.#waiting = null;
    this.#request?.abort();
    const request = new AbortController();
    this.#request = request;
    const { draft } = this;
    const { edits, unsent } = draft;
    const query = new URLSearchParams(unsent ? { edit: edits } : { revision: draft.revision });
    query.set("parameters", JSON.stringify(this.parameters ?? {}));
    try {
      const response = await this.#post(
        `scene?${query}`,
        unsent ? new Blob([new TextEncoder().encode(draft.text)]) : null,
        request.signal,
      );
      for await (const message of readFrames(response.body)) {
        if (request.signal.aborted) break;
        if (unsent) draft.acknowledged = edits;
        if (this.listener) this.#receive(message);
        else request.abort();
      }
    } catch {
      if (!request.signal.aborted && this.listener) {
        this.listener.onDisconnect();
        this.#request = null;
        clearTimeout(this.#waiting);
        this.#waiting = setTimeout(() => this.#send(), RETRY_MS);
      }
    }
    if (this.#request !== request) return;
    this.#request = null;
    if (this.#waiting !== null && this.listener) this.#send();
  }

  #receive(message) {
    if (message.scene) this.listener.onScene(message.scene);
    else if (message.refusal) this.listener.onRefusal(message.refusal);
    else if (!this.draft.unsent) {
      this.draft.revision = message.revision;
      this.draft.isUsers = message.isUsers;
      if (message.text !== null) this.listener.onText(message.text);
    }
  }
}

async function* readFrames(body) {
  const reader = body.getReader();
  let spare = new Uint8Array(0);

  async function read(size) {
    const bytes = new Uint8Array(size);
    for (let filled = 0; filled < size; ) {
      if (!spare.length) {
        const { value, done } = await reader.read();
        if (done) return null;
        spare = value;
      }
      const part = spare.subarray(0, size - filled);
      bytes.set(part, filled);
      filled += part.length;
      spare = spare.subarray(part.length);
    }
    return bytes.buffer;
  }

  for (let sizes = await read(8); sizes; sizes = await read(8)) {
    const [headerSize, columnsSize] = new Uint32Array(sizes);
    const header = new TextDecoder().decode(await read(headerSize));
    const columns = await read(columnsSize);
    yield JSON.parse(header, (_, value) => {
      if (!value?.$column) return value;
      const [type, offset, length] = value.$column;
      return new COLUMN_TYPES[type](columns, offset, length);
    });
  }
}
