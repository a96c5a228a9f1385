// The toolbar and the workbench in a frame of their own, so that a visitor need not wait for Streamlit's script.

import { element } from "./dom.js";
import { Workbench } from "./workbench.js";

export class EarlyPage {
  /** Any other way of moving them would take the focus from someone who is typing. An embedded app has other margins. */
  static isPossible = "moveBefore" in Element.prototype && !new URLSearchParams(location.search).has("embed");

  workbench = null;
  #places = {};

  constructor(toolbar, logo, colourScheme) {
    this.toolbar = toolbar;
    this.column = element("div", "tl-early-column", toolbar.root);
    const header = element("div", "tl-early-logo");
    header.innerHTML = logo;
    this.frame = element("div", "tl-root tl-early", header, this.column);
    this.frame.style.colorScheme = colourScheme;
    document.body.append(this.frame);
  }

  /** Resolves once it has painted a result. */
  showWorkbench() {
    return new Promise((resolve) => {
      const onShown = () => requestAnimationFrame(() => setTimeout(resolve));
      this.workbench = new Workbench(this.column.appendChild(element("div")), this.toolbar, onShown);
    });
  }

  dropWorkbench() {
    this.workbench?.destroy();
    this.workbench = null;
  }

  /** Takes the `toolbar`'s or the `workbench`'s place in Streamlit's page. Both move at once, and then this is true. */
  moveWhenReady(place) {
    const { toolbar, workbench } = Object.assign(this.#places, place);
    if (!toolbar?.isConnected || (this.workbench && !workbench?.isConnected)) return false;
    const { scrollTop } = this.frame;
    toolbar.moveBefore(this.toolbar.root, null);
    if (this.workbench) workbench.moveBefore(this.workbench.parent, null);
    this.frame.remove();
    toolbar.closest("main").scrollTop = scrollTop;
    return true;
  }
}
