// Drawing a document with marked spans. Offsets count code points, as on the server; strings here count UTF-16 units.

import { el } from "./dom.js";

const unitTables = new WeakMap();

function units(task) {
  if (!unitTables.has(task)) {
    const table = [0];
    for (const character of task.text) table.push(table.at(-1) + character.length);
    unitTables.set(task, table);
  }
  return unitTables.get(task);
}

export const words = (task, [start, end]) => task.text.slice(units(task)[start], units(task)[end]);

export const inTextOrder = (a, b) => a[0] - b[0] || b[1] - a[1];

/** The class that colours an entity. Its number is always shown too, as colours repeat and not everyone sees them. */
export const colour = (number) => `cd-colour-${number % 8}`;

/** Each mark is {span, attributes, badge}. Marks may nest, and one that crosses another is drawn in pieces. */
export function drawText(task, marks) {
  const sorted = marks.toSorted((a, b) => inTextOrder(a.span, b.span));
  const draw = ({ start, end, speaker, isTurn }) => {
    const inside = sorted.filter(({ span }) => span[0] < end && span[1] > start);
    const text = drawBlock(task, start, end, inside);
    return isTurn ? el("div", { class: "cd-turn" }, el("div", { class: "cd-speaker" }, speaker), text) : text;
  };
  return el("div", { class: "cd-text" }, blocks(task).map(draw));
}

/** The turns, and any words between them. */
function blocks(task) {
  const found = [];
  let position = 0;
  const fillTo = (end) => words(task, [position, end]).trim() && found.push({ start: position, end });
  for (const turn of task.turns) {
    fillTo(turn.start);
    found.push({ ...turn, isTurn: true });
    position = turn.end;
  }
  fillTo(units(task).length - 1);
  return found;
}

function drawBlock(task, start, end, marks) {
  const block = el("div", { class: "cd-words", dir: "auto" });
  const edges = marks.flatMap(({ span }) => span).filter((edge) => edge > start && edge < end);
  const cuts = [...new Set([start, ...edges, end])].sort((a, b) => a - b);
  const open = [];
  let active = [];
  let next = 0;
  for (const [index, from] of cuts.slice(0, -1).entries()) {
    const to = cuts[index + 1];
    while (next < marks.length && marks[next].span[0] <= from) active.push(marks[next++]);
    active = active.filter(({ span }) => span[1] > from);
    const changed = open.findIndex(({ mark }, depth) => mark !== active[depth]);
    if (changed >= 0) open.length = changed;
    for (const mark of active.slice(open.length)) {
      const element = el("mark", mark.attributes);
      (open.at(-1)?.element ?? block).append(element);
      open.push({ mark, element });
    }
    (open.at(-1)?.element ?? block).append(el("span", { "data-start": from }, words(task, [from, to])));
    for (const { mark, element } of open) if (mark.badge && mark.span[1] === to) element.dataset.badge = mark.badge;
  }
  return block;
}

/** Scroll `root`, and nothing around it, so that the element is in sight. */
export function reveal(root, element) {
  if (!element) return;
  const [outer, inner] = [root.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) root.scrollTop += inner.top - outer.top - outer.height * 0.7;
}

/** The mouse selection inside `root` without white space at its ends, or null. */
export function selectedSpan(root, task) {
  const selection = window.getSelection();
  if (!selection.rangeCount || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const segments = [...root.querySelectorAll("[data-start]")].filter((node) => range.intersectsNode(node.firstChild));
  if (!segments.length) return null;
  const offset = (segment, container, position, otherwise) => {
    const before = segment.textContent.slice(0, segment.firstChild === container ? position : otherwise);
    return Number(segment.dataset.start) + Array.from(before).length;
  };
  const start = offset(segments[0], range.startContainer, range.startOffset, 0);
  const end = offset(segments.at(-1), range.endContainer, range.endOffset, Infinity);
  const text = words(task, [start, end]);
  if (!text.trim()) return null;
  return [start + text.length - text.trimStart().length, end - text.length + text.trimEnd().length];
}
