// Which of the files that a visitor chose belong together, and how much of each the server needs.

const LENGTH_BYTES = 8;

/**
 * `chosen` are {path, file}. Returns one list for each tokenizer: a folder is one, and so are loose files among which
 * is one that cannot stand alone. `rules` has the patterns `model` and `companion`.
 */
export function groupFiles(chosen, rules) {
  const [model, companion] = [new RegExp(rules.model), new RegExp(rules.companion)];
  const isNeeded = ({ path }) => [1, 2].some((parts) => model.test(path.split("/").slice(-parts).join("/")));
  const folders = new Map();
  const loose = [];
  for (const item of chosen) {
    const [top, ...inside] = item.path.split("/");
    if (!inside.length) loose.push(item);
    else if (!folders.has(top)) folders.set(top, []);
    if (inside.length && isNeeded(item) && !inside.some((part) => part.startsWith("."))) folders.get(top).push(item);
  }
  const groups = [...folders].map(([name, items]) => ({ name, items }));
  const paths = new Set(loose.map(({ path }) => path));
  if (loose.length > 1 && paths.size === loose.length && loose.some(({ path }) => companion.test(path))) {
    const needed = loose.filter(isNeeded);
    return [...groups, { name: "model", items: loose.length === 2 && !needed.length ? loose : needed }];
  }
  return [...groups, ...loose.map((item) => ({ name: item.path, items: [item] }))];
}

/** Of weights, only the head, which says what the vocabulary is or how many rows the embeddings have. */
export async function neededPart({ path, file }, rules) {
  if (path.endsWith(".gguf")) return file.slice(0, rules.ggufBytes);
  if (!path.endsWith(".safetensors") || file.size < LENGTH_BYTES) return file;
  const length = Number(new DataView(await file.slice(0, LENGTH_BYTES).arrayBuffer()).getBigUint64(0, true));
  return file.slice(0, LENGTH_BYTES + (length <= rules.weightsBytes ? length : 0));
}

/** All that was dropped, with the contents of folders. Call it during the event. */
export async function droppedFiles({ items }) {
  const walk = async (entry) => {
    if (entry.isFile)
      return [{ path: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) }];
    const reader = entry.createReader();
    const found = [];
    // Each call gives the next few, and the last none.
    const more = () => new Promise((...ends) => reader.readEntries(...ends));
    for (let batch = await more(); batch.length; batch = await more()) {
      for (const inner of batch) if (!inner.name.startsWith(".")) found.push(...(await walk(inner)));
    }
    return found;
  };
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  return (await Promise.all(entries.map(walk))).flat();
}
