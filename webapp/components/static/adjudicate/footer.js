// What both ways of deciding end with: the reason, the recent reasons, and what the last decision came to.

import { button, el, fill } from "../dom.js";

/** @import { Child } from "../dom.js" */
/** @import { Command } from "../input/keyboard.js" */

const RECENT_SHOWN = 4;

export class Footer {
  #recent = el("div", { class: "cd-row cd-small cd-recent" });
  #buttons = el("div", { class: "cd-row" });
  #message = el("div", { role: "status" });
  #reasons = /** @type {string[]} */ ([]);
  #isRequired = false;
  /** @type {(() => void) | null} The decision that waits for its reason. */
  #waiting = null;
  #input = el("input", {
    class: "cd-input",
    maxlength: 5000,
    "aria-label": "Reason",
    onkeydown: (/** @type {KeyboardEvent} */ event) => this.#onKey(event),
    onblur: () => (this.#waiting = null),
  });

  element = el("div", { class: "cd-ending" }, this.#message, el("div", { class: "cd-footer" }, this.#input, this.#buttons), this.#recent);

  /** @type {Command[]} */
  commands = [
    { label: "Reason", shown: "T", keys: ["t"], meaning: "Write a reason; Enter returns", run: () => this.#input.focus() },
    { label: "Recent reason", shown: "Shift+T", keys: ["shift+t"], meaning: "Take your last reason; again for the one before", run: () => this.#nextRecent() },
  ];

  get reason() {
    return this.#input.value.trim();
  }

  set reason(text) {
    this.#input.value = text;
  }

  /** @param {{reasonRequired: boolean, recentReasons: string[]}} task */
  load({ reasonRequired, recentReasons }) {
    this.#reasons = recentReasons;
    this.#isRequired = reasonRequired;
    this.#input.placeholder = `The reason (T to write). ${reasonRequired ? "This campaign requires one." : "It is optional."}`;
    const buttons = recentReasons.slice(0, RECENT_SHOWN).map((text) => button(el("span", { class: "cd-names", title: text }, text), "", () => (this.reason = text)));
    fill(this.#recent, buttons.length > 0 && el("span", { class: "cd-caption" }, el("kbd", {}, "Shift+T"), " Recent reasons"), buttons);
  }

  /** @param {Child[]} buttons */
  showButtons(buttons) {
    fill(this.#buttons, buttons);
  }

  /** @type {(message?: string | null, tone?: "success" | "warning" | "error") => void} */
  say = (message, tone = "error") => fill(this.#message, message && el("div", { class: `cd-notice cd-${tone}` }, message));

  /** Decides at once, or after asking for the reason that the campaign requires. @param {() => void} decide */
  withReason(decide) {
    if (this.reason || !this.#isRequired) return decide();
    this.say("This campaign requires a reason. Write one or press ↓ for a recent one, then press Enter.", "warning");
    this.#input.focus();
    this.#waiting = decide;
  }

  #nextRecent() {
    if (this.#reasons.length) this.reason = this.#reasons[(this.#reasons.indexOf(this.reason) + 1) % this.#reasons.length];
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key === "ArrowDown") this.#nextRecent();
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    const decide = event.key === "Enter" && this.reason ? this.#waiting : null;
    this.#input.blur();
    decide?.();
  }
}
