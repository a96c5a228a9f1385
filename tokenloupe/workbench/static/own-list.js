// The browser's tabs share one list of own tokenizers, which each may have changed.

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** `theirs`, with the changes that led from `base` to `mine`. */
export function mergeOwn(base, mine, theirs) {
  const byName = (list) => new Map(list.map((entry) => [entry.name, entry]));
  const [before, now, merged] = [base, mine, theirs].map(byName);
  for (const [name, entry] of before) if (!now.has(name) && same(merged.get(name), entry)) merged.delete(name);
  for (const [name, entry] of now) {
    if (same(before.get(name), entry)) continue;
    const other = merged.get(name);
    // Two tabs gave one name to different files. Neither may be lost.
    if (other && other.digest !== entry.digest && !same(other, before.get(name))) {
      const free = `${name} (${other.digest.slice(0, 6)})`;
      merged.set(free, { ...other, name: free });
    }
    merged.set(name, entry);
  }
  return [...merged.values()];
}
