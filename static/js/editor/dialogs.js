// Opens the editor's dialogs and renders pair versions in them.
import { Diagram } from "./diagram.js";
import { getElement, createElement } from "../dom.js";

export function openDialog(id) {
  const dialog = getElement(id);
  dialog.querySelector(".notice.error")?.remove();
  dialog.showModal();
  return dialog;
}

/** The handler closes `dialog` if `action` succeeds; otherwise it shows the error and preserves the input.
 * It ignores events while `action` is pending. */
export const createDialogHandler = (dialog, action) => async (event) => {
  event.preventDefault();
  if (dialog.ariaBusy) return;
  dialog.ariaBusy = "true";
  try {
    await action();
    dialog.close();
  } catch (error) {
    dialog.querySelector(".notice.error")?.remove();
    dialog.querySelector("h2").after(createElement("p", { class: "notice error", role: "alert" }, error.message));
  } finally {
    dialog.ariaBusy = null;
  }
};

export function renderVersion(container, editor, version, comparedVersion) {
  const diagram = new Diagram(version, editor.filterVisibleLinks(version.links), editor.languages);
  if (comparedVersion) diagram.highlightDifferences(editor.filterVisibleLinks(comparedVersion.links));
  const diagramContainer = createElement("div");
  const statusLabels = [
    version.status === "approved" && "Approved",
    version.flagged && "Flagged",
    version.excluded && "Excluded",
    version.note && `Note: ${version.note}`,
  ];
  container.replaceChildren(
    diagramContainer,
    createElement("p", { class: "muted small" }, statusLabels.filter(Boolean).join(" · ")),
  );
  diagram.mount(diagramContainer);
}
