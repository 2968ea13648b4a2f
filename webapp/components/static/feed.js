// The documents that this tab holds, and the one request at a time that saves the outbox and fetches more.

import { post } from "./api.js";
import { Outbox } from "./outbox.js";

const DOCUMENTS_BEHIND = 50;
const DOCUMENTS_AHEAD = 8;
const KEYS_AHEAD = 40;
const RETRY_MS = 1000;
const LOOK_AGAIN_MS = 10000;

export class Feed {
  tasks = [];
  index = 0; // Equal to tasks.length while the next document is awaited.
  notices = [];
  error = null;
  isExhausted = false;
  isActive = true;
  #request = null; // "previous", or the id of a document to reopen.
  #mayFetchAhead = false; // Someone who only looks reserves one document, not several.
  #isBusy = false;
  #generation = 0;
  #timer = null;

  /** `view` gives `editing`, `keysLeft(task)`, `show(task, fromEnd)` and `showStatus()`. */
  constructor(project, account, owner, view) {
    Object.assign(this, { project, account, view, outbox: new Outbox(owner) });
  }

  get task() {
    return this.#request === null ? this.tasks[this.index] : undefined;
  }

  send(operations) {
    this.outbox.add(operations);
    this.#mayFetchAhead = true;
    this.view.showStatus();
    this.sync();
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

  /** Fetch the current document again, with everything that has been said about it. */
  reopen() {
    this.#request = this.task?.id ?? (this.#request === "previous" ? null : this.#request);
    Object.assign(this, { tasks: [], index: 0, isExhausted: false });
    this.#generation += 1;
    this.#show(false);
  }

  async sync() {
    if (this.#isBusy) return;
    const batch = this.outbox.batch();
    const want = batch.isAll && this.isActive ? this.#wanted() : null;
    if (!batch.keys.length && want === null) return;
    clearTimeout(this.#timer);
    this.#isBusy = true;
    const generation = this.#generation;
    try {
      const reply = await post(`/projects/${this.project}/exchange`, {
        account: this.account,
        operations: batch.operations,
        have: this.tasks.map((task) => task.id),
        want,
        editing: this.view.editing,
      });
      this.outbox.remove(batch.keys);
      this.error = null;
      this.notices.push(...reply.notices, ...Object.values(reply.refused).map((why) => `A label was refused. ${why}`));
      if (generation === this.#generation) this.#receive(reply, want);
    } catch (error) {
      this.error = error.message;
    }
    this.#isBusy = false;
    this.view.showStatus();
    if (this.error) this.#later(RETRY_MS);
    else if (this.isExhausted && !this.outbox.size && this.#request === null) this.#later(LOOK_AGAIN_MS);
    else this.sync();
  }

  #later(milliseconds) {
    this.#timer = setTimeout(() => this.sync(), milliseconds);
  }

  #show(fromEnd) {
    this.isExhausted = false;
    this.view.show(this.task, fromEnd);
    this.sync();
  }

  #wanted() {
    if (this.#request !== null) return this.#request;
    if (!this.task) return "now";
    const ahead = this.tasks.slice(this.index);
    const keys = ahead.reduce((sum, task) => sum + this.view.keysLeft(task), 0);
    return this.#mayFetchAhead && keys < KEYS_AHEAD && ahead.length <= DOCUMENTS_AHEAD ? "ahead" : null;
  }

  #receive({ task, held }, want) {
    const before = this.task;
    // A document that waited so long that others have taken it, or that another tab has finished, is dropped.
    const isStillOurs = (other, position) =>
      position <= this.index || held.includes(other.id) || this.view.keysLeft(other) === 0 || other.wasShown;
    this.tasks = this.tasks.filter(isStillOurs);
    if (want !== null && want === this.#request) {
      this.#request = null;
      if (task) this.tasks.unshift(task);
      this.view.show(this.task, want === "previous" && Boolean(task));
      return;
    }
    if (task) this.tasks.push(task);
    else if (want === "ahead") this.#mayFetchAhead = false;
    this.isExhausted = want === "now" && !this.task && this.#request === null;
    if (!before) this.view.show(this.task, false);
  }
}
