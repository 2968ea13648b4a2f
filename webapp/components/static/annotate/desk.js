// The Annotate page: three ways to change one labelling, around one feed of documents.

import { post } from "../api.js";
import { button, el, fill, placeDesk } from "../dom.js";
import { Dialog } from "../input/dialog.js";
import { commandButton, isModifier, listen, perform } from "../input/keyboard.js";
import { command, keyList } from "../input/keymap.js";
import { ByMention } from "./by_mention.js";
import { ByPair } from "./by_pair.js";
import { Feed } from "./feed.js";
import { Heading, MODE_NAMES, MODES } from "./heading.js";
import { NoteBox } from "./notes.js";
import { Outbox } from "./outbox.js";

/** @import { Command } from "../input/keyboard.js" */
/** @import { Task } from "./task.js" */
/** @typedef {keyof MODES} Mode */
/** @typedef {{project: number, account: number, owner: string, assisted: boolean}} Page */
/**
 * One document in one way of labelling.
 * @typedef {object} Screen
 * @property {HTMLElement} element
 * @property {HTMLElement} side The column beside the text.
 * @property {(fromEnd: boolean) => void} open
 * @property {() => void} refresh
 * @property {() => {words: string, share: number}} place
 * @property {(name: string) => boolean} press
 * @property {() => Command[]} commands
 * @property {() => boolean} back Returns whether there was a step to go back within the document.
 * @property {() => void} [finish]
 * @property {() => string} [finishLabel]
 */

const FLAG_QUESTION = "Why do you flag this document?";

export class Desk {
  /** @type {Screen | undefined} */
  screen;
  /** @type {WeakMap<Task, Screen>} */
  #screens = new WeakMap();
  #heading = new Heading(this);
  #body = el("div", { class: "cd-body" });
  #dialog = new Dialog();
  #guidelines = el("div");
  #aside = el("details", { class: "cd-guidelines", open: "" }, el("summary", {}, "Guidelines"), this.#guidelines);
  #note = new NoteBox("Note on the document", "A note on the document (T)", () => this.#saveNote());
  #before = el("div", { class: "cd-row" });
  #after = el("div", { class: "cd-row" });
  #footer = el("div", { class: "cd-footer" }, this.#before, this.#note.element, this.#after);

  /** @param {Page} page */
  constructor({ project, account, owner, assisted }) {
    this.owner = owner;
    /** @type {Feed} */
    this.feed = new Feed(
      (request) => post(`/projects/${project}/exchange`, { account, ...request }),
      new Outbox(owner),
      this,
    );
    const lastAnywhere = assisted ? "document" : localStorage.getItem("corefdesk:mode")?.toLowerCase();
    /** @type {Mode} */
    this.mode = asMode(localStorage.getItem(`corefdesk:mode:${owner}`)) ?? asMode(lastAnywhere) ?? "pair";
    this.element = el(
      "div",
      { class: "cd-desk cd-annotate" },
      this.#heading.element,
      this.#body,
      this.#footer,
      this.#dialog.element,
    );
    window.addEventListener("beforeunload", (event) => this.feed.outbox.isDurable || event.preventDefault());
  }

  get kinds() {
    return this.feed.news?.settings.kinds ?? [];
  }

  get offersHelp() {
    const settings = this.feed.news?.settings;
    return Boolean(settings?.hints || (settings?.assisted && this.mode === "document"));
  }

  get showsHelp() {
    return this.offersHelp && localStorage.getItem(`corefdesk:hints:${this.owner}`) !== "off";
  }

  modeName() {
    return this.mode;
  }

  /** @param {Task} task */
  keysLeft(task) {
    return (this.mode === "pair" ? ByPair : ByMention).keysLeft(task);
  }

  /** Show what the address names, and otherwise carry on. */
  enter() {
    const address = new URLSearchParams(location.search);
    const [mode, named] = [asMode(address.get("by")) ?? this.mode, address.get("document")];
    const id = named && /^[1-9]\d{0,8}$/.test(named) ? Number(named) : null;
    if (named && !id) this.feed.notices.push("This link names no document, so here is your next one.");
    this.feed.isActive = true;
    if (this.feed.task && mode === this.mode && (id ?? this.feed.task.id) === this.feed.task.id) {
      this.#writeAddress();
      this.refresh();
      this.feed.sync(true);
    } else {
      this.mode = mode;
      this.feed.open(id);
    }
  }

  /** The page is left. What waits is still sent. */
  exit() {
    this.feed.isActive = false;
    this.#dialog.close();
  }

