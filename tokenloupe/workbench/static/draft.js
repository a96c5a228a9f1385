// The text being edited. It outlives each page's component, so changing page loses nothing.

const STORAGE_KEY = "tokenloupe text";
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
    const draft = new Draft();
    drafts.set(name, draft);
    const text = name === "main" ? (reloadedText() ?? linkedText()) : null;
    if (text !== null) draft.edit(text);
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

// A reload starts a new visit on the server, so the tab itself carries the text over.
addEventListener("pagehide", () => {
  const draft = drafts.get("main");
  try {
    sessionStorage.removeItem(STORAGE_KEY);
    if (draft?.isUsers) sessionStorage.setItem(STORAGE_KEY, draft.text);
  } catch {
    // Storage is switched off, or the text is past the browser's quota.
  }
});

function reloadedText() {
  try {
    return performance.getEntriesByType("navigation")[0].type === "reload" ? sessionStorage.getItem(STORAGE_KEY) : null;
  } catch {
    return null;
  }
}

/** Once the text is edited, an address that holds the old one would share the wrong text. */
export function forgetLinkedText() {
  const address = new URL(location.href);
  if (!address.hash && !address.searchParams.has("text")) return;
  address.hash = "";
  address.searchParams.delete("text");
  history.replaceState(history.state, "", address);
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
