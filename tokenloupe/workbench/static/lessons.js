// Turning to a lesson leads to its top, for the eye and for the keyboard.

/** The lesson last turned to, until the next click. */
let turn = null;

document.addEventListener("click", ({ target }) => {
  const title = target.closest?.(".tl-root [data-turns-to]")?.dataset.turnsTo;
  turn = title ? { title, hasArrived: false } : null;
  showAwaitedLesson();
});

/** Does nothing until that lesson has been drawn. */
export function showAwaitedLesson() {
  const heading = turn && [...document.querySelectorAll(".tl-lesson h2")].find((h2) => h2.textContent === turn.title);
  if (!heading) return;
  // Each redrawing takes this attribute away, and the focus with it.
  heading.tabIndex = -1;
  if (!turn.hasArrived || document.activeElement === document.body) heading.focus({ preventScroll: true });
  if (!turn.hasArrived) for (let node = heading; node; node = node.parentElement) node.scrollTop = 0;
  turn.hasArrived = true;
}
