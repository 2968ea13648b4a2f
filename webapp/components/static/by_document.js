// Labelling a whole document in the chain editor. Every edit is saved; finishing says that the chains are complete.

import { sameSpan } from "./chains.js";
import { button, el } from "./dom.js";
import { Editor } from "./editor.js";
import { perform } from "./keys.js";
import { newId } from "./outbox.js";
import { words } from "./text.js";

// Roughly what a document takes, so that the feed keeps one or two ahead.
const KEYS_PER_DOCUMENT = 30;

export class ByDocument {
  title = "Document";
  editing = true;
  element = el("div");
  #actions = [
    { label: "Finish and go on", shown: "F", keys: ["f"], run: () => this.#finish() },
    { label: "Previous document", shown: "B", keys: ["b"], run: () => this.desk.feed.previous() },
  ];

  constructor(desk) {
    this.desk = desk;
  }

  keysLeft(task) {
    return task.finished ? 0 : KEYS_PER_DOCUMENT;
  }

  open(task) {
    this.task = task;
    this.editor = new Editor(task, (chains) => this.#save(chains), (span) => this.#hintFor(span));
    const buttons = this.#actions.map(({ label, shown, run }) => button(label, shown, run));
    this.element.replaceChildren(this.editor.element, el("div", { class: "cd-row" }, buttons));
    this.desk.showPlace(task.finished ? "Finished" : "Not finished");
  }

  press(name) {
    return this.editor.press(name) || perform(this.#actions, name);
  }

  draw() {
    this.editor.draw();
  }

  #finish() {
    if (!this.task.finished) {
      this.task.finished = true;
      this.#save(this.editor.chains.toRecords());
    }
    this.desk.feed.next();
  }

  #save(chains) {
    const { id, after, finished, hintWasShown } = this.task;
    const operation = { id: newId(), document: id, chains, finished, after, hinted: Boolean(hintWasShown) };
    Object.assign(this.task, { chains, after: operation.id });
    this.desk.feed.send([operation]);
  }

  #hintFor(span) {
    const scored = this.task.pairs.filter(({ anaphor, hint }) => hint && sameSpan(anaphor, span));
    if (!this.desk.showsHints || !scored.length) return null;
    this.task.hintWasShown = true;
    const [best] = scored.sort((a, b) => b.hint.probability - a.hint.probability);
    return `The model links it to ${best.hint.label ? `“${words(this.task, best.mention)}”` : "nothing earlier"}.`;
  }
}
