import assert from "node:assert/strict";
import { test } from "node:test";

import { Draft } from "../../webapp/components/static/chains/draft.js";
import * as edits from "../../webapp/components/static/chains/edits.js";
import { Labelling } from "../../webapp/components/static/chains/labelling.js";
import { Suggestion } from "../../webapp/components/static/chains/suggestion.js";
import { cross } from "../../webapp/components/static/text/spans.js";
import { seeded } from "./samples.js";

const TEXT = "A phone came in the case and it tore but this phone works and its screen glows";
const span = (words) => [TEXT.indexOf(words), TEXT.indexOf(words) + words.length];
const link = (words, antecedent, confidence, alternatives = {}) => ({
  span: span(words),
  antecedent: antecedent && span(antecedent),
  confidence,
  doubtful: confidence < 0.8,
  alternatives: Object.entries(alternatives).map(([other, probability]) => ({ span: span(other), probability })),
});

function begin(labelling = new Labelling(), settledUntil = 0) {
  const suggestion = new Suggestion({
    chains: [
      { mentions: [span("its screen")], kind: "attribute" },
      { mentions: ["A phone", "the case", "it", "this phone", "its"].map(span), kind: "object" },
    ],
    links: [
      link("A phone", null, 1),
      link("the case", "A phone", 0.6, { "A phone": 0.6 }),
      link("it", "the case", 0.9, { "the case": 0.7, "A phone": 0.2 }),
      link("this phone", "A phone", 0.99, { "A phone": 0.9 }),
      link("its", "this phone", 0.95, { "this phone": 0.95 }),
      link("its screen", null, 1),
    ],
  });
  const draft = () => new Draft(labelling, { suggestion, proposals: [span("works")], settledUntil });
  const names = ({ number, kind, mentions }) =>
    `${number} ${kind}: ${mentions.map((m) => TEXT.slice(...m.span)).join(", ")}`;
  return {
    labelling,
    draft,
    shown: () => [...draft().entities.values()].sort((a, b) => a.number - b.number).map(names),
    apply(words, editFor) {
      const now = draft();
      return labelling.apply(editFor(now, now.at(span(words))));
    },
  };
}

test("a suggestion follows the mention that it hangs on, and stays a suggestion", () => {
  const { apply, shown, labelling } = begin();
  apply("the case", edits.startEntity);
  assert.deepEqual(shown(), ["1 object: A phone, this phone, its", "2 attribute: its screen", "3 null: the case, it"]);
  assert.equal(labelling.mentions.size, 1);
});

test("an accepted mention does not follow", () => {
  const { apply, shown } = begin();
  apply("it", edits.accept);
  apply("the case", edits.startEntity);
  assert.equal(shown()[0], "1 object: A phone, it, this phone, its");
});

test("a chain keeps its key and kind when its first mention is dropped or resized", () => {
  const dropped = begin();
  dropped.apply("A phone", (_, mention) => edits.drop(mention));
  assert.equal(dropped.shown()[0], "1 object: the case, it, this phone, its");
  const resized = begin();
  resized.apply("A phone", (_, mention) => edits.resize(mention, span("phone"), true));
  assert.equal(resized.shown()[0], "1 object: phone, the case, it, this phone, its");
});

test("the odds are those of the entities as they now stand", () => {
  const { apply, draft } = begin();
  const odds = () => {
    const now = draft();
    return now.odds(now.at(span("it"))).map(({ entity, probability }) => [entity?.number, +probability.toFixed(2)]);
  };
  assert.deepEqual(odds(), [
    [1, 0.9],
    [undefined, 0.1],
  ]);
  apply("the case", edits.startEntity);
  assert.deepEqual(odds(), [
    [3, 0.7],
    [1, 0.2],
    [undefined, 0.1],
  ]);
});

test("a person's entity keeps its key, and a suggested one that wanted it takes another", () => {
  const { shown } = begin(Labelling.ofChains([{ mentions: [span("works")], kind: "other" }]));
  assert.deepEqual(
    shown().map((line) => line.slice(0, 8)),
    ["1 other:", "2 attrib", "3 object"],
  );
});

test("an offered span gives way to a mention that crosses it", () => {
  const { labelling, draft } = begin();
  labelling.apply({ put: [{ span: span("case and"), entity: null, state: "passed" }] });
  assert.equal(draft().at(span("the case")), undefined);
  assert.match(edits.objection(draft(), span("in the case")), /cannot cross/);
});

test("nothing is offered in posts whose labels came from another thread", () => {
  const { shown } = begin(new Labelling(), span("tore")[1]);
  assert.deepEqual(shown(), ["1 object: this phone, its", "2 attribute: its screen"]);
});

test("after any edits, finishing saves what is shown, and undoing them all leaves nothing", () => {
  const words = [...TEXT.matchAll(/\w+/g)].map(({ 0: word, index }) => [index, index + word.length]);
  for (let seed = 0; seed < 300; seed += 1) {
    const random = seeded(seed);
    const pick = (items) => items[random(items.length)];
    const { labelling, draft, shown } = begin();
    const history = [];
    for (let step = 0; step < 12 && draft().entities.size; step += 1) {
      const now = draft();
      const [mention, entity, first] = [pick(now.mentions), pick([...now.entities.values()]), random(words.length - 2)];
      const free = [words[first][0], words[first + random(3)][1]];
      const edit = pick(
        [
          edits.accept(now, mention),
          edits.link(mention, entity),
          edits.startEntity(now, mention),
          edits.setKind(now, mention, pick(["person", null]), Boolean(random(2))),
          edits.doubt(mention),
          edits.drop(mention),
          edits.merge(mention, entity),
          edits.split(now, mention),
          !now.at(free) && !edits.objection(now, free, mention) && edits.resize(mention, free, true),
        ].filter(Boolean),
      );
      const before = shown();
      history.push({ before, inverse: labelling.apply(edit) });
      const { mentions, entities } = draft();
      assert.equal(new Set([...entities.values()].map(({ number }) => number)).size, entities.size, `seed ${seed}`);
      assert.ok(
        mentions.every((a) => mentions.every((b) => !cross(a.span, b.span))),
        `seed ${seed}`,
      );
    }
    const last = shown();
    history.push({ before: last, inverse: labelling.apply(edits.acceptRest(draft())) });
    assert.deepEqual(shown(), last, `seed ${seed}`);
    assert.ok(draft().mentions.every(({ status }) => status !== "suggested"));
    for (const { before, inverse } of history.reverse()) {
      labelling.apply(inverse);
      assert.deepEqual(shown(), before, `seed ${seed}`);
    }
    assert.ok(labelling.equals(new Labelling()), `seed ${seed}`);
  }
});
