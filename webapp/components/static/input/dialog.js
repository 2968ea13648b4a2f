// A box over a desk. The browser keeps Tab and clicks inside it, and gives the focus back when it closes.

import { el, fill } from "../dom.js";
import { commandButton, perform } from "./keyboard.js";
import { command } from "./keymap.js";

/** @import { Command } from "./keyboard.js" */

export class Dialog {
  element = el("dialog", { class: "cd-dialog", tabindex: -1 });
  /** @type {Command[]} */
  #commands = [];

  get isOpen() {
    return this.element.open;
  }

  /**
   * @param {string} title
   * @param {Node[]} content
   * @param {Command[]} commands Those that work while it is open.
   */
  open(title, content, commands = []) {
    const close = command("cancel", () => this.close(), { label: "Close" });
    const gap = el("span", { class: "cd-gap" });
    this.#commands = [...commands, close, command("help", close.run)];
    fill(this.element, el("div", { class: "cd-row" }, el("strong", {}, title), gap, commandButton(close)), content);
    this.element.setAttribute("aria-label", title);
    this.element.showModal();
    this.element.focus();
  }

  /** Does nothing if a `title` is given and another is shown. @param {string} [title] */
  close(title) {
    if (title && title !== this.element.getAttribute("aria-label")) return;
    this.element.close();
    fill(this.element);
  }

  /** Returns whether the key is kept from the page behind. Arrows still scroll. @param {string} name */
  press(name) {
    return perform(this.#commands, name) || /^(.|enter)$/.test(name);
  }
}
