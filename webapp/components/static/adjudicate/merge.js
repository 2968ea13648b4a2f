// The versions of a document as one: what all agree on, and the choice made for each difference.

import { inTextOrder, spanId } from "../text/spans.js";

/** @import { ChainRecord } from "../chains/labelling.js" */
/** @import { Span } from "../text/spans.js" */
/** A mention, and its entity's number, which is the same for everyone. @typedef {[Span, number]} Placement */
/** @typedef {{who: string[], mentions: Placement[], kind: string | null}} Option */
/** @typedef {"link" | "boundary" | "mention" | "kind" | "unsure"} About */
/** @typedef {{about: About, spans: Span[], options: Option[], entity: number | null, unsure: string[]}} Difference */
/** @typedef {{agreed: Placement[], agreedKinds: Record<number, string | null>, differences: Difference[], keepsSingletons: boolean}} Comparison */
/** Whose side was taken, or null for leaving it out, by the difference's id. @typedef {Record<string, string | null>} Choices */

/** The name of the version that was imported or decided. */
export const DECIDED = "";

/** @type {Option} */
const LEFT_OUT = { who: [], mentions: [], kind: null };

/** @param {Difference} difference */
const idOf = ({ about, spans, entity }) => (about === "kind" ? `kind ${spanId(spans[0])} ${entity}` : spans.map(spanId).join());

export class Merge {
  /**
   * @param {Comparison} comparison
   * @param {Choices} choices
   */
  constructor(comparison, choices = {}) {
    this.comparison = comparison;
    this.differences = comparison.differences;
    this.choices = choices;
  }

  /** @param {Difference} difference */
  chosen(difference) {
    const name = this.choices[idOf(difference)];
    return name === null ? LEFT_OUT : difference.options.find(({ who }) => who.includes(name));
  }

  undecided() {
    return this.differences.filter((difference) => !this.chosen(difference));
  }

  /**
   * Returns whether that version has a say in it, which it lacks in the kind of an entity that it does not have.
   * @param {Difference} difference
   * @param {string | null} name
   */
  choose(difference, name) {
    const hasSay = name === null || difference.options.some(({ who }) => who.includes(name));
    if (hasSay) this.choices[idOf(difference)] = name;
    return hasSay;
  }

  /** @param {string} name */
  chooseAll(name, differences = this.differences) {
    for (const difference of differences) this.choose(difference, name) || this.choose(difference, difference.options[0].who[0]);
  }

  /** Where one option has more annotators than any other. Returns how many differences that decided. */
  chooseMajority() {
    const votes = (/** @type {Option} */ { who }) => who.filter((name) => name !== DECIDED).length;
    return this.undecided().filter((difference) => {
      const [first, second] = difference.options.toSorted((a, b) => votes(b) - votes(a));
      return second && votes(first) > votes(second) && this.choose(difference, first.who.at(-1) ?? null);
    }).length;
  }

  /** The entities so far, lone mentions included, without what is undecided. @returns {Required<ChainRecord>[]} */
  entities() {
    const placements = [...this.comparison.agreed];
    const kinds = { ...this.comparison.agreedKinds };
    for (const difference of this.differences) {
      const option = this.chosen(difference);
      placements.push(...(option?.mentions ?? []));
      if (option && difference.entity !== null) kinds[difference.entity] = option.kind;
    }
    /** @type {Map<number, Required<ChainRecord>>} */
    const entities = new Map();
    for (const [span, number] of placements.sort((a, b) => inTextOrder(a[0], b[0]))) {
      if (!entities.has(number)) entities.set(number, { number, kind: kinds[number] ?? null, mentions: [] });
      entities.get(number)?.mentions.push(span);
    }
    return [...entities.values()];
  }

  /** The entities that count as gold. */
  chains() {
    return this.entities().filter(({ mentions, kind }) => mentions.length > 1 || kind || this.comparison.keepsSingletons);
  }

  /**
   * An entity's mentions in one version.
   * @param {number} entity
   * @param {string} name
   */
  mentionsOf(entity, name) {
    const theirs = this.differences.flatMap(({ options }) => options.find(({ who }) => who.includes(name))?.mentions ?? []);
    return [...this.comparison.agreed, ...theirs].filter(([, number]) => number === entity).map(([span]) => span).sort(inTextOrder);
  }
}
