// Labelling one anaphor at a time: choosing its entity settles all its pairs.

import { button, el } from "./dom.js";
import { byAnaphor, choicesFor, impliedAnswers } from "./entities.js";
import { NumberEntry } from "./keys.js";
import { Questions } from "./questions.js";
import { colour, inTextOrder, words } from "./text.js";

const NAMES_SHOWN = 3;

export class ByAnaphor extends Questions {
  title = "Anaphor";
  noun = "Anaphor";
  #number = new NumberEntry();
  #also = new Set(); // Entities already chosen, when the anaphor joins several that had not been linked.
  #addsAnother = false;

  questionsOf(task) {
    return byAnaphor(task.pairs);
  }

  settlesItself() {
    this.choices = choicesFor(this.task.pairs, this.pairs);
    this.#also.clear();
    this.#addsAnother = false;
    const implied = impliedAnswers(this.choices);
    if (implied?.length) this.record(implied.map((answer) => ({ ...answer, basis: "implied" })), "");
    return Boolean(implied?.length) || this.choices.entities.length === 0;
  }

  press(name) {
    const numbers = this.choices.entities.map(({ number }) => number);
    if (!this.#number.press(name, numbers, (number) => this.#choose(number))) return super.press(name);
    if (this.#number.digits) this.draw();
    return true;
  }

  answers() {
    const all = (label, key, answer, basis) => ({
      label,
      shown: key.toUpperCase(),
      keys: [key],
      isChosen: this.pairs.some((pair) => pair.answer === answer && pair.basis === basis),
      run: () => this.#settle(() => answer, basis),
    });
    const several = () => {
      this.#addsAnother = !this.#addsAnother;
      this.draw();
    };
    return [
      all("New, or none of these", "n", "no", "new"),
      all("Not referring", "x", "no", "not_referring"),
      all("Unsure", "u", "unsure", "entity"),
      { label: "More than one", shown: "+", keys: ["+", "="], isChosen: this.#addsAnother, run: several },
    ];
  }

  describe() {
    const { anaphor } = this.pairs[0];
    const { entities } = this.choices;
    const marks = entities.flatMap(({ number, mentions }) =>
      mentions.map((span) => ({ span, badge: number, attributes: { class: colour(number) } })),
    );
    const best = this.pairs.filter(({ hint }) => hint?.label).sort((a, b) => b.hint.probability - a.hint.probability)[0];
    const suggested = entities.find(({ pairs }) => pairs.includes(best));
    const typing = this.#number.digits && ` ${this.#number.digits}… (another digit, or Enter)`;
    return {
      marks: [...marks, { span: anaphor, attributes: { class: "cd-anaphor" } }],
      question: ["What does ", el("mark", { class: "cd-anaphor" }, words(this.task, anaphor)), " refer to?", typing],
      choices: entities.map((entity) => this.#choice(entity)),
      hint: this.pairs[0].hint && `The model says ${suggested ? suggested.number : "none of these"}.`,
    };
  }

  #choice({ number, mentions, pairs }) {
    const names = [...new Set(mentions.toSorted(inTextOrder).map((span) => words(this.task, span)))];
    const isChosen = this.#also.has(number) || pairs.some(({ answer }) => answer === "yes");
    const ids = pairs.map(({ id }) => id).join(" ");
    const attributes = { class: `cd-button ${colour(number)}`, "aria-pressed": `${isChosen}`, "data-pairs": ids };
    return button(names.slice(0, NAMES_SHOWN).join(" · "), `${number}`, () => this.#choose(number), attributes);
  }

  #choose(number) {
    this.#also.add(number);
    if (this.#addsAnother) {
      this.#addsAnother = false;
      this.draw();
    } else {
      this.#settle((entity) => (this.#also.has(entity.number) ? "yes" : "no"), "entity");
    }
  }

  #settle(answerFor, basis) {
    const { entities, implied } = this.choices;
    const chosen = entities.flatMap((entity) => entity.pairs.map((pair) => ({ pair, answer: answerFor(entity), basis })));
    this.answer([...chosen, ...implied.map((answer) => ({ ...answer, basis: "implied" }))]);
  }
}
