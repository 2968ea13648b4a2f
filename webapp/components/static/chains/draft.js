// What the editor shows: a person's labelling, filled in with the proposals and suggestions that they have not answered.
// It is derived afresh after every edit, which is how suggestions follow a correction.

import { cross, firstPassing, inTextOrder, spanId } from "../text/spans.js";

/** @import { Span } from "../text/spans.js" */
/** @import { Labelling } from "./labelling.js" */
/** @import { Suggestion } from "./suggestion.js" */
/**
 * "linked" is in an entity, through a pair's answer or a file, without having been passed.
 * @typedef {"passed" | "unsure" | "linked" | "suggested" | "proposed" | "dropped"} Status
 */
/** @typedef {{id: string, span: Span, status: Status, entity: Entity | null}} Mention */
/** @typedef {{id: string, number: number, kind: string | null, mentions: Mention[], isSaved: boolean}} Entity */
/**
 * @typedef {object} Offer
 * @property {Span[]} [proposals] Possible mentions, with no hint of links.
 * @property {Suggestion | null} [suggestion]
 * @property {number} [settledUntil] Nothing is offered before this offset, where the labels came from another thread.
 */

// Of two spans that cross, the one with the lower rank is not shown.
const RANKS = { dropped: 0, proposed: 1, suggested: 2, added: 3, linked: 4, unsure: 4, passed: 4 };

export class Draft {
  /** @type {Map<string, Entity>} */
  entities = new Map();
  #suggestion;

  /**
   * @param {Labelling} labelling
   * @param {Offer} offer
   */
  constructor(labelling, { proposals = [], suggestion = null, settledUntil = 0 } = {}) {
    this.#suggestion = suggestion;
    /** In text order, with the offered spans that were dropped, so that a person can go back to one. */
    this.all = withoutCrossing(gather(labelling, { proposals, suggestion, settledUntil }), labelling);
    this.mentions = this.all.filter(({ status }) => status !== "dropped");
    this.byId = new Map(this.all.map((mention) => [mention.id, mention]));
    for (const [id, facts] of labelling.entities) this.entities.set(id, { id, ...facts, mentions: [], isSaved: true });
    this.#place(labelling);
    this.#number();
  }

  /** @param {Span} span */
  at(span) {
    return this.byId.get(spanId(span));
  }

  /**
   * The nearest mention after the span, or with -1 before it, that passes the test.
   * @param {Span | null} span
   * @param {1 | -1} direction
   * @param {(mention: Mention) => boolean} passes
   */
  beside(span, direction, passes = ({ status }) => status !== "dropped") {
    const isBeyond = (/** @type {Mention} */ other) =>
      !span || inTextOrder(other.span, span) >= (direction > 0 ? 1 : 0);
    let position = firstPassing(this.all, isBeyond) - (direction > 0 ? 0 : 1);
    while (this.all[position] && !passes(this.all[position])) position += direction;
    return /** @type {Mention | undefined} */ (this.all[position]);
  }

  /**
   * The model's probabilities for an unanswered mention, summed over the entities as they now stand, likeliest first.
   * The entity null is for having no antecedent. The likeliest antecedent that stands alone gets the entity that
   * choosing it would make.
   * @param {Mention} mention
   */
  odds(mention) {
    const link = isOffered(mention) && this.#suggestion?.links.get(mention.id);
    if (!link || link.confidence === null) return [];
    /** @type {Map<Entity | null, number>} */
    const sums = new Map([[null, 1]]);
    let hasUnborn = false;
    for (const { id, probability } of link.chances) {
      const other = this.byId.get(id);
      if (!other || other.status === "dropped") continue;
      /** @type {boolean} */
      const isUnborn = !other.entity && !hasUnborn;
      const entity = isUnborn
        ? { id, number: this.freeNumber(), kind: null, mentions: [other], isSaved: false }
        : other.entity;
      hasUnborn ||= isUnborn;
      if (entity) sums.set(entity, (sums.get(entity) ?? 0) + probability);
      sums.set(null, (sums.get(null) ?? 0) - probability);
    }
    const odds = Array.from(sums, ([entity, sum]) => ({ entity, probability: Math.min(1, Math.max(0, sum)) }));
    return odds.sort((a, b) => b.probability - a.probability);
  }

