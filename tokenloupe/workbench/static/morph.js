// Changes nodes in place to match new HTML, so that focus, scrolling, open menus and half-typed values survive.

/** `isFresh` says that the HTML knows of all the visitor has done. Otherwise fields keep their values. */
export function morph(node, html, isFresh = true) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(node, template.content, isFresh);
}

const classesOf = (node) => `${node.className ?? ""}`.replace(/ ?tl-selected/, "");
const keyOf = (node) => `${node.nodeName} ${classesOf(node)} ${fieldAction(node)}`;
const isField = (node) => ["INPUT", "TEXTAREA", "SELECT"].includes(node.nodeName);
// A field that sets something else is another field.
const fieldAction = (node) => (isField(node) ? node.dataset.action : "");
const isVisitors = (node, name) =>
  (name === "aria-expanded" && "menu" in node.dataset) || name === "open" || name === "data-done";

function morphChildren(parent, wanted, isFresh) {
  let old = parent.firstChild;
  for (const next of [...wanted.childNodes]) {
    let match = old;
    while (match && keyOf(match) !== keyOf(next)) match = match.nextSibling;
    // Skipping ahead removes what lies between, which the next nodes may still need.
    if (!match || (match !== old && (next.nodeType !== Node.ELEMENT_NODE || isStillWanted(old, next)))) {
      parent.insertBefore(next, old);
      continue;
    }
    while (old !== match) old = removed(old);
    morphNode(match, next, isFresh);
    old = match.nextSibling;
  }
  while (old) old = removed(old);
}

function isStillWanted(old, after) {
  for (let later = after.nextSibling; later; later = later.nextSibling) if (keyOf(later) === keyOf(old)) return true;
  return false;
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function morphNode(node, next, isFresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== next.data) node.data = next.data;
    return;
  }
  // A list of other things starts at its top.
  if (node.dataset.content !== next.dataset.content) node.scrollTop = 0;
  const [{ value, checked }, typed] = [next, node.value];
  for (const { name } of [...node.attributes])
    if (!next.hasAttribute(name) && !isVisitors(node, name)) node.removeAttribute(name);
  for (const { name, value } of next.attributes) {
    if (node.getAttribute(name) !== value && !isVisitors(node, name)) node.setAttribute(name, value);
  }
  if (node.nodeName === "TEXTAREA") node.defaultValue = next.defaultValue;
  else if (!node.isEqualNode(next) || node.querySelector("input, select, textarea")) morphChildren(node, next, isFresh);
  if (!isField(node) || node.type === "file" || "onEnter" in node.dataset) return;
  const isTyping = node === document.activeElement && !["checkbox", "select-one"].includes(node.type);
  const shown = isFresh && !isTyping ? value : typed;
  if (node.value !== shown) node.value = shown;
  if (isFresh && node.type === "checkbox") node.checked = checked;
}
