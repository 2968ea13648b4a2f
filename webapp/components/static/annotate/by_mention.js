// Labelling in the chain editor: by anaphor, which asks about each mention in turn, or by document, which shows all.

import { Editor } from "../chains/editor.js";
import { sameSpan, words } from "../text/spans.js";

/** @import { Mention } from "../chains/draft.js" */
/** @import { Desk, Screen } from "./desk.js" */
/** @import { Task } from "./task.js" */

// Roughly what a document takes, so that the feed keeps one or two ahead.
const KEYS_PER_DOCUMENT = 30;

/** @implements {Screen} */
export class ByMention {
  /**
   * @param {Desk} desk
   * @param {Task} task
   * @param {boolean} isStepwise
   */
  constructor(desk, task, isStepwise) {
    this.desk = desk;
    this.task = task;
    this.isStepwise = isStepwise;
    /** @type {Editor} */
    this.editor = new Editor(task.record, this.#material(), {
      onEdit: (edit) => task.edit(edit),
      onLastAnswer: () => (task.fold.complete && this.editor.forward()) || this.finish(),
      onDraw: () => desk.showPlace(),
      hintFor: (mention) => this.#hintFor(mention),
    });
    this.element = this.editor.element;
    this.side = this.editor.panel.side;
  }

  /** @param {Task} task */
  static keysLeft(task) {
    return task.fold.complete || task.record.skipped ? 0 : KEYS_PER_DOCUMENT;
  }

  /** @param {boolean} fromEnd */
  open(fromEnd) {
    this.#update();
    const { mentions, all } = this.editor.draft;
    const start = this.editor.firstOpen() ?? (fromEnd && this.isStepwise ? all.at(-1) : mentions[0]);
    if (start) this.editor.goTo(start.span);
    else this.editor.draw();
  }

  refresh() {
    this.#update();
    this.editor.draw();
  }

  place() {
    const { draft, isOpen, mention, material } = this.editor;
    const open = draft.mentions.filter(isOpen).length;
    const passed = draft.mentions.filter(({ status }) => status === "passed" || status === "unsure").length;
    if (this.task.fold.complete) return { words: "Finished", share: 1 };
    const position = draft.all.findIndex((other) => other === mention) + 1;
    const count = `${passed} of ${passed + open} ${material.suggestion ? "accepted" : "answered"}`;
    return {
      words: this.isStepwise && position ? `Mention ${position} of ${draft.all.length}` : count,
      share: passed / (passed + open || 1),
    };
  }

  /** @param {string} name */
  press(name) {
    return this.editor.press(name);
  }

  commands() {
    return Object.values(this.editor.commands()).flat();
  }

  back() {
    return this.editor.back();
  }

  finishLabel() {
    const rest = this.editor.draft.mentions.filter(({ status }) => status === "suggested").length;
    return this.task.fold.complete ? "Next document" : rest ? `Accept ${rest} and finish` : "Finish";
  }

  /** By anaphor, a document is complete only once every mention has had its answer. */
  finish() {
    const open = this.isStepwise && this.editor.firstOpen();
    if (open)
      return this.editor.goTo(
        open.span,
        "This mention has no answer yet. By document you can finish without passing each one.",
      );
    if (!this.task.fold.complete) this.task.edit(this.editor.acceptRest(), true);
    this.desk.leave();
  }

  #update() {
    this.editor.update(this.#material());
    if (this.editor.material.suggestion) this.task.seeSuggestions();
  }

  #material() {
    const { labelling, record, fold, suggestion } = this.task;
    return {
      labelling,
      kinds: this.desk.kinds,
      proposals: record.mentions,
      suggestion: this.desk.showsHelp && !this.isStepwise && !fold.complete ? suggestion : null,
      settledUntil: (fold.edited && record.shared?.end) || 0,
      isStepwise: this.isStepwise,
      isComplete: fold.complete,
    };
  }

  /** What a pair model says, in a campaign that has hints. @param {Mention} mention */
  #hintFor({ span }) {
    if (!this.desk.showsHelp || this.editor.material.suggestion) return null;
    const scored = this.task.record.pairs.filter(({ anaphor, hint }) => hint && sameSpan(anaphor, span));
    if (!scored.length) return null;
    this.task.seeHints(scored);
    const [best] = scored.sort((a, b) => (b.hint?.probability ?? 0) - (a.hint?.probability ?? 0));
    return `The model links it to ${best.hint?.label ? `“${words(this.task.record, best.mention)}”` : "nothing earlier"}.`;
  }
}
