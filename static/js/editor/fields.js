// Binds the editor's form fields: the note, the queue selector and blind mode.
import { showError } from "../page.js";
import { getElement } from "../dom.js";

/** Excludes Enter during IME composition: Indic input methods use it to commit a syllable. */
export const isPlainEnter = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing;

export function bindNote(editor, viewSwitcher) {
  const note = getElement("note");
  let isTyping = false;
  note.addEventListener("input", () => {
    editor.applyChange({ note: note.value }, isTyping);
    isTyping = true;
  });
  note.addEventListener("blur", () => (isTyping = false));
  note.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" && !isPlainEnter(event)) return;
    event.preventDefault();
    note.blur();
    viewSwitcher.focus();
  });
}

export function bindQueueSelector(pairNavigator, viewSwitcher) {
  const { queue, word } = getElement("queue-form").elements;
  // Arrow keys fire "change" for each option, so the selector retains focus during keyboard input.
  let isKeyboardInput = false;
  queue.addEventListener("keydown", () => (isKeyboardInput = true));
  queue.addEventListener("pointerdown", () => (isKeyboardInput = false));

  async function switchQueue(event) {
    event.preventDefault();
    const keepsFocus = event.type === "change" && isKeyboardInput;
    word.hidden = queue.value !== "word";
    if (!word.hidden && !word.value.trim()) return keepsFocus || word.focus();
    await pairNavigator.switchQueue(queue.value, word.value).catch((error) => showError(error.message));
    if (!keepsFocus) viewSwitcher.focus();
  }
  queue.addEventListener("change", switchQueue);
  queue.form.addEventListener("submit", switchQueue);
}

export function bindBlindMode(editor, storageScope) {
  const [toggle, storageKey] = [getElement("blind"), `blind:${storageScope}`];
  editor.isBlind = toggle.checked = localStorage.getItem(storageKey) === "true";
  toggle.addEventListener("change", () => {
    localStorage.setItem(storageKey, (editor.isBlind = toggle.checked));
    if (editor.pair) editor.openPair(editor.pair);
  });
}
