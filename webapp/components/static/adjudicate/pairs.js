// Deciding a document's pairs. A key moves on at once, and the decisions are sent in order behind it.

import { button, el, fill } from "../dom.js";
import { commandButton, perform } from "../input/keyboard.js";
import { command } from "../input/keymap.js";
import { sameSpan, words } from "../text/spans.js";
import { TextView } from "../text/view.js";
import { byWhom, counted, notesSection, pairWords, yesOrNo } from "./wording.js";

/** @import { Command } from "../input/keyboard.js" */
/** @import { Span } from "../text/spans.js" */
/** @import { Desk, Task } from "./page.js" */
/** @import { Decision } from "./wording.js" */
/**
 * `answers` are each a name, an answer and a note.
 * @typedef {{id: number, mention: Span, anaphor: Span, stamp: string, status: string, label: number | null, isOpen: boolean,
 *   answers: [string, string, string][], decision: Decision | null, referral: string | null,
 *   contradiction: [[Span, Span], number][] | null}} Pair
 */
/** @typedef {Task & {people: string[], pairs: Pair[]}} PairsTask */

const LISTED = 80;
/** @type {Record<string, string>} */
const WHY_OPEN = {
  disagreement: "The annotators disagree.",
  unsure: "An annotator was unsure.",
  reopened: "Someone answered after the decision.",
  contradiction: "These labels cannot all be right, so none is gold until one changes:",
  unlabelled: "Nobody has answered this pair.",
};

export class PairDecisions {
  #panel = el("div", { class: "cd-panel" });
  #list = el("div", { class: "cd-entities", role: "group", "aria-label": "Pairs" });
  #sending = Promise.resolve();
  #unsent = 0;
  /** @type {{message: string, pair: number} | null} */
  #failure = null;
  #settledOpenPair = false;

