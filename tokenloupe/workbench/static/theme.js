// Streamlit remembers Light or Dark for each address that it was loaded from. This makes that one choice for the app.

import { attempt } from "./storage.js";

const keyFor = (address) => `stActiveTheme-${new URL(address).pathname}-v2`;
const SCHEMES = { '"Light"': "light", '"Dark"': "dark" };

/** Call it before Streamlit starts. Returns the `color-scheme` that Streamlit will then use. */
export function shareTheme(home) {
  const [shared, own] = [home, location.href].map(keyFor);
  let known = attempt(() => localStorage.getItem(shared));
  if (known) attempt(() => localStorage.setItem(own, known));
  const passOn = () => {
    const chosen = attempt(() => localStorage.getItem(own));
    // Only a choice made here, since another tab may have made a later one.
    if (chosen && chosen !== known) attempt(() => localStorage.setItem(shared, chosen));
    known = chosen;
  };
  for (const leaving of ["blur", "pagehide"]) addEventListener(leaving, passOn);
  return SCHEMES[known] ?? "light dark";
}
