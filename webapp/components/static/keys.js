// Keyboard input for the labelling views.

/** Calls `handle(name, event)` with names such as "y", "shift+arrowleft" or "ctrl+z". Returns a function that stops. */
export function listen(handle) {
  const onKey = (event) => {
    const target = event.composedPath()[0];
    if (event.isComposing || target.closest?.("input, textarea, select, [contenteditable], [role=listbox]")) return;
    if (["Enter", " "].includes(event.key) && target.closest?.("button, a, summary")) return;
    const moves = event.key.startsWith("Arrow");
    if (event.repeat && !moves) return; // A held key must not answer what nobody has read.
    const control = event.ctrlKey || event.metaKey;
    const name = [control && "ctrl", event.altKey && "alt", event.shiftKey && (moves || control) && "shift", event.key];
    if (handle(name.filter(Boolean).join("+").toLowerCase(), event)) {
      event.preventDefault();
      event.stopPropagation(); // Streamlit has single-key shortcuts of its own.
    }
  };
  window.addEventListener("keydown", onKey, true);
  return () => window.removeEventListener("keydown", onKey, true);
}

/** Runs the action whose `keys` include `name`. Returns whether there was one. */
export function perform(actions, name) {
  const action = actions.find((candidate) => candidate.keys.includes(name));
  action?.run();
  return Boolean(action);
}

/** Reads a number digit by digit. It is complete as soon as no longer choice begins with it, or on Enter. */
export class NumberEntry {
  digits = "";

  /** Returns whether the key was part of a number. */
  press(name, choices, choose) {
    const confirmed = name === "enter" && this.digits !== "";
    if (!confirmed && !/^\d$/.test(name)) {
      this.digits = "";
      return false;
    }
    const digits = confirmed ? this.digits : this.digits + name;
    const goesOn = !confirmed && choices.some((choice) => `${choice}` !== digits && `${choice}`.startsWith(digits));
    this.digits = goesOn ? digits : "";
    if (!goesOn && choices.includes(Number(digits))) choose(Number(digits));
    return true;
  }
}
