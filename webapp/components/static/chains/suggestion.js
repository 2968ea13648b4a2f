// A model's chains for one document, with the antecedent on which each mention hangs and the others that it might have.

import { spanId } from "../text/spans.js";
import { inOrder } from "./labelling.js";

/** @import { Span } from "../text/spans.js" */
/** @import { ChainRecord } from "./labelling.js" */
/**
 * There is one for each suggested mention, and for each other span that the model nearly took.
 * @typedef {object} Link
 * @property {Span} span
 * @property {Span | null} antecedent
 * @property {number | null} confidence
 * @property {boolean} doubtful
 * @property {{span: Span, probability: number}[]} alternatives The likeliest antecedents, in any chain.
 */
/** @typedef {{source: string, chains: ChainRecord[], links: Link[]}} SuggestionRecord */
/** @typedef {{id: string, number: number, kind: string | null}} SuggestedEntity */

export class Suggestion {
  /** @type {Map<string, {span: Span, entity: SuggestedEntity}>} */
  mentions = new Map();
  /** @type {SuggestedEntity[]} */
  entities = [];

  /** @param {SuggestionRecord} record */
  constructor({ chains, links }) {
    // Chains get the shortest keys, since a lone mention's is seldom typed.
    const ordered = inOrder(chains).sort((a, b) => Number(b.mentions.length > 1) - Number(a.mentions.length > 1));
    for (const { mentions, kind = null } of ordered) {
      const entity = { id: `m${spanId(mentions[0])}`, number: this.entities.length + 1, kind };
      this.entities.push(entity);
      for (const span of mentions) this.mentions.set(spanId(span), { span, entity });
    }
    this.links = new Map(links.map((link) => [spanId(link.span), { ...link, ...this.#weigh(link) }]));
  }

  /**
   * `hangsOn` lists the antecedents in the mention's own chain, best first. Only the likeliest alternatives are sent,
   * so `chances` gives the rest of the model's confidence to the best.
   * @param {Link} link
   */
  #weigh({ span, antecedent, confidence, alternatives }) {
    const chances = alternatives.map((other) => ({ id: spanId(other.span), probability: other.probability }));
    if (!antecedent) return { hangsOn: [], chances };
    const chain = this.mentions.get(spanId(span))?.entity;
    const inChain = chances.filter(({ id }) => this.mentions.get(id)?.entity === chain);
    const rest = inChain.reduce((left, { probability }) => left - probability, confidence ?? 0);
    return {
      hangsOn: [spanId(antecedent), ...inChain.map(({ id }) => id)],
      chances: [...chances, { id: spanId(antecedent), probability: rest }],
    };
  }
}
