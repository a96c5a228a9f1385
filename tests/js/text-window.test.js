import assert from "node:assert/strict";
import test from "node:test";
import { countCodePoints, splitsPair, unitIndex } from "../../tokenloupe/workbench/static/text-units.js";
import { TextWindow } from "../../tokenloupe/workbench/static/text-window.js";

const LONG = 200;
const ALPHABETS = ["AC", "ab \n", "a\r\n😀😁", "😀", "\r"].map((letters) => [...letters]);
const shown = (text) => text.replaceAll("\r", "\u240D\uFE0E");

function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

function opened(text, caret) {
  const window = Object.assign(new TextWindow(LONG), { columns: 4 });
  window.reset(text, caret);
  window.selectInBox();
  return window;
}

test("code points and units convert both ways", () => {
  for (const text of ["", "abc", "a😀b😁", "é日本"]) {
    const points = [...text];
    assert.equal(countCodePoints(text), points.length);
    for (let at = 0; at <= points.length + 1; at++)
      assert.equal(unitIndex(text, at), points.slice(0, at).join("").length);
  }
});

test("a long text is counted right as pairs come and go", () => {
  const random = seeded(7);
  const points = Array.from({ length: 70_000 }, () => "aé日"[random(3)]);
  for (let edit = 0; edit < 60; edit++) {
    const pair = points.indexOf("😀");
    if (pair >= 0 && random(2)) points.splice(pair, 1);
    else points.splice([0, random(points.length), points.length][random(3)], random(2), ["😀", "b", "c"][random(3)]);
    const [text, at] = [points.join(""), random(points.length)];
    const index = points.slice(0, at).join("").length;
    assert.deepEqual([countCodePoints(text), countCodePoints(text, index)], [points.length, points.length - at]);
    assert.equal(unitIndex(text, at), index);
  }
});

test("any run of moves, scrolls and edits gives what it gives on a plain string", () => {
  for (let seed = 1; seed <= 200; seed++) {
    const random = seeded(seed);
    const letters = ALPHABETS[seed % ALPHABETS.length];
    const write = (length) => Array.from({ length }, () => letters[random(letters.length)]).join("");
    let [text, anchor, focus] = [write(150 + random(600)), 0, 0];
    const window = opened(text, 0);
    let box = window.selectInBox();
    const whole = (index) => (splitsPair(text, index) ? index - 1 : index);
    const offset = (index) => shown(text.slice(window.start, index)).length;
    const centre = (index) => {
      window.centre(index);
      box = window.selectInBox();
    };
    const follow = (selection, gesture) => {
      const before = window.value;
      box = selection;
      window.follow(box, gesture);
      if (window.value !== before) box = window.selectInBox();
    };
    const step = (extending) => {
      if (window.isCramped(focus)) centre(focus);
      focus = whole(Math.max(0, Math.min(focus + random(41) - 20, text.length)));
      if (!extending) anchor = focus;
      follow([extending ? box[0] : offset(focus), offset(focus)], extending ? "extend" : "move");
    };
    const actions = [
      () => step(false),
      () => step(true),
      () => step(true),
      () => centre(random(text.length + 1)),
      function selectAll() {
        if (random(8) || Math.abs(focus - anchor) === text.length) return;
        follow([0, window.value.length], null);
        [anchor, focus] = [0, text.length];
        box = window.selectInBox();
      },
      function doubleClick() {
        if (window.range[1] - window.range[0] === text.length) return;
        [anchor, focus] = [window.start, window.end];
        follow([0, window.value.length], "press");
      },
      function type() {
        const [first, last] = [Math.min(anchor, focus), Math.max(anchor, focus)];
        const typed = write(last - first > 100 ? 400 : random(3));
        if (window.holdsSelection) {
          const value = window.value.slice(0, Math.min(...box)) + shown(typed) + window.value.slice(Math.max(...box));
          box = [0, 0].fill(Math.min(...box) + shown(typed).length);
          window.accept(window.edited(value), box);
          assert.equal(window.value, value);
          if (window.isCramped(window.focus)) centre(window.focus);
        } else {
          window.reset(window.replaced(typed), first + typed.length);
          box = window.selectInBox();
        }
        text = text.slice(0, first) + typed + text.slice(last);
        anchor = focus = first + typed.length;
      },
    ];
    for (let turn = 0; turn < 200; turn++) {
      actions[random(actions.length)]();
      const where = `seed ${seed}, turn ${turn}`;
      assert.deepEqual([window.text, window.anchor, window.focus], [text, anchor, focus], where);
      assert.equal(window.value, shown(text.slice(window.start, window.end)), where);
      assert.ok(window.value.isWellFormed(), where);
      const coversBox = Math.abs(box[1] - box[0]) === window.value.length;
      if (coversBox) assert.equal(Math.abs(focus - anchor), text.length, where);
    }
  }
});

test("a Select All is known even after a double-click has covered the box", () => {
  const window = opened("A".repeat(1000), 500);
  const covered = [window.start, window.end];
  window.follow([0, window.value.length], "press");
  assert.deepEqual(window.range, covered);
  window.selectInBox();
  window.follow([0, window.value.length], null);
  assert.deepEqual(window.range, [0, 1000]);
});

test("a sequence is cut only where a line of the box starts", () => {
  const window = opened(`>ab\n>\n${"A".repeat(1000)}`, 0);
  for (let index = 100; index < 1000; index++) {
    window.centre(index);
    assert.equal((window.start - 6) % window.columns, 0);
  }
});

test("text that looks like the stand-in for CR stays as it is", () => {
  const window = opened("\u240D\uFE0E\rb", 0);
  assert.equal(window.edited(`${window.value}c`), "\u240D\uFE0E\rbc");
  assert.equal(window.indexOf(4), 3);
});
