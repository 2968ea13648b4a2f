// The editor's commands as they stand for the mention in focus, in the groups that the panel draws.

import { command, kindKeys } from "../input/keymap.js";
import * as edits from "./edits.js";
import { add, stretch, toggleSelection } from "./shaping.js";

/** @import { Command } from "../input/keyboard.js" */
/** @import { Mention } from "./draft.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Edit } from "./labelling.js" */

/** @type {(editor: Editor) => Record<"answers" | "kinds" | "tools" | "moves", Command[]>} */
export function commandsOf(editor) {
  const { draft, mention, selection, pending } = editor;
  /** @type {(edit: (mention: Mention) => Edit) => () => void} */
  const answer = (edit) => () => editor.answer(edit);
  /** @type {(kind: string | null, isNew: boolean) => () => void} */
  const setKind = (kind, isNew) => answer((marked) => edits.setKind(draft, marked, kind, isNew));
  /** @type {(direction: 1 | -1) => () => void} */
  const step = (direction) => () => (selection ? stretch(editor, direction, direction) : editor.step(direction));
  const accept = answer((shown) => edits.accept(draft, shown));
  const startEntity = answer((first) => edits.startEntity(draft, first));
  const split = answer((first) => edits.split(draft, first));
  const kinds = [...kindKeys(editor.material.kinds)].flatMap(([kind, letter]) => [
    {
      ...{ label: kind, shown: letter.toUpperCase(), keys: [letter], isOn: mention?.entity?.kind === kind },
      meaning: `Its entity's kind is ${kind}. With Shift it starts a new entity of that kind`,
      run: setKind(kind, false),
    },
    { label: "", shown: "", keys: [`shift+${letter}`], run: setKind(kind, true) },
  ]);
  return {
    answers: [
      command("accept", selection ? () => add(editor, selection) : accept),
      command("entity", () => {}),
      command("no", startEntity, { label: "New entity" }),
      command("drop", selection ? () => editor.waitFor(null) : answer(edits.drop), {
        isOn: mention?.status === "dropped",
      }),
      command("unsure", answer(edits.doubt), { isOn: mention?.status === "unsure" }),
    ],
    kinds: [...kinds, command("noKind", setKind(null, false))],
    tools: [
      command("doubtful", () => editor.jump()),
      command("goTo", () => editor.waitFor("goTo", true)),
      command("select", () => toggleSelection(editor), { isOn: Boolean(selection) }),
      command("resize", () => mention && editor.waitFor("resize", true), { isOn: pending === "resize" }),
      command("merge", () => mention && editor.waitFor("merge", true), { isOn: pending === "merge" }),
      command("split", split),
      command("undo", () => editor.travel("undo")),
    ],
    moves: [
      command("redo", () => editor.travel("redo")),
      command("next", step(1)),
      command("previous", step(-1)),
      command("endLater", () => stretch(editor, 0, 1)),
      command("endEarlier", () => stretch(editor, 0, -1)),
      command("startEarlier", () => stretch(editor, -1, 0)),
      command("startLater", () => stretch(editor, 1, 0)),
      command("cancel", () => editor.waitFor(null, Boolean(pending))),
    ],
  };
}
