// The chain editor, for annotators and adjudicators. One mention has the focus; an answer applies to it and goes on.

import { EntityEntry } from "../input/codes.js";
import { isModifier, perform } from "../input/keyboard.js";
import { inTextOrder, spanId } from "../text/spans.js";
import { commandsOf } from "./commands.js";
import { Draft, isOffered } from "./draft.js";
import * as edits from "./edits.js";
import { History } from "./history.js";
import { inOrder, Labelling } from "./labelling.js";
import { listenToMouse } from "./mouse.js";
import { Panel } from "./panel.js";
import { lettersFor, onLetter } from "./shaping.js";

/** @import { LetterEntry } from "../input/codes.js" */
/** @import { Source, Span } from "../text/spans.js" */
/** @import { Entity, Mention, Offer } from "./draft.js" */
/** @import { ChainRecord, Edit } from "./labelling.js" */
/**
 * A stepwise editor asks about each mention in turn, and hides those that are still to come.
 * @typedef {Offer & {labelling: Labelling, kinds: string[], isStepwise?: boolean, isComplete?: boolean}} Material
 */
/**
 * @typedef {object} Hooks
 * @property {(edit: Edit) => void} onEdit
 * @property {() => void} [onLastAnswer] Follows an answer in a stepwise editor that leaves nothing to go on to.
 * @property {() => void} [onDraw]
 * @property {(mention: Mention) => string | null} [hintFor] May give a sentence to show.
 */

export class Editor {
  /** @type {Span | null} */
  focus = null;
  /** @type {Span | null} The words selected by keyboard. While there are some, commands apply to them. */
  selection = null;
  /** @type {"merge" | "resize" | "goTo" | null} The command that waits for more input. */
  pending = null;
  /** @type {LetterEntry<Span> | null} */
  letters = null;
  entry = new EntityEntry();
  /** @type {string | null} Why the last key did nothing. */
  objection = null;
  #jumps = false;
  #history = new History();

  /**
   * @param {Source & {tokens: Span[]}} source
   * @param {Material} material
   * @param {Hooks} hooks
   */
  constructor(source, material, hooks) {
    this.source = source;
    this.material = material;
    this.hooks = hooks;
    this.draft = this.#derive();
    this.focus = (this.firstOpen() ?? this.draft.mentions[0])?.span ?? null;
    this.panel = new Panel(this);
    this.element = this.panel.element;
    listenToMouse(this);
  }

  /**
   * An editor for chains that are kept nowhere else; read them back with `chains()`.
   * @param {Source & {tokens: Span[]}} source
   * @param {ChainRecord[]} chains
   * @param {string[]} kinds
   * @param {() => void} onChange
   */
  static ofChains(source, chains, kinds, onChange = () => {}) {
    const editor = new Editor(source, { labelling: Labelling.ofChains(chains), kinds }, { onEdit: onChange });
    editor.draw();
    return editor;
  }

  /** The chains on screen, without the lone mentions that have no kind. */
  chains() {
    const counted = [...this.draft.entities.values()].filter(({ mentions, kind }) => mentions.length > 1 || kind);
    return inOrder(counted.map(({ mentions, kind }) => ({ mentions: mentions.map(({ span }) => span), kind })));
  }

  /** @returns {Mention | undefined} What commands apply to. */
  get mention() {
    if (!this.selection) return this.focus ? this.draft.at(this.focus) : undefined;
    return (
      this.draft.at(this.selection) ?? {
        id: spanId(this.selection),
        span: this.selection,
        status: "proposed",
        entity: null,
      }
    );
  }

  /** Whether it waits for an answer. Beside a suggestion, the proposals that the model left out do not. */
  isOpen = (/** @type {Mention} */ { status }) =>
    !this.material.isComplete &&
    (status === "linked" || status === (this.material.suggestion ? "suggested" : "proposed"));

  isShown = (/** @type {Mention} */ mention) =>
    !this.material.isStepwise || !isOffered(mention) || !this.focus || inTextOrder(mention.span, this.focus) <= 0;

  firstOpen() {
    return this.draft.mentions.find(this.isOpen);
  }

  /** The entities that can be chosen. */
  entities() {
    return [...this.draft.entities.values()].filter(({ mentions }) => mentions.some(this.isShown));
  }

  /** @param {Partial<Material>} changes */
  update(changes) {
    Object.assign(this.material, changes);
    this.draft = this.#derive();
    if (!this.focus || !this.draft.at(this.focus)) this.focus = this.#nearest();
  }

  draw() {
    this.panel.draw();
  }

  /**
   * @param {Span} span
   * @param {string | null} why
   */
  goTo(span, why = null) {
    this.moveTo(span);
    this.objection = why;
    this.draw();
  }

  /** Returns whether there is a later mention to step to. */
  forward() {
    const after = this.draft.beside(this.focus, 1);
    if (after) this.goTo(after.span);
    return Boolean(after);
  }

