import assert from "node:assert/strict";
import { test } from "node:test";

import { Layout } from "../../tokenloupe/workbench/static/layout.js";
import { patchedScene } from "../../tokenloupe/workbench/static/scene-patch.js";

const ROOM = 500;
const measure = { character: 10, small: 6, text: () => 10, standIn: () => 10 };

function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}

/** Each word is one token, whose id is its length to the power of 6. */
function trackOf(words) {
  const bounds = [0];
  for (const word of words) bounds.push(bounds.at(-1) + word.length);
  return {
    bounds: Int32Array.from(bounds),
    flags: new Uint8Array(words.length),
    counts: new Uint8Array(words.length).fill(1),
    first: Int32Array.from(words.keys()),
    ids: Uint32Array.from(words, (word) => word.length ** 6),
  };
}

function sceneOf(words, more = {}) {
  const stops = { starts: new Int32Array(), ends: new Int32Array() };
  const codes = new TextEncoder().encode(words.join(""));
  return { codes, standIns: {}, aligned: false, tracks: [trackOf(words)], stops, ...more };
}

function wordsOf(draw, count) {
  return Array.from({ length: count }, () => "a".repeat(1 + draw(8)) + ["\n", " ", "", ""][draw(90) && 1 + draw(3)]);
}

function whole(layout) {
  layout.reach(Infinity);
  return layout;
}

test("the first rows of a long text are laid out without the rest, whose number is estimated", () => {
  const layout = new Layout(sceneOf(wordsOf(seeded(1), 20_000)), measure, ROOM, true);
  const tenth = layout.boundsOf(10);
  assert.equal(layout.widths[50_000], 0);
  layout.reach(4000);
  const estimate = layout.rowCount;
  assert.deepEqual(whole(layout).boundsOf(10), tenth);
  assert.ok(Math.abs(estimate / layout.rowCount - 1) < 0.1);
  assert.equal(layout.boundsOf(layout.rowCount), null);
});

test("every row fits, and ends at a line end, in flow and in columns", () => {
  const words = wordsOf(seeded(2), 3000);
  const inSevens = trackOf(words.join("").match(/.{1,7}/gs));
  for (const more of [{}, { aligned: true, tracks: [trackOf(words), inSevens] }]) {
    const scene = sceneOf(words, more);
    const layout = whole(new Layout(scene, measure, ROOM, true));
    assert.ok(layout.widths.subarray(0, -1).every(Boolean));
    for (const row of layout.rows.keys()) {
      const [start, end] = layout.boundsOf(row);
      assert.ok(layout.widths.subarray(start, end).reduce((sum, width) => sum + width) <= ROOM);
      assert.ok(!scene.codes.slice(start, end).subarray(0, -1).includes(10));
    }
  }
});

test("a patched layout is the fresh one, however far the old one had got", () => {
  const draw = seeded(3);
  let wholeAtOnce = 0;
  for (let trial = 0; trial < 200; trial++) {
    const [before, gone, come, after] = [draw(2000), 2, 1 + draw(14), draw(1500)].map((count) => wordsOf(draw, count));
    const start = before.join("").length;
    const oldEnd = start + gone.join("").length;
    const changed = sceneOf(come, {
      patch: { start, oldEnd, firstToken: before.length, oldEndToken: before.length + 2 },
    });
    const [oldScene, scene] = [gone, come].map((middle) => sceneOf([...before, ...middle, ...after]));
    // One mark keeps its place, as a cut does, and one follows the text.
    const cutAt = draw(3) ? 0 : draw(oldScene.codes.length);
    const marks = ({ codes }) => [cutAt, codes.length].map((at) => ({ at, text: "x", id: 10 ** 20 }));
    for (const one of [oldScene, scene]) one.tracks[0].marks = marks(one);
    const old = new Layout(oldScene, measure, ROOM, true);
    old.reach(draw(20_000));
    const next = patchedScene(oldScene, changed);
    next.tracks[0].marks = marks(next);
    const patched = old.patched(next, changed);
    patched.reach(start + 1500);
    wholeAtOnce += patched.isWhole && after.length > 500;
    const fresh = whole(new Layout(scene, measure, ROOM, true));
    assert.deepEqual([whole(patched).rows, patched.widths], [fresh.rows, fresh.widths]);
  }
  assert.ok(wholeAtOnce > 10, "the rows after an edit are taken over");
});
