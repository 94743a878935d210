// The history dialog, which restores an earlier version.
import { createDialogHandler, openDialog, renderVersion } from "./dialogs.js";
import { getElement, createElement, formatTimestamp } from "../dom.js";

const ACTION_LABELS = {
  original: "Before any change",
  links: "Changed links",
  approve: "Approved",
  text: "Changed the words",
  note: "Note or flag",
  exclude: "Excluded or restored",
  bulk: "Changed in bulk",
  import: "Imported links",
  restore: "Went back to a version",
  undo: "Undid or redid a change",
};

export async function showHistory(editor) {
  await editor.outbox.flushDrafts();
  const versions = await editor.api("GET", `/pairs/${editor.pair.id}/history?every=true`);
  // A restore names the newest version listed, so the open pair must be that version.
  if (versions[0]?.version > editor.pair.version) await editor.refreshPair();
  const dialog = openDialog("history-dialog");
  const restoreButton = getElement("restore");

  function selectVersion(index) {
    renderVersion(getElement("history-version"), editor, versions[index], versions[index + 1]);
    restoreButton.disabled = index === 0 || !editor.mayEdit;
    restoreButton.onclick = createDialogHandler(dialog, () =>
      editor.restoreVersion(versions[index].version),
    );
  }

  const renderVersionOption = ({ action, author, created_at }, index) =>
    createElement(
      "label",
      {},
      createElement("input", {
        type: "radio",
        name: "version",
        checked: index === 0,
        change: () => selectVersion(index),
      }),
      createElement(
        "span",
        {},
        ACTION_LABELS[action],
        action !== "original" &&
          createElement("small", {}, createElement("bdi", {}, author), `, ${formatTimestamp(created_at, "medium")}`),
      ),
    );
  getElement("history-list").replaceChildren(...versions.map(renderVersionOption));
  getElement("history-list").querySelector("input")?.focus();
  getElement("history-version").textContent = "Nobody has changed this pair yet.";
  restoreButton.disabled = true;
  if (versions.length) selectVersion(0);
}
