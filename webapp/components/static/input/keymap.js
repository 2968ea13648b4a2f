// Every key of the labelling pages. They are all listed here, so that none can come to mean two things.

import { el } from "../dom.js";

/** @import { Command } from "./keyboard.js" */

/** @type {(shown: string, label: string, meaning: string, keys?: string[]) => Omit<Command, "run">} */
const key = (shown, label, meaning, keys = [shown.toLowerCase()]) => ({ shown, label, meaning, keys });

export const KEYS = {
  accept: key("Enter", "Accept", "Accept what is shown, and go on. Space does the same", ["enter", " "]),
  entity: key("1", "Entity", "It belongs to the entity with this key: 1 to 9, then 0a, 0b and so on", []),
  yes: key("Y", "Yes", "Yes, they are the same"),
  no: key("N", "No", "No link. For a mention: it refers to nothing earlier, and starts an entity"),
  unsure: key("U", "Unsure", "Unsure; an adjudicator will look"),
  drop: key("X", "Not a mention", "Not a mention, or not referring. Delete does the same", ["x", "delete"]),
  noKind: key("-", "No kind", "Take its entity's kind away"),
  doubtful: key(
    "D",
    "Next doubtful",
    "Jump to the next doubtful mention. Answers then keep jumping, until you move by hand",
  ),
  next: key("→", "Next", "Go to the next one, or move the selected words", ["arrowright"]),
  previous: key("←", "Previous", "Go to the one before, or move the selected words", ["arrowleft"]),
  goTo: key("G", "Go to", "Go to any mention, or while selecting to any word, by the letter shown on it"),
  select: key(
    "S",
    "Add a mention",
    "Select words for a new mention; any answer then adds it. Selecting with the mouse adds it at once",
  ),
  resize: key(
    "R",
    "Resize",
    "Resize it: type the letter on its last word or on an earlier first word, or select with the mouse",
  ),
  endLater: key("Shift+→", "Longer", "Move its end one word on", ["shift+arrowright"]),
  endEarlier: key("Shift+←", "Shorter", "Move its end one word back", ["shift+arrowleft"]),
  startEarlier: key("[", "Start earlier", "Move its start one word back", ["[", "shift+arrowup"]),
  startLater: key("]", "Start later", "Move its start one word on", ["]", "shift+arrowdown"]),
  merge: key("M", "Merge", "Merge its entity into the one whose key you type next"),
  split: key("/", "Split here", "Make a new entity of it and the later mentions of its entity"),
  undo: key("Z", "Undo", "Undo", ["z", "ctrl+z"]),
  redo: key("Shift+Z", "Redo", "Redo", ["shift+z", "ctrl+shift+z", "ctrl+y"]),
  cancel: key("Esc", "Cancel", "Cancel, or close what is open", ["escape"]),
  back: key("B", "Back", "Go back one step, also into earlier documents", ["b", "backspace"]),
  finish: key("F", "Finish", "Accept the suggestions that are left, finish the document and open the next"),
  note: key("T", "Note", "Write a note on the document; Enter returns"),
  pairNote: key("Shift+T", "Note", "Write a note on this pair. On an open pair it is saved with the answer"),
  skip: key("K", "Skip", "Skip this document and leave it to others"),
  flag: key("!", "Flag", "Flag this document for the admin, with a reason"),
  mode: key("V", "Label by", "Change the way of labelling"),
  hints: key("H", "Suggestions", "Show or hide the model's suggestions and hints"),
  help: key("?", "Keys", "List the keys"),
};

/** @type {(name: keyof KEYS, run: () => unknown, changes?: Partial<Command>) => Command} */
export const command = (name, run, changes = {}) => ({ ...KEYS[name], run, ...changes });

/**
 * A letter for each of a project's kinds that no command has: its initial if that is free, else another of its own,
 * else any. Kinds beyond the free letters get "" and are chosen by their buttons.
 * @param {string[]} kinds
 */
export function kindKeys(kinds) {
  const taken = new Set(Object.values(KEYS).flatMap(({ keys }) => keys));
  const letters = new Map(kinds.map((kind) => [kind, ""]));
  /** @type {((kind: string) => string)[]} */
  const choices = [(kind) => kind.slice(0, 1), (kind) => kind, () => "abcdefghijklmnopqrstuvwxyz"];
  for (const choose of choices) {
    for (const kind of kinds.filter((other) => !letters.get(other))) {
      const letter = [...choose(kind.toLowerCase())].find((other) => /[a-z]/.test(other) && !taken.has(other)) ?? "";
      letters.set(kind, letter);
      taken.add(letter);
    }
  }
  return letters;
}

/** @param {Omit<Command, "run">[]} commands */
export function keyList(commands) {
  const rows = commands
    .filter(({ shown }) => shown)
    .flatMap(({ shown, label, meaning }) => [el("dt", {}, el("kbd", {}, shown)), el("dd", {}, meaning ?? label)]);
  return el("dl", { class: "cd-keys" }, rows);
}
