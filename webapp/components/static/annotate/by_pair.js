// Labelling one pair at a time.

import { el, fill } from "../dom.js";
import { commandButton, perform } from "../input/keyboard.js";
import { command } from "../input/keymap.js";
import { words } from "../text/spans.js";
import { TextView } from "../text/view.js";
import { NoteBox } from "./notes.js";

/** @import { Desk, Screen } from "./desk.js" */
/** @import { Answer, Pair, Task } from "./task.js" */

/** @type {Answer[]} */
const ANSWERS = ["yes", "no", "unsure"];

/** @implements {Screen} */
export class ByPair {
  #panel = el("div", { class: "cd-panel" });
  #note = new NoteBox("Note on this pair", "A note on this pair (Shift+T)", () => this.#saveNote());
  #position = 0;

  /**
   * @param {Desk} desk
   * @param {Task} task
   */
  constructor(desk, task) {
    this.desk = desk;
    this.task = task;
    this.text = new TextView(task.record);
    this.side = el("div", { class: "cd-side" });
    const main = el(
      "div",
      { class: "cd-main" },
      this.text.element,
      this.#panel,
      task.record.pairs.length && this.#note.element,
    );
    this.element = el("div", { class: "cd-workspace" }, main, this.side);
  }

  /** @param {Task} task */
  static keysLeft(task) {
    return task.record.skipped ? 0 : task.record.pairs.filter((pair) => !task.answerTo(pair)).length;
  }

  /** @returns {Pair | undefined} */
  get #pair() {
    return this.task.record.pairs[this.#position];
  }

  /** @param {boolean} fromEnd */
  open(fromEnd) {
    this.#goTo(Math.max(0, fromEnd ? this.task.record.pairs.length - 1 : this.#firstOpen(0)));
  }

  refresh() {
    this.#draw();
  }

  place() {
    const { pairs } = this.task.record;
    const answered = pairs.filter((pair) => this.task.answerTo(pair)).length;
    return {
      words: pairs.length ? `Pair ${this.#position + 1} of ${pairs.length}` : "No pairs",
      share: answered / (pairs.length || 1),
    };
  }

  /** @param {string} name */
  press(name) {
    return perform(this.commands(), name);
  }

  commands() {
    return [
      ...this.#answers(),
      command("next", () => this.#forward(), { meaning: "Go forward over the pairs that you have answered" }),
      command("previous", () => this.#position > 0 && this.#goTo(this.#position - 1), {
        meaning: "Go to the pair before",
      }),
      command("pairNote", () => this.#note.element.focus()),
    ];
  }

  back() {
    if (this.#position === 0) return false;
    this.#goTo(this.#position - 1);
    return true;
  }

  #answers() {
    const pair = this.#pair;
    return pair
      ? ANSWERS.map((answer) =>
          command(answer, () => this.#answer(pair, answer), {
            isOn: this.task.answerTo(pair)?.answer === answer,
            ...(answer === "no" && { meaning: "No, they are not the same" }),
          }),
        )
      : [];
  }

  /** @param {number} from */
  #firstOpen(from) {
    return this.task.record.pairs.findIndex((pair, n) => n >= from && !this.task.answerTo(pair));
  }

  /** @param {Pair} pair @param {Answer} answer */
  #answer(pair, answer) {
    const isRevision = this.task.answerTo(pair);
    this.task.answer(pair, answer, this.#note.take());
    const open = this.#firstOpen(this.#position);
    this.#goOn(isRevision ? this.#position + 1 : open < 0 ? Infinity : open);
  }

  #forward() {
    if (!this.#pair || this.task.answerTo(this.#pair)) this.#goOn(this.#position + 1);
  }

  /** @param {number} position */
  #goOn(position) {
    const next = position < this.task.record.pairs.length ? position : this.#firstOpen(0);
    if (next < 0) this.desk.leave();
    else this.#goTo(next);
  }

  /** @param {number} position */
  #goTo(position) {
    this.#position = position;
    if (this.#pair) this.#note.show(`${this.desk.owner}:${this.#pair.id}`, this.task.answerTo(this.#pair)?.note ?? "");
    this.#draw();
  }

  #draw() {
    const pair = this.#pair;
    /** @type {("mention" | "anaphor")[]} */
    const roles = ["mention", "anaphor"];
    this.text.draw(pair ? roles.map((role) => ({ span: pair[role], classes: `cd-${role}` })) : []);
    this.#panel.dataset.pair = `${pair?.id}`;
    if (pair) this.#ask(pair);
    else {
      const why = "This document has no proposed pair. It can still be labelled by document.";
      const actions = [
        command("mode", () => this.desk.switchTo("document"), { label: "Label it by document", shown: "" }),
        command("next", () => this.#forward()),
      ];
      fill(
        this.#panel,
        el("div", { class: "cd-question" }, why),
        el(
          "div",
          { class: "cd-choices" },
          actions.map((action) => commandButton(action)),
        ),
      );
    }
    this.desk.showPlace();
    this.text.reveal(".cd-anaphor");
  }

  /** @param {Pair} pair */
  #ask(pair) {
    const hint = this.desk.showsHelp && pair.hint;
    if (hint) this.task.seeHints([pair]);
    const side = (/** @type {"mention" | "anaphor"} */ role) =>
      el("mark", { class: `cd-${role}` }, words(this.task.record, pair[role]));
    const forward = this.task.answerTo(pair) && commandButton(command("next", () => this.#forward()));
    fill(
      this.#panel,
      el("div", { class: "cd-question" }, "Does ", side("anaphor"), " refer to ", side("mention"), "?"),
      el(
        "div",
        { class: "cd-choices" },
        this.#answers().map((answer) => commandButton(answer)),
        forward,
      ),
      this.task.answerTo(pair)?.basis === "chains" &&
        el("div", { class: "cd-hint" }, "This answer follows from your chains. Changing it changes them."),
      hint &&
        el(
          "div",
          { class: "cd-hint" },
          `The model says ${hint.label ? "yes" : "no"} (${Math.round(100 * hint.probability)}% for yes).`,
        ),
    );
  }

  /** A note on an answered pair is saved at once. On an open one it waits, as a draft, for the answer. */
  #saveNote() {
    const pair = this.#pair;
    const given = pair && this.task.answerTo(pair);
    if (given && this.#note.element.value !== given.note) this.task.answer(pair, given.answer, this.#note.take());
  }
}
