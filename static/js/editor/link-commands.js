// Commands that operate on words and links. keyboard.js describes a command's fields.
import * as Links from "./links.js";

const MOVEMENT_KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End"];

export function createLinkCommands(editor, viewSwitcher, wordPanel) {
  const activateCursorWord = (options) =>
    editor.activateWord(editor.selection.cursor.side, editor.selection.cursor.wordIndex, options);

  function activateWord({ shiftKey }) {
    viewSwitcher.view.selectCell?.();
    activateCursorWord({ extend: shiftKey });
  }

  function selectNextDoubtfulWord() {
    const wordIndices = [...new Set(editor.links.filter(Links.needsReview).map((link) => link.source))];
    const sortedIndices = wordIndices.filter((wordIndex) => wordIndex !== null).sort((a, b) => a - b);
    const currentIndex = editor.selection.side === "source" ? (editor.selection.wordIndices[0] ?? -1) : -1;
    const wordIndex = sortedIndices.find((index) => index > currentIndex) ?? sortedIndices[0];
    if (wordIndex === undefined) return;
    const doubtfulLink = Links.findWordLinks(editor.links, "source", [wordIndex]).find(Links.needsReview);
    editor.selectWords("source", [wordIndex], doubtfulLink && { side: "target", wordIndex: doubtfulLink.target });
  }

  function togglePossible() {
    const links = editor.activeLinks;
    const kind = links.every((link) => link.kind === "possible") ? "sure" : "possible";
    if (links.length) editor.setLinks(Links.addLinks(editor.links, links, kind));
  }

  function confirmActiveWords() {
    const { side, wordIndices } = editor.activeWords;
    const wordLinks = editor.links.filter((link) => wordIndices.includes(link[side]) && link.kind !== "rejected");
    if (wordLinks.length) editor.setLinks(Links.confirmLinks(editor.links, wordLinks));
  }

  function unlinkActiveWords() {
    const wordLinks = Links.findWordLinks(editor.links, editor.activeWords.side, editor.activeWords.wordIndices);
    if (wordLinks.length) editor.setLinks(Links.removeLinks(editor.links, wordLinks));
  }

  function linkToShortcutWord({ key }) {
    const wordIndex = wordPanel.shortcutIndices[key - 1];
    if (wordIndex !== undefined)
      editor.activateWord(Links.getOppositeSide(editor.selection.side), wordIndex, { replace: true });
  }

  const toggleNullAlignment = () =>
    editor.setLinks(Links.toggleNullAlignment(editor.links, editor.activeWords.side, editor.activeWords.wordIndices));
  const replaceLinks = () =>
    editor.selection.isOppositeSide(editor.selection.cursor.side) && activateCursorWord({ replace: true });

  return {
    move: {
      keys: MOVEMENT_KEYS,
      keyLabel: "← ↑ → ↓",
      help: "Move; with Shift, select a range (Shift-click)",
      isReadOnly: true,
      canRepeat: () => true,
      run: ({ key, shiftKey }) => viewSwitcher.view.moveCursor(key, shiftKey),
    },
    activate: {
      keys: [" "],
      keyLabel: "Space",
      help: "Select a word, or link or unlink it (click)",
      isReadOnly: true,
      run: activateWord,
    },
    add: {
      keys: ["a"],
      help: "Add a word to the selection (Ctrl-click)",
      isReadOnly: true,
      run: () => activateCursorWord({ add: true }),
    },
    replace: { keys: ["m"], help: "Move the selection's link to this word (Alt-click)", run: replaceLinks },
    linkByDigit: {
      keys: [..."123456789"],
      keyLabel: "1–9",
      help: "Move it to a numbered likely translation",
      run: linkToShortcutWord,
    },
    doubtful: { keys: ["d"], help: "Select the next doubtful word", isReadOnly: true, run: selectNextDoubtfulWord },
    confirm: { keys: ["k"], help: "Keep its links as right", run: confirmActiveWords },
    unlink: { keys: ["x", "Delete", "Backspace"], help: "Remove its links", run: unlinkActiveWords },
    possible: { keys: ["p"], help: "Switch between sure and possible", run: togglePossible },
    nullAlign: { keys: ["n"], help: "It has no counterpart", run: toggleNullAlignment },
    deselect: {
      keys: ["Escape"],
      keyLabel: "Esc",
      help: "Select nothing",
      isReadOnly: true,
      run: () => editor.clearSelection(),
    },
  };
}
