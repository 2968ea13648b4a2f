// The documents that this tab holds, and the one request at a time that saves the outbox and fetches more.

import { Task } from "./task.js";

/** @import { Outbox } from "./outbox.js" */
/** @import { Fold, TaskRecord } from "./task.js" */
/** @typedef {{assisted: boolean, hints: boolean, kinds: string[], flag_reasons: Record<string, string>}} Settings */
/** @typedef {{settings: Settings, gone: number[], progress: {done: number, left: number}, rounds: string[], without_pairs: number}} News */
/** @typedef {"now" | "ahead" | "previous" | number | null} Want */
/**
 * @typedef {object} Reply
 * @property {Record<string, string>} refused
 * @property {string[]} notices
 * @property {number[]} stale Documents of which this tab's copy is out of date.
 * @property {number[] | null} held
 * @property {Record<number, Fold>} labellings
 * @property {TaskRecord | null} task
 * @property {News | null} news
 */
/**
 * @typedef {object} View
 * @property {() => string} modeName
 * @property {(task: Task) => number} keysLeft Roughly, so that the feed knows how far to fetch ahead.
 * @property {(task: Task | undefined, fromEnd: boolean) => void} show
 * @property {() => void} refresh The document on screen, or the settings, have changed on the server.
 * @property {() => void} showStatus
 */

const DOCUMENTS_BEHIND = 50;
const DOCUMENTS_AHEAD = 8;
const KEYS_AHEAD = 40;
const DRAWING_MS = 30;
const RETRY_MS = 1000;
const LOOK_AGAIN_MS = 5000;

export class Feed {
  /** @type {Task[]} */
  tasks = [];
  index = 0; // Equal to tasks.length while the next document is awaited.
  /** @type {string[]} */
  notices = [];
  /** @type {string | null} */
  error = null;
  /** @type {News | null} */
  news = null;
  isExhausted = false;
  /** An inactive feed still empties the outbox, but asks for nothing. */
  isActive = true;
  /** @type {"previous" | number | null} */
  #request = null;
  #mayFetchAhead = false; // Someone who only looks reserves one document, not several.
  #isBusy = false;
  #generation = 0;
  #newsDueAt = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {(request: object) => Promise<Reply>} exchange
   * @param {Outbox} outbox
   * @param {View} view
   */
  constructor(exchange, outbox, view) {
    this.exchange = exchange;
    this.outbox = outbox;
    this.view = view;
  }

  /** @returns {Task | undefined} */
  get task() {
    return this.#request === null ? this.tasks[this.index] : undefined;
  }

  /** The document that is on screen, or that has been asked for by its id. */
  get documentId() {
    return this.task?.id ?? (this.#request === "previous" ? null : this.#request);
  }

  next() {
    this.index = Math.min(this.index + 1, this.tasks.length);
    const old = Math.max(0, this.index - DOCUMENTS_BEHIND);
    this.tasks.splice(0, old);
    this.index -= old;
    this.#show(false);
  }

  previous() {
    if (this.index > 0) this.index -= 1;
    else this.#request ??= "previous";
    this.#show(true);
  }

  /**
   * Start again from one of the person's documents, or else from their next, with all that has been said about it.
   * @param {number | null} id
   */
  open(id) {
    this.#request = id;
    this.tasks = [];
    this.index = 0;
    this.#generation += 1;
    this.#show(false);
  }

  reopen() {
    this.open(this.documentId);
  }

  /** Send what waits and fetch what is needed. With `isPoll`, ask for news even if there is neither. */
  async sync(isPoll = false) {
    if (this.#isBusy) return;
    clearTimeout(this.#timer);
    const batch = this.outbox.batch();
    const mayAsk = batch.isAll && this.isActive;
    const want = mayAsk ? this.#wanted(isPoll) : null;
    const folds = mayAsk
      ? this.tasks.filter((task) => task.needsFold || (isPoll && task === this.task)).slice(-DOCUMENTS_AHEAD)
      : [];
    if (!batch.keys.length && want === null && !folds.length) return this.#pollLater();
    this.#isBusy = true;
    const generation = this.#generation;
    const revisions = new Map(this.tasks.map((task) => [task, task.revision]));
    const have = this.tasks.map(({ id }) => id);
    const request = {
      operations: batch.operations,
      have,
      want,
      labellings: folds.map(({ id }) => id),
      mode: this.view.modeName(),
      news: want !== null || folds.length > 0 || performance.now() >= this.#newsDueAt,
    };
    // Only a request with labels renews the reservations, so no other puts the next news off.
    if (request.news && batch.operations.some((one) => Object(one).type !== "seen"))
      this.#newsDueAt = performance.now() + LOOK_AGAIN_MS;
    const reply = await this.exchange(request).catch((error) => void (this.error = error.message));
    try {
      if (reply) {
        this.outbox.remove(batch.keys);
        this.error = null;
        this.notices.push(
          ...reply.notices,
          ...Object.values(reply.refused).map((why) => `A label was refused. ${why}`),
        );
        for (const task of folds) task.needsFold &&= task.id in reply.labellings;
        if (generation === this.#generation) this.#receive(reply, want, revisions);
      }
    } finally {
      this.#isBusy = false;
    }
    this.view.showStatus();
    if (reply) this.sync();
    else this.#timer = setTimeout(() => this.sync(isPoll), RETRY_MS);
  }

  /** The screen goes first, since a server on the same machine would compete with it. */
  #syncOnceDrawn() {
    setTimeout(() => this.sync(), DRAWING_MS);
  }

  #pollLater() {
    const isWaiting = this.tasks.slice(this.index).some((task) => task.awaitsModel);
    if (this.isActive) this.#timer = setTimeout(() => this.sync(true), isWaiting ? RETRY_MS : LOOK_AGAIN_MS);
  }

  /** @param {boolean} fromEnd */
  #show(fromEnd) {
    this.#newsDueAt = 0;
    this.isExhausted = false;
    this.view.show(this.task, fromEnd);
    if (this.task) this.#syncOnceDrawn();
    else this.sync();
  }

  /** @type {(isPoll: boolean) => Want} */
  #wanted = (isPoll) => {
    if (this.#request !== null) return this.#request;
    if (!this.task) return this.isExhausted && !isPoll ? null : "now";
    const ahead = this.tasks.slice(this.index);
    const outdated = ahead.find((task) => task.isOutdated || (isPoll && task.awaitsModel));
    if (outdated) return outdated.id;
    const keys = ahead.reduce((sum, task) => sum + this.view.keysLeft(task), 0);
    return this.#mayFetchAhead && keys < KEYS_AHEAD && ahead.length <= DOCUMENTS_AHEAD ? "ahead" : null;
  };

  /** @param {TaskRecord} record */
  #taskOf(record) {
    return new Task(record, (operation, isLabel) => {
      this.outbox.add(operation);
      this.#mayFetchAhead ||= isLabel;
      this.view.showStatus();
      this.#syncOnceDrawn();
    });
  }

