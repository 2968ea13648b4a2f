// The chain editor, for annotators and adjudicators. One mention has the focus, and every command applies to it.

import { Chains, sameSpan } from "./chains.js";
import { button, el } from "./dom.js";
import { NumberEntry, perform } from "./keys.js";
import { colour, drawText, reveal, selectedSpan, words } from "./text.js";

const NAMES_SHOWN = 3;
const PROMPTS = {
  merge: "Merge this chain into which? Type its number or click it. Esc cancels.",
  resize: "Select the mention's new extent with the mouse. Esc cancels.",
  select: "← → move, Shift+← → move the end, [ ] the start. Enter makes the mention, Esc cancels.",
  null: "Type a chain's number or click it to put the mention there. Select words to add a mention.",
};

export class Editor {
  #past = [];
  #future = [];
  #number = new NumberEntry();
  #pending = null; // A key of PROMPTS: the command that waits for more input.
  #caret = null; // The words selected by keyboard.
  #objection = null;

  /** `onChange(records)` follows every edit. `hintFor(span)` may give a sentence to show. */
  constructor(task, onChange, hintFor = () => null) {
    Object.assign(this, { task, onChange, hintFor, chains: Chains.fromRecords(task.chains) });
    this.focus = this.chains.mentions[0]?.span;
    this.text = el("div", { class: "cd-page cd-editable", onmouseup: (event) => this.#onMouse(event) });
    this.panel = el("div", { class: "cd-panel" });
    this.element = el("div", {}, this.text, this.panel);
    this.draw();
  }

  press(name) {
    this.#objection = null;
    const choose = (number) => this.#toChain(number);
    const isHandled = this.#number.press(name, this.chains.numbers, choose) || perform(this.#actions(), name);
    if (isHandled) this.draw();
    return isHandled;
  }

  draw() {
    const marks = this.chains.mentions.map(({ span, chain }) => {
      const classes = [chain ? colour(chain) : "cd-unlinked", !this.#caret && sameSpan(span, this.focus) && "cd-focus"];
      return { span, badge: chain, attributes: { class: classes.filter(Boolean).join(" "), "data-span": span.join("-") } };
    });
    if (this.#caret) marks.push({ span: this.#caret, attributes: { class: "cd-focus cd-caret" } });
    this.text.replaceChildren(drawText(this.task, marks));
    reveal(this.text, this.text.querySelector(".cd-focus"));
    const typing = this.#number.digits && `${this.#number.digits}… (another digit, or Enter)`;
    const commands = this.#actions().filter(({ label }) => label);
    this.panel.replaceChildren(
      el("div", { class: "cd-prompt", role: "status" }, this.#objection || typing || PROMPTS[this.#pending]),
      el("div", { class: "cd-hint" }, this.focus && this.hintFor(this.focus)),
      el("div", { class: "cd-choices" }, this.chains.numbers.map((number) => this.#chainButton(number))),
      el("div", { class: "cd-row cd-small" }, commands.map(({ label, shown, run }) => button(label, shown, this.#drawn(run)))),
      el("div", { class: "cd-quiet" }, "← → go from mention to mention. Shift+← → move a mention's end, and [ ] its start."),
    );
  }

  #actions() {
    const onFocus = (run) => () => this.focus && run(this.focus);
    const edit = (change) => onFocus((span) => this.#apply(change(span)));
    const key = (label, shown, run, keys = [shown.toLowerCase()]) => ({ label, shown, keys, run });
    return [
      key("New chain", "N", edit((span) => this.chains.startChain(span))),
      key("Unlink", "U", edit((span) => this.chains.move(span, null))),
      key("Merge", "M", onFocus(() => this.#await("merge"))),
      key("Split here", "X", edit((span) => this.chains.split(span))),
      key("Object", "O", edit((span) => this.chains.mark(span, "object"))),
      key("Attribute", "A", edit((span) => this.chains.mark(span, "attribute"))),
      key("Select words", "S", () => this.#await("select")),
      key("Resize", "R", onFocus(() => this.#await("resize"))),
      key("Delete", "Del", onFocus((span) => this.#remove(span)), ["delete", "backspace"]),
      key("Undo", "Z", () => this.#travel(this.#past, this.#future), ["z", "ctrl+z"]),
      key("Redo", "Y", () => this.#travel(this.#future, this.#past), ["y", "ctrl+y", "ctrl+shift+z"]),
      key(null, "ArrowLeft", () => this.#step(-1)),
      key(null, "ArrowRight", () => this.#step(1)),
      key(null, "Shift+ArrowLeft", () => this.#stretch(0, -1)),
      key(null, "Shift+ArrowRight", () => this.#stretch(0, 1)),
      key(null, "[", () => this.#stretch(-1, 0), ["[", "shift+arrowup"]),
      key(null, "]", () => this.#stretch(1, 0), ["]", "shift+arrowdown"]),
      key(null, "Enter", () => this.#caret && this.#add(this.#caret)),
      key(null, "Escape", () => this.#await(null)),
    ];
  }

  #drawn(run) {
    return () => {
      this.#objection = null;
      run();
      this.draw();
    };
  }

  #chainButton(number) {
    const names = [...new Set(this.chains.spansOf(number).map((span) => words(this.task, span)))].slice(0, NAMES_SHOWN);
    const label = [names.join(" · "), this.chains.kinds[number] && el("em", {}, this.chains.kinds[number])];
    const attributes = { class: `cd-button ${colour(number)}`, "aria-pressed": `${this.chains.find(this.focus)?.chain === number}` };
    return button(label, `${number}`, this.#drawn(() => this.#toChain(number)), attributes);
  }

  #await(command) {
    this.#pending = command;
    const { tokens } = this.task;
    this.#caret = command === "select" ? (tokens.find(([, end]) => end > (this.focus?.[0] ?? 0)) ?? tokens[0]) : null;
  }

  #apply(chains, focus = this.focus) {
    this.#past.push({ chains: this.chains, focus: this.focus });
    this.#future = [];
    this.#become({ chains, focus });
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push({ chains: this.chains, focus: this.focus });
    this.#become(from.pop());
  }

  #become(state) {
    Object.assign(this, state);
    this.#await(null);
    this.onChange(this.chains.toRecords());
  }

  #toChain(number) {
    if (this.focus) this.#apply(this.chains[this.#pending === "merge" ? "merge" : "move"](this.focus, number));
  }

  #add(span) {
    if (this.chains.find(span)) {
      this.focus = span;
      this.#await(null);
    } else if (!(this.#objection = this.chains.objection(span))) {
      this.#apply(this.chains.add(span), span);
    }
  }

  #resize(span) {
    if (sameSpan(span, this.focus) || (this.#objection = this.chains.objection(span, this.focus))) return;
    this.#apply(this.chains.resize(this.focus, span), span);
  }

  #remove(span) {
    this.#apply(this.chains.remove(span), (this.#neighbour(1) ?? this.#neighbour(-1))?.span);
  }

  #neighbour(direction) {
    const { mentions } = this.chains;
    return mentions[mentions.indexOf(this.chains.find(this.focus)) + direction];
  }

  #step(direction) {
    if (this.#caret) this.#caret = this.#stretched(this.#caret, direction, direction) ?? this.#caret;
    else this.focus = this.#neighbour(direction)?.span ?? this.focus;
  }

  /** Move the start and the end of the caret or the mention by whole words. */
  #stretch(byStart, byEnd) {
    if (this.#caret) {
      this.#caret = this.#stretched(this.#caret, byStart, byEnd) ?? this.#caret;
      return;
    }
    const next = (span) => span && this.#stretched(span, byStart, byEnd);
    let span = next(this.focus);
    const first = span;
    while (span && this.chains.objection(span, this.focus)) span = next(span); // Past a mention that is in the way.
    if (first) this.#resize(span ?? first);
  }

  #stretched([start, end], byStart, byEnd) {
    const { tokens } = this.task;
    const from = byStart ? tokens[tokens.findIndex((token) => token[1] > start) + byStart]?.[0] : start;
    const to = byEnd ? tokens[tokens.findLastIndex((token) => token[0] < end) + byEnd]?.[1] : end;
    return from < to ? [from, to] : null;
  }

  #onMouse(event) {
    const selected = selectedSpan(this.text, this.task);
    const clicked = event.target.closest("[data-span]")?.dataset.span.split("-").map(Number);
    // Drawing again between the two clicks of a double click would keep it from selecting a word.
    if (!selected && (!clicked || this.#pending === "resize")) return;
    this.#objection = null;
    if (selected && this.focus && this.#pending === "resize") this.#resize(selected);
    else this.#add(selected ?? clicked);
    window.getSelection().removeAllRanges();
    this.draw();
  }
}
