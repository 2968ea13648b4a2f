// The Annotate page: the three ways of labelling around one feed of documents.

import { ByAnaphor } from "./by_anaphor.js";
import { ByDocument } from "./by_document.js";
import { ByPair } from "./by_pair.js";
import { button, el } from "./dom.js";
import { Feed } from "./feed.js";
import { listen } from "./keys.js";

const NOTICES_SHOWN = 3;

class Desk {
  modes = [new ByPair(this), new ByAnaphor(this), new ByDocument(this)];
  tabs = el("div", { class: "cd-row", role: "group", "aria-label": "Label by" });
  place = el("span", { class: "cd-place" });
  status = el("span", { class: "cd-status", role: "status" });
  notices = el("div", { role: "alert" });
  body = el("div");
  guidelines = el("div", { class: "cd-words" });

  constructor({ project, account, owner, hints, guidelines }) {
    Object.assign(this, { owner, rules: guidelines, offersHints: hints, feed: new Feed(project, account, owner, this) });
    this.mode = this.modes.find(({ title }) => title === localStorage.getItem("corefdesk:mode")) ?? this.modes[0];
    this.aside = el("details", { class: "cd-guidelines", open: "" }, el("summary", {}, "Guidelines"), this.guidelines);
    this.element = el(
      "div",
      { class: "cd-desk" },
      el("div", { class: "cd-row" }, this.tabs, this.place, el("span", { class: "cd-gap" }), this.status),
      this.notices,
      el("div", { class: "cd-columns" }, this.body, this.aside),
    );
    this.#showTabs();
    window.addEventListener("beforeunload", (event) => this.feed.outbox.isDurable || event.preventDefault());
  }

  get editing() {
    return this.mode.editing;
  }

  get showsHints() {
    return this.offersHints && localStorage.getItem("corefdesk:hints") !== "off";
  }

  keysLeft(task) {
    return this.mode.keysLeft(task);
  }

  press(name) {
    if (name === "v") this.#switchTo(this.modes[(this.modes.indexOf(this.mode) + 1) % this.modes.length]);
    else if (name === "h" && this.offersHints) this.#toggleHints();
    else if (this.feed.task) return this.mode.press(name);
    else if (["b", "arrowleft", "backspace"].includes(name)) this.feed.previous();
    else return false;
    return true;
  }

  show(task, fromEnd) {
    this.aside.hidden = !task;
    if (task) {
      task.wasShown = true;
      this.guidelines.textContent = this.rules[task.turns.length ? "thread" : "review"];
      if (this.body.firstChild !== this.mode.element) this.body.replaceChildren(this.mode.element);
      this.mode.open(task, fromEnd);
      return;
    }
    this.place.textContent = "";
    const done = ["There is nothing left for you to label. New work will appear here. ", button("Back", "B", () => this.feed.previous())];
    this.body.replaceChildren(el("div", { class: "cd-notice" }, this.feed.isExhausted ? done : "Fetching the next document…"));
  }

  showPlace(place) {
    const { name, domain } = this.feed.task;
    this.place.textContent = [name, domain, place].filter(Boolean).join(" · ");
  }

  showStatus() {
    const { outbox, error, notices } = this.feed;
    const waiting = outbox.size;
    const where = outbox.isDurable ? "safe in this browser" : "in this tab only, so keep it open";
    this.status.dataset.state = error ? "offline" : waiting ? "saving" : "saved";
    this.status.textContent = error ? `${error} ${waiting ? `${waiting} unsent, ${where}.` : ""}` : waiting ? "Saving…" : "All saved";
    const dismiss = () => {
      notices.length = 0;
      this.showStatus();
    };
    const shown = [...new Set(notices)].slice(-NOTICES_SHOWN).map((notice) => el("div", {}, notice));
    if (this.notices.dataset.count === `${notices.length}`) return;
    this.notices.dataset.count = notices.length;
    this.notices.replaceChildren(shown.length ? el("div", { class: "cd-notice cd-warning" }, shown, button("Dismiss", "", dismiss)) : "");
  }

  #showTabs() {
    const tab = (mode) => button(mode.title, "", () => this.#switchTo(mode), { "aria-pressed": `${mode === this.mode}` });
    const hints = button("Hints", "H", () => this.#toggleHints(), { "aria-pressed": `${this.showsHints}` });
    this.tabs.replaceChildren(el("span", {}, el("kbd", {}, "V"), " Label by"), ...this.modes.map(tab), this.offersHints ? hints : "");
  }

  #switchTo(mode) {
    this.mode = mode;
    localStorage.setItem("corefdesk:mode", mode.title);
    this.#showTabs();
    this.feed.reopen();
  }

  #toggleHints() {
    localStorage.setItem("corefdesk:hints", this.showsHints ? "off" : "on");
    this.#showTabs();
    if (this.feed.task) this.mode.draw();
  }
}

// Streamlit mounts the component again after a reconnection. The desk outlives that, so no key press is missed.
let current = null;

export function mount({ data, parent }) {
  if (current?.key !== JSON.stringify(data)) current = { key: JSON.stringify(data), desk: new Desk(data) };
  const { desk } = current;
  parent.append(desk.element);
  desk.feed.isActive = true;
  if (!desk.feed.task) desk.feed.reopen();
  const stopListening = listen((name) => desk.press(name));
  return () => {
    stopListening();
    desk.feed.isActive = false; // It still empties the outbox, but reserves nothing.
    desk.element.remove();
  };
}
