// The chain editor, for annotators and adjudicators. One mention has the focus; an answer applies to it and goes on.

import { EntityEntry, LetterEntry } from "../input/codes.js";
import { isModifier, perform } from "../input/keyboard.js";
import { command, kindKeys } from "../input/keymap.js";
import { firstPassing, inTextOrder, sameSpan, spanId, stretched } from "../text/spans.js";
import { Draft, isOffered } from "./draft.js";
import * as edits from "./edits.js";
import { inOrder, Labelling } from "./labelling.js";
import { Panel } from "./panel.js";

/** @import { Command } from "../input/keyboard.js" */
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

const LETTERED = 200;
const WORDS_BEFORE = 5;
const WORDS_AFTER = 46;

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
  #isAnswerByClick = false;
  /** @type {{edit: Edit, focus: Span | null}[]} */
  #past = [];
  /** @type {{edit: Edit, focus: Span | null}[]} */
  #future = [];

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
    this.panel.text.element.addEventListener("mouseup", (event) => this.#onMouse(event));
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
    this.hooks.onDraw?.();
  }

  /**
   * @param {Span} span
   * @param {string | null} why
   */
  goTo(span, why = null) {
    this.#moveTo(span);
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
    this.#past = [];
    this.#future = [];
    this.update({});
    return edit;
  }

  /**
   * Returns whether the key is the editor's.
   * @param {string} name
   */
  press(name) {
    if (isModifier(name)) return false;
    let isHandled = true;
    this.act(() => {
      if (this.letters && /^[a-z]$/.test(name)) return this.#onLetter(this.letters.press(name));
      const likely = this.mention ? this.draft.odds(this.mention).flatMap(({ entity }) => entity ?? []) : [];
      const entities = new Map([...likely, ...this.entities()].map((entity) => [entity.number, entity]));
      const choose = (/** @type {number} */ number) => this.choose(/** @type {Entity} */ (entities.get(number)));
      const miss = (/** @type {string} */ typed) => (this.objection = `No entity has the key ${typed}.`);
      isHandled =
        this.entry.press(name, entities.keys(), choose, miss) || perform(Object.values(this.commands()).flat(), name);
    });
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
    this.#answer((mention) =>
      isUnborn ? edits.linkTo(this.draft, mention, entity.mentions[0]) : edit(mention, entity),
    );
  }

  /** @returns {Record<"answers" | "kinds" | "tools" | "moves", Command[]>} */
  commands() {
    const { draft, mention } = this;
    /** @type {(edit: (mention: Mention) => Edit) => () => void} */
    const answer = (edit) => () => this.#answer(edit);
    const kinds = [...kindKeys(this.material.kinds)].flatMap(([kind, letter]) => [
      {
        ...{ label: kind, shown: letter.toUpperCase(), keys: [letter], isOn: mention?.entity?.kind === kind },
        meaning: `Its entity's kind is ${kind}. With Shift it starts a new entity of that kind`,
        run: answer((marked) => edits.setKind(draft, marked, kind, false)),
      },
      {
        label: "",
        shown: "",
        keys: [`shift+${letter}`],
        run: answer((marked) => edits.setKind(draft, marked, kind, true)),
      },
    ]);
    return {
      answers: [
        command("accept", () =>
          this.selection ? this.#add(this.selection) : this.#answer((shown) => edits.accept(draft, shown)),
        ),
        command("entity", () => {}),
        command(
          "no",
          answer((first) => edits.startEntity(draft, first)),
          { label: "New entity" },
        ),
        command("drop", () => (this.selection ? this.#await(null) : this.#answer(edits.drop)), {
          isOn: mention?.status === "dropped",
        }),
        command("unsure", answer(edits.doubt), { isOn: mention?.status === "unsure" }),
      ],
      kinds: [
        ...kinds,
        command(
          "noKind",
          answer((marked) => edits.setKind(draft, marked, null, false)),
        ),
      ],
      tools: [
        command("doubtful", () => this.#jump()),
        command("goTo", () => this.#await("goTo", true)),
        command("select", () => this.#select(), { isOn: Boolean(this.selection) }),
        command("resize", () => mention && this.#await("resize", true), { isOn: this.pending === "resize" }),
        command("merge", () => mention && this.#await("merge", true), { isOn: this.pending === "merge" }),
        command(
          "split",
          answer((first) => edits.split(draft, first)),
        ),
        command("undo", () => this.#travel(this.#past, this.#future)),
      ],
      moves: [
        command("redo", () => this.#travel(this.#future, this.#past)),
        command("next", () => this.#step(1)),
        command("previous", () => this.#step(-1)),
        command("endLater", () => this.#stretch(0, 1)),
        command("endEarlier", () => this.#stretch(0, -1)),
        command("startEarlier", () => this.#stretch(-1, 0)),
        command("startLater", () => this.#stretch(1, 0)),
        command("cancel", () => this.#await(null, Boolean(this.pending))),
      ],
    };
  }

  #derive() {
    return new Draft(this.material.labelling, this.material);
  }

  #nearest() {
    return (this.draft.beside(this.focus, 1) ?? this.draft.beside(this.focus, -1))?.span ?? null;
  }

  /** @param {Edit} edit */
  #apply(edit, history = this.#past) {
    history.push({ edit: this.material.labelling.apply(edit), focus: this.focus });
    this.draft = this.#derive();
    this.#await(null);
    this.hooks.onEdit(edit);
  }

  /** @param {Edit} edit @param {Span} focus */
  #change(edit, focus) {
    this.#apply(edit);
    this.#future = [];
    this.focus = focus;
  }

  /** @type {(from: {edit: Edit, focus: Span | null}[], to: {edit: Edit, focus: Span | null}[]) => void} */
  #travel = (from, to) => {
    const step = from.pop();
    if (!step)
      return void (this.objection = `There is nothing to ${from === this.#past ? "undo" : "redo"} in this document.`);
    this.#apply(step.edit, to);
    this.focus = step.focus;
    this.update({});
  };

  /** @param {(mention: Mention) => Edit} editFor */
  #answer(editFor) {
    const { mention } = this;
    if (!mention) return void (this.objection = "There is no mention yet. Select some words to add one.");
    if ((this.objection = edits.objection(this.draft, mention.span))) return;
    const edit = editFor(mention);
    this.focus = mention.span;
    if (this.material.labelling.isChangedBy(edit)) this.#change(edit, mention.span);
    else this.#await(null);
    this.#goOn();
  }

  #goOn() {
    const { draft, focus } = this;
    const wanted = this.#jumps ? (/** @type {Mention} */ mention) => draft.isDoubtful(mention) : this.isOpen;
    const next = draft.beside(focus, 1, wanted) ?? (this.material.isStepwise ? this.firstOpen() : undefined);
    this.focus = next?.span ?? (focus && draft.at(focus) ? focus : this.#nearest());
    if (!next && this.material.isStepwise) this.hooks.onLastAnswer?.();
  }

  #jump() {
    const isDoubtful = (/** @type {Mention} */ mention) => this.draft.isDoubtful(mention);
    const next = this.draft.beside(this.focus, 1, isDoubtful) ?? this.draft.beside(null, 1, isDoubtful);
    if (!next) return void (this.objection = "No doubtful mention is left.");
    this.#moveTo(next.span);
    this.#jumps = !this.material.isStepwise;
  }

  /** @param {Span} span */
  #moveTo(span) {
    this.focus = span;
    this.#jumps = false;
    this.#await(null);
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    const next = this.draft.beside(this.focus, direction);
    if (this.selection) this.#stretch(direction, direction);
    else if (next) this.#moveTo(next.span);
  }

  /** @param {Editor["pending"]} pending */
  #await(pending, keepsSelection = false) {
    this.pending = pending;
    this.letters = null;
    if (!keepsSelection) this.selection = null;
    if (!pending) return;
    const around = this.mention?.span ?? [0, 0];
    const others = this.draft.mentions.map(({ span }) => span).filter((span) => !sameSpan(span, around));
    if (pending === "goTo")
      this.letters = new LetterEntry(nearestFirst(this.selection ? this.source.tokens : others, around, LETTERED));
    if (pending !== "resize") return;
    const first = firstPassing(this.source.tokens, ([, end]) => end > around[0]);
    this.letters = new LetterEntry(this.source.tokens.slice(Math.max(0, first - WORDS_BEFORE), first + WORDS_AFTER));
  }

  /** @param {Span | undefined} target */
  #onLetter(target) {
    if (!target) return;
    const [start, end] = this.mention?.span ?? target;
    if (this.pending === "resize") this.#resize(target[0] < start ? [target[0], end] : [start, target[1]]);
    else if (this.selection) this.#selectOnly(target);
    else this.#moveTo(target);
  }

  #select() {
    const { tokens } = this.source;
    const first = tokens[firstPassing(tokens, ([, end]) => end > (this.focus?.[0] ?? 0))] ?? tokens.at(-1);
    this.#selectOnly(this.selection ? null : first);
  }

  /** @param {Span | null} span */
  #selectOnly(span) {
    this.#await(null);
    this.selection = span;
  }

  /** @param {Span} span */
  #add(span) {
    const status = this.draft.at(span)?.status;
    if (status && status !== "dropped") this.#moveTo(span);
    else if (!(this.objection = edits.objection(this.draft, span))) this.#change(edits.add(span), span);
  }

  /** @param {Span} span */
  #resize(span) {
    const { mention, material } = this;
    if (this.selection) return this.#selectOnly(span);
    this.#await(null);
    if (!mention || sameSpan(span, mention.span) || (this.objection = edits.objection(this.draft, span, mention)))
      return;
    const wasOffered =
      material.suggestion?.mentions.has(mention.id) ||
      material.suggestion?.links.has(mention.id) ||
      material.proposals?.some((other) => sameSpan(other, mention.span));
    this.#change(edits.resize(mention, span, Boolean(wasOffered)), span);
  }

  /** Move the start and the end by whole words, past a mention that is in the way. @type {(byStart: number, byEnd: number) => void} */
  #stretch = (byStart, byEnd) => {
    const { mention } = this;
    const next = (/** @type {Span} */ span) => stretched(this.source.tokens, span, byStart, byEnd);
    const first = mention && next(mention.span);
    if (!first) return;
    /** @type {Span | null} */
    let span = first;
    while (span && !this.selection && edits.objection(this.draft, span, mention)) span = next(span);
    this.#resize(span ?? first);
  };

  /** @param {MouseEvent} event */
  #onMouse(event) {
    const clicked = this.panel.text.clickedSpan(event);
    const other = clicked && this.draft.at(clicked);
    const selected = event.shiftKey && other ? null : this.panel.text.selectedSpan();
    // Drawing again between the two clicks of a double click would keep it from selecting a word.
    if (event.button || (!selected && (!other || this.pending === "resize"))) return;
    window.getSelection()?.removeAllRanges();
    if (event.detail > 1 && other && this.#isAnswerByClick) return;
    this.#isAnswerByClick = false;
    this.act(() => {
      if (selected) return this.pending === "resize" ? this.#resize(selected) : this.#add(selected);
      const { mention } = this;
      if (!other) return;
      const isEarlier = mention && inTextOrder(other.span, mention.span) < 0;
      const links =
        event.shiftKey || this.pending === "merge" || (this.material.isStepwise && isEarlier && !this.pending);
      this.#isAnswerByClick = Boolean(links) && other !== mention;
      if (!this.#isAnswerByClick) this.#moveTo(other.span);
      else if (other.entity) this.choose(other.entity);
      else this.#answer((anaphor) => edits.linkTo(this.draft, anaphor, other));
    });
  }
}

/** @type {(spans: Span[], around: Span, limit: number) => Span[]} */
function nearestFirst(spans, [start, end], limit) {
  const middle = firstPassing(spans, (span) => span[0] >= start);
  const distance = (/** @type {Span} */ span) => Math.max(0, start - span[1], span[0] - end);
  const near = spans.slice(Math.max(0, middle - limit), middle + limit);
  return near.sort((a, b) => distance(a) - distance(b)).slice(0, limit);
}
