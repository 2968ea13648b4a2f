// A document's mentions and chains as a value. Every edit returns a new one, which makes undo a matter of keeping them.

import { inTextOrder } from "./text.js";

export const sameSpan = (a, b) => Boolean(a && b) && a[0] === b[0] && a[1] === b[1];
const cross = (a, b) => a[0] < b[0] && b[0] < a[1] && a[1] < b[1];

export class Chains {
  /** `mentions` are {span, chain}, where `chain` is a number or null; `kinds` maps numbers to kinds. */
  constructor(mentions, kinds) {
    this.mentions = mentions.toSorted((a, b) => inTextOrder(a.span, b.span));
    this.numbers = [...new Set(mentions.map(({ chain }) => chain).filter(Boolean))].sort((a, b) => a - b);
    this.kinds = Object.fromEntries(this.numbers.map((number) => [number, kinds[number]]));
  }

  static fromRecords(records) {
    const first = (record) => record.mentions.toSorted(inTextOrder)[0];
    const mentions = [];
    const kinds = {};
    let count = 0;
    for (const record of records.toSorted((a, b) => inTextOrder(first(a), first(b)))) {
      const chain = record.mentions.length > 1 || record.kind ? ++count : null;
      kinds[chain] = record.kind;
      mentions.push(...record.mentions.map((span) => ({ span, chain })));
    }
    return new Chains(mentions, kinds);
  }

  toRecords() {
    const linked = this.numbers.map((number) => ({ kind: this.kinds[number], mentions: this.spansOf(number) }));
    return [...linked, ...this.spansOf(null).map((span) => ({ mentions: [span] }))];
  }

  find(span) {
    return this.mentions.find((mention) => sameSpan(mention.span, span));
  }

  spansOf(number) {
    return this.mentions.filter(({ chain }) => chain === number).map(({ span }) => span);
  }

  /** Why there can be no mention at `span`, if it took the place of the one at `replaced`; or null. */
  objection(span, replaced) {
    const others = this.mentions.filter((mention) => !sameSpan(mention.span, replaced));
    if (others.some((other) => sameSpan(other.span, span))) return "There is already a mention there.";
    const crosses = others.some((other) => cross(other.span, span) || cross(span, other.span));
    return crosses ? "Mentions may nest, but they cannot cross. Resize or delete the other one first." : null;
  }

  add(span) {
    return new Chains([...this.mentions, { span, chain: null }], this.kinds);
  }

  remove(span) {
    return new Chains(this.mentions.filter((mention) => !sameSpan(mention.span, span)), this.kinds);
  }

  resize(span, resized) {
    return this.#change((mention) => sameSpan(mention.span, span), { span: resized });
  }

  /** Put one mention in a chain, or with null in none. */
  move(span, number) {
    return this.#change((mention) => sameSpan(mention.span, span), { chain: number });
  }

  startChain(span) {
    return this.move(span, this.#freeNumber());
  }

  /** Put the mention's whole chain into another. */
  merge(span, number) {
    const { chain } = this.find(span);
    if (chain === null) return this.move(span, number);
    const kinds = { ...this.kinds, [number]: this.kinds[number] ?? this.kinds[chain] };
    return this.#change((mention) => mention.chain === chain, { chain: number }, kinds);
  }

  /** Make a new chain of this mention and the later ones of its chain. */
  split(span) {
    const { chain } = this.find(span);
    if (chain === null) return this.startChain(span);
    const number = this.#freeNumber();
    const isLater = (mention) => mention.chain === chain && inTextOrder(mention.span, span) >= 0;
    return this.#change(isLater, { chain: number }, { ...this.kinds, [number]: this.kinds[chain] });
  }

  /** Mark the mention's chain; marking it the same way again clears the mark. */
  mark(span, kind) {
    const { chain } = this.find(span);
    if (chain === null) return this.startChain(span).mark(span, kind);
    return new Chains(this.mentions, { ...this.kinds, [chain]: this.kinds[chain] === kind ? undefined : kind });
  }

  #freeNumber() {
    let number = 1;
    while (this.numbers.includes(number)) number += 1;
    return number;
  }

  #change(isAffected, change, kinds = this.kinds) {
    return new Chains(this.mentions.map((mention) => (isAffected(mention) ? { ...mention, ...change } : mention)), kinds);
  }
}
