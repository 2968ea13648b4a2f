// Labelling one pair at a time.

import { el } from "./dom.js";
import { Questions } from "./questions.js";
import { words } from "./text.js";

export class ByPair extends Questions {
  title = "Pair";
  noun = "Pair";

  questionsOf(task) {
    return task.pairs.map((pair) => [pair]);
  }

  answers() {
    const [pair] = this.pairs;
    return ["Yes", "No", "Unsure"].map((label) => ({
      label,
      shown: label[0],
      keys: [label[0].toLowerCase()],
      isChosen: pair.answer === label.toLowerCase(),
      run: () => this.answer([{ pair, answer: label.toLowerCase(), basis: "pair" }]),
    }));
  }

  describe() {
    const [pair] = this.pairs;
    const side = (role) => el("mark", { class: `cd-${role}` }, words(this.task, pair[role]));
    return {
      marks: ["mention", "anaphor"].map((role) => ({ span: pair[role], attributes: { class: `cd-${role}` } })),
      question: ["Does ", side("anaphor"), " refer to ", side("mention"), "?"],
      hint: pair.hint && `The model says ${pair.hint.label ? "yes" : "no"} (${Math.round(100 * pair.hint.probability)}% for yes).`,
    };
  }
}
