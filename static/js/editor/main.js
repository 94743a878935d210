// Entry point of the link editor: creates the components and connects their events.
import { showError } from "../page.js";
import { createProjectApi } from "./api.js";
import { showDraftConflict } from "./conflicts.js";
import { openDialog } from "./dialogs.js";
import { getElement } from "../dom.js";
import { Editor } from "./editor.js";
import { bindBlindMode, bindNote, bindQueueSelector } from "./fields.js";
import { bindCommands } from "./keyboard.js";
import { createLinkCommands } from "./link-commands.js";
import { getOppositeSide } from "./links.js";
import { PairNavigator } from "./pair-navigator.js";
import { Outbox } from "./outbox.js";
import { createPairCommands } from "./pair-commands.js";
import { bindOverflowIndicator } from "./scrolling.js";
import { ViewSwitcher } from "./view-switcher.js";
import { renderPairStatus, renderSaveStatus, bindProgressRefresh } from "./status.js";
import { createTextCommands } from "./text-commands.js";
import { WordPanel } from "./word-panel.js";

const config = JSON.parse(getElement("editor").dataset.start);
const projectPath = `/projects/${config.projectId}`;
const api = createProjectApi(config.projectId);
const outbox = new Outbox(api, `unsent:${config.owner}:`);
const editor = new Editor({ api, outbox, languages: config.languages, mayEdit: config.mayEdit });
const pairNavigator = new PairNavigator(editor, projectPath, config.queue, config.word);
const wordPanel = new WordPanel(editor, projectPath);
const viewSwitcher = new ViewSwitcher(editor, config.owner);

const updateDigitShortcuts = () =>
  viewSwitcher.view.showDigitShortcuts(getOppositeSide(editor.selection.side), wordPanel.shortcutIndices);
const help = {
  keys: ["?"],
  help: "Show this help",
  isReadOnly: true,
  allowedWithoutPair: true,
  run: () => openDialog("help-dialog"),
};
const sections = {
  "Words and links": { ...createLinkCommands(editor, viewSwitcher, wordPanel), ...createTextCommands(editor) },
  "The pair": { ...createPairCommands(editor, pairNavigator), ...viewSwitcher.commands, help },
};
bindCommands(sections, editor, (fromKeyboard) => {
  if (editor.pair) updateDigitShortcuts();
  viewSwitcher.focus(fromKeyboard);
});

editor.addEventListener("open", () => {
  [getElement("pair").hidden, getElement("queue-end").hidden] = [!editor.pair, Boolean(editor.pair)];
  viewSwitcher.rebuildView();
});
editor.addEventListener("change", () => {
  renderSaveStatus(editor, pairNavigator);
  if (!editor.pair) return;
  renderPairStatus(editor, pairNavigator);
  viewSwitcher.view.render();
  wordPanel.render();
});
outbox.addEventListener("change", () => {
  renderSaveStatus(editor, pairNavigator);
  const draft = outbox.drafts.get(editor.pair?.id);
  if (draft?.merge && !draft.wasConflictShown && !document.querySelector("dialog[open]")) {
    draft.wasConflictShown = true;
    showDraftConflict(editor, draft);
  }
});
pairNavigator.addEventListener("change", () => renderSaveStatus(editor, pairNavigator));
wordPanel.addEventListener("shortcuts-changed", updateDigitShortcuts);
for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("close", () => viewSwitcher.focus());

bindNote(editor, viewSwitcher);
bindQueueSelector(pairNavigator, viewSwitcher);
bindBlindMode(editor, config.owner);
bindProgressRefresh(outbox);
bindOverflowIndicator();
// Back/forward navigation restores cached HTML or page state, which may predate later saves.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted || performance.getEntriesByType("navigation")[0].type === "back_forward")
    editor.refreshPair().catch((error) => showError(error.message));
});
outbox.flushDrafts();
if (config.pair) editor.openPair(config.pair);
else await pairNavigator.openNext().catch((error) => showError(error.message));
viewSwitcher.focus();
