// The Adjudicate page's desk for one document. It talks to the server itself, and tells Streamlit when to go on.

import { post } from "../api.js";
import { el, fill, placeDesk } from "../dom.js";
import { Dialog } from "../input/dialog.js";
import { commandButton, listen, perform } from "../input/keyboard.js";
import { command, keyList } from "../input/keymap.js";
import { DocumentDecision } from "./document.js";
import { Footer } from "./footer.js";
import { PairDecisions } from "./pairs.js";

/** @import { Source } from "../text/spans.js" */
/** @typedef {Source & {id: number, needsDecision: boolean, notes: [string, string][], reasonRequired: boolean, recentReasons: string[]}} Task */
/** @typedef {{project: number, owner: string, document: number, view: "differences" | "pairs", pair: number | null, hideNames: boolean}} Place */

export class Desk {
  footer = new Footer();
  /** @type {DocumentDecision | PairDecisions | null} */
  #work = null;
  #body = el("div", { class: "cd-body" }, "Loading…");
  #remark = el("span", { class: "cd-gap cd-caption" });
  #help = new Dialog();
  #commands = [
    command("skip", () => this.trigger({ document: this.place.document, next: "skip" }), { label: "Next document", meaning: "Go to the next document in the list without deciding" }),
    command("help", () => this.#showKeys()),
  ];

  /**
   * @param {Place} place
   * @param {(event: {document: number, next: "skip" | "decided" | "chains"}) => void} trigger
   */
  constructor(place, trigger) {
    this.place = place;
    this.trigger = trigger;
    this.owner = place.owner;
    this.pair = place.pair;
    this.route = `/projects/${place.project}/adjudication/${place.document}`;
    const top = el("div", { class: "cd-row cd-tools" }, this.#remark, this.#commands.map((own) => commandButton(own)));
    this.element = el("div", { class: "cd-desk cd-adjudicate", "data-document": place.document }, top, this.#body, this.footer.element, this.#help.element);
  }

  /** @returns {Promise<any>} The task, or null once it has said why there is none. */
  async fetch() {
    try {
      const task = await post(this.route, { view: this.place.view, hide_names: this.place.hideNames });
      this.footer.load(task);
      return task;
    } catch (error) {
      this.footer.say(/** @type {Error} */ (error).message);
      return null;
    }
  }

  async load() {
    const task = await this.fetch();
    if (!task) return;
    this.#work = this.place.view === "pairs" ? new PairDecisions(this, task) : new DocumentDecision(this, task);
    fill(this.#body, this.#work.element);
    fill(this.#remark, this.#work.remark());
    this.#work.draw();
  }

  /**
   * Returns why it was not saved, or null.
   * @param {"chains" | "pairs"} what
   * @param {object} body
   */
  async decide(what, body) {
    try {
      const { outdated } = await post(`${this.route}/${what}`, body);
      return outdated ? { message: `${outdated}`, isOutdated: true } : null;
    } catch (error) {
      return { message: /** @type {Error} */ (error).message, isOutdated: false };
    }
  }

  /** After a decision: to the next document, or to this one's chains if they still need one. */
  goOn(toChains = false) {
    this.#work = null;
    this.footer.say("Saved.", "success");
    this.trigger({ document: this.place.document, next: toChains ? "chains" : "decided" });
  }

  /** @param {string} name */
  press(name) {
    if (this.#help.isOpen) return this.#help.press(name);
    return Boolean(this.#work?.press(name)) || perform([...this.footer.commands, ...this.#commands], name);
  }

  #showKeys() {
    const commands = [...(this.#work?.commands() ?? []), ...this.footer.commands, ...this.#commands];
    this.#help.open("Keys for adjudicating", [keyList(commands)]);
  }
}

/** @param {{data: Place, parent: HTMLElement, trigger: (event: object) => void}} component */
export function mount({ data, parent, trigger }) {
  const desk = new Desk(data, trigger);
  const takeAway = placeDesk(parent, desk.element);
  // After a document is picked from the list, the keys should decide and not type into the list.
  if (document.activeElement?.matches("[role=combobox]")) /** @type {HTMLElement} */ (document.activeElement).blur();
  const stopListening = listen((name) => desk.press(name));
  desk.load();
  return () => {
    stopListening();
    takeAway();
  };
}
