// One document in this tab's hands, and the operations that say what its annotator does with it.

import { Labelling } from "../chains/labelling.js";
import { Suggestion } from "../chains/suggestion.js";
import { newId } from "../ids.js";

/** @import { Edit, LabellingRecord } from "../chains/labelling.js" */
/** @import { SuggestionRecord } from "../chains/suggestion.js" */
/** @import { Source, Span } from "../text/spans.js" */
/** @typedef {"yes" | "no" | "unsure"} Answer */
/** @typedef {{id: number, mention: Span, anaphor: Span, hint: {label: number, probability: number} | null}} Pair */
/**
 * The server's fold of the person's operations. `after` is the last of those, and `seen` and `suggested_by` say which
 * hints and suggestions they have had on screen.
 * @typedef {LabellingRecord & {
 *   answers: Record<number, {answer: Answer, note: string, basis?: string}>, complete: boolean, edited: boolean, note: string,
 *   after: string | null, seen: number[], suggested_by: string[]
 * }} Fold
 */
/**
 * `pending` says that a model has yet to read it. `guidelines` is HTML that the server has made safe.
 * @typedef {Source & {
 *   id: number, name: string, domain: string | null, tokens: Span[], fields: [string, string][], pairs: Pair[],
 *   mentions: Span[], suggestions: (SuggestionRecord & {suggested_by: string}) | null, blind: boolean, pending: boolean,
 *   shared: {end: number, name: string} | null, round: string | null, guidelines: string, skipped: boolean,
 *   flag: {reason: string} | null, labelling: Fold
 * }} TaskRecord
 */

export class Task {
  /** Counts this tab's operations, so that a reply which predates one is not taken for the truth. */
  revision = 0;
  wasShown = false;
  /** The project's settings have changed since it was fetched. */
  isOutdated = false;
  /** The server's fold may hold something that this tab cannot work out. */
  needsFold = false;
  #send;

  /**
   * @param {TaskRecord} record
   * @param {(operation: object, isLabel: boolean) => void} send
   */
  constructor(record, send) {
    this.id = record.id;
    this.record = record;
    this.fold = record.labelling;
    this.labelling = new Labelling(this.fold);
    this.suggestion = record.suggestions && new Suggestion(record.suggestions);
    this.#send = send;
  }

  /** Late suggestions are fetched only until the person has begun without them. */
  get awaitsModel() {
    return this.record.pending && this.revision === 0;
  }

  /**
   * Take a newer copy from the server. Returns whether anything but the labelling is different.
   * @param {TaskRecord} record
   */
  renew(record) {
    const shown = (/** @type {TaskRecord} */ other) => JSON.stringify({ ...other, labelling: null });
    const differs = shown(record) !== shown(this.record);
    if (JSON.stringify(record.suggestions) !== JSON.stringify(this.record.suggestions)) {
      this.suggestion = record.suggestions && new Suggestion(record.suggestions);
    }
    Object.assign(this.record, record);
    this.isOutdated = false;
    return differs;
  }

  /**
   * Take the server's fold in place of this tab's. Returns whether it holds anything new to show.
   * @param {Fold} fold
   * @param {boolean} showsAnswers The server derives answers from every edit, and the editor shows none of them.
   */
  adopt(fold, showsAnswers) {
    const labelling = new Labelling(fold);
    const said = (/** @type {Fold} */ { answers, complete, note }) =>
      JSON.stringify([
        showsAnswers && Object.entries(answers).map(([pair, given]) => [pair, given.answer, given.note]),
        complete,
        note,
      ]);
    const differs = !labelling.equals(this.labelling) || said(fold) !== said(this.fold);
    this.fold = fold;
    this.needsFold = false;
    if (differs) this.labelling = labelling;
    return differs;
  }

  /** @param {Pair} pair */
  answerTo(pair) {
    return /** @type {Fold["answers"][0] | undefined} */ (this.fold.answers[pair.id]);
  }

  /** @type {(pair: Pair, answer: Answer, note: string) => void} */
  answer = (pair, answer, note) => {
    this.fold.answers[pair.id] = { answer, note };
    // Where there are chains, an answer changes them, and they change other answers.
    this.needsFold ||= this.fold.edited;
    this.#label({
      type: "answer",
      pair: pair.id,
      answer,
      note,
      last: this.record.pairs.every((other) => this.answerTo(other)),
    });
  };

  /**
   * Send an edit that has been applied to `labelling`.
   * @param {Edit} edit
   * @param {boolean} completes
   */
  edit({ put, drop, restore, kinds = {}, numbers = {} }, completes = false) {
    const ids = Object.keys({ ...kinds, ...numbers });
    const entities = Object.fromEntries(ids.map((id) => [id, { kind: kinds[id], number: numbers[id] }]));
    this.fold.edited = true;
    this.fold.complete ||= completes;
    this.#label({ type: "edit", put, drop, restore, entities, complete: completes || undefined });
  }

  /** @param {string} note */
  setNote(note) {
    if (note === this.fold.note) return;
    this.fold.note = note;
    this.#label({ type: "edit", note });
  }

  /** Skip it, or with a reason flag it. @param {string | null} reason */
  setAside(reason) {
    this.record.skipped = !this.fold.complete;
    if (reason) this.record.flag = { reason };
    this.#send({ id: newId(), document: this.id, aside: reason ? "flag" : "skip", reason, note: this.fold.note }, true);
  }

  /** Say, before any label can follow, that these pairs' hints are on screen. @param {Pair[]} pairs */
  seeHints(pairs) {
    const unseen = pairs.map(({ id }) => id).filter((id) => !this.fold.seen.includes(id));
    this.fold.seen.push(...unseen);
    if (unseen.length) this.#send({ id: newId(), document: this.id, type: "seen", pairs: unseen }, false);
  }

  /** Say, before any label can follow, that the suggestions are on screen. */
  seeSuggestions() {
    const source = this.record.suggestions?.suggested_by;
    if (!source || this.fold.suggested_by.includes(source)) return;
    this.fold.suggested_by.push(source);
    this.#send({ id: newId(), document: this.id, type: "seen", suggested_by: source }, false);
  }

  /** @param {object} content */
  #label(content) {
    const operation = { id: newId(), document: this.id, after: this.fold.after, ...content };
    this.fold.after = operation.id;
    this.revision += 1;
    this.#send(operation, true);
  }
}
