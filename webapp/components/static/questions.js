// What labelling by pair and by anaphor share: a document is a list of questions, each of which settles some pairs.

import { button, el } from "./dom.js";
import { perform } from "./keys.js";
import { newId } from "./outbox.js";
import { drawText, reveal } from "./text.js";

const isAnswered = (pairs) => pairs.every((pair) => pair.answer);

/** A subclass gives `questionsOf(task)`, `answers()` (its actions) and `describe()` ({marks, question, choices}). */
export class Questions {
  editing = false;

  constructor(desk) {
    this.desk = desk;
    this.text = el("div", { class: "cd-page" });
    this.panel = el("div", { class: "cd-panel" });
    this.note = el("input", {
      class: "cd-input",
      maxlength: 5000,
      placeholder: "A note for the adjudicator (T to write, Enter when done)",
      "aria-label": "Note",
      oninput: () => localStorage.setItem(this.#draftKey(), this.note.value),
      onkeydown: (event) => ["Enter", "Escape"].includes(event.key) && !event.isComposing && this.note.blur(),
      onblur: () => this.#saveNote(),
    });
    this.element = el("div", {}, this.text, this.panel, this.note);
  }

  get pairs() {
    return this.questions[this.position];
  }

  keysLeft(task) {
    return this.questionsOf(task).filter((pairs) => !isAnswered(pairs)).length;
  }

  open(task, fromEnd) {
    this.task = task;
    this.questions = this.questionsOf(task);
    const firstOpen = this.questions.findIndex((pairs) => !isAnswered(pairs));
    this.text.scrollTop = 0;
    if (fromEnd) this.#goTo(this.questions.length - 1, -1);
    else this.#goTo(Math.max(firstOpen, 0), 1);
  }

  press(name) {
    return perform([...this.answers(), ...this.#moves()], name);
  }

  /** Record `answers`, each {pair, answer, basis}, for the question on screen and move on. */
  answer(answers) {
    const wasRevised = isAnswered(this.pairs);
    this.record(answers, this.note.value);
    let next = this.position + 1;
    while (!wasRevised && next < this.questions.length && isAnswered(this.questions[next])) next += 1;
    this.#goTo(next, 1);
  }

  record(answers, note) {
    const operations = answers.map(({ pair, answer, basis }) => {
      const operation = { id: newId(), document: this.task.id, pair: pair.id, answer, basis, note, after: pair.after };
      Object.assign(pair, { answer, basis, note, after: operation.id });
      return { ...operation, hinted: Boolean(pair.hintWasShown) };
    });
    this.desk.feed.send(operations);
    localStorage.removeItem(this.#draftKey());
  }

  /** Whether the question at this position needs no asking. It may record what follows from earlier answers. */
  settlesItself() {
    return false;
  }

  draw() {
    if (this.desk.showsHints) for (const pair of this.pairs) pair.hintWasShown ||= Boolean(pair.hint);
    const { marks, question, choices, hint } = this.describe();
    const buttons = (actions) => actions.map((a) => button(a.label, a.shown, a.run, { "aria-pressed": `${!!a.isChosen}` }));
    this.text.replaceChildren(drawText(this.task, marks));
    reveal(this.text, this.text.querySelector(".cd-anaphor"));
    this.panel.dataset.pair = this.pairs[0].id;
    this.panel.replaceChildren(
      el("div", { class: "cd-question" }, question),
      el("div", { class: "cd-hint" }, this.desk.showsHints && hint),
      el("div", { class: "cd-choices" }, choices ?? []),
      el("div", { class: "cd-row" }, buttons(this.answers()), el("span", { class: "cd-gap" }), buttons(this.#moves())),
    );
    this.desk.showPlace(`${this.noun} ${this.position + 1} of ${this.questions.length}`);
  }

  #moves() {
    return [
      { label: "Back", shown: "B", keys: ["b", "arrowleft", "backspace"], run: () => this.#goTo(this.position - 1, -1) },
      { label: "Forward", shown: "→", keys: ["arrowright"], run: () => isAnswered(this.pairs) && this.#goTo(this.position + 1, 1) },
      { label: "Note", shown: "T", keys: ["t"], run: () => this.note.focus() },
    ];
  }

  #goTo(position, direction) {
    for (this.position = position; this.pairs; this.position += direction) {
      if (this.settlesItself()) continue;
      this.note.value = localStorage.getItem(this.#draftKey()) ?? this.pairs[0].note ?? "";
      this.draw();
      return;
    }
    if (direction < 0) this.desk.feed.previous();
    else if (this.keysLeft(this.task)) this.open(this.task, false);
    else this.desk.feed.next();
  }

  /** A note on an answered question is saved at once. On an open one it waits, as a draft, for the answer. */
  #saveNote() {
    if (this.pairs && isAnswered(this.pairs) && this.note.value !== (this.pairs[0].note ?? "")) {
      this.record(this.pairs.map((pair) => ({ pair, answer: pair.answer, basis: pair.basis === "chains" ? "pair" : pair.basis })), this.note.value);
    }
  }

  #draftKey() {
    return `corefdesk:note:${this.desk.owner}:${this.pairs[0].id}`;
  }
}
