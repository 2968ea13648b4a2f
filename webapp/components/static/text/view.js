// A document with marked spans. Drawing it again touches only what has changed, so a key costs little in a long text.

import { el, fill } from "../dom.js";
import { inTextOrder, lengthOf, sameSpan, spanId, words } from "./spans.js";

/** @import { Source, Span } from "./spans.js" */
/**
 * `badge` is written after the words, and `letter` above them.
 * @typedef {{span: Span, classes: string, badge?: string, letter?: string}} Mark
 */
/** @typedef {{start: number, end: number, element: HTMLElement, marks?: Mark[], pieces: HTMLElement[][]}} Block */

// A longer text is laid out in blocks that end with a line, or failing that with a sentence.
const BLOCK = /[^]{1500,4000}?\n|[^]{3000,}?[.!?]\s+|[^]+/gu;

export class TextView {
  /** @type {Block[]} */
  #blocks = [];

  /** @param {Source} source */
  constructor(source) {
    this.source = source;
    const parts = partsOf(source).map(({ start, end, turn }) => {
      const blocks = blocksOf(source, start, end);
      this.#blocks.push(...blocks);
      const speaker = turn && el("div", { class: "cd-speaker" }, turn.speaker);
      return el(
        "div",
        { class: turn && "cd-turn" },
        speaker,
        blocks.map(({ element }) => element),
      );
    });
    /** It scrolls. Each mark in it has its span in `data-span`. */
    this.element = el("div", { class: "cd-page" }, el("div", { class: "cd-text" }, parts));
  }

  /**
   * Marks may nest, and one that crosses another is drawn in pieces.
   * @param {Mark[]} marks
   */
  draw(marks) {
    const sorted = marks.toSorted((a, b) => inTextOrder(a.span, b.span));
    /** @type {Mark[]} */
    let inside = [];
    let next = 0;
    for (const block of this.#blocks) {
      inside = [...inside];
      while (next < sorted.length && sorted[next].span[0] < block.end) inside.push(sorted[next++]);
      inside = inside.filter(({ span }) => span[1] > block.start);
      const before = block.marks;
      const keepsSpans =
        before?.length === inside.length && inside.every(({ span }, n) => sameSpan(span, before[n].span));
      if (!keepsSpans) build(this.source, block, inside);
      for (const [n, mark] of inside.entries()) {
        if (!keepsSpans || !looksAlike(mark, before[n])) dress(block, block.pieces[n], mark);
      }
      block.marks = inside;
    }
  }

  /**
   * Scroll the text, and nothing around it, so that the first element that matches is in sight with what precedes it.
   * @param {string} selector
   */
  reveal(selector) {
    const inner = this.element.querySelector(selector)?.getBoundingClientRect();
    const outer = this.element.getBoundingClientRect();
    if (inner && (inner.top < outer.top || inner.bottom > outer.bottom - inner.height / 2)) {
      this.element.scrollTop += inner.top - outer.top - outer.height * 0.6;
    }
  }

  /**
   * The innermost mark under the pointer.
   * @param {Event} event
   */
  clickedSpan(event) {
    const id = /** @type {Element} */ (event.target).closest("[data-span]")?.getAttribute("data-span");
    return id ? /** @type {Span} */ (id.split("-").map(Number)) : null;
  }

  /**
   * The mouse selection without white space at its ends.
   * @returns {Span | null}
   */
  selectedSpan() {
    const selection = window.getSelection();
    if (!selection?.rangeCount || selection.isCollapsed) return null;
    const range = selection.getRangeAt(0);
    const all = [...this.element.querySelectorAll("[data-start]")];
    const segments = all.filter(({ firstChild }) => firstChild && range.intersectsNode(firstChild));
    if (!segments.length) return null;
    /** @type {(segment: Element, container: Node, position: number, otherwise: number) => number} */
    const offset = (segment, container, position, otherwise) => {
      const before = `${segment.textContent}`.slice(0, segment.firstChild === container ? position : otherwise);
      return Number(segment.getAttribute("data-start")) + Array.from(before).length;
    };
    const start = offset(segments[0], range.startContainer, range.startOffset, 0);
    const end = offset(segments[segments.length - 1], range.endContainer, range.endOffset, Infinity);
    const text = words(this.source, [start, end]);
    if (!text.trim()) return null;
    return [start + text.length - text.trimStart().length, end - text.length + text.trimEnd().length];
  }
}

/**
 * The turns, and any words between them.
 * @param {Source} source
 */
function partsOf(source) {
  /** @type {{start: number, end: number, turn?: Source["turns"][0]}[]} */
  const parts = [];
  let position = 0;
  /** @param {number} end */
  const fillTo = (end) => words(source, [position, end]).trim() && parts.push({ start: position, end });
  for (const turn of source.turns) {
    fillTo(turn.start);
    parts.push({ start: turn.start, end: turn.end, turn });
    position = turn.end;
  }
  fillTo(lengthOf(source));
  return parts;
}

/** @type {(source: Source, start: number, end: number) => Block[]} */
function blocksOf(source, start, end) {
  let position = start;
  return Array.from(words(source, [start, end]).matchAll(BLOCK), ([text]) => {
    const element = el("div", { class: "cd-words", dir: "auto" });
    return { start: position, end: (position += Array.from(text).length), element, pieces: [] };
  });
}

/** @type {(source: Source, block: Block, marks: Mark[]) => void} */
function build(source, block, marks) {
  const edges = marks.flatMap(({ span }) => span).filter((edge) => edge > block.start && edge < block.end);
  const cuts = [...new Set([block.start, ...edges, block.end])].sort((a, b) => a - b);
  /** @type {{n: number, element: HTMLElement}[]} */
  const open = [];
  /** @type {number[]} */
  let active = [];
  let next = 0;
  fill(block.element);
  block.pieces = marks.map(() => []);
  for (const [index, from] of cuts.slice(0, -1).entries()) {
    while (next < marks.length && marks[next].span[0] <= from) active.push(next++);
    active = active.filter((n) => marks[n].span[1] > from);
    const changed = open.findIndex(({ n }, depth) => n !== active[depth]);
    if (changed >= 0) open.length = changed;
    for (const n of active.slice(open.length)) {
      const element = el("mark", { "data-span": spanId(marks[n].span) });
      (open.at(-1)?.element ?? block.element).append(element);
      open.push({ n, element });
      block.pieces[n].push(element);
    }
    (open.at(-1)?.element ?? block.element).append(
      el("span", { "data-start": from }, words(source, [from, cuts[index + 1]])),
    );
  }
}

/** @type {(a: Mark, b: Mark) => boolean} */
const looksAlike = (a, b) => a.classes === b.classes && a.badge === b.badge && a.letter === b.letter;

/** @type {(block: Block, pieces: HTMLElement[], mark: Mark) => void} */
function dress(block, pieces, { span, classes, badge, letter }) {
  for (const [n, piece] of pieces.entries()) {
    piece.className = classes;
    delete piece.dataset.badge;
    delete piece.dataset.letter;
    if (badge && n === pieces.length - 1 && span[1] <= block.end) piece.dataset.badge = badge;
    if (letter && n === 0 && span[0] >= block.start) piece.dataset.letter = letter;
  }
}
