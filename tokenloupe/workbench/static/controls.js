// Brings render/controls.py's buttons, fields and menus to life, wherever on the page they are.

import { saveFile } from "./dom.js";
import { HttpError } from "./transport.js";

const FILE_MISSING = 409;

const within = (event, selector) => event.target.closest?.(`.tl-root :is(${selector})`);

/** `send(action, {supersedes, pauses})` dispatches; `onRefusal(text)` shows why a download failed. */
export function listenToControls(connection, send, onRefusal) {
  document.addEventListener("click", (event) => {
    const control = within(event, "button[data-action], tr[data-action]");
    if (control) send(JSON.parse(control.dataset.action));
    const download = within(event, "[data-download]");
    if (download) save(connection, download).catch((error) => onRefusal(error.message));
    toggleMenus(event);
  });
  document.addEventListener("input", (event) => {
    const field = within(event, "[data-action]:not(form, [data-on-enter])");
    if (field?.checkValidity()) sendValue(field, send);
  });
  document.addEventListener("change", (event) => {
    const field = within(event, "[data-on-enter]");
    // Choosing from its list of names changes it without a key; leaving it must not search again.
    if (field === document.activeElement && !field.sentByKey) sendValue(field, send);
  });
  document.addEventListener("submit", (event) => {
    const form = within(event, "form");
    if (form) event.preventDefault();
    if (form?.dataset.action) send(JSON.parse(form.dataset.action));
  });
  document.addEventListener("focusout", (event) => {
    const field = within(event, "input[type=number]");
    if (field && !field.checkValidity()) field.value = field.defaultValue;
  });
  document.addEventListener("keydown", (event) => {
    const field = within(event, "[data-on-enter]");
    if (field) field.sentByKey = event.key === "Enter";
    if (field?.sentByKey) sendValue(field, send);
    if (event.key !== "Escape") return;
    for (const opener of openMenus()) {
      opener.setAttribute("aria-expanded", "false");
      if (opener.parentElement.contains(document.activeElement)) opener.focus();
    }
  });
}

function sendValue(field, send) {
  const isNumber = ["number", "range"].includes(field.type);
  const value = field.type === "checkbox" ? field.checked : isNumber ? field.valueAsNumber : field.value.toWellFormed();
  const supersedes = !("onEnter" in field.dataset);
  send({ ...JSON.parse(field.dataset.action), value }, { supersedes, pauses: field.nodeName === "TEXTAREA" });
}

const openMenus = () => document.querySelectorAll('[data-menu][aria-expanded="true"]');

function toggleMenus(event) {
  const named = within(event, "[data-open-menu]")?.dataset.openMenu;
  const opener = named ? document.querySelector(`[data-menu="${named}"]`) : within(event, "[data-menu]");
  const opens = opener?.getAttribute("aria-expanded") === "false";
  const path = event.composedPath();
  for (const other of openMenus()) {
    if (other === opener || within(event, ".tl-closing > *") || !path.includes(other.parentElement))
      other.setAttribute("aria-expanded", "false");
  }
  if (!opens) return;
  opener.setAttribute("aria-expanded", "true");
  if (named) opener.focus();
  const body = opener.nextElementSibling;
  body.style.translate = "";
  // It hangs from its button's right edge, which on a phone may be near the screen's left one.
  body.style.translate = `${Math.max(0, 8 - body.getBoundingClientRect().left)}px`;
}

async function save(connection, button) {
  const { download, file } = button.dataset;
  const fetchFile = async (transport) => (await transport.post("download", download)).blob();
  const content = await connection.ask(fetchFile).catch(async (error) => {
    const own = connection.storage.browser.own.find((entry) => `own ${entry.name}` === download);
    if (!own || error.status !== FILE_MISSING) explained(error);
    await connection.files.handBack(own.digest);
    return connection.ask(fetchFile).catch(explained);
  });
  saveFile(content, file);
}

function explained(error) {
  throw error instanceof HttpError && error.status === 422 ? error : new Error("That file is no longer here.");
}