  /** @type {(reply: Reply, want: Want, revisions: Map<Task, number>) => void} */
  #receive = (reply, want, revisions) => {
    const before = this.task;
    const copy = this.tasks.find(({ id }) => id === want);
    const hasChanged = this.#update(reply, copy, revisions);
    this.#dropLost(reply, revisions);
    if (want !== null && want === this.#request) {
      this.#request = null;
      if (reply.task) this.tasks.unshift(this.#taskOf(reply.task));
      else if (want !== "previous")
        this.notices.push("That document has been deleted, or was not given to you. Here is your next one.");
      return this.view.show(this.task, want === "previous" && Boolean(reply.task));
    }
    if (reply.task && typeof want === "string") this.tasks.push(this.#taskOf(reply.task));
    else if (want === "ahead") this.#mayFetchAhead = false;
    if (want === "now") this.isExhausted = !this.task && this.#request === null;
    if (this.task !== before || (!before && want === "now")) this.view.show(this.task, false);
    else if (hasChanged) this.view.refresh();
  };

  /**
   * Returns whether anything on screen has changed.
   * @type {(reply: Reply, copy: Task | undefined, revisions: Map<Task, number>) => boolean}
   */
  #update = ({ news, stale, labellings, task: record }, copy, revisions) => {
    let hasChanged = Boolean(this.news && news && JSON.stringify(news.settings) !== JSON.stringify(this.news.settings));
    this.news = news ?? this.news;
    for (const task of this.tasks) {
      task.isOutdated ||= hasChanged;
      task.needsFold ||= stale.includes(task.id);
    }
    if (copy && !record) copy.isOutdated = copy.record.pending = false;
    if (copy && record && copy.renew(record)) hasChanged ||= copy === this.task;
    const isByPair = this.view.modeName() === "pair";
    for (const task of this.tasks) {
      const fold = task.revision === revisions.get(task) && labellings[task.id];
      if (fold && task.adopt(fold, isByPair)) hasChanged ||= task === this.task;
    }
    return hasChanged;
  };

  /**
   * A document ahead is lost if it waited so long that others have taken it, or if another tab has finished it.
   * @type {(reply: Reply, revisions: Map<Task, number>) => void}
   */
  #dropLost = ({ news, held }, revisions) => {
    if (!news || !held) return;
    const { gone } = news;
    const { task: current, index } = this;
    if (current && gone.includes(current.id))
      this.notices.push(`“${current.record.name}” was deleted or taken back, so here is your next document.`);
    const isKept = (/** @type {Task} */ task, /** @type {number} */ position) =>
      !gone.includes(task.id) && (position <= index || task.wasShown || held.includes(task.id) || !revisions.has(task));
    this.index = this.tasks.slice(0, index).filter(isKept).length;
    this.tasks = this.tasks.filter(isKept);
  };
}
