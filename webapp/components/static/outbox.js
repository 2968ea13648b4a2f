// Operations that the server has not acknowledged, kept in localStorage so that they outlast a reload or a crash.
// Each key press has an entry of its own: tabs share the storage, and a shared list would lose concurrent writes.

const BATCH_OPERATIONS = 500;
const BATCH_CHARACTERS = 2_000_000;

export function newId() {
  // crypto.randomUUID exists only on HTTPS and localhost.
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Outbox {
  #memory = new Map(); // What the browser's storage would not take.
  #clock = 0;

  constructor(owner) {
    this.prefix = `corefdesk:outbox:${owner}:`;
  }

  get isDurable() {
    return this.#memory.size === 0;
  }

  get size() {
    return this.#keys().length;
  }

  add(operations) {
    const newest = Number(this.#keys().at(-1)?.slice(this.prefix.length, this.prefix.length + 16) ?? 0);
    this.#clock = Math.max(this.#clock + 1, newest + 1, Date.now());
    for (let start = 0; start < operations.length; start += BATCH_OPERATIONS) {
      const key = `${this.prefix}${String(this.#clock++).padStart(16, "0")}:${newId()}`;
      const value = JSON.stringify(operations.slice(start, start + BATCH_OPERATIONS));
      try {
        localStorage.setItem(key, value);
      } catch {
        this.#memory.set(key, value);
      }
    }
  }

  /** The oldest entries, as many as fit one request. `isAll` says that none were left behind. */
  batch() {
    const all = this.#keys();
    const batch = { keys: [], operations: [] };
    let characters = 0;
    for (const key of all) {
      if (batch.operations.length >= BATCH_OPERATIONS || characters >= BATCH_CHARACTERS) break;
      const value = this.#memory.get(key) ?? localStorage.getItem(key) ?? "[]";
      characters += value.length;
      batch.keys.push(key);
      batch.operations.push(...JSON.parse(value));
    }
    return { ...batch, isAll: batch.keys.length === all.length };
  }

  remove(keys) {
    for (const key of keys) if (!this.#memory.delete(key)) localStorage.removeItem(key);
  }

  #keys() {
    return [...Object.keys(localStorage).filter((key) => key.startsWith(this.prefix)), ...this.#memory.keys()].sort();
  }
}
