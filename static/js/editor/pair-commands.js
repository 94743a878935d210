// Commands that operate on the whole pair. keyboard.js describes a command's fields.
import { getElement } from "../dom.js";
import { showHistory } from "./versions.js";

export function createPairCommands(editor, pairNavigator) {
  const createToggle = (field) => () => editor.applyChange({ [field]: !editor.pair[field] });
  const withdrawApproval = () =>
    editor.pair.status === "approved" && editor.applyChange({ status: "in_progress", bulk: false });

  // Only a snapshot is applied at once, before the next repeat is checked.
  const isStepOfOpenPair = (step) => step?.snapshot && step.pair === editor.pair;

  function focusNote() {
    getElement("note-row").hidden = false;
    getElement("note").focus();
  }

  return {
    approve: {
      keys: ["Enter"],
      keyLabel: "Enter",
      help: "Approve it and open the next",
      navigates: true,
      approves: true,
      run: () => pairNavigator.approvePair(),
    },
    skip: { keys: ["s"], help: "Skip to the next", navigates: true, run: () => pairNavigator.openNext() },
    back: {
      keys: ["b"],
      help: "Back to the one before",
      navigates: true,
      allowedWithoutPair: true,
      run: () => pairNavigator.openPrevious(),
    },
    undo: {
      keys: ["z"],
      help: "Undo (also Ctrl+Z)",
      allowedWithoutPair: true,
      canRepeat: () => isStepOfOpenPair(editor.undoStack.at(-1)),
      run: () => editor.undo(),
    },
    redo: {
      keys: ["y"],
      help: "Redo",
      allowedWithoutPair: true,
      canRepeat: () => isStepOfOpenPair(editor.redoStack.at(-1)),
      run: () => editor.redo(),
    },
    flag: { keys: ["f"], help: "Flag it for later", run: createToggle("flagged") },
    note: { keys: ["c"], help: "Write a note", run: focusNote },
    reopen: { keys: ["u"], help: "Withdraw its approval", run: withdrawApproval },
    exclude: { keys: ["o"], help: "Exclude it, or restore it", run: createToggle("excluded") },
    history: { keys: ["h"], help: "Show its history", isReadOnly: true, run: () => showHistory(editor) },
  };
}
