// How the editor looks: the marked text, the question with its answers, and the list of entities.

import { button, el, fill } from "../dom.js";
import { colour, entityKey } from "../input/codes.js";
import { commandButton } from "../input/keyboard.js";
import { KEYS } from "../input/keymap.js";
import { firstPassing, inTextOrder, spanId, words } from "../text/spans.js";
import { TextView } from "../text/view.js";
import { opensEntity } from "./draft.js";

/** @import { Command } from "../input/keyboard.js" */
/** @import { Mark } from "../text/view.js" */
/** @import { Entity, Mention } from "./draft.js" */
/** @import { Editor } from "./editor.js" */

const NAMES_SHOWN = 3;
const ENTITIES_SHOWN = 40;
const ALTERNATIVES_SHOWN = 3;
const LEAST_CHANCE_SHOWN = 0.01;
const PROMPTS = {
  merge: "Merge its entity into which? Type that one's key, or click it. Esc cancels.",
  resize:
    "Type the letter on its last word or on an earlier first word, or select all its words with the mouse. Esc cancels.",
  goTo: "Type the letter on the place to go to. Esc cancels.",
  select:
    "← → or G move the selection, and Shift+← →, [ ] or R resize it. Enter or any answer adds the mention. Esc cancels.",
};

export class Panel {
  #question = el("div", { class: "cd-panel" });
  #entities = el("div", { class: "cd-entities", role: "group", "aria-label": "Entities" });

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.text = new TextView(editor.source);
    this.text.element.classList.add("cd-editable");
    /** A page may add to the column beside the text. */
    this.side = el("div", { class: "cd-side" }, this.#entities);
    this.element = el(
      "div",
      { class: "cd-workspace" },
      el("div", { class: "cd-main" }, this.text.element, this.#question),
      this.side,
    );
  }

  draw() {
    const { editor } = this;
    const { mention } = editor;
    const { answers, kinds, tools } = editor.commands();
    const doubts = new Set(editor.draft.mentions.filter((other) => editor.draft.isDoubtful(other)));
    const [accept, , startEntity, ...others] = answers;
    const toolsShown = tools.flatMap((tool) => {
      if (tool.shown !== KEYS.doubtful.shown) return [tool];
      return doubts.size ? [{ ...tool, label: `${tool.label} (${doubts.size})` }] : [];
    });
    const marks = kinds.filter(({ label }) => label);
    const hint = mention && editor.hooks.hintFor?.(mention);
    // Read before any change, or the browser lays the page out twice.
    const scrolled = this.#entities.firstChild && this.#entities.scrollTop;
    this.text.draw(this.#marks(doubts));
    fill(
      this.#question,
      el(
        "div",
        { class: "cd-question" },
        mention ? this.#ask(mention) : "No mention was found here. Select words to add one, or finish.",
      ),
      mention && el("div", { class: "cd-choices" }, this.#choices(mention, accept, startEntity)),
      mention &&
        el(
          "div",
          { class: "cd-row cd-marking" },
          marks.map((mark) => this.#button(mark)),
          el("span", { class: "cd-gap" }),
          others.map((other) => this.#button(other)),
        ),
      hint && el("div", { class: "cd-hint" }, hint),
      el(
        "div",
        { class: "cd-row cd-tools" },
        toolsShown.map((tool) => this.#button(tool)),
      ),
      el("div", { class: `cd-prompt ${editor.objection ? "cd-objection" : ""}`, role: "status" }, this.#prompt()),
    );
    this.#listEntities();
    editor.hooks.onDraw?.();
    if (scrolled) this.#entities.scrollTop = scrolled;
    this.text.reveal(".cd-focus");
  }

  /** @param {Set<Mention>} doubts */
  #marks(doubts) {
    const { draft, mention: focused, selection, letters, isShown, pending } = this.editor;
    const shown = draft.all.filter(
      (mention) => mention === focused || (mention.status !== "dropped" && (pending === "goTo" || isShown(mention))),
    );
    /** @type {Map<string, Mark>} */
    const marks = new Map();
    for (const mention of shown) {
      const { id, span, status, entity } = mention;
      const classes = [
        `cd-${status}`,
        entity && colour(entity.number),
        entity?.mentions.length === 1 && "cd-alone",
        entity && entity === focused?.entity && "cd-related",
        doubts.has(mention) && "cd-doubtful",
        mention === focused && "cd-focus",
      ];
      marks.set(id, {
        span,
        classes: classes.filter(Boolean).join(" "),
        badge: entity ? entityKey(entity.number) : "",
      });
    }
    if (selection) marks.set(spanId(selection), { span: selection, classes: "cd-focus cd-selection" });
    for (const { letters: letter, target: span } of letters?.remaining() ?? []) {
      marks.set(spanId(span), { span, classes: "cd-word", ...marks.get(spanId(span)), letter });
    }
    return [...marks.values()];
  }

  /** @param {Mention} mention */
  #ask({ span }) {
    return ["What does ", el("mark", { class: "cd-asked" }, words(this.editor.source, span)), " refer to?"];
  }

  /**
   * What is shown for the mention, and then what else the model thinks likely.
   * @param {Mention} mention
   * @param {Command} accept
   * @param {Command} startEntity
   */
  #choices(mention, accept, startEntity) {
    const { entity, status } = mention;
    const odds = this.editor.draft.odds(mention);
    const shown = opensEntity(mention) ? null : entity;
    /** @param {Entity | null} meant */
    const chance = (meant) => {
      const probability = odds.find((other) => other.entity === meant)?.probability;
      return probability !== undefined && el("small", {}, `${Math.round(100 * probability)}%`);
    };
    const choices = [];
    if (entity) {
      const label = [
        status === "passed" ? "Keep: " : "Accept: ",
        shown ? this.#names(shown, 1) : `a new ${entity.kind ?? "entity"}`,
        chance(shown),
      ];
      const attributes = { class: `cd-button cd-shown ${colour(entity.number)}` };
      choices.push(button(label, accept.shown, () => this.editor.act(accept.run), attributes));
    }
    const likely = odds.filter(
      (other) => other.entity && other.entity !== shown && other.probability >= LEAST_CHANCE_SHOWN,
    );
    for (const other of likely.slice(0, ALTERNATIVES_SHOWN)) {
      if (other.entity)
        choices.push(this.#entityButton(other.entity, [this.#names(other.entity, 1), chance(other.entity)]));
    }
    if (!entity || shown)
      choices.push(
        button([startEntity.label, chance(null)], startEntity.shown, () => this.editor.act(startEntity.run)),
      );
    return choices;
  }

  #prompt() {
    const { objection, entry, pending, selection, material } = this.editor;
    if (objection) return objection;
    if (entry.typed) return `${entry.typed}… Type the rest of the entity's key.`;
    if (pending || selection) return PROMPTS[pending ?? "select"];
    if (!this.editor.entities().length)
      return "Answer with N or a kind, and the entity gets a key. Select words to add a mention.";
    return `Type an entity's key, or ${material.isStepwise ? "click" : "Shift+click"} one of its mentions. Select words to add a mention.`;
  }

  /** A long text has too many to list, so those with a mention nearby stand for all. Every key works. */
  #listEntities() {
    const { draft, focus, mention } = this.editor;
    const choosable = new Set(this.editor.entities());
    const middle = firstPassing(draft.mentions, ({ span }) => !focus || inTextOrder(span, focus) >= 0);
    const near = new Set();
    for (let away = 0; away <= draft.mentions.length && near.size < ENTITIES_SHOWN; away += 1) {
      for (const other of [draft.mentions[middle - away], draft.mentions[middle + away]]) {
        if (other?.entity && choosable.has(other.entity)) near.add(other.entity);
      }
    }
    const rows = [...near]
      .sort((a, b) => a.number - b.number)
      .map((/** @type {Entity} */ entity) => {
        const count = entity.mentions.filter(this.editor.isShown).length;
        const label = [
          this.#names(entity, NAMES_SHOWN),
          entity.kind && el("em", {}, entity.kind),
          count > 1 && el("small", {}, `×${count}`),
        ];
        return this.#entityButton(entity, label, entity === mention?.entity);
      });
    const hidden = choosable.size - near.size;
    fill(
      this.#entities,
      el("div", { class: "cd-caption" }, rows.length ? "Entities" : "No entities yet"),
      rows,
      hidden > 0 && el("div", { class: "cd-caption" }, `and ${hidden} further away`),
    );
  }

  /** Very short mentions come last, as most are pronouns. @type {(entity: Entity, limit: number) => HTMLElement} */
  #names = (entity, limit) => {
    const all = entity.mentions
      .slice(0, ENTITIES_SHOWN)
      .filter(this.editor.isShown)
      .map(({ span }) => words(this.editor.source, span));
    const distinct = all.filter(
      (name, n) => all.findIndex((other) => other.toLowerCase() === name.toLowerCase()) === n,
    );
    const fullFirst = distinct.sort((a, b) => Number(b.length > 4) - Number(a.length > 4));
    return el("span", { class: "cd-names" }, fullFirst.slice(0, limit).join(" · "));
  };

  /** @type {(entity: Entity, label: import("../dom.js").Child[], isOn?: boolean) => HTMLElement} */
  #entityButton = (entity, label, isOn = false) => {
    const attributes = {
      class: `cd-button ${colour(entity.number)} ${entity.isSaved ? "" : "cd-suggested"}`,
      "aria-pressed": `${isOn}`,
    };
    return button(label, entityKey(entity.number), () => this.editor.act(() => this.editor.choose(entity)), attributes);
  };

  /** @param {Command} command */
  #button(command) {
    return commandButton({ ...command, run: () => this.editor.act(command.run) });
  }
}
