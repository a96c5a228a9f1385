// The address: a link sets what it names once, and after that the address follows the workspace.

/** What a link names, as lists of values. The text after # wins, and stays out of the server's logs. */
export function linkIn(address, names) {
  const { searchParams, hash } = new URL(address);
  const text = new URLSearchParams(hash.slice(1)).get("text");
  const named = names.filter((name) => searchParams.has(name)).map((name) => [name, searchParams.getAll(name)]);
  return Object.fromEntries(text === null ? named : [...named, ["text", [text]]]);
}

export function ownerKeyIn(address) {
  return new URLSearchParams(new URL(address).hash.slice(1)).get("key");
}

/** The address with `query` in place of all that a link can name. What else it holds, such as `embed`, stays. */
export function following(address, query, names) {
  const url = new URL(address);
  url.hash = "";
  for (const name of names) url.searchParams.delete(name);
  for (const [name, values] of Object.entries(query)) for (const value of values) url.searchParams.append(name, value);
  return url.href;
}
