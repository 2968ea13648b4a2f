// Selecting words, adding a mention on them, and moving a mention's edges.

import { LetterEntry } from "../input/codes.js";
import { firstPassing, sameSpan, stretched } from "../text/spans.js";
import * as edits from "./edits.js";

/** @import { Span } from "../text/spans.js" */
/** @import { Editor } from "./editor.js" */

const LETTERED = 200;
const WORDS_BEFORE = 5;
const WORDS_AFTER = 46;

/** Start at the first word of the focus, or stop. @param {Editor} editor */
export function toggleSelection(editor) {
  const { tokens } = editor.source;
  const first = tokens[firstPassing(tokens, ([, end]) => end > (editor.focus?.[0] ?? 0))] ?? tokens.at(-1);
  select(editor, editor.selection ? null : first);
}

/** @type {(editor: Editor, span: Span) => void} */
export function add(editor, span) {
  const status = editor.draft.at(span)?.status;
  if (status && status !== "dropped") editor.moveTo(span);
  else if (!(editor.objection = edits.objection(editor.draft, span))) editor.change(edits.add(span), span);
}

/** @type {(editor: Editor, span: Span) => void} */
export function resize(editor, span) {
  const { mention, material, draft } = editor;
  if (editor.selection) return select(editor, span);
  editor.waitFor(null);
  if (!mention || sameSpan(span, mention.span) || (editor.objection = edits.objection(draft, span, mention))) return;
  const wasOffered =
    material.suggestion?.mentions.has(mention.id) ||
    material.suggestion?.links.has(mention.id) ||
    material.proposals?.some((other) => sameSpan(other, mention.span));
  editor.change(edits.resize(mention, span, Boolean(wasOffered)), span);
}

/**
 * Move the start and the end by whole words, past a mention that is in the way.
 * @type {(editor: Editor, byStart: number, byEnd: number) => void}
 */
export function stretch(editor, byStart, byEnd) {
  const { mention } = editor;
  const next = (/** @type {Span} */ span) => stretched(editor.source.tokens, span, byStart, byEnd);
  const first = mention && next(mention.span);
  if (!first) return;
  /** @type {Span | null} */
  let span = first;
  while (span && !editor.selection && edits.objection(editor.draft, span, mention)) span = next(span);
  resize(editor, span ?? first);
}

/** The letters on the places that the pending command can take. @param {Editor} editor */
export function lettersFor({ pending, mention, draft, selection, source: { tokens } }) {
  const around = mention?.span ?? [0, 0];
  if (pending === "goTo") {
    const others = draft.mentions.map(({ span }) => span).filter((span) => !sameSpan(span, around));
    return new LetterEntry(nearestFirst(selection ? tokens : others, around, LETTERED));
  }
  if (pending !== "resize") return null;
  const first = firstPassing(tokens, ([, end]) => end > around[0]);
  return new LetterEntry(tokens.slice(Math.max(0, first - WORDS_BEFORE), first + WORDS_AFTER));
}

/** @type {(editor: Editor, target: Span | undefined) => void} */
export function onLetter(editor, target) {
  if (!target) return;
  const [start, end] = editor.mention?.span ?? target;
  if (editor.pending === "resize") resize(editor, target[0] < start ? [target[0], end] : [start, target[1]]);
  else if (editor.selection) select(editor, target);
  else editor.moveTo(target);
}

/** @type {(editor: Editor, span: Span | null) => void} */
function select(editor, span) {
  editor.waitFor(null);
  editor.selection = span;
}

/** @type {(spans: Span[], around: Span, limit: number) => Span[]} */
function nearestFirst(spans, [start, end], limit) {
  const middle = firstPassing(spans, (span) => span[0] >= start);
  const distance = (/** @type {Span} */ span) => Math.max(0, start - span[1], span[0] - end);
  const near = spans.slice(Math.max(0, middle - limit), middle + limit);
  return near.sort((a, b) => distance(a) - distance(b)).slice(0, limit);
}
