// A model's chains for one document, as the antecedent on which each mention hangs and the others that it might have.

import { spanId } from "../text/spans.js";
import { inOrder } from "./labelling.js";

/** @import { Span } from "../text/spans.js" */
/** @import { ChainRecord } from "./labelling.js" */
/** @typedef {{span: Span, score: number, antecedents: {span: Span, probability: number}[]}} Choice */
/** @typedef {{source: string, chains: ChainRecord[], choices: Choice[]}} SuggestionRecord */
/** @typedef {{id: string, number: number, kind: string | null}} SuggestedEntity */

export class Suggestion {
  /** @type {Map<string, {span: Span, entity: SuggestedEntity}>} */
  mentions = new Map();
  /** @type {SuggestedEntity[]} */
  entities = [];

  /** @param {SuggestionRecord} record */
  constructor({ source, chains, choices }) {
    this.source = source;
    // Chains get the shortest keys, since a lone mention's is seldom typed.
    const ordered = inOrder(chains).sort((a, b) => Number(b.mentions.length > 1) - Number(a.mentions.length > 1));
    for (const { mentions, kind = null } of ordered) {
      const entity = { id: `m${spanId(mentions[0])}`, number: this.entities.length + 1, kind };
      this.entities.push(entity);
      for (const span of mentions) this.mentions.set(spanId(span), { span, entity });
    }
    const likeliestFirst = (/** @type {Choice} */ { antecedents }) =>
      antecedents.map(({ span, probability }) => ({ id: spanId(span), probability })).sort((a, b) => b.probability - a.probability);
    /** For each span that the model weighed. What the probabilities leave of 1 is for having no antecedent. */
    this.antecedents = new Map(choices.map((choice) => [spanId(choice.span), likeliestFirst(choice)]));
  }
}
