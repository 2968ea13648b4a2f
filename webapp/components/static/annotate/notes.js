// A box for a note. What is typed outlasts a reload even before it is saved.

import { el } from "../dom.js";

export class NoteBox {
  #draftKey = "";

  /**
   * @param {string} label
   * @param {string} placeholder
   * @param {() => void} onDone Follows Enter, Esc or a click elsewhere.
   */
  constructor(label, placeholder, onDone) {
    /** @type {HTMLInputElement} */
    this.element = el("input", {
      class: "cd-input",
      maxlength: 5000,
      placeholder,
      "aria-label": label,
      oninput: () => localStorage.setItem(this.#draftKey, this.element.value),
      onkeydown: (/** @type {KeyboardEvent} */ event) =>
        ["Enter", "Escape"].includes(event.key) && !event.isComposing && this.element.blur(),
      onblur: onDone,
    });
  }

  /** Show the note of the thing that `name` stands for. @type {(name: string, saved: string) => void} */
  show = (name, saved) => {
    this.#draftKey = `corefdesk:note:${name}`;
    this.element.value = localStorage.getItem(this.#draftKey) ?? saved;
  };

  /** The text, for a caller that saves it. */
  take() {
    localStorage.removeItem(this.#draftKey);
    return this.element.value;
  }
}
