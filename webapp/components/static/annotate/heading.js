// Above the text: the way of labelling, progress, whether all is saved, notices, and what is known of the document.

import { button, el, fill } from "../dom.js";
import { commandButton } from "../input/keyboard.js";
import { KEYS } from "../input/keymap.js";

/** @import { Desk } from "./desk.js" */
/** @import { Task } from "./task.js" */

export const MODES = { pair: "Pair", anaphor: "Anaphor", document: "Document" };
export const MODE_NAMES = /** @type {(keyof MODES)[]} */ (Object.keys(MODES));
const NOTICES_SHOWN = 3;

export class Heading {
  #controls = el("div", { class: "cd-row" });
  #progress = el("span", { class: "cd-progress" });
  #status = el("span", { class: "cd-status", role: "status" });
  #notices = el("div", { role: "alert" });
  #noticeCount = 0;
  #place = el("span", { class: "cd-place" });
  #facts = el("div", { class: "cd-facts" });
  #meter = el("div", { class: "cd-meter" });

  /** @param {Desk} desk */
  constructor(desk) {
    this.desk = desk;
    const top = el(
      "div",
      { class: "cd-row" },
      this.#controls,
      el("span", { class: "cd-gap" }),
      this.#progress,
      this.#status,
    );
    this.element = el("div", {}, top, this.#notices, this.#facts, this.#meter);
  }

  /** @param {Task | undefined} task */
  show(task) {
    const { desk } = this;
    const tabs = MODE_NAMES.map((mode) =>
      button(MODES[mode], "", () => desk.switchTo(mode), { "aria-pressed": `${mode === desk.mode}` }),
    );
    const { hints } = desk.commands();
    fill(
      this.#controls,
      el("span", {}, el("kbd", {}, KEYS.mode.shown), ` ${KEYS.mode.label}`),
      el("div", { class: "cd-tabs", role: "group", "aria-label": KEYS.mode.label }, tabs),
      hints &&
        commandButton({
          ...hints,
          label: desk.feed.news?.settings.assisted && desk.mode === "document" ? "Suggestions" : "Hints",
        }),
    );
    const fields = task?.record.fields.map(([name, value]) =>
      el("span", { class: "cd-field", title: value }, el("span", {}, name), ` ${value}`),
    );
    fill(
      this.#facts,
      this.#place,
      task && this.#tags(task).map((tag) => el("span", { class: "cd-tag" }, tag)),
      fields ?? [],
    );
    this.showStatus();
  }

  /** @param {{words: string, share: number} | undefined} place */
  showPlace(place) {
    const record = this.desk.feed.task?.record;
    fill(
      this.#place,
      record && [el("strong", {}, record.name), ...[record.domain, place?.words].map((part) => part && ` · ${part}`)],
    );
    this.#meter.hidden = !place;
    this.#meter.style.setProperty("--cd-share", `${Math.round(100 * (place?.share ?? 0))}%`);
  }

  showStatus() {
    const { outbox, error, notices, news } = this.desk.feed;
    const waiting = outbox.size;
    const where = outbox.isDurable ? "safe in this browser" : "in this tab only, so keep it open";
    this.#status.dataset.state = error ? "offline" : waiting ? "saving" : "saved";
    this.#status.textContent = error
      ? `${error} ${waiting ? `${waiting} unsent, ${where}.` : ""}`
      : waiting
        ? "Saving…"
        : "All saved";
    if (news)
      this.#progress.textContent = `${news.progress.done.toLocaleString("en")} finished, ${news.progress.left.toLocaleString("en")} left`;
    if (this.#noticeCount === notices.length) return;
    this.#noticeCount = notices.length;
    const dismiss = () => {
      notices.length = 0;
      this.showStatus();
    };
    const shown = [...new Set(notices)].slice(-NOTICES_SHOWN).map((notice) => el("div", {}, notice));
    fill(
      this.#notices,
      shown.length &&
        el(
          "div",
          { class: "cd-notice cd-warning cd-row" },
          el("div", { class: "cd-gap" }, shown),
          button("Dismiss", "", dismiss),
        ),
    );
  }

  /** @param {Task} task */
  #tags({ record, fold, awaitsModel }) {
    const { mode, showsHelp, feed } = this.desk;
    const suggests = mode === "document" && showsHelp && !fold.complete;
    const tags = [
      record.round && `Round: ${record.round}`,
      record.blind && "Blind: no suggestions on this one",
      suggests && record.suggestions && `Suggested by ${record.suggestions.source}`,
      showsHelp && awaitsModel && "The model is still reading; you need not wait",
      record.shared && `The first posts share your labels with ${record.shared.name}`,
      record.flag ? `Flagged: ${feed.news?.settings.flag_reasons[record.flag.reason]}` : record.skipped && "Skipped",
    ];
    return tags.filter(Boolean);
  }
}
