// Commands that edit the text, or split and join its tokens.
import { showTextConflict } from "./conflicts.js";
import { createDialogHandler, openDialog } from "./dialogs.js";
import { getElement, createElement, getLanguageAttributes } from "../dom.js";
import { isPlainEnter } from "./fields.js";
import { SIDES, mapSides } from "./links.js";
import { countCodePoints, splitGraphemes } from "./unicode.js";

export function createTextCommands(editor) {
  /** `dialog` stays open under the conflict dialog, so that its input is kept until the conflict is resolved. */
  const changeText = (sides, dialog, shownPair) =>
    editor.changeText(sides, shownPair).catch((error) => {
      if (error.merge) showTextConflict(editor, error.merge, dialog);
      if (dialog || !error.merge) throw error;
    });

  async function replaceWords(side, firstIndex, count, spans) {
    const { pair } = editor;
    await changeText({ [side]: { spans: pair[side].spans.toSpliced(firstIndex, count, ...spans) } });
    if (editor.pair === pair && pair[side].spans[firstIndex]?.[0] === spans[0][0] && !getElement("conflict-dialog").open)
      editor.selectWords(side, [firstIndex]);
  }

  function editText() {
    const fields = mapSides((side) => getElement(`${side}-text`));
    const initialPair = { ...editor.pair };
    for (const side of SIDES) fields[side].value = initialPair[side].text;
    // A textarea normalizes line endings, so send only the sides that the user edited.
    const initialValues = mapSides((side) => fields[side].value);
    const getEditedTexts = () =>
      Object.fromEntries(
        SIDES.filter((side) => fields[side].value !== initialValues[side]).map((side) => [
          side,
          { text: fields[side].value },
        ]),
      );
    const dialog = openDialog("text-dialog");
    const saveText = () => changeText(getEditedTexts(), dialog, initialPair);
    dialog.querySelector("form").onsubmit = createDialogHandler(dialog, saveText);
    dialog.onkeydown = (event) => {
      if (!isPlainEnter(event) || !event.target.matches("textarea")) return;
      event.preventDefault();
      if (!event.repeat) event.target.form.requestSubmit();
    };
    const { side, wordIndices } = editor.activeWords;
    const toUtf16Offset = (offset) => Array.from(initialValues[side]).slice(0, offset).join("").length;
    fields[side].focus();
    if (editor.selection.wordIndices.length)
      fields[side].setSelectionRange(...editor.pair[side].spans[wordIndices[0]].map(toUtf16Offset));
  }

  function splitWord() {
    const {
      side,
      wordIndices: [wordIndex],
    } = editor.activeWords;
    const text = editor.pair[side].words[wordIndex];
    const codePoints = Array.from(text);
    const field = Object.assign(getElement("split-text"), {
      value: text,
      ...getLanguageAttributes(editor.languages[side]),
    });
    const getParts = () => field.value.split(/\s+/).filter(Boolean);
    // The checkboxes split at grapheme boundaries; typing spaces can split at any code point.
    const graphemes = splitGraphemes(text).filter((grapheme) => grapheme.trim());
    const splitCheckboxes = graphemes
      .slice(1)
      .map((grapheme) => createElement("input", { type: "checkbox", "aria-label": `Split before ${grapheme}` }));
    const choices = Object.assign(getElement("split-choices"), getLanguageAttributes(editor.languages[side]));
    choices.replaceChildren(
      ...graphemes.flatMap((grapheme, index) => [
        ...(index ? [splitCheckboxes[index - 1]] : []),
        createElement("span", {}, grapheme),
      ]),
    );
    choices.onchange = () =>
      (field.value = graphemes
        .map((grapheme, index) => (splitCheckboxes[index - 1]?.checked ? " " : "") + grapheme)
        .join(""));
    const dialog = openDialog("split-dialog");
    dialog.querySelector("form").onsubmit = createDialogHandler(dialog, () => {
      if (getParts().join("") !== text.replace(/\s/g, ""))
        throw new Error("Only add spaces here. To change letters, use Edit text.");
      if (editor.pair[side].words[wordIndex] !== text) throw new Error("This word has changed. Choose it again.");
      const [start, end] = editor.pair[side].spans[wordIndex];
      const offsets = codePoints.flatMap((codePoint, index) => (codePoint.trim() ? [start + index] : []));
      const spans = getParts()
        .map((part) => offsets.splice(0, countCodePoints(part)))
        .map((partOffsets) => [partOffsets[0], Math.min(end, partOffsets.at(-1) + 1)]);
      return replaceWords(side, wordIndex, 1, spans);
    });
  }

  function joinWords() {
    const { side, wordIndices } = editor.activeWords;
    const { spans } = editor.pair[side];
    const [firstIndex, lastIndex] = [wordIndices[0], Math.max(wordIndices.at(-1), wordIndices[0] + 1)];
    if (wordIndices.length > 1 && lastIndex - firstIndex >= wordIndices.length)
      throw new Error("Only words that stand side by side can be joined.");
    if (lastIndex >= spans.length) throw new Error("There is no word after this one to join it to.");
    return replaceWords(side, firstIndex, lastIndex - firstIndex + 1, [[spans[firstIndex][0], spans[lastIndex][1]]]);
  }

  return {
    text: { keys: ["e"], help: "Edit the text", run: editText },
    split: { keys: ["/"], help: "Split the word", run: splitWord },
    join: { keys: ["j"], help: "Join the selected words, or a word and the next", run: joinWords },
  };
}
