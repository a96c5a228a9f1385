// Requests to the server. workbench/routes.py is their other end, and workbench/frames.py writes what this reads.

const COLUMN_TYPES = {
  bool: Uint8Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
};
const LONG_BODY = 50_000;

export class HttpError extends Error {
  constructor(status, text) {
    super(text);
    this.status = status;
  }
}

export class HttpTransport {
  /** The secret that the server gave this tab; null while it has none. */
  tab = null;

  constructor(base, ownerKey) {
    Object.assign(this, { base, ownerKey });
  }

  get #headers() {
    return { "X-Tokenloupe-Tab": this.tab ?? "none", "X-Tokenloupe-Owner": this.ownerKey() ?? "none" };
  }

  async post(route, body = null, options = {}) {
    const json = JSON.stringify(body);
    // A blob spares the browser a slow copy of a long string, but is slow to start.
    const sent = json.length > LONG_BODY ? new Blob([json]) : json;
    const request = { method: "POST", headers: this.#headers, body: sent, ...options };
    const response = await fetch(new URL(route, this.base), request);
    if (!response.ok) throw new HttpError(response.status, await response.text());
    return response;
  }

  async json(route, body, options) {
    return (await this.post(route, body, options)).json();
  }

  async *messages(route, body, signal) {
    yield* readFrames((await this.post(route, body, { signal })).body);
  }

  /** Resolves to the file's digest. Only XMLHttpRequest reports an upload's progress. */
  upload(blob, onProgress) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("POST", new URL("upload", this.base));
      for (const header of Object.entries(this.#headers)) request.setRequestHeader(...header);
      request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
      request.onerror = () => reject(new TypeError("The upload was cut off"));
      request.onload = () =>
        request.status === 200
          ? resolve(JSON.parse(request.responseText).digest)
          : reject(new HttpError(request.status, request.responseText));
      request.send(blob);
    });
  }
}

async function* readFrames(body) {
  const reader = body.getReader();
  let spare = new Uint8Array(0);

  async function read(size) {
    const bytes = new Uint8Array(size);
    for (let filled = 0; filled < size;) {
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
      const [type, offset, length, isSteps] = value.$column;
      const column = new COLUMN_TYPES[type](columns, offset, length);
      return isSteps ? summed(column) : column;
    });
  }
}

function summed(steps) {
  const sums = new Int32Array(steps);
  for (let index = 1; index < sums.length; index++) sums[index] += sums[index - 1];
  return sums;
}