  /** Step back to the mention before, even one that was dropped. Returns whether there is one. */
  back() {
    const before = this.draft.beside(this.focus, -1, () => true);
    if (before) this.goTo(before.span);
    return Boolean(before);
  }

  /** Accept every suggestion that is left. It cannot be undone, since it goes with finishing the document. */
  acceptRest() {
    const edit = edits.acceptRest(this.draft);
    this.material.labelling.apply(edit);
    this.#history = new History();
    this.update({});
    return edit;
  }

  /**
   * Returns whether the key is the editor's.
   * @param {string} name
   */
  press(name) {
    if (isModifier(name)) return false;
    const hadPrompt = Boolean(this.objection || this.entry.typed);
    this.objection = null;
    const isHandled = this.#handle(name);
    if (isHandled || hadPrompt) this.draw();
    return isHandled;
  }

  /** Run something that a key or a click asks for, and show the result. @param {() => unknown} run */
  act(run) {
    this.objection = null;
    run();
    this.draw();
  }

  /** @param {Entity} entity */
  choose(entity) {
    const edit = this.pending === "merge" ? edits.merge : edits.link;
    const isUnborn = !this.draft.entities.has(entity.id);
    this.answer((mention) =>
      isUnborn ? edits.linkTo(this.draft, mention, entity.mentions[0]) : edit(mention, entity),
    );
  }

  commands() {
    return commandsOf(this);
  }

  /** Make the edit for the mention, and go on. @param {(mention: Mention) => Edit} editFor */
  answer(editFor) {
    const { mention } = this;
    if (!mention) return void (this.objection = "There is no mention yet. Select some words to add one.");
    if ((this.objection = edits.objection(this.draft, mention.span))) return;
    const edit = editFor(mention);
    this.focus = mention.span;
    if (this.material.labelling.isChangedBy(edit)) this.change(edit, mention.span);
    else this.waitFor(null);
    this.#goOn();
  }

  /** @param {Edit} edit @param {Span} focus */
  change(edit, focus) {
    this.#history.record(this.#apply(edit));
    this.focus = focus;
  }

  /** @param {"undo" | "redo"} direction */
  travel(direction) {
    const step = this.#history.travel(direction, (edit) => this.#apply(edit));
    if (!step) return void (this.objection = `There is nothing to ${direction} in this document.`);
    this.focus = step.focus;
    this.update({});
  }

  /** To the next doubtful mention. Answers then go on to doubtful ones only. */
  jump() {
    const isDoubtful = (/** @type {Mention} */ mention) => this.draft.isDoubtful(mention);
    const next = this.draft.beside(this.focus, 1, isDoubtful) ?? this.draft.beside(null, 1, isDoubtful);
    if (!next) return void (this.objection = "No doubtful mention is left.");
    this.moveTo(next.span);
    this.#jumps = !this.material.isStepwise;
  }

  /** @param {Span} span */
  moveTo(span) {
    this.focus = span;
    this.#jumps = false;
    this.waitFor(null);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const next = this.draft.beside(this.focus, direction);
    if (next) this.moveTo(next.span);
  }

  /** @param {Editor["pending"]} pending */
  waitFor(pending, keepsSelection = false) {
    this.pending = pending;
    if (!keepsSelection) this.selection = null;
    this.letters = pending && lettersFor(this);
  }

  /** @param {string} name */
  #handle(name) {
    if (this.letters && /^[a-z]$/.test(name)) {
      onLetter(this, this.letters.press(name));
      return true;
    }
    const likely = this.mention ? this.draft.odds(this.mention).flatMap(({ entity }) => entity ?? []) : [];
    const entities = new Map([...likely, ...this.entities()].map((entity) => [entity.number, entity]));
    const choose = (/** @type {number} */ number) => this.choose(/** @type {Entity} */ (entities.get(number)));
    const miss = (/** @type {string} */ typed) => (this.objection = `No entity has the key ${typed}.`);
    return this.entry.press(name, entities.keys(), choose, miss) || perform(Object.values(this.commands()).flat(), name);
  }

  #derive() {
    return new Draft(this.material.labelling, this.material);
  }

  #nearest() {
    return (this.draft.beside(this.focus, 1) ?? this.draft.beside(this.focus, -1))?.span ?? null;
  }

  /** Gives the step back. @param {Edit} edit */
  #apply(edit) {
    const reverse = { edit: this.material.labelling.apply(edit), focus: this.focus };
    this.draft = this.#derive();
    this.waitFor(null);
    this.hooks.onEdit(edit);
    return reverse;
  }

  #goOn() {
    const { draft, focus } = this;
    const wanted = this.#jumps ? (/** @type {Mention} */ mention) => draft.isDoubtful(mention) : this.isOpen;
    const next = draft.beside(focus, 1, wanted) ?? (this.material.isStepwise ? this.firstOpen() : undefined);
    this.focus = next?.span ?? (focus && draft.at(focus) ? focus : this.#nearest());
    if (!next && this.material.isStepwise) this.hooks.onLastAnswer?.();
  }
}