  /** @param {string} name */
  press(name) {
    if (isModifier(name)) return false;
    if (this.#dialog.isOpen) return this.#dialog.press(name);
    return (
      this.screen?.press(name) ||
      perform(
        Object.values(this.commands()).filter((other) => other !== undefined),
        name,
      )
    );
  }

  /** Those that every way of labelling has. */
  commands() {
    const { screen } = this;
    return {
      finish: screen?.finish && command("finish", () => screen.finish?.(), { label: screen.finishLabel?.() }),
      back: command("back", () => screen?.back() || this.leave("previous")),
      note: screen && command("note", () => this.#note.element.focus()),
      skip: screen && command("skip", () => this.#setAside(null)),
      flag: screen && command("flag", () => this.#askWhy()),
      mode: command("mode", () => this.switchTo(MODE_NAMES[(MODE_NAMES.indexOf(this.mode) + 1) % MODE_NAMES.length])),
      hints: this.offersHelp ? command("hints", () => this.#toggleHelp(), { isOn: this.showsHelp }) : undefined,
      help: command("help", () => this.#showKeys()),
    };
  }

  /** @param {"next" | "previous"} direction */
  leave(direction = "next") {
    this.#saveNote();
    this.feed[direction]();
  }

  /** @param {Mode} mode */
  switchTo(mode) {
    this.mode = mode;
    localStorage.setItem(`corefdesk:mode:${this.owner}`, mode);
    localStorage.setItem("corefdesk:mode", MODES[mode]);
    this.feed.reopen();
  }

  /**
   * @param {Task | undefined} task
   * @param {boolean} fromEnd
   */
  show(task, fromEnd) {
    this.#dialog.close(FLAG_QUESTION);
    this.screen =
      task &&
      (this.#screens.get(task) ??
        (this.mode === "pair" ? new ByPair(this, task) : new ByMention(this, task, this.mode === "anaphor")));
    this.#note.element.hidden = !task;
    if (task && this.screen) {
      task.wasShown = true;
      this.#screens.set(task, this.screen);
      this.screen.side.append(this.#aside);
      fill(this.#body, this.screen.element);
    } else {
      fill(
        this.#body,
        this.feed.isExhausted ? this.#nothingLeft() : el("div", { class: "cd-notice" }, "Fetching the next document…"),
      );
    }
    this.#writeAddress();
    this.#describe();
    this.screen?.open(fromEnd);
  }

  refresh() {
    this.#describe();
    this.screen?.refresh();
  }

  showPlace() {
    const { finish } = this.commands();
    this.#heading.showPlace(this.screen?.place());
    fill(this.#after, finish && commandButton(finish, "cd-primary"));
  }

  showStatus() {
    this.#heading.showStatus();
  }

  /** All that changes with the document or the settings. */
  #describe() {
    const { task } = this.feed;
    const { back, skip, flag, help } = this.commands();
    this.#heading.show(task);
    this.showPlace();
    fill(
      this.#before,
      [back, skip, flag, help].map((action) => action && commandButton(action)),
    );
    if (!task) return;
    this.#note.show(`${this.owner}:document:${task.id}`, task.fold.note);
    if (this.#guidelines.dataset.html !== task.record.guidelines)
      this.#guidelines.innerHTML = this.#guidelines.dataset.html = task.record.guidelines;
  }

  #nothingLeft() {
    const count = this.mode === "pair" && this.feed.news?.without_pairs;
    if (!count) return el("div", { class: "cd-notice" }, whyNothingIsLeft(this.feed.news?.rounds ?? []));
    const words = `There is nothing left for you to label by pair. ${count === 1 ? "1 document has" : `${count.toLocaleString("en")} documents have`} no proposed pair. `;
    return el(
      "div",
      { class: "cd-notice" },
      words,
      button("Label by document", "", () => this.switchTo("document")),
    );
  }

  #writeAddress() {
    if (!this.feed.isActive) return;
    const address = new URL(location.href);
    address.searchParams.set("by", this.mode);
    if (this.feed.documentId) address.searchParams.set("document", `${this.feed.documentId}`);
    else address.searchParams.delete("document");
    history.replaceState(history.state, "", address);
  }

  #saveNote() {
    this.feed.task?.setNote(this.#note.take());
  }

  #toggleHelp() {
    localStorage.setItem(`corefdesk:hints:${this.owner}`, this.showsHelp ? "off" : "on");
    this.refresh();
  }

  /** @param {string | null} reason */
  #setAside(reason) {
    this.#saveNote();
    this.feed.task?.setAside(reason);
    this.leave();
  }

  #askWhy() {
    const reasons = Object.entries(this.feed.news?.settings.flag_reasons ?? {}).map(([reason, label], n) => ({
      label,
      shown: `${n + 1}`,
      keys: [`${n + 1}`],
      run: () => this.#setAside(reason),
    }));
    const buttons = reasons.map((reason) => commandButton(reason));
    const about = "The admin sees the flag with your note on the document, and you go on to the next one.";
    const content = [el("div", { class: "cd-choices" }, buttons), el("div", { class: "cd-prompt" }, about)];
    this.#dialog.open(FLAG_QUESTION, content, reasons);
  }

  #showKeys() {
    const shared = Object.values(this.commands()).filter((other) => other !== undefined);
    this.#dialog.open(`Keys for labelling by ${this.mode}`, [keyList([...(this.screen?.commands() ?? []), ...shared])]);
  }
}

/** @param {string | null | undefined} name */
function asMode(name) {
  return MODE_NAMES.find((mode) => mode === name);
}

/** @type {Map<string, Desk>} Streamlit mounts the component again after a reconnection. A desk outlives that. */
const desks = new Map();

/** @param {{data: Page, parent: HTMLElement}} component */
export function mount({ data, parent }) {
  const desk = desks.get(data.owner) ?? new Desk(data);
  desks.set(data.owner, desk);
  const takeAway = placeDesk(parent, desk.element);
  desk.enter();
  const stopListening = listen((name) => desk.press(name));
  return () => {
    stopListening();
    desk.exit();
    takeAway();
  };
}

/** @param {string[]} rounds The open ones that this person is in. */
function whyNothingIsLeft(rounds) {
  if (!rounds.length) return "There is nothing left for you to label. New work will appear here.";
  const names = new Intl.ListFormat("en").format(rounds.map((name) => `“${name}”`));
  const [noun, pronoun] = rounds.length === 1 ? ["round", "it"] : ["rounds", "them"];
  return (
    `There is nothing left for you to label in the ${noun} ${names}. ` +
    `You get no other documents from the queue until an admin closes ${pronoun}. New work will appear here.`
  );
}
