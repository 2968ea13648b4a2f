import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { setImmediate as settled } from "node:timers/promises";

import { Feed } from "../../webapp/components/static/annotate/feed.js";
import { Outbox } from "../../webapp/components/static/annotate/outbox.js";
import { installStorage } from "./samples.js";

const PAIR = { id: 7, mention: [0, 1], anaphor: [2, 3], hint: null };
const fold = (changes) => ({
  mentions: [],
  entities: {},
  dropped: [],
  answers: {},
  note: "",
  after: null,
  seen: [],
  ...changes,
});
const record = (id) => ({ id, name: `d${id}`, pairs: [PAIR], labelling: fold() });

/** A feed on document 1, and a server that answers only when it is told to. */
async function begin(context) {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const calls = [];
  const exchange = (request) => new Promise((resolve, reject) => calls.push({ request, resolve, reject }));
  const view = { modeName: () => "pair", keysLeft: () => 100, show() {}, refresh() {}, showStatus() {} };
  const feed = new Feed(exchange, new Outbox("ann"), view);
  const reply = async ({ gone = [], ...changes } = {}) => {
    calls
      .shift()
      .resolve({
        refused: {},
        notices: [],
        stale: [],
        held: [],
        labellings: {},
        task: null,
        news: { settings: {}, gone },
        ...changes,
      });
    await settled();
  };
  feed.open(null);
  await reply({ task: record(1) });
  return { feed, calls, reply };
}

beforeEach(() => installStorage());

test("two tabs' entries are sent in order, after those of the first release, and past a damaged one", () => {
  localStorage.setItem("corefdesk:outbox:ann:0001700000000000:aa", '[{"id": "old", "pair": 1, "answer": "yes"}]');
  localStorage.setItem("corefdesk:outbox:ann:0001700000000001:bb", "[{");
  const tabs = [new Outbox("ann"), new Outbox("ann")];
  for (let n = 0; n < 4; n += 1) tabs[n % 2].add({ id: n });
  new Outbox("ben").add({ id: "other" });
  assert.deepEqual(
    tabs[0].batch().operations.map((operation) => operation.id ?? operation),
    ["old", "[{", 0, 1, 2, 3],
  );
});

test("a full storage loses nothing while the tab is open", () => {
  installStorage(() => true);
  const outbox = new Outbox("ann");
  outbox.add({ id: "a" });
  assert.deepEqual([outbox.isDurable, outbox.batch().operations], [false, [{ id: "a" }]]);
  outbox.remove(outbox.batch().keys);
  assert.ok(outbox.isDurable);
});

test("a label is sent again until the server has it, and a refused one is not", async (context) => {
  const { feed, calls, reply } = await begin(context);
  feed.task.answer(PAIR, "yes", "");
  context.mock.timers.tick(30);
  const { request, reject } = calls.shift();
  reject(new Error("The server cannot be reached."));
  await settled();
  context.mock.timers.tick(1000);
  assert.deepEqual(calls[0].request.operations, request.operations);
  await reply({ refused: { [request.operations[0].id]: "It is too long." } });
  assert.deepEqual([feed.outbox.size, feed.error, feed.notices], [0, null, ["A label was refused. It is too long."]]);
});

test("the server's labelling replaces the tab's, unless a key was pressed meanwhile", async (context) => {
  const { feed, reply } = await begin(context);
  const saying = (answer) => ({ labellings: { 1: fold({ answers: { 7: { answer, note: "" } } }) } });
  feed.sync(true);
  feed.task.answer(PAIR, "yes", "");
  await reply(saying("no"));
  assert.equal(feed.task.answerTo(PAIR).answer, "yes");
  await reply({ stale: [1] });
  await reply(saying("unsure"));
  assert.equal(feed.task.answerTo(PAIR).answer, "unsure");
});

test("a deleted document leaves the screen at the next look", async (context) => {
  const { feed, calls, reply } = await begin(context);
  context.mock.timers.tick(5000);
  await reply({ gone: [1] });
  assert.deepEqual([feed.task, calls[0].request.want], [undefined, "now"]);
  assert.match(feed.notices[0], /“d1” was deleted/);
});

test("a hint is reported once, before the label that follows it", async (context) => {
  const { feed } = await begin(context);
  feed.task.seeHints([PAIR]);
  feed.task.seeHints([PAIR]);
  feed.task.answer(PAIR, "no", "");
  assert.deepEqual(
    feed.outbox.batch().operations.map(({ type }) => type),
    ["seen", "answer"],
  );
});
