// One view of the text in which what all agree on is merged, and each difference takes one key.

import { button, el, fill } from "../dom.js";
import { colour, entityKey } from "../input/codes.js";
import { commandButton, perform } from "../input/keyboard.js";
import { command } from "../input/keymap.js";
import { sameSpan, spanId } from "../text/spans.js";
import { TextView } from "../text/view.js";
import { DECIDED } from "./merge.js";
import { counted, quoted } from "./wording.js";

/** @import { Child } from "../dom.js" */
/** @import { Command } from "../input/keyboard.js" */
/** @import { Span } from "../text/spans.js" */
/** @import { Mark } from "../text/view.js" */
/** @import { DocumentTask } from "./document.js" */
/** @import { About, Choices, Difference, Merge, Option } from "./merge.js" */

/** @type {Record<About, [string, string, string]>} */
const ABOUT = {
  link: ["link", "links", "They link it differently"],
  boundary: ["boundary", "boundaries", "They mark different words"],
  mention: ["missing mention", "missing mentions", "Not everyone has it in a chain"],
  kind: ["kind", "kinds", "They give its entity different kinds"],
  unsure: ["doubt", "doubts", "Nobody disagrees, but there is a doubt"],
};
const LISTED = 60;

export class Differences {
  #panel = el("div", { class: "cd-panel" });
  #list = el("div", { class: "cd-entities", role: "group", "aria-label": "Differences" });
  #takesAll = false;
  /** @type {string | null} Why the last key did nothing. */
  #objection = null;
  /** @type {{choices: Choices, focus: Difference}[]} */
  #past = [];

