// Operations that the server has not acknowledged, kept in localStorage so that they outlast a reload or a crash.
// Each key press has an entry of its own: tabs share the storage, and a shared list would lose concurrent writes.
// Entries left by an earlier release are sent as they are, so their names must not change.

import { newId } from "../ids.js";

const BATCH_OPERATIONS = 500;
const BATCH_CHARACTERS = 2_000_000;

export class Outbox {
  /** @type {Map<string, string>} What the browser's storage would not take. */
  #memory = new Map();
  #clock = 0;

  /** @param {string} owner */
  constructor(owner) {
    this.prefix = `corefdesk:outbox:${owner}:`;
  }

  get isDurable() {
    return this.#memory.size === 0;
  }

  get size() {
    return this.#keys().length;
  }

  /** @param {object} operation */
  add(operation) {
    const newest = Number(
      this.#keys()
        .at(-1)
        ?.slice(this.prefix.length, this.prefix.length + 16) ?? 0,
    );
    this.#clock = Math.max(this.#clock + 1, newest + 1, Date.now());
    const key = `${this.prefix}${String(this.#clock).padStart(16, "0")}:${newId()}`;
    const value = JSON.stringify([operation]);
    try {
      localStorage.setItem(key, value);
    } catch {
      this.#memory.set(key, value);
    }
  }

  /** The oldest entries, as many as fit one request. `isAll` says that none were left behind. */
  batch() {
    const all = this.#keys();
    /** @type {{keys: string[], operations: unknown[]}} */
    const batch = { keys: [], operations: [] };
    let characters = 0;
    for (const key of all) {
      if (batch.operations.length >= BATCH_OPERATIONS || characters >= BATCH_CHARACTERS) break;
      const value = this.#memory.get(key) ?? localStorage.getItem(key) ?? "[]";
      characters += value.length;
      batch.keys.push(key);
      batch.operations.push(...operationsIn(value));
    }
    return { ...batch, isAll: batch.keys.length === all.length };
  }

  /** @param {string[]} keys */
  remove(keys) {
    for (const key of keys) if (!this.#memory.delete(key)) localStorage.removeItem(key);
  }

  #keys() {
    return [...Object.keys(localStorage).filter((key) => key.startsWith(this.prefix)), ...this.#memory.keys()].sort();
  }
}

/**
 * A damaged entry is sent as its text. The server refuses it in words, and the entries behind it get through.
 * @param {string} value
 * @returns {unknown[]}
 */
function operationsIn(value) {
  try {
    return [JSON.parse(value)].flat();
  } catch {
    return [value];
  }
}
