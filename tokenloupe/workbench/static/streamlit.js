// The app inside Streamlit. ui/host/index_page.py calls `start`, and ui/host/components.py the three components.

import { element } from "./dom.js";
import { EarlyPage } from "./early-page.js";
import { showAwaitedLesson } from "./lessons.js";
import { morph } from "./morph.js";
import { shareTheme } from "./theme.js";
import { Toolbar } from "./toolbar.js";
import { HttpTransport } from "./transport.js";
import { Workbench } from "./workbench.js";

const TYPING_PAUSE_MS = 500;
const ASK_AGAIN_MS = 2000;
const PAGE_CHANGE_MS = 3000;
const UNDER_WAY_MS = 50;
// Streamlit's script keeps the browser busy, so the first result goes first, unless it is slower than this.
const FIRST_RESULT_MS = 300;
const STREAMLIT_LATE_MS = 8000;
const NO_STREAMLIT =
  "The rest of the app has not loaded yet. If it stays away, reload: your work is kept. A proxy must let WebSockets through.";
const FIRST_PAGE = "explore";

const [loadedFrom] = performance.getEntriesByType("navigation");
const home = new URL(".", loadedFrom.name);
const pathOf = (page) => home.pathname + (page === FIRST_PAGE ? "" : page);

/** Streamlit follows the address. Its own `switch_page` would put two entries into the history. */
function goTo(page) {
  history.pushState({}, "", pathOf(page) + location.search);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Asks Streamlit for another run whenever the last one drew an older workspace. */
class Redrawing {
  isTyping = false;
  #asked = { stamp: null, at: 0, count: 0 };
  /** The page that the visitor is on the way to, and since when. */
  #heading = null;
  #destination = null;
  #timer = null;

  constructor() {
    const headFor = ({ pathname }) => {
      const name = pathname.split("/").pop();
      this.#heading = { name, at: performance.now() };
    };
    addEventListener(
      "click",
      ({ target }) => {
        const link = target.closest?.("a[href]:not([download])");
        if (link) headFor(link);
      },
      true,
    );
    addEventListener("popstate", () => headFor(location));
  }

  onRun(data, setStateValue) {
    Object.assign(this, { data, setStateValue });
  }

  /** `destination` is the page that an action leads to. */
  redraw({ destination } = {}) {
    this.#destination = destination ?? this.#destination;
    if (this.data) this.#askIn(this.isTyping && !this.#destination ? TYPING_PAUSE_MS : 0);
    else if (destination) toolbarOfTab.onStatus("streamlit", "Opening the page…", "info");
  }

  #askIn(delay) {
    clearTimeout(this.#timer);
    if (delay > 0) this.#timer = setTimeout(() => this.#askIn(0), delay);
    else if (this.#isUnderWay) this.#askIn(UNDER_WAY_MS);
    else this.#ask();
  }

  /** A run that is asked for before the first run of the next page would be of this page, and so turn back. */
  get #isUnderWay() {
    const heading = this.#heading;
    const hasArrived = heading && (heading.name || FIRST_PAGE) === this.data.page;
    if (hasArrived || performance.now() - heading?.at > PAGE_CHANGE_MS) this.#heading = null;
    return this.#heading !== null;
  }

  #ask() {
    const { connection } = toolbarOfTab;
    const { drawn, follows } = this.data;
    const { stamp } = connection;
    if (!connection.isSettled) return;
    const destination = this.#destination;
    this.#destination = null;
    if (destination && destination !== this.data.page) return goTo(destination);
    // A run found no workspace, and so drew an empty page.
    if (connection.isLetGo) return !drawn && !document.hidden && connection.sync();
    const [tab, revision] = drawn?.split(" ") ?? [];
    // The server itself has changed the workspace.
    if (tab === connection.transport.tab && +revision > connection.revision) return connection.sync();
    const isBehind = follows ? drawn !== stamp : tab !== connection.transport.tab;
    const hasJustAsked = this.#asked.stamp === stamp && performance.now() - this.#asked.at < ASK_AGAIN_MS;
    if (!isBehind || hasJustAsked) return;
    this.#asked = { stamp, at: performance.now(), count: this.#asked.count + 1 };
    this.setStateValue("seen", `${stamp} ${this.#asked.count}`);
  }
}

const redrawing = new Redrawing();
let toolbarOfTab = null;
let early = null;
const workbenches = new WeakMap();

/** `pages` says of each page whether it consists of the workbench alone. */
export async function start({ layout, linkNames, styles, logo, pages }) {
  const name = location.pathname.split("/").pop();
  const page = Object.hasOwn(pages, name) ? name : FIRST_PAGE;
  const makeTransport = (ownerKey) => new HttpTransport(new URL("tokenloupe/", home), ownerKey);
  toolbarOfTab = new Toolbar({ layout, linkNames, page }, loadedFrom, makeTransport, redrawing);
  document.body.append(element("style", "", styles));

  // At an address that is no page, Streamlit has started by itself.
  const heldBack = document.querySelector("template[data-streamlit]");
  if (!heldBack) return;
  // Its "Connection error" would take the keyboard from someone whose work goes on without the server.
  globalThis.__streamlit = { HOST_CONFIG: { blockErrorDialogs: true } };
  // Streamlit knows its first page by no name.
  if (name === FIRST_PAGE) history.replaceState(history.state, "", pathOf(name) + location.search + location.hash);
  const colourScheme = shareTheme(home.pathname, Object.keys(pages));
  if (EarlyPage.isPossible) early = new EarlyPage(toolbarOfTab, logo, colourScheme);
  if (early && pages[page])
    await Promise.race([early.showWorkbench(), new Promise((resolve) => setTimeout(resolve, FIRST_RESULT_MS))]);
  document.head.append(heldBack.content);
  setTimeout(() => redrawing.data || toolbarOfTab.onStatus("streamlit", NO_STREAMLIT, "warning"), STREAMLIT_LATE_MS);
}

function toolbar({ parentElement, data, setStateValue }) {
  redrawing.onRun(data, setStateValue);
  toolbarOfTab.onStatus("streamlit", null);
  if (data.page !== toolbarOfTab.connection.page) {
    early?.dropWorkbench();
    toolbarOfTab.showPage(data.page);
  } else {
    toolbarOfTab.onAddress();
    redrawing.redraw();
  }
  if (early?.moveWhenReady({ toolbar: parentElement })) early = null;
  if (!early && toolbarOfTab.root.parentElement !== parentElement) parentElement.append(toolbarOfTab.root);
}

function workbench({ parentElement }) {
  // The visitor may have left the page while this module was loading.
  if (parentElement.isConnected && !workbenches.has(parentElement))
    workbenches.set(parentElement, early?.workbench ?? new Workbench(parentElement, toolbarOfTab));
  if (early?.moveWhenReady({ workbench: parentElement })) early = null;
  return () => {
    if (workbenches.get(parentElement) !== early?.workbench) workbenches.get(parentElement)?.destroy();
    workbenches.delete(parentElement);
  };
}

function controls({ parentElement, data }) {
  const root =
    parentElement.querySelector(":scope > .tl-root") ?? parentElement.appendChild(element("div", "tl-root tl-block"));
  const connection = toolbarOfTab?.connection;
  morph(root, data.html, Boolean(connection?.isSettled && connection.stamp === data.drawn));
  showAwaitedLesson();
}

globalThis.tokenloupe = { toolbar, workbench, controls };
