import assert from "node:assert/strict";
import { test } from "node:test";

import { following, linkIn, ownerKeyIn } from "../../tokenloupe/workbench/static/address.js";
import { neighbourHues } from "../../tokenloupe/workbench/static/hues.js";
import { groupFiles } from "../../tokenloupe/workbench/static/model-files.js";
import { Outbox } from "../../tokenloupe/workbench/static/outbox.js";
import { mergeOwn } from "../../tokenloupe/workbench/static/own-list.js";
import { spliceBetween } from "../../tokenloupe/workbench/static/text-splice.js";

const NAMES = ["tokenizer", "text", "pad_to"];
const entry = (name, digest = `${name}-digest`) => ({ name, digest });

test("a link's text after # wins, and other parameters are not the link's", () => {
  const link = "http://host/compare?tokenizer=a&tokenizer=b&text=old&embed=true#text=new%20%23%26";
  assert.deepEqual(linkIn(link, NAMES), { tokenizer: ["a", "b"], text: ["new #&"] });
  assert.deepEqual(linkIn("http://host/#key=secret", NAMES), {});
  assert.equal(ownerKeyIn("http://host/#key=secret"), "secret");
});

test("the address drops what the workspace no longer says, and keeps what is not ours", () => {
  const address = following("http://host/p/?embed=true&pad_to=9&text=x#key=secret", { tokenizer: ["a b"] }, NAMES);
  assert.equal(address, "http://host/p/?embed=true&tokenizer=a+b");
});

test("two tabs' additions and removals both count", () => {
  const [a, b, c, d] = [..."abcd"].map((name) => entry(name));
  assert.deepEqual(mergeOwn([a, b], [b, c], [a, d]), [d, c]);
});

test("two files that were given one name are both kept", () => {
  const merged = mergeOwn([], [entry("x", "mine")], [entry("x", "theirs")]);
  assert.deepEqual(merged.map(({ digest }) => digest).sort(), ["mine", "theirs"]);
  assert.equal(new Set(merged.map(({ name }) => name)).size, 2);
});

test("an action that was sent is never replaced", () => {
  const outbox = new Outbox();
  outbox.add({ name: "set", value: 1 }, true);
  outbox.add({ name: "set", value: 2 }, true);
  assert.deepEqual(outbox.take(), [{ name: "set", value: 2 }]);
  outbox.add({ name: "set", value: 3 }, true);
  outbox.confirm(1);
  assert.deepEqual(outbox.take(), [{ name: "set", value: 3 }]);
});

test("each action counts once and in order, though answers are lost and the server forgets", () => {
  let seed = 1;
  const chance = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const outbox = new Outbox();
  const wanted = [];
  let stored = [];
  let server = { log: [], done: 0 };
  const exchange = (isAnswered) => {
    outbox.take().forEach(({ value }, index) => {
      if (outbox.done + index >= server.done) server.log.push(value);
      server.done = Math.max(server.done, outbox.done + index + 1);
    });
    if (!isAnswered) return;
    outbox.confirm(server.done);
    stored = [...server.log];
  };
  for (let step = 0; step < 2000; step++) {
    const roll = chance();
    if (roll < 0.5) {
      wanted.push(step);
      outbox.add({ name: "step", value: step });
    } else if (roll < 0.9) exchange(chance() < 0.5);
    else {
      server = { log: [...stored], done: 0 };
      outbox.restart();
    }
  }
  exchange(true);
  assert.deepEqual(stored, wanted);
});

test("a folder, or loose files with a config, are one tokenizer; other files stand alone", () => {
  const rules = { model: "^(tokenizer(_config)?\\.json|.*\\.safetensors)$", companion: "^tokenizer_config\\.json$" };
  const groups = (...paths) =>
    groupFiles(
      paths.map((path) => ({ path })),
      rules,
    ).map(({ name, items }) => [name, ...items.map(({ path }) => path)]);
  assert.deepEqual(groups("m/tokenizer.json", "m/notes.md", "m/.git/tokenizer.json"), [["m", "m/tokenizer.json"]]);
  assert.deepEqual(groups("tokenizer.json", "tokenizer_config.json", "x.bin"), [
    ["model", "tokenizer.json", "tokenizer_config.json"],
  ]);
  assert.deepEqual(groups("a.json", "b.json"), [
    ["a.json", "a.json"],
    ["b.json", "b.json"],
  ]);
});

test("neighbours share a hue only if they share an id", () => {
  const ids = [403, 6667, 11203, 1346, 1346, 5, 8, 3, 11, 11, 6];
  const hues = ids.map(neighbourHues());
  for (let index = 1; index < ids.length; index++) {
    assert.equal(hues[index] === hues[index - 1], ids[index] === ids[index - 1]);
  }
});

test("a splice gives the new text back, and never halves a character", () => {
  const pieces = ["", "a", "aa", "😀", "😁", "🈀", "a😀"];
  const texts = pieces.flatMap((one) => pieces.flatMap((two) => pieces.map((three) => one + two + three)));
  for (const before of texts) {
    for (const after of texts) {
      const { length, start, end, text } = spliceBetween(before, after);
      const old = [...before];
      assert.ok(text.isWellFormed() && length === old.length);
      assert.equal(old.slice(0, start).join("") + text + old.slice(length - end).join(""), after);
    }
  }
});
