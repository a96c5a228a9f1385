import assert from "node:assert/strict";
import { test } from "node:test";
import { spliced } from "../../tokenloupe/workbench/static/scene-patch.js";

test("one splice after another gives what a plain array does, past the spare room and the type's range", () => {
  let [column, expected] = [new Uint8Array(50).fill(1), Array(50).fill(1)];
  for (let step = 1; step < 300; step++) {
    const from = (step * 37) % expected.length;
    const to = Math.min(expected.length, from + (step % 7) * 9);
    const Type = step < 100 ? Uint8Array : Uint16Array;
    const middle = Type.from({ length: step % 2 ? 3 : 120 }, (_, index) => step * 3 + index);
    const later = step > 200 ? -2 : 0;
    expected = [...expected.slice(0, from), ...middle, ...expected.slice(to).map((value) => value + later)];
    column = spliced(column, from, to, middle, 0, later);
    assert.deepEqual([...column], expected);
  }
  assert.ok(expected.length > 2 * 4096);
});
