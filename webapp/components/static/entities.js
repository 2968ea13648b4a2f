// What an annotator's answers so far imply for the next anaphor.

const name = (span) => span.join("-");

/** A document's pairs in groups that share an anaphor. They arrive ordered by anaphor. */
export function byAnaphor(pairs) {
  const groups = new Map();
  for (const pair of pairs) {
    if (!groups.has(name(pair.anaphor))) groups.set(name(pair.anaphor), []);
    groups.get(name(pair.anaphor)).push(pair);
  }
  return [...groups.values()];
}

/**
 * The entities that the anaphor of `group` may join, nearest first, each with its `pairs` and known `mentions`.
 * `implied` lists the pairs that other answers settle, each with its answer.
 */
export function choicesFor(pairs, group) {
  const others = pairs.filter((pair) => !group.includes(pair));
  const members = new Map();
  const entityOf = (span) => members.get(name(span)) ?? members.set(name(span), [span]).get(name(span));
  for (const pair of others.filter(({ answer }) => answer === "yes")) {
    const [kept, merged] = [entityOf(pair.mention), entityOf(pair.anaphor)].sort((a, b) => b.length - a.length);
    if (kept === merged) continue;
    kept.push(...merged);
    for (const span of merged) members.set(name(span), kept);
  }
  const notReferring = new Set(others.filter(({ basis }) => basis === "not_referring").map(({ anaphor }) => name(anaphor)));

  const entities = new Map();
  const implied = [];
  for (const pair of group.toSorted((a, b) => b.mention[1] - a.mention[1] || b.mention[0] - a.mention[0])) {
    const mentions = entityOf(pair.mention);
    if (notReferring.has(name(pair.mention))) implied.push({ pair, answer: "no" });
    else if (entities.has(mentions)) entities.get(mentions).pairs.push(pair);
    else entities.set(mentions, { number: entities.size + 1, mentions, pairs: [pair] });
  }
  return { entities: [...entities.values()], implied };
}

/** Answers for a group's open pairs if its answered ones, given one at a time, already decide them all; else null. */
export function impliedAnswers({ entities, implied }) {
  const said = (entity) => entity.pairs.find(({ answer }) => answer === "yes" || answer === "no")?.answer;
  if (!entities.every(said)) return null;
  const all = [...implied, ...entities.flatMap((entity) => entity.pairs.map((pair) => ({ pair, answer: said(entity) })))];
  return all.filter(({ pair }) => !pair.answer);
}
