// Key presses, and the commands that they run.

import { button } from "../dom.js";

/**
 * `keys` are names as `listen` gives them, and `shown` is how the first is written on the page.
 * @typedef {{label: string, shown: string, keys: string[], run: () => unknown, meaning?: string, isOn?: boolean}} Command
 */

/**
 * Calls `handle` with names such as "y", "shift+arrowleft" or "ctrl+z". Returns a function that stops.
 * @param {(name: string, event: KeyboardEvent) => boolean} handle Returns whether it used the key.
 */
export function listen(handle) {
  // Enter and Space belong to a link or button that Tab has reached, but not to one that was merely clicked last.
  let isTabbing = false;
  const stopTabbing = () => (isTabbing = false);
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const target = /** @type {Partial<Element>} */ (event.composedPath()[0]);
    if (event.key === "Tab") {
      isTabbing = true;
      return; // Handling a key draws the buttons anew, and the one that has the focus would lose its place.
    }
    if (event.isComposing || target.closest?.("input, textarea, select, [contenteditable], [role=listbox]")) return;
    if (isTabbing && ["Enter", " "].includes(event.key) && target.closest?.("button, a, summary")) return;
    if (event.repeat && !event.key.startsWith("Arrow")) {
      if (["Enter", " "].includes(event.key)) event.preventDefault();
      return; // A held key must not answer what nobody has read.
    }
    if (handle(keyName(event), event)) {
      isTabbing = false;
      event.preventDefault();
      event.stopPropagation(); // Streamlit has single-key shortcuts of its own.
    }
  };
  window.addEventListener("keydown", onKey, true);
  window.addEventListener("pointerdown", stopTabbing, true);
  return () => {
    window.removeEventListener("keydown", onKey, true);
    window.removeEventListener("pointerdown", stopTabbing, true);
  };
}

/**
 * Shift counts only with letters and arrows, and Alt not with brackets, since keyboards differ in what needs them.
 * @param {Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">} event
 */
export function keyName({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  if (altKey && !metaKey && ["[", "]"].includes(key)) return key;
  const isShifted = shiftKey && /^([a-z]|Arrow.*)$/i.test(key);
  return [(ctrlKey || metaKey) && "ctrl", altKey && "alt", isShifted && "shift", key]
    .filter(Boolean)
    .join("+")
    .toLowerCase();
}

/** Whether the key is only held for another's sake. @type {(name: string) => boolean} */
export const isModifier = (name) => /(^|\+)(shift|control|alt|altgraph|meta|capslock)$/.test(name);

/**
 * Runs the command that has this key. Returns whether there was one.
 * @param {Pick<Command, "keys" | "run">[]} commands
 * @param {string} name
 */
export function perform(commands, name) {
  const command = commands.find(({ keys }) => keys.includes(name));
  command?.run();
  return Boolean(command);
}

/** @type {(command: Command, classes?: string) => HTMLButtonElement} */
export function commandButton({ label, shown, run, isOn }, classes = "") {
  return button(label, shown, run, { class: `cd-button ${classes}`, "aria-pressed": isOn !== undefined && `${isOn}` });
}