  /** @param {Mention} mention */
  isDoubtful(mention) {
    return (
      mention.status === "unsure" || (isOffered(mention) && Boolean(this.#suggestion?.links.get(mention.id)?.doubtful))
    );
  }

  /** The lowest number that no entity has and that no suggested one may want back. */
  freeNumber() {
    const taken = new Set(Array.from(this.entities.values(), ({ number }) => number));
    let number = (this.#suggestion?.entities.length ?? 0) + 1;
    while (taken.has(number)) number += 1;
    return number;
  }

  /**
   * A suggested mention goes wherever the antecedent on which it hangs has gone: its likeliest in the model's chain
   * that is still in some entity, or else the nearest.
   * @param {Labelling} labelling
   */
  #place(labelling) {
    /** @type {Map<string, Entity>} */
    const nearest = new Map();
    for (const mention of this.mentions) {
      const chain = this.#suggestion?.mentions.get(mention.id)?.entity;
      if (chain && mention.status === "suggested") {
        const followed = this.#suggestion?.links
          .get(mention.id)
          ?.hangsOn.map((id) => this.byId.get(id)?.entity)
          .find(Boolean);
        mention.entity = followed ??
          nearest.get(chain.id) ??
          this.entities.get(chain.id) ?? { ...chain, mentions: [], isSaved: false };
        this.entities.set(mention.entity.id, mention.entity);
      } else {
        mention.entity = this.entities.get(labelling.mentions.get(mention.id)?.entity ?? "") ?? null;
      }
      mention.entity?.mentions.push(mention);
      if (chain && mention.entity) nearest.set(chain.id, mention.entity);
    }
  }

  /** A suggested entity gives way if its number was taken while no suggestion was on screen, and then keeps its new one. */
  #number() {
    const taken = new Set([...this.entities.values()].filter(({ isSaved }) => isSaved).map(({ number }) => number));
    const suggested = this.#suggestion?.entities ?? [];
    let free = 1;
    const wanted = new Set(suggested.map(({ number }) => number));
    for (const chain of suggested) {
      const entity = this.entities.get(chain.id);
      if (!entity || entity.isSaved || !taken.has(entity.number)) continue;
      while (taken.has(free) || wanted.has(free)) free += 1;
      chain.number = entity.number = free++;
    }
  }
}

/** Whether the person has said nothing about it. @type {(mention: Mention) => boolean} */
export const isOffered = ({ status }) => status === "suggested" || status === "proposed";

/** Whether no earlier mention is in its entity. @type {(mention: Mention) => boolean} */
export const opensEntity = (mention) => !mention.entity || mention.entity.mentions[0] === mention;

/** @type {(labelling: Labelling, offer: Required<Offer>) => Mention[]} */
function gather(labelling, { proposals, suggestion, settledUntil }) {
  /** @type {Map<string, Mention>} */
  const mentions = new Map();
  /** @type {(span: Span, status: Status) => void} */
  const add = (span, status) => {
    const id = spanId(span);
    mentions.set(id, { id, span, status: labelling.dropped.has(id) ? "dropped" : status, entity: null });
  };
  const nearlyTaken = Array.from(suggestion?.links.values() ?? [], ({ span }) => span);
  for (const span of [...proposals, ...nearlyTaken]) if (span[1] > settledUntil) add(span, "proposed");
  for (const { span } of suggestion?.mentions.values() ?? []) if (span[1] > settledUntil) add(span, "suggested");
  for (const { span, entity, state } of labelling.mentions.values()) {
    if (state === "not_referring") add(span, "dropped");
    else if (state || entity) add(span, state ?? "linked");
    else if (!mentions.has(spanId(span))) add(span, "proposed");
  }
  return [...mentions.values()].sort((a, b) => inTextOrder(a.span, b.span));
}

/**
 * @param {Mention[]} sorted
 * @param {Labelling} labelling
 */
function withoutCrossing(sorted, labelling) {
  const rankOf = (/** @type {Mention} */ { id, status }) =>
    status === "proposed" && labelling.mentions.has(id) ? RANKS.added : RANKS[status];
  const hidden = new Set();
  /** @type {Mention[]} */
  let open = [];
  for (const mention of sorted) {
    open = open.filter((other) => other.span[1] > mention.span[0] && !hidden.has(other));
    const crossed = open.filter(({ span }) => cross(span, mention.span));
    const rank = rankOf(mention);
    if (rank < RANKS.added && crossed.some((other) => rankOf(other) >= rank)) hidden.add(mention);
    else for (const other of crossed) if (rankOf(other) < rank) hidden.add(other);
    open.push(mention);
  }
  return sorted.filter((mention) => !hidden.has(mention));
}
