// Deciding a document's chains: difference by difference, and then if need be in the chain editor.

import { Editor } from "../chains/editor.js";
import { Labelling } from "../chains/labelling.js";
import { button, el, fill } from "../dom.js";
import { commandButton, perform } from "../input/keyboard.js";
import { command } from "../input/keymap.js";
import { Differences } from "./differences.js";
import { DECIDED, Merge } from "./merge.js";
import { byWhom, counted, notesSection, pairWords, section, yesOrNo } from "./wording.js";

/** @import { ChainRecord } from "../chains/labelling.js" */
/** @import { Command } from "../input/keyboard.js" */
/** @import { Span } from "../text/spans.js" */
/** @import { Choices, Comparison } from "./merge.js" */
/** @import { Desk, Task } from "./page.js" */
/** @import { Decision } from "./wording.js" */
/** @typedef {{name: string, title: string, isComplete: boolean, isAssisted: boolean, isLater: boolean, remarks?: [Span, string][]}} Side */
/**
 * @typedef {Task & Comparison & {stamp: string, status: string, sides: Side[], kinds: string[], tokens: Span[],
 *   proposals: Span[], decisions: Decision[]}} DocumentTask
 */
/** What has been done and not saved. It outlasts a reload. @typedef {{stamp: string, choices: Choices, edited: ChainRecord[] | null}} Draft */

export class DocumentDecision {
  element = el("div", { class: "cd-body" });
  /** @type {Editor | null} */
  #editor = null;
  /** @type {Differences | null} */
  #differences = null;
  #isSaving = false;

  /**
   * @param {Desk} desk
   * @param {DocumentTask} task
   */
  constructor(desk, task) {
    this.desk = desk;
    this.task = task;
    this.draftKey = `corefdesk:decision:${desk.owner}:${task.id}`;
    /** @type {Draft | null} */
    const draft = JSON.parse(sessionStorage.getItem(this.draftKey) ?? "null");
    this.merge = new Merge(task, draft?.choices);
    if (task.sides.some(({ name }) => name === DECIDED)) this.merge.chooseAll(DECIDED, this.merge.undecided());
    if (draft && draft.stamp !== task.stamp) desk.footer.say("This document has changed since you began on it. Your unsaved choices are still here.", "warning");
    this.#show(draft?.edited ?? null);
  }

  /** @returns {Command[]} */
  commands() {
    const inner = this.#editor ? Object.values(this.#editor.commands()).flat() : (this.#differences?.commands() ?? []);
    return [...inner, ...this.#ownCommands()];
  }

  /** @param {string} name */
  press(name) {
    return Boolean((this.#editor ?? this.#differences)?.press(name)) || perform(this.#ownCommands(), name);
  }

  draw() {
    (this.#editor ?? this.#differences)?.draw();
  }

  /** What the adjudicator should know before deciding, if anything. */
  remark() {
    const { status, sides } = this.task;
    const later = sides.filter(({ isLater }) => isLater).map(({ title }) => title);
    if (status === "reopened") return `${later.join(", ") || "Someone"} changed labels after the last decision. This starts from that decision.`;
    if (sides.length && !sides.some(({ isComplete }) => isComplete)) {
      return "Nobody has passed every mention, so these chains may be incomplete. Add what is missing before you save them, or decide by pair.";
    }
    return null;
  }

  /** @returns {Command[]} */
  #ownCommands() {
    const save = command("finish", () => this.#save(), { label: "Save as gold", meaning: "Save these chains as gold" });
    const edit = { label: "Edit the chains", shown: "V", keys: ["v"], meaning: "Go on in the chain editor", run: () => this.#edit() };
    return this.#editor ? [save] : [edit, save];
  }

  #edit() {
    if (this.#allDecided("edit the chains")) this.#show(this.merge.chains());
  }

  /** @param {string} purpose */
  #allDecided(purpose) {
    const left = this.#editor ? 0 : this.merge.undecided().length;
    this.desk.footer.say(left ? `Decide every difference before you ${purpose}: ${counted(left, "is", "are")} left. * takes one version of them all.` : null, "warning");
    if (left && this.#differences && this.merge.chosen(this.#differences.focus)) this.#differences.goToUndecided();
    this.draw();
    return !left;
  }

  /** @param {ChainRecord[] | null} edited */
  #show(edited) {
    const { task, merge } = this;
    const keep = () => sessionStorage.setItem(this.draftKey, JSON.stringify({ stamp: task.stamp, choices: merge.choices, edited: this.#editor && this.#chains() }));
    const material = { labelling: Labelling.ofChains(edited ?? merge.chains()), kinds: task.kinds, proposals: task.proposals, isComplete: true };
    this.#editor = edited || !task.differences.length ? new Editor(task, material, { onEdit: keep }) : null;
    this.#differences = this.#editor ? null : new Differences(task, merge, keep);
    (this.#editor?.panel ?? this.#differences)?.side.append(el("div", { class: "cd-record" }, notesSection(task), this.#history()));
    fill(this.element, (this.#editor ?? this.#differences)?.element);
    const discard = () => {
      this.#show(null);
      keep();
    };
    this.desk.footer.showButtons([
      this.#editor && button(task.differences.length ? "Discard my edits" : "Start again", "", discard),
      ...this.#ownCommands().map((own) => commandButton(own, own.keys.includes("f") ? "cd-primary" : "")),
    ]);
    this.draw();
  }

  #history() {
    const lines = this.task.decisions.map((decision) => {
      const what = decision.pair ? `${pairWords(this.task, decision.pair)}: ${yesOrNo(decision.label)},` : "The chains, decided";
      return `${what} ${byWhom(decision)}${decision.standing === "stands" ? "" : ` (${decision.standing})`}`;
    });
    return section("Decisions so far", lines);
  }

  /** @returns {ChainRecord[]} */
  #chains() {
    if (!this.#editor) return this.merge.chains();
    const { mentions, entities } = this.#editor.material.labelling;
    /** @type {Map<string, ChainRecord>} */
    const chains = new Map();
    for (const [id, { span, entity, state }] of mentions) {
      if (state === "not_referring") continue;
      if (!chains.has(entity ?? id)) chains.set(entity ?? id, { mentions: [], ...entities.get(entity ?? id) });
      chains.get(entity ?? id)?.mentions.push(span);
    }
    return [...chains.values()];
  }

  #save() {
    if (this.#isSaving || !this.#allDecided("save")) return;
    const { desk, task } = this;
    desk.footer.withReason(async () => {
      this.#isSaving = true;
      const chains = this.#chains().map(({ mentions, kind }) => ({ mentions, kind }));
      const failure = await desk.decide("chains", { stamp: task.stamp, chains, reason: desk.footer.reason });
      if (failure?.isOutdated) await desk.load();
      if (failure) {
        this.#isSaving = false;
        return desk.footer.say(failure.message);
      }
      sessionStorage.removeItem(this.draftKey);
      desk.footer.reason = "";
      if (task.needsDecision || task.status === "unanimous") return desk.goOn();
      await desk.load();
      desk.footer.say("These chains are now the gold.", "success");
    });
  }
}