  /**
   * @param {DocumentTask} task
   * @param {Merge} merge
   * @param {() => void} onChange
   */
  constructor(task, merge, onChange) {
    this.task = task;
    this.merge = merge;
    this.onChange = onChange;
    this.focus = merge.undecided()[0] ?? merge.differences[0];
    const people = task.sides.filter(({ name }) => name !== DECIDED);
    /** Each version's key. Beyond the ninth person, the buttons serve. */
    this.keys = new Map([[DECIDED, "0"], ...people.slice(0, 9).map(({ name }, n) => /** @type {const} */ ([name, `${n + 1}`]))]);
    this.text = new TextView(task);
    this.text.element.classList.add("cd-editable");
    this.text.element.addEventListener("click", (event) => this.#onClick(event));
    this.side = el("div", { class: "cd-side" }, this.#list);
    this.element = el("div", { class: "cd-workspace" }, el("div", { class: "cd-main" }, this.text.element, this.#panel), this.side);
  }

  /** @returns {Command[]} */
  commands() {
    return [
      command("doubtful", () => this.goToUndecided(), { label: "Next difference", meaning: "Go to the next difference that is not decided" }),
      command("drop", () => this.#take(null), { label: this.focus.about === "kind" ? "No kind" : "In no chain", meaning: "Leave it out, whatever anyone said" }),
      { label: "Majority", shown: "=", keys: ["="], meaning: "Take the majority's version of every undecided difference that has one", run: () => this.#takeMajority() },
      { label: "All of one version", shown: "*", keys: ["*"], meaning: "Take one version of every difference; then type its key", isOn: this.#takesAll, run: () => (this.#takesAll = !this.#takesAll) },
      command("undo", () => this.#undo()),
      command("next", () => this.#step(1), { meaning: "Go to the next difference, decided or not" }),
      command("previous", () => this.#step(-1), { meaning: "Go to the difference before" }),
      command("cancel", () => (this.#takesAll = false)),
      { label: "", shown: "1", keys: [], meaning: "Take the version of the person with this key. 0 is the gold or the earlier decision", run: () => {} },
    ];
  }

  /** @param {string} name */
  press(name) {
    const side = this.task.sides.find((other) => this.keys.get(other.name) === name);
    let isHandled = true;
    this.#act(() => (side ? this.#take(side.name) : (isHandled = perform(this.commands(), name))));
    return isHandled;
  }

  goToUndecided() {
    const { differences } = this.merge;
    const after = differences.indexOf(this.focus) + 1;
    const inTurn = [...differences.slice(after), ...differences.slice(0, after)];
    this.focus = inTurn.find((other) => !this.merge.chosen(other)) ?? inTurn[0];
  }

  draw() {
    const { focus, merge, task } = this;
    const chosen = merge.chosen(focus);
    const tools = this.commands().slice(0, 5).map((tool) => commandButton({ ...tool, run: () => this.#act(tool.run) }));
    const more = focus.spans.length > 1 && ` and ${counted(focus.spans.length - 1, "more mention")}`;
    const doubt = focus.unsure.length > 0 && ` Unsure: ${focus.unsure.join(", ")}.`;
    const remarks = task.sides.flatMap(({ title, remarks = [] }) =>
      remarks.filter(([span]) => focus.spans.some((other) => sameSpan(span, other))).map(([, note]) => `${title}: ${note}`),
    );
    this.text.draw(this.#marks());
    fill(
      this.#panel,
      el("div", { class: "cd-question" }, el("b", {}, quoted(task, focus.spans[0])), more, `: ${ABOUT[focus.about][2].toLowerCase()}.`, doubt),
      remarks.length > 0 && el("div", { class: "cd-quiet" }, [...new Set(remarks)].join("\n")),
      el("div", { class: "cd-options" }, this.#takesAll ? this.#wholeVersions() : focus.options.map((option) => this.#option(option, option === chosen))),
      el("div", { class: "cd-row cd-tools" }, tools),
      el("div", { class: `cd-prompt ${this.#objection ? "cd-objection" : ""}`, role: "status" }, this.#prompt()),
    );
    this.#drawList();
    this.text.reveal(".cd-focus");
  }

  /** @param {() => unknown} run */
  #act(run) {
    this.#objection = null;
    run();
    this.draw();
  }

  /** @param {() => unknown} change Returns something false if it changed nothing. */
  #change(change) {
    const before = { choices: { ...this.merge.choices }, focus: this.focus };
    if (!change()) return false;
    this.#past.push(before);
    if (this.merge.chosen(this.focus) && this.merge.undecided().length) this.goToUndecided();
    this.onChange();
    return true;
  }

  /** @param {string | null} name */
  #take(name) {
    const takesAll = this.#takesAll && name !== null;
    this.#takesAll = false;
    if (!this.#change(() => (takesAll ? (this.merge.chooseAll(name), true) : this.merge.choose(this.focus, name)))) {
      this.#objection = "That version does not have this entity, so it gives it no kind.";
    }
  }

  #takeMajority() {
    if (!this.#change(() => this.merge.chooseMajority())) this.#objection = "No undecided difference has a majority.";
  }

  #undo() {
    const step = this.#past.pop();
    if (!step) return void (this.#objection = "There is nothing to undo in this document.");
    [this.merge.choices, this.focus] = [step.choices, step.focus];
    this.onChange();
  }

  /** @param {number} by */
  #step(by) {
    this.focus = this.merge.differences[this.merge.differences.indexOf(this.focus) + by] ?? this.focus;
  }

  /** @param {Event} event */
  #onClick(event) {
    const clicked = this.text.clickedSpan(event);
    const at = this.merge.differences.filter((difference) => this.#spansOf(difference).some((span) => sameSpan(span, clicked)));
    if (at.length) this.#act(() => (this.focus = at[(at.indexOf(this.focus) + 1) % at.length]));
  }

  /** Where it is marked: as chosen, or else in everyone's words. @param {Difference} difference */
  #spansOf(difference) {
    const chosen = this.merge.chosen(difference);
    const spans = (chosen ? [chosen] : difference.options).flatMap(({ mentions }) => mentions.map(([span]) => span));
    return spans.length ? spans : difference.spans;
  }

  #marks() {
    /** @type {Map<string, Mark>} */
    const marks = new Map();
    for (const { number, mentions } of this.merge.entities()) {
      const classes = `${colour(number)}${mentions.length === 1 ? " cd-alone" : ""}`;
      for (const span of mentions) marks.set(spanId(span), { span, classes, badge: entityKey(number) });
    }
    for (const difference of this.merge.differences) {
      const isDecided = Boolean(this.merge.chosen(difference));
      for (const span of this.#spansOf(difference)) {
        const { classes, badge } = marks.get(spanId(span)) ?? { classes: isDecided ? "cd-proposed" : "", badge: isDecided ? "" : "?" };
        marks.set(spanId(span), { span, badge, classes: `${classes} ${isDecided ? "cd-decided" : "cd-differs"}${difference === this.focus ? " cd-focus" : ""}` });
      }
    }
    return [...marks.values()];
  }

  /** @type {(option: Option, isChosen: boolean) => HTMLElement} */
  #option = (option, isChosen) => {
    const keys = option.who.map((name) => this.keys.get(name)).filter(Boolean);
    const label = [el("b", {}, option.who.map((name) => this.#titleOf(name)).join(", ")), el("span", {}, this.#statement(option))];
    return button(label, keys.join(" "), () => this.#act(() => this.#take(option.who[0])), { "aria-pressed": `${isChosen}` });
  };

  #wholeVersions() {
    return this.task.sides.map(({ name, title }) => button(`Everything as in: ${title}`, this.keys.get(name) ?? "", () => this.#act(() => this.#take(name))));
  }

  /** @param {string} name */
  #titleOf(name) {
    const side = this.task.sides.find((other) => other.name === name);
    const remarks = [!side?.isComplete && "not finished", side?.isAssisted && "assisted", side?.isLater && "changed since"].filter(Boolean);
    return `${side?.title}${remarks.length ? ` (${remarks.join(", ")})` : ""}`;
  }

  /** @param {Option} option @returns {Child[]} */
  #statement({ who, mentions, kind }) {
    if (this.focus.about === "kind") return [kind ?? "no kind"];
    if (!mentions.length) return ["in no chain"];
    const [[span, entity]] = mentions;
    const others = this.merge.mentionsOf(entity, who[0]).filter((other) => !mentions.some(([own]) => sameSpan(own, other)));
    const chip = (/** @type {Span} */ named) => el("span", { class: `cd-named ${colour(entity)}` }, quoted(this.task, named), el("sup", {}, entityKey(entity)));
    if (!others.length) return [chip(span), mentions.length > 1 ? " starts a chain of their own" : " stands alone"];
    const extent = this.focus.options.some((other) => other.mentions.length && !sameSpan(other.mentions[0][0], span)) && `${quoted(this.task, span)}, `;
    return [extent, "the same as ", chip(others.find(([start, end]) => end - start > 4) ?? others[0])];
  }

  #prompt() {
    const left = this.merge.undecided().length;
    if (this.#objection) return this.#objection;
    if (this.#takesAll) return "Type the key of the version to take everywhere. Esc cancels.";
    return left ? "Type a person's key to take their version." : "Every difference is decided. F saves the chains as gold, and V edits them further.";
  }

  #drawList() {
    const { differences } = this.merge;
    const counts = Object.entries(ABOUT).flatMap(([about, [one, many]]) => {
      const count = differences.filter((difference) => difference.about === about).length;
      return count ? [counted(count, one, many)] : [];
    });
    const first = Math.max(0, Math.min(differences.indexOf(this.focus) - LISTED / 2, differences.length - LISTED));
    const rows = differences.slice(first, first + LISTED).map((difference) => {
      const label = [el("span", { class: "cd-tick" }, this.merge.chosen(difference) ? "✓" : "?"), el("span", { class: "cd-names" }, quoted(this.task, difference.spans[0])), el("em", {}, ABOUT[difference.about][0])];
      return button(label, "", () => this.#act(() => (this.focus = difference)), { "aria-pressed": `${difference === this.focus}` });
    });
    const heading = el("b", { class: "cd-count" }, `${counted(differences.length, "difference")}, ${this.merge.undecided().length} to decide`);
    fill(this.#list, heading, el("div", { class: "cd-caption" }, counts.join(", ")), rows);
    const current = rows[differences.indexOf(this.focus) - first];
    this.#list.scrollTop = current.offsetTop - this.#list.offsetTop - this.#list.clientHeight / 2;
  }
}
