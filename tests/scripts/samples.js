// Small inputs for the scripts' tests.

/** Gives whole numbers below a limit, the same ones for the same seed. */
export function seeded(seed) {
  let state = seed + 1;
  return (limit) => (state = (state * 48271) % 2147483647) % limit;
}

/** A localStorage whose entries are its own properties, as in a browser. */
export function installStorage(isFull = () => false) {
  const methods = {
    getItem: (key) => globalThis.localStorage[key] ?? null,
    removeItem: (key) => delete globalThis.localStorage[key],
    setItem(key, value) {
      if (isFull()) throw new Error("The quota has been exceeded.");
      globalThis.localStorage[key] = value;
    },
  };
  Object.defineProperty(globalThis, "localStorage", { value: Object.create(methods), configurable: true });
}
