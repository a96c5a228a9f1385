// Streamlit remembers Light or Dark for each address that it was loaded from. This makes that one choice for the app.

import { attempt } from "./storage.js";

const SCHEMES = { '"Light"': "light", '"Dark"': "dark" };
const UNCHOSEN = '"System"';

/** Call it before Streamlit starts. Returns the `color-scheme` that Streamlit will then use. */
export function shareTheme(homePath, pages) {
  const sharedKey = `tokenloupe ${homePath} theme`;
  const keys = ["", ...pages].map((page) => `stActiveTheme-${homePath}${page}-v2`);
  const spread = () => {
    const shared = localStorage.getItem(sharedKey) ?? UNCHOSEN;
    // All were alike, so one that differs has been chosen since.
    const chosen = keys.map((key) => localStorage.getItem(key)).find((theme) => theme && theme !== shared) ?? shared;
    for (const key of [sharedKey, ...keys]) localStorage.setItem(key, chosen);
    return chosen;
  };
  for (const leaving of ["blur", "pagehide"]) addEventListener(leaving, () => attempt(spread));
  return SCHEMES[attempt(spread)] ?? "light dark";
}
