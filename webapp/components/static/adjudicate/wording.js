// The sentences and lists that both ways of deciding show.

import { el } from "../dom.js";
import { words } from "../text/spans.js";

/** @import { Child } from "../dom.js" */
/** @import { Source, Span } from "../text/spans.js" */
/** @typedef {{by: string, reason: string, time: string, pair?: [Span, Span], label?: number, standing?: string}} Decision */

const LONGEST_QUOTE = 48;

/** @type {(source: Source, span: Span) => string} */
export function quoted(source, span) {
  const letters = Array.from(words(source, span));
  return `“${letters.length > LONGEST_QUOTE ? `${letters.slice(0, LONGEST_QUOTE - 1).join("")}…` : letters.join("")}”`;
}

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export const yesOrNo = (/** @type {number | null | undefined} */ label) => (label ? "yes" : "no");

/** @type {(source: Source, pair: [Span, Span]) => string} */
export const pairWords = (source, [mention, anaphor]) => `${quoted(source, anaphor)} → ${quoted(source, mention)}`;

/** @param {Decision} decision */
export function byWhom({ by, time, reason }) {
  return `by ${by} on ${time.slice(0, 10)} at ${time.slice(11, 16)} UTC${reason ? `. Reason: ${reason}` : ", with no reason given."}`;
}

/** A part of the side column, or nothing if it has no lines. @type {(title: string, lines: Child[]) => Child} */
export function section(title, lines) {
  return lines.length > 0 && el("div", { class: "cd-section" }, el("div", { class: "cd-caption" }, title), lines.map((line) => el("div", { class: "cd-words" }, line)));
}

/** @param {{notes: [string, string][]}} task */
export const notesSection = ({ notes }) => section("Notes on the document", notes.map(([name, note]) => `${name}: ${note}`));
