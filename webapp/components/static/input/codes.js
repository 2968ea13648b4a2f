// Choosing one of many things by typing its code. No code begins another, so none needs Enter or a pause.

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const EASIEST_FIRST = "fjdkslaghrueiwoqptyvncmxzb";

/**
 * An entity's key, which is also its badge: 1 to 9, then 0a to 0z, then 00aa to 00zz, and so on.
 * @param {number} entity
 */
export function entityKey(entity) {
  if (entity < 10) return `${entity}`;
  let [rest, width] = [entity - 10, 1];
  while (rest >= LETTERS.length ** width) rest -= LETTERS.length ** width++;
  const digits = rest.toString(LETTERS.length).padStart(width, "0");
  return "0".repeat(width) + Array.from(digits, (digit) => LETTERS[parseInt(digit, LETTERS.length)]).join("");
}

/** The class that colours an entity. Its key is always shown too, as colours repeat and not everyone sees them. */
export const colour = (/** @type {number} */ entity) => `cd-colour-${entity % 8}`;

/**
 * Codes of one or two letters for as many of the targets as can have one. The earlier get the shorter.
 * @template Target
 * @param {Target[]} targets
 * @returns {Map<string, Target>}
 */
export function letterCodes(targets) {
  const size = EASIEST_FIRST.length;
  const singles = size - Math.min(size, Math.max(0, Math.ceil((targets.length - size) / (size - 1))));
  const doubles = [...EASIEST_FIRST.slice(singles)].flatMap((first) =>
    Array.from(EASIEST_FIRST, (second) => first + second),
  );
  const codes = [...EASIEST_FIRST.slice(0, singles), ...doubles].slice(0, targets.length);
  return new Map(codes.map((code, n) => [code, targets[n]]));
}

/** Reads an entity's key, one press at a time. */
export class EntityEntry {
  typed = "";

  /**
   * Returns whether the press was part of a key. A key that no entity has is reported to `miss`.
   * @param {string} name
   * @param {Iterable<number>} entities
   * @param {(entity: number) => void} choose
   * @param {(key: string) => void} miss
   */
  press(name, entities, choose, miss = () => {}) {
    const typed = this.typed + name;
    const isPart = (this.typed ? /^[a-z\d]$/ : /^\d$/).test(name);
    this.typed = "";
    if (!isPart) return false;
    const entity = [...entities].find((other) => entityKey(other).startsWith(typed));
    if (entity === undefined) miss(typed);
    else if (entityKey(entity) === typed) choose(entity);
    else this.typed = typed;
    return true;
  }
}

/**
 * Letters shown on some spans, of which one is about to be typed.
 * @template Target
 */
export class LetterEntry {
  typed = "";

  /** @param {Target[]} targets The likeliest first. */
  constructor(targets) {
    this.codes = letterCodes(targets);
  }

  /** What is left to type for each target that can still be meant. */
  remaining() {
    const possible = [...this.codes].filter(([code]) => code.startsWith(this.typed));
    return possible.map(([code, target]) => ({ letters: code.slice(this.typed.length), target }));
  }

  /**
   * Returns the target once its code is complete. A letter that leads to none is ignored.
   * @param {string} letter
   */
  press(letter) {
    if (this.remaining().some(({ letters }) => letters.startsWith(letter))) this.typed += letter;
    return this.codes.get(this.typed);
  }
}
