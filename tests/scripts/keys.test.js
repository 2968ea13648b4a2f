import assert from "node:assert/strict";
import { test } from "node:test";

import { EntityEntry, entityKey, letterCodes } from "../../webapp/components/static/input/codes.js";
import { keyName } from "../../webapp/components/static/input/keyboard.js";
import { KEYS, kindKeys } from "../../webapp/components/static/input/keymap.js";
import { stretched, words } from "../../webapp/components/static/text/spans.js";

const upTo = (limit) => Array.from({ length: limit }, (_, n) => n + 1);
const noneBeginsAnother = (codes) => codes.toSorted().every((code, n, sorted) => !sorted[n + 1]?.startsWith(code));

test("no key has two meanings, whatever a project calls its kinds", () => {
  const kinds = kindKeys(["name", "unit", "x", "object", "other", "Ort", "产品", "yes", "1st"]);
  const keys = [...Object.values(KEYS).flatMap((command) => command.keys), ...kinds.values()];
  assert.equal(new Set(keys).size, keys.length);
  assert.ok([...kinds.values()].every((letter) => /^[a-z]$/.test(letter)));
  assert.deepEqual([...kindKeys(["object", "attribute", "person", "other"]).values()], ["o", "a", "p", "e"]);
});

test("an entity is chosen by its key alone, however many there are", () => {
  const entities = upTo(1000);
  assert.ok(noneBeginsAnother(entities.map(entityKey)));
  assert.deepEqual([1, 9, 10, 35, 36].map(entityKey), ["1", "9", "0a", "0z", "00aa"]);
  const [entry, chosen] = [new EntityEntry(), []];
  for (const name of "10a00ab") entry.press(name, entities, (entity) => chosen.push(entity));
  assert.deepEqual(chosen, [1, 10, 37]);
});

test("a key that no entity has is reported and runs no command", () => {
  const [entry, missed] = [new EntityEntry(), []];
  for (const name of "0f") assert.ok(entry.press(name, upTo(10), assert.fail, (key) => missed.push(key)));
  assert.deepEqual(missed, ["0f"]);
});

test("every target gets letters of its own", () => {
  for (const count of [1, 26, 27, 52, 200]) {
    const codes = letterCodes(upTo(count));
    assert.equal(codes.size, count);
    assert.ok(noneBeginsAnother([...codes.keys()]));
  }
});

test("keys have the same names on other keyboards and with Caps Lock", () => {
  const events = [
    { key: "Z" },
    { key: "Z", shiftKey: true },
    { key: "1", shiftKey: true },
    { key: "[", ctrlKey: true, altKey: true },
  ];
  assert.deepEqual(events.map(keyName), ["z", "shift+z", "1", "["]);
});

test("offsets count code points, and a span stretches by whole words", () => {
  assert.equal(words({ text: "🔋🔋 The lamp died. It was new." }, [18, 20]), "It");
  const tokens = [
    [0, 3],
    [4, 8],
    [9, 13],
  ];
  assert.deepEqual(stretched(tokens, [5, 7], -1, 1), [0, 13]);
  assert.equal(stretched(tokens, [4, 8], 1, 0), null);
  assert.equal(stretched(tokens, [9, 13], 0, 1), null);
});
