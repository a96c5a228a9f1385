// The last element of a result in a notebook, which brings the rest to life. api/output.py writes them.

export class Output extends HTMLElement {
  connectedCallback() {
    const host = this.parentElement;
    if (host.shadowRoot) return;
    // In a shadow, neither the notebook's styles nor ours reach the other's elements.
    host.attachShadow({ mode: "open" }).append(...[...host.children].filter((child) => child !== this));
    const root = host.shadowRoot.querySelector(".tl-root");
    followTheme(host, root);
    this.start(root);
  }

  start() {}
}

/** Each kind of notebook names its theme differently, but a dark one has light text. */
function followTheme(host, root) {
  const follow = () => {
    const [red, green, blue] = getComputedStyle(host).color.match(/[\d.]+/g) ?? [];
    root.style.colorScheme = 0.3 * red + 0.6 * green + 0.1 * blue > 140 ? "dark" : "light";
  };
  // A transition is the only event that an inherited colour gives.
  host.style.transition = "color 1ms";
  host.addEventListener("transitionend", follow);
  new ResizeObserver(follow).observe(host);
  follow();
}
