// What a person has said about a document's mentions: the server's copy, with the edits that it has not confirmed yet.

import { inTextOrder, spanId } from "../text/spans.js";

/** @import { Span } from "../text/spans.js" */
/**
 * A mention without an entity stands alone. One without a state has not been passed yet.
 * @typedef {{span: Span, entity: string | null, state: "passed" | "unsure" | "not_referring" | null}} Placement
 */
/** @typedef {{number: number, kind: string | null}} EntityFacts */
/** @typedef {{mentions: Placement[], entities: Record<string, EntityFacts>, dropped: Span[]}} LabellingRecord */
/** @typedef {{mentions: Span[], kind?: string | null, number?: number}} ChainRecord */
/**
 * What is dropped is remembered, so that it is not proposed again; what is restored is forgotten altogether.
 * @typedef {object} Edit
 * @property {Placement[]} [put]
 * @property {Span[]} [drop]
 * @property {Span[]} [restore]
 * @property {Record<string, string | null>} [kinds]
 * @property {Record<string, number>} [numbers]
 */

export class Labelling {
  /** @param {LabellingRecord} record */
  constructor({ mentions, entities, dropped } = { mentions: [], entities: {}, dropped: [] }) {
    this.mentions = new Map(mentions.map((placement) => [spanId(placement.span), placement]));
    this.entities = new Map(Object.entries(entities));
    this.dropped = new Map(dropped.map((span) => [spanId(span), span]));
  }

  /** @param {ChainRecord[]} chains */
  static ofChains(chains) {
    const labelling = new Labelling();
    const taken = new Set(chains.map(({ number }) => number));
    let free = 1;
    for (const [n, { mentions, kind = null, number }] of inOrder(chains).entries()) {
      const entity = mentions.length > 1 || kind ? `c${n}` : null;
      while (taken.has(free)) free += 1;
      if (entity) labelling.entities.set(entity, { number: number ?? free++, kind });
      for (const span of mentions)
        labelling.mentions.set(spanId(span), { span, entity, state: entity ? "passed" : null });
    }
    return labelling;
  }

  /** @param {Labelling} other */
  equals(other) {
    const lines = (/** @type {Labelling} */ { mentions, entities, dropped }) => [
      ...Array.from(mentions, ([id, { entity, state }]) => `${id} ${entity} ${state}`),
      ...Array.from(entities, ([id, { number, kind }]) => `${id} ${number} ${kind}`),
      ...dropped.keys(),
    ];
    return lines(this).sort().join() === lines(other).sort().join();
  }

  /** @param {Edit} edit */
  isChangedBy({ put = [], drop = [], restore = [], kinds = {} }) {
    const isNew = (/** @type {Placement} */ { span, entity, state }) => {
      const before = this.mentions.get(spanId(span));
      return before?.entity !== entity || before.state !== state;
    };
    const hasNewKind = Object.entries(kinds).some(([entity, kind]) => this.entities.get(entity)?.kind !== kind);
    return put.some(isNew) || hasNewKind || restore.length > 0 || drop.some((span) => !this.dropped.has(spanId(span)));
  }

  /**
   * Returns the edit that takes this one back.
   * @param {Edit} edit
   * @returns {Edit}
   */
  apply({ put = [], drop = [], restore = [], kinds = {}, numbers = {} }) {
    /** @type {Required<Edit>} */
    const inverse = { put: [], drop: [], restore: [], kinds: {}, numbers: {} };
    const touched = new Set(Object.keys(kinds));
    for (const span of [...put.map(({ span }) => span), ...drop, ...restore]) {
      const before = this.mentions.get(spanId(span));
      if (before) inverse.put.push(before);
      else inverse[this.dropped.has(spanId(span)) ? "drop" : "restore"].push(span);
      if (before?.entity) touched.add(before.entity);
      this.mentions.delete(spanId(span));
      this.dropped.delete(spanId(span));
    }
    for (const entity of touched) {
      const facts = this.entities.get(entity);
      if (facts) [inverse.kinds[entity], inverse.numbers[entity]] = [facts.kind, facts.number];
    }
    for (const span of drop) this.dropped.set(spanId(span), span);
    for (const placement of put) this.mentions.set(spanId(placement.span), placement);
    const alive = new Set(Array.from(this.mentions.values(), ({ entity }) => entity));
    for (const entity of new Set([...touched, ...Object.keys(numbers)])) {
      const { number = numbers[entity], kind = null } = this.entities.get(entity) ?? {};
      if (alive.has(entity)) this.entities.set(entity, { number, kind: entity in kinds ? kinds[entity] : kind });
      else this.entities.delete(entity);
    }
    return inverse;
  }
}

/**
 * With their mentions sorted, in the order of their first.
 * @template {ChainRecord} Chain
 * @param {Chain[]} chains
 */
export function inOrder(chains) {
  const sorted = chains.map((chain) => ({ ...chain, mentions: chain.mentions.toSorted(inTextOrder) }));
  return sorted.filter(({ mentions }) => mentions.length).sort((a, b) => inTextOrder(a.mentions[0], b.mentions[0]));
}