  /**
   * @param {Desk} desk
   * @param {PairsTask} task
   */
  constructor(desk, task) {
    this.desk = desk;
    this.task = task;
    /** @type {Pair | undefined} */
    this.pair = task.pairs.find(({ id }) => id === desk.pair) ?? task.pairs.find(({ isOpen }) => isOpen) ?? task.pairs[0];
    /** The pairs that were open stay listed once they are decided. */
    this.listed = new Set(task.pairs.filter(({ isOpen }) => isOpen).map(({ id }) => id));
    this.showsAll = !this.pair?.isOpen;
    this.text = new TextView(task);
    const side = el("div", { class: "cd-side" }, this.#list, el("div", { class: "cd-record" }, notesSection(task)));
    this.element = el("div", { class: "cd-body" }, el("div", { class: "cd-workspace" }, el("div", { class: "cd-main" }, this.text.element, this.#panel), side));
    desk.footer.showButtons([]);
  }

  remark() {
    const { pairs } = this.task;
    if (!pairs.length) return "This document has no pairs. Its chains are under Documents.";
    return this.desk.pair && !pairs.some(({ id }) => id === this.desk.pair) ? "This link names a pair that is not in this document." : null;
  }

  /** @returns {Command[]} */
  commands() {
    const { pair } = this;
    const answer = (/** @type {number} */ label) => ({ run: () => pair && this.#decide([[pair, label]]), isOn: !pair?.isOpen && pair?.label === label });
    return [
      command("yes", answer(1).run, { ...answer(1), label: "Yes, the same" }),
      command("no", answer(0).run, { ...answer(0), label: "No, not the same", meaning: "No, they are not the same" }),
      command("doubtful", () => this.#goToOpen(), { label: "Next to decide", meaning: "Go to the next pair that needs a decision" }),
      { label: "Settled pairs too", shown: "S", keys: ["s"], meaning: "List the settled pairs too", isOn: this.showsAll, run: () => (this.showsAll = !this.showsAll) },
      command("next", () => this.#step(1), { meaning: "Go to the next pair" }),
      command("previous", () => this.#step(-1), { meaning: "Go to the pair before. B does the same", keys: ["arrowleft", "b"] }),
      { label: "", shown: "1", keys: [], meaning: "Take the answers of the person with this key, for all of this anaphor's open pairs", run: () => {} },
    ];
  }

  /** @param {string} name */
  press(name) {
    const person = /^[1-9]$/.test(name) && this.task.people[Number(name) - 1];
    if (person) this.#takeAnswersOf(person);
    const isHandled = Boolean(person) || perform(this.commands(), name);
    if (isHandled) this.draw();
    return isHandled;
  }

  draw() {
    const { pair, task } = this;
    this.text.draw(pair ? [{ span: pair.mention, classes: "cd-mention" }, { span: pair.anaphor, classes: "cd-anaphor" }] : []);
    if (!pair) return;
    const side = (/** @type {"mention" | "anaphor"} */ role) => el("mark", { class: `cd-${role}` }, words(task, pair[role]));
    const buttons = this.commands().slice(0, 4).map((own) => commandButton({ ...own, run: () => this.press(own.keys[0]) }));
    this.#panel.dataset.pair = `${pair.id}`;
    fill(
      this.#panel,
      el("div", { class: "cd-question" }, "Does ", side("anaphor"), " refer to ", side("mention"), "?"),
      el("div", { class: "cd-words cd-standing" }, this.#standing(pair)),
      el("div", { class: "cd-options" }, pair.answers.map(([name, answer, note]) => this.#person(name, answer, note))),
      el("div", { class: "cd-row" }, buttons.slice(0, 2), el("div", { class: "cd-row cd-tools" }, buttons.slice(2))),
    );
    this.#drawList();
    this.text.reveal(".cd-anaphor");
  }

  /** @param {Pair} pair */
  #standing({ status, label, decision, referral, contradiction }) {
    const lines = [referral ?? WHY_OPEN[status]];
    if (status === "contradiction") lines.push(...(contradiction ?? []).toReversed().map(([spans, said]) => `${pairWords(this.task, spans)}: ${yesOrNo(said)}`));
    if (status === "imported") lines.push(`The imported label is ${yesOrNo(label)}.`);
    if (status === "unanimous") lines.push(`Everyone who answered says ${yesOrNo(label)}.`);
    if (status === "adjudicated" && decision?.label !== label) lines.push(`Gold is ${yesOrNo(label)}, which follows from a decision about another pair.`);
    if (decision) lines.push(`Decided ${yesOrNo(decision.label)} ${byWhom(decision)}`);
    return lines.filter(Boolean).join("\n");
  }

  /** @type {(name: string, answer: string, note: string) => HTMLElement} */
  #person = (name, answer, note) => {
    const others = this.#answersOf(name).length - 1;
    const also = others > 0 && el("small", {}, `and ${counted(others, "more answer")} about this anaphor`);
    const key = this.task.people.indexOf(name) + 1;
    const take = () => {
      this.#takeAnswersOf(name);
      this.draw();
    };
    return button([el("b", {}, name), el("span", {}, answer, note && ` (${note})`, also)], key < 10 ? `${key}` : "", take, { disabled: answer === "unsure" });
  };

  /** A person's yes and no for this pair, and for its anaphor's other open pairs. @param {string} name */
  #answersOf(name) {
    const about = this.task.pairs.filter((other) => other === this.pair || (other.isOpen && sameSpan(other.anaphor, this.pair?.anaphor)));
    return about.flatMap((other) => {
      const answer = other.answers.find(([who]) => who === name)?.[1];
      return answer === "yes" || answer === "no" ? [/** @type {[Pair, number]} */ ([other, Number(answer === "yes")])] : [];
    });
  }

  /** @param {string} name */
  #takeAnswersOf(name) {
    const verdicts = this.#answersOf(name);
    if (verdicts.some(([pair]) => pair === this.pair)) this.#decide(verdicts);
    else this.desk.footer.say(`${name} gave no yes or no to this pair.`, "warning");
  }

  /** @param {[Pair, number][]} labels */
  #decide(labels) {
    const { desk } = this;
    if (this.pair?.status === "saving") return;
    desk.footer.withReason(() => {
      const body = { verdicts: labels.map(([{ mention, anaphor, stamp }, label]) => ({ mention, anaphor, stamp, label })), reason: desk.footer.reason };
      const wasOpen = labels.some(([{ isOpen }]) => isOpen);
      for (const [pair, label] of labels) Object.assign(pair, { label, isOpen: false, status: "saving", decision: null, referral: null });
      this.#settledOpenPair ||= wasOpen;
      desk.footer.reason = "";
      desk.footer.say(null);
      if (wasOpen) this.#goToOpen();
      this.draw();
      this.#unsent += 1;
      this.#sending = this.#sending.then(async () => {
        const failure = await desk.decide("pairs", body);
        if (failure) [this.#failure, desk.footer.reason] = [{ message: failure.message, pair: labels[0][0].id }, body.reason];
        if (--this.#unsent === 0) await this.#catchUp();
      });
    });
  }

  /** Show what the server now holds, since a decision can settle other pairs too. */
  async #catchUp() {
    const { desk } = this;
    const task = /** @type {PairsTask | null} */ (await desk.fetch());
    if (this.#unsent) return;
    const failure = this.#failure;
    this.#failure = null;
    if (failure) desk.footer.say(`${failure.message}${task ? "" : " The decision was not saved."}`);
    if (!task) return;
    const [wasOpen, shown] = [this.pair?.isOpen, failure?.pair ?? this.pair?.id];
    this.task = task;
    this.pair = task.pairs.find(({ id }) => id === shown);
    for (const { id, isOpen } of task.pairs) if (isOpen) this.listed.add(id);
    if (!failure && !this.pair?.isOpen && (wasOpen || this.#settledOpenPair)) this.#goToOpen();
    this.draw();
    const isDone = this.#settledOpenPair && !this.pair?.isOpen;
    this.#settledOpenPair = false;
    if (failure) return;
    if (isDone) desk.goOn(task.needsDecision);
    else desk.footer.say("Saved.", "success");
  }

  #shown() {
    return this.task.pairs.filter((pair) => this.showsAll || this.listed.has(pair.id) || pair === this.pair);
  }

  /** @param {number} by */
  #step(by) {
    const shown = this.#shown();
    this.pair = shown[shown.findIndex((pair) => pair === this.pair) + by] ?? this.pair;
  }

  #goToOpen() {
    const { pairs } = this.task;
    const after = pairs.findIndex((pair) => pair === this.pair) + 1;
    this.pair = [...pairs.slice(after), ...pairs.slice(0, after)].find(({ isOpen }) => isOpen) ?? this.pair;
  }

  #drawList() {
    const shown = this.#shown();
    const at = shown.findIndex((pair) => pair === this.pair);
    const first = Math.max(0, Math.min(at - LISTED / 2, shown.length - LISTED));
    const rows = shown.slice(first, first + LISTED).map((pair) => {
      const label = [el("span", { class: "cd-names" }, pairWords(this.task, [pair.mention, pair.anaphor])), el("em", {}, pair.isOpen ? "?" : pair.label !== null && yesOrNo(pair.label))];
      const goTo = () => {
        this.pair = pair;
        this.draw();
      };
      return button(label, "", goTo, { "aria-pressed": `${pair === this.pair}` });
    });
    const open = this.task.pairs.filter(({ isOpen }) => isOpen).length;
    fill(this.#list, el("b", { class: "cd-count" }, `${counted(this.task.pairs.length, "pair")}, ${open} to decide`), rows);
    this.#list.scrollTop = rows[at - first].offsetTop - this.#list.offsetTop - this.#list.clientHeight / 2;
  }
}
