// The adjudicator's chain editor, with the reason for the decision.

import { button, el } from "./dom.js";
import { Editor } from "./editor.js";
import { listen } from "./keys.js";

// Edits in progress survive Streamlit's reruns, and a decision that the server refuses.
const drafts = new Map();

export function mount({ data, parent, trigger }) {
  if (!drafts.has(data.draft)) {
    const attributes = { class: "cd-input", maxlength: 5000, placeholder: "The reason for this decision", "aria-label": "Reason" };
    drafts.set(data.draft, { editor: new Editor(data.task, () => {}), reason: el("input", attributes) });
  }
  const { editor, reason } = drafts.get(data.draft);
  const save = () => trigger({ chains: editor.chains.toRecords(), reason: reason.value });
  reason.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) save();
  };
  const element = el("div", { class: "cd-desk" }, editor.element, el("div", { class: "cd-row" }, reason, button("Save these chains as gold", "F", save)));
  parent.append(element);
  const stopListening = listen((name) => {
    if (name !== "f") return editor.press(name);
    if (reason.value.trim()) save();
    else reason.focus();
    return true;
  });
  return () => {
    stopListening();
    element.remove();
  };
}
