// The text being edited. It outlives each page's component, so changing page loses nothing.

const drafts = new Map();

class Draft {
  text = null;
  /** The server's count of its own replacements of the text. */
  revision = -1;
  edits = 0;
  acknowledged = 0;
  isUsers = false;
  selection = null;
  showIds = {};
  fieldColours = false;
  settings = {};
  undo = [];
  redo = [];

  get unsent() {
    return this.edits !== this.acknowledged;
  }

  edit(text) {
    this.text = text;
    this.isUsers = true;
    this.edits += 1;
  }
}

export function draftFor(name, visit) {
  if (!drafts.has(name)) {
    drafts.set(name, new Draft());
    const linked = name === "main" ? linkedText() : null;
    if (linked !== null) drafts.get(name).edit(linked);
  }
  const draft = drafts.get(name);
  if (draft.visit !== visit) {
    // The server has forgotten us, after a restart or a long sleep. Give it the text again.
    draft.visit = visit;
    draft.revision = -1;
    if (draft.isUsers) draft.edits += 1;
  }
  return draft;
}

/** The text after # in the link that opened the app. Streamlit may have rewritten the address since. */
function linkedText() {
  const hash = location.hash || new URL(performance.getEntriesByType("navigation")[0].name).hash;
  return new URLSearchParams(hash.slice(1)).get("text");
}

// Python counts code points and JavaScript UTF-16 units. These two are the only conversions.

export function countCodePoints(text) {
  return text.length - (text.match(/[\uD800-\uDBFF][\uDC00-\uDFFF]/g)?.length ?? 0);
}

export function unitIndex(text, position) {
  let index = 0;
  for (let seen = 0; seen < position && index < text.length; seen++) {
    index += text.codePointAt(index) > 0xffff ? 2 : 1;
  }
  return index;
}
