// Spans of a document. Offsets count code points, as on the server; strings here count UTF-16 units.

/** @typedef {[number, number]} Span */
/** @typedef {{start: number, end: number, speaker?: string | null}} Turn */
/** @typedef {{text: string, turns: Turn[]}} Source */

/** @type {WeakMap<object, number[]>} */
const unitTables = new WeakMap();

/** @param {{text: string}} source */
function units(source) {
  let table = unitTables.get(source);
  if (!table) {
    table = [0];
    for (const character of source.text) table.push(table[table.length - 1] + character.length);
    unitTables.set(source, table);
  }
  return table;
}

/** @type {(source: {text: string}) => number} */
export const lengthOf = (source) => units(source).length - 1;

/** @type {(source: {text: string}, span: Span) => string} */
export const words = (source, [start, end]) => source.text.slice(units(source)[start], units(source)[end]);

/** @type {(span: Span) => string} */
export const spanId = (span) => `${span[0]}-${span[1]}`;

/** Outer spans come before those that they hold. @type {(a: Span, b: Span) => number} */
export const inTextOrder = (a, b) => a[0] - b[0] || b[1] - a[1];

/** @type {(a?: Span | null, b?: Span | null) => boolean} */
export const sameSpan = (a, b) => Boolean(a && b && a[0] === b[0] && a[1] === b[1]);

/** @type {(a: Span, b: Span) => boolean} */
export const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];

/** Whether they overlap and neither holds the other. @type {(a: Span, b: Span) => boolean} */
export const cross = (a, b) => overlap(a, b) && (a[0] - b[0]) * (a[1] - b[1]) > 0;

/**
 * The position of the first item that passes, in a list where all later ones pass too; else the list's length.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} passes
 */
export function firstPassing(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The span with its start and its end moved by whole words, or null if nothing would be left of it.
 * @param {Span[]} tokens
 * @param {Span} span
 * @param {number} byStart
 * @param {number} byEnd
 * @returns {Span | null}
 */
export function stretched(tokens, [start, end], byStart, byEnd) {
  const from = byStart ? tokens[firstPassing(tokens, (token) => token[1] > start) + byStart]?.[0] : start;
  const to = byEnd ? tokens[firstPassing(tokens, (token) => token[0] >= end) - 1 + byEnd]?.[1] : end;
  return from < to ? [from, to] : null;
}
