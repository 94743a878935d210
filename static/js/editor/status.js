// Renders the editor's status: badges, save state, notices and review progress.
import { createButton, getElement, createElement } from "../dom.js";
import { showDraftConflict } from "./conflicts.js";

const PROGRESS_DELAY_MS = 1200;
const STATUS_BADGES = {
  machine: ["Machine-aligned", ""],
  in_progress: ["In progress", "warn"],
  approved: ["✓ Approved", "good"],
};
const PROBLEM_MESSAGES = {
  one_sided: "One side is empty, so this pair is left out of training.",
  too_long: "This pair is too long for the aligner, and is left out of training.",
  copied: "Both sides have the same text.",
  unequal: "One side is much longer than the other.",
};

export const getCommandButton = (name) => document.querySelector(`[data-command="${name}"]`);

export function renderPairStatus({ pair, links, undoStack, redoStack, mayEdit }, pairNavigator) {
  const [label, badgeClass] = pair.bulk
    ? ["Approved in bulk", ""]
    : !links.length && pair.status === "machine"
      ? ["No links yet", ""]
      : STATUS_BADGES[pair.status];
  const badges = [
    [label, badgeClass],
    pair.flagged && ["⚑ Flagged", "warn"],
    pair.excluded && ["Excluded", "bad"],
  ].filter(Boolean);
  getElement("badges").replaceChildren(
    ...badges.map(([text, className]) => createElement("span", { class: `badge ${className}` }, text)),
  );
  getElement("place").textContent = pair.place || `Pair ${pair.id}`;
  getElement("picture").href = `/api${pairNavigator.projectPath}/pairs/${pair.id}/picture.svg`;
  if (getElement("note").value !== pair.note) getElement("note").value = pair.note;
  getElement("note-row").hidden = !pair.note && document.activeElement !== getElement("note");
  getCommandButton("flag").ariaPressed = pair.flagged;
  getCommandButton("exclude").firstChild.textContent = pair.excluded ? "Restore this pair " : "Exclude this pair ";
  getCommandButton("reopen").hidden = !mayEdit || pair.status !== "approved";
  getCommandButton("undo").disabled = !undoStack.length;
  getCommandButton("redo").disabled = !redoStack.length;
  getCommandButton("back").disabled = !pairNavigator.canGoBack;
}

export function renderSaveStatus(editor, pairNavigator) {
  const { outbox, pair } = editor;
  const drafts = [...outbox.drafts.values()];
  const isBlocked =
    outbox.retryableErrorMessage || drafts.some((draft) => draft.merge || draft.rejectionMessage);
  const [text, state] = !drafts.length
    ? ["✓ Saved", "saved"]
    : isBlocked
      ? ["⚠ Not saved yet", "blocked"]
      : ["Saving…", "saving"];
  Object.assign(getElement("saving"), { textContent: text, className: state });

  const retryMessage = outbox.isStored
    ? "Your edits are kept in this browser, and will be sent by themselves."
    : "Keep this page open: it will go on trying.";
  const describeDraft = (draft) =>
    draft.pair.id === pair?.id ? "this pair" : `the pair “${draft.pair.source.words.slice(0, 4).join(" ")}…”`;
  const createDiscardHandler = (draft) => () => (outbox.discardDraft(draft.pair.id), location.reload());
  const notices = [
    outbox.retryableErrorMessage && drafts.length > 0 && ["warning", `${outbox.retryableErrorMessage} ${retryMessage}`],
    ...drafts.map(
      (draft) =>
        draft.merge && [
          "error",
          `${draft.merge.current.changed_by} saved ${describeDraft(draft)} before you did.`,
          createButton("Compare the two", () => showDraftConflict(editor, draft)),
        ],
    ),
    ...drafts.map(
      (draft) =>
        draft.rejectionMessage && [
          "error",
          `Your edits to ${describeDraft(draft)} were refused. ${draft.rejectionMessage}`,
          createButton("Discard them and reload", createDiscardHandler(draft)),
        ],
    ),
    pairNavigator.heldBy && ["warning", `${pairNavigator.heldBy} has this pair open too.`],
    pair?.links.some((link) => link.check) && [
      "warning",
      "Words have changed. Check the underlined links, then keep them (K) or approve the pair.",
    ],
    pair?.problem && ["", PROBLEM_MESSAGES[pair.problem]],
  ].filter(Boolean);
  // Skip unchanged notices: replacing them would drop button focus and repeat screen reader announcements.
  const summary = notices.map(([, message]) => message).join();
  if (summary === getElement("notices").dataset.summary) return;
  getElement("notices").dataset.summary = summary;
  getElement("notices").replaceChildren(
    ...notices.map(([className, ...parts]) => createElement("p", { class: `notice ${className}` }, parts)),
  );
}

export function bindProgressRefresh(outbox) {
  let timer;
  outbox.addEventListener("saved", () => {
    clearTimeout(timer);
    timer = setTimeout(() => document.body.dispatchEvent(new Event("links-saved")), PROGRESS_DELAY_MS);
  });
}
