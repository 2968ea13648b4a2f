// The edit that each of the editor's commands makes. An edit names only what the person has decided by it.

import { newId } from "../ids.js";
import { cross, inTextOrder, sameSpan } from "../text/spans.js";
import { isOffered, opensEntity } from "./draft.js";

/** @import { Span } from "../text/spans.js" */
/** @import { Draft, Entity, Mention } from "./draft.js" */
/** @import { Edit, Placement } from "./labelling.js" */

/** @type {(draft: Draft, kind?: string | null) => Entity} */
const newEntity = (draft, kind = null) => ({
  id: newId(5),
  number: draft.freeNumber(),
  kind,
  mentions: [],
  isSaved: false,
});

/** @type {(placements: Placement[], entity: Entity | null) => Edit} */
function placing(placements, entity) {
  const put = placements.map((placement) => ({ ...placement, entity: entity?.id ?? null }));
  if (!entity || entity.isSaved) return { put };
  return { put, kinds: { [entity.id]: entity.kind }, numbers: { [entity.id]: entity.number } };
}

/** @type {(mention: Pick<Mention, "span">) => Placement} */
const passed = ({ span }) => ({ span, entity: null, state: "passed" });

/** A mention that is moved along with another stays as sure as it was. @type {(mention: Mention) => Placement} */
const carried = ({ span, status }) => ({
  span,
  entity: null,
  state: status === "linked" ? null : status === "unsure" ? status : "passed",
});

/** @type {(mention: Mention, entity: Entity) => Edit} */
export const link = (mention, entity) => placing([passed(mention)], entity);

/** Put the mention into the other's entity, which is made if that stood alone. @type {(draft: Draft, mention: Mention, other: Mention) => Edit} */
export const linkTo = (draft, mention, other) =>
  other.entity ? link(mention, other.entity) : placing([carried(other), passed(mention)], newEntity(draft));

/** The mention as it is shown. @type {(draft: Draft, mention: Mention) => Edit} */
export const accept = (draft, mention) => link(mention, mention.entity ?? newEntity(draft));

/** The mention refers to nothing earlier. @type {(draft: Draft, mention: Mention) => Edit} */
export const startEntity = (draft, mention) =>
  opensEntity(mention) ? accept(draft, mention) : link(mention, newEntity(draft));

/**
 * Give the mention's entity a kind, or with `isNew` start an entity of that kind.
 * @type {(draft: Draft, mention: Mention, kind: string | null, isNew: boolean) => Edit}
 */
export function setKind(draft, mention, kind, isNew) {
  const entity = mention.entity && (!isNew || opensEntity(mention)) ? mention.entity : newEntity(draft);
  return { ...link(mention, entity), kinds: { [entity.id]: kind } };
}

/** @type {(mention: Mention) => Edit} */
export const doubt = ({ span, entity }) => placing([{ span, entity: null, state: "unsure" }], entity);

/** @type {(mention: Mention) => Edit} */
export const drop = ({ span }) => ({ drop: [span] });

/** A mention that waits for its answer. @type {(span: Span) => Edit} */
export const add = (span) => ({ put: [{ span, entity: null, state: null }] });

/**
 * A span that the person only stretched across, unlike one that was offered, need not be remembered.
 * @type {(mention: Mention, span: Span, wasOffered: boolean) => Edit}
 */
export function resize(mention, span, wasOffered) {
  const placement = mention.status === "proposed" ? { span, entity: null, state: null } : { ...carried(mention), span };
  return { ...placing([placement], mention.entity), [wasOffered ? "drop" : "restore"]: [mention.span] };
}

/**
 * Put all of the mention's entity into another. Its suggested mentions follow by themselves, and stay suggestions.
 * @type {(mention: Mention, target: Entity) => Edit}
 */
export function merge(mention, target) {
  const others =
    mention.entity?.mentions.filter((other) => other !== mention && (!isOffered(other) || opensEntity(other))) ?? [];
  const edit = placing([passed(mention), ...others.map(carried)], target);
  return { ...edit, kinds: { [target.id]: target.kind ?? mention.entity?.kind ?? null } };
}

/** Make a new entity of this mention and the later ones of its entity. @type {(draft: Draft, mention: Mention) => Edit} */
export function split(draft, mention) {
  if (!mention.entity || opensEntity(mention)) return accept(draft, mention);
  const later = mention.entity.mentions.filter(({ span }) => inTextOrder(span, mention.span) > 0);
  return placing([passed(mention), ...later.map(carried)], newEntity(draft, mention.entity.kind));
}

/** Every suggestion that is left, as it is shown. @type {(draft: Draft) => Edit} */
export function acceptRest(draft) {
  const rest = draft.mentions.filter(({ status }) => status === "suggested");
  const unsaved = [...draft.entities.values()].filter(({ isSaved }) => !isSaved);
  return {
    put: rest.map((mention) => ({ ...passed(mention), entity: mention.entity?.id ?? null })),
    kinds: Object.fromEntries(unsaved.map(({ id, kind }) => [id, kind])),
    numbers: Object.fromEntries(unsaved.map(({ id, number }) => [id, number])),
  };
}

/**
 * Why there can be no mention at `span`, in place of `replaced` if that is given. What is only offered gives way.
 * @type {(draft: Draft, span: Span, replaced?: Mention) => string | null}
 */
export function objection(draft, span, replaced) {
  const others = draft.mentions.filter((mention) => mention !== replaced && mention.status !== "proposed");
  if (replaced && others.some((other) => sameSpan(other.span, span))) return "There is already a mention there.";
  const crosses = others.some((other) => !isOffered(other) && cross(other.span, span));
  return crosses ? "Mentions may nest, but they cannot cross. Resize or delete the other one first." : null;
}
