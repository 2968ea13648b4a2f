// Undo and redo. Each step holds the edit that reverses it, and where the focus was.

/** @import { Span } from "../text/spans.js" */
/** @import { Edit } from "./labelling.js" */
/** @typedef {{edit: Edit, focus: Span | null}} Step */

export class History {
  /** @type {Record<"undo" | "redo", Step[]>} */
  #steps = { undo: [], redo: [] };

  /** @param {Step} reverse */
  record(reverse) {
    this.#steps.undo.push(reverse);
    this.#steps.redo = [];
  }

  /**
   * Returns the step that was taken, if there was one.
   * @param {"undo" | "redo"} direction
   * @param {(edit: Edit) => Step} apply Gives the step back.
   */
  travel(direction, apply) {
    const step = this.#steps[direction].pop();
    if (step) this.#steps[direction === "undo" ? "redo" : "undo"].push(apply(step.edit));
    return step;
  }
}
