// What a click or a drag in the editor's text does.

import { inTextOrder } from "../text/spans.js";
import * as edits from "./edits.js";
import { add, resize } from "./shaping.js";

/** @import { Editor } from "./editor.js" */

/** @param {Editor} editor */
export function listenToMouse(editor) {
  const { text } = editor.panel;
  let isAnswerByClick = false;
  text.element.addEventListener("mouseup", (event) => {
    const clicked = text.clickedSpan(event);
    const other = clicked && editor.draft.at(clicked);
    const selected = event.shiftKey && other ? null : text.selectedSpan();
    const { mention, pending, material } = editor;
    // Drawing again between the two clicks of a double click would keep it from selecting a word.
    if (event.button || (!selected && (!other || pending === "resize"))) return;
    window.getSelection()?.removeAllRanges();
    if (event.detail > 1 && other && isAnswerByClick) return;
    isAnswerByClick = false;
    editor.act(() => {
      if (selected) return (pending === "resize" ? resize : add)(editor, selected);
      if (!other) return;
      const isEarlier = mention && inTextOrder(other.span, mention.span) < 0;
      const links = event.shiftKey || pending === "merge" || (material.isStepwise && isEarlier && !pending);
      isAnswerByClick = Boolean(links) && other !== mention;
      if (!isAnswerByClick) editor.moveTo(other.span);
      else if (other.entity) editor.choose(other.entity);
      else editor.answer((anaphor) => edits.linkTo(editor.draft, anaphor, other));
    });
  });
}
