// Tracks in a notebook. api/drawing.py has packed the scene, and every panel that can be asked for.

import { lastAtMost, setHtml } from "./dom.js";
import { Output as PlainOutput } from "./notebook.js";
import { Tracks } from "./tracks.js";
import { HttpTransport } from "./transport.js";

/** Answers from the packed bytes, in the place of a server. */
class PackedTransport extends HttpTransport {
  async post(packed) {
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    return { body: new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")) };
  }
}

export class Output extends PlainOutput {
  async start(root) {
    for await (const message of new PackedTransport().messages(this.dataset.packed)) show(root, message);
  }
}

/** With `selected`, the panels are replays, which follow the selection and not the pointer. */
function show(root, { scene, details, showIds, selected }) {
  const host = root.querySelector('[data-testid="tracks"]');
  const panel = root.querySelector("[data-details]");
  root.querySelector("[data-plain]").remove();
  host.hidden = false;
  const replays = selected !== undefined;
  let selection = null;

  function describe(target, step = 0) {
    const steps =
      target && (details.rows[target.row] ?? details.panels[Math.max(0, lastAtMost(details.starts, target.position))]);
    setHtml(panel, steps ? (steps[step] ?? steps.at(-1)) : details.hint);
    // It never shrinks again, or the cells below would jump as the pointer moves.
    panel.style.minHeight = `${panel.offsetHeight}px`;
  }
  function select(target) {
    if (replays && !target) return;
    selection = target;
    tracks.select(target);
    describe(target);
  }
  const tracks = new Tracks(host, { onSelect: select, onHover: (target) => replays || describe(target ?? selection) });
  tracks.showIds = showIds;
  tracks.show(scene);
  if (replays) {
    host.insertAdjacentHTML("beforebegin", details.hint);
    select({ position: selected });
  } else describe(null);
  host.dataset.state = "complete";

  root.addEventListener("click", ({ target }) => {
    const { set, select: position, key } = target.closest("button")?.dataset ?? {};
    if (position && tracks.holds({ position: +position })) select({ position: +position });
    if (!set) return;
    describe(selection, JSON.parse(set).step);
    panel.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  });
}
