// The dialog that resolves the conflicts of a merge. Both choices keep every change that does not conflict.
import { createDialogHandler, openDialog, renderVersion } from "./dialogs.js";
import { createElement, formatTimestamp, getElement } from "../dom.js";
import { buildTextChange } from "./editor.js";
import { createDraftKey } from "./outbox.js";

const hasTextChange = (pair, state) => Object.keys(buildTextChange(pair, state)).length > 0;

function describeConflict({ field, words }, languages) {
  if (field === "note") return "The note";
  if (field === "approval") return "Your approval: the words or links are no longer those that you approved";
  if (field !== "link") return `The ${languages[field].name} words`;
  const [first, second] = words.map((word) => createElement("bdi", {}, `“${word}”`));
  return second ? ["The link between ", first, " and ", second] : ["Whether ", first, " has a counterpart"];
}

/** `saveState` receives the chosen result of `merge`. */
function showMerge(editor, { current, conflicts, mine, theirs }, saveState) {
  const dialog = openDialog("conflict-dialog");
  const hasSameTokens = !hasTextChange(mine, theirs);
  getElement("their-name").textContent = `${current.changed_by}, ${formatTimestamp(current.changed_at)}`;
  getElement("conflicts").replaceChildren(
    ...conflicts.map((conflict) => createElement("li", {}, describeConflict(conflict, editor.languages))),
  );
  renderVersion(getElement("their-version"), editor, theirs, hasSameTokens && mine);
  renderVersion(getElement("my-version"), editor, mine, hasSameTokens && theirs);
  getElement("keep-theirs").onclick = createDialogHandler(dialog, () => saveState(theirs));
  getElement("keep-mine").onclick = createDialogHandler(dialog, () => saveState(mine));
}

export function showDraftConflict(editor, draft) {
  const { merge } = draft;
  const { current } = merge;
  showMerge(editor, merge, async (state) => {
    try {
      const textChange = { version: current.version, ...buildTextChange(current, state) };
      const serverPair = hasTextChange(current, state)
        ? await editor.api("PATCH", `/pairs/${current.id}/text`, textChange, createDraftKey(draft))
        : current;
      editor.outbox.applyMerge(draft, serverPair, state);
    } catch (error) {
      if (error.status !== 409) throw error;
      editor.outbox.enqueuePair(draft.pair); // The pair has changed again, so merge again.
    }
  });
}

export function showTextConflict(editor, merge, textDialog) {
  showMerge(editor, merge, async (state) => {
    await editor.saveMergedText(merge.current, state).catch((error) => {
      if (error.merge) showTextConflict(editor, error.merge, textDialog);
      throw error;
    });
    textDialog?.close();
  });
}
