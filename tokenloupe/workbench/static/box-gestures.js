// The keys and pointers that move the box's selection. The browser moves it wherever it can; this makes room
// for that beforehand, and tells the view that the change is a person's and so no Select All.

const MOVES = /^(Arrow(Left|Right|Up|Down)|Page(Up|Down)|Home|End)$/;
const BACKWARDS = /(Left|Up|Home)$/;
// A long press or a double tap selects its word a little after the finger's last event.
const TOUCH_MS = 800;

export function watchGestures(box, view) {
  let touchTimer;
  const begin = (gesture) => {
    view.follow();
    view.gesture = gesture;
  };
  const end = () => begin(null);

  box.addEventListener("selectionchange", () => view.follow());
  box.addEventListener("keydown", (event) => {
    end();
    if (event.isComposing) return;
    if (MOVES.test(event.key)) move(event, view);
    // A selection that is out of reach is deleted by the editor.
    else if (/^(Backspace|Delete)$/.test(event.key) && view.window.anchor === view.window.focus) view.makeRoom();
  });
  box.addEventListener("keyup", ({ key }) => MOVES.test(key) && end());
  box.addEventListener("mousedown", (event) => {
    begin(event.shiftKey ? "extend" : "press");
    addEventListener("mouseup", end, { once: true, capture: true });
  });
  for (const type of ["blur", "contextmenu", "dragend"]) box.addEventListener(type, end);
  box.addEventListener("dragstart", (event) => view.window.holdsSelection || event.preventDefault());
  for (const type of ["touchstart", "touchend", "touchcancel"]) {
    const onTouch = () => {
      begin("move");
      clearTimeout(touchTimer);
      if (type !== "touchstart") touchTimer = setTimeout(end, TOUCH_MS);
    };
    box.addEventListener(type, onTouch, { passive: true });
  }
}

function move(event, view) {
  const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
  const { window } = view;
  if (!window.isPartial) return;
  const backwards = BACKWARDS.test(key);
  if (((ctrlKey || metaKey) && /^(Home|End)$/.test(key)) || (metaKey && /^Arrow(Up|Down)$/.test(key))) {
    event.preventDefault();
    const focus = backwards ? 0 : window.text.length;
    return view.select(shiftKey ? window.anchor : focus, focus);
  }
  if (!shiftKey && window.anchor !== window.focus) {
    const caret = window.range[backwards ? 0 : 1];
    view.select(caret, caret);
    if (/^Arrow(Left|Right)$/.test(key) && !(ctrlKey || metaKey || altKey)) return event.preventDefault();
  }
  view.makeRoom();
  view.gesture = shiftKey ? "extend" : "move";
}
