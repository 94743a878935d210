// Renders the open pair in the selected layout, and persists that selection.
import { getElement } from "../dom.js";
import { MAX_MATRIX_CELLS, MatrixView } from "./matrix-view.js";
import { scrollPairIntoView } from "./scrolling.js";
import { getCommandButton } from "./status.js";
import { TextView } from "./text-view.js";

const LAYOUTS = ["lines", "paragraphs", "matrix"];

export class ViewSwitcher {
  view = null;
  #layout = localStorage.getItem("editor-layout") ?? "lines";
  #textLayout = this.#layout === "matrix" ? "lines" : this.#layout;
  #renderedPairId = null;

  constructor(editor, storageScope) {
    Object.assign(this, { editor, mirrorStorageKey: `mirrored:${storageScope}` });
    this.#setMirrored(localStorage.getItem(this.mirrorStorageKey) === "true");
  }

  rebuildView() {
    const { editor } = this;
    if (!editor.pair) return;
    const cellCount = editor.pair.source.words.length * editor.pair.target.words.length;
    const useMatrix = this.#layout === "matrix" && cellCount > 0 && cellCount <= MAX_MATRIX_CELLS;
    this.view = useMatrix
      ? new MatrixView(editor, getElement("view"))
      : new TextView(editor, getElement("view"), this.#textLayout);
    for (const name of LAYOUTS) getCommandButton(name).ariaPressed = name === (useMatrix ? "matrix" : this.#textLayout);
    getElement("editor").classList.toggle("as-matrix", useMatrix);
    this.view.render();
    if (editor.pair.id !== this.#renderedPairId) scrollPairIntoView();
    this.#renderedPairId = editor.pair.id;
  }

  /** Return focus to the view after a command, unless the note field has focus or a dialog is open. */
  focus(fromKeyboard = false) {
    const isFocusReserved = document.querySelector("dialog[open]") || document.activeElement === getElement("note");
    if (this.editor.pair && !isFocusReserved) this.view.focus(fromKeyboard);
  }

  get commands() {
    // A button selects its layout; a key toggles it.
    const createLayoutHandler = (name) => (event) => {
      const fallbackLayout = name === "matrix" ? this.#textLayout : "lines";
      this.#setLayout(event.type === "keydown" && this.#layout === name ? fallbackLayout : name);
    };
    const toggleMirroring = () => this.#setMirrored(getCommandButton("mirror").ariaPressed !== "true");
    return {
      lines: { keys: [], isReadOnly: true, run: createLayoutHandler("lines") },
      paragraphs: {
        keys: ["t"],
        help: "Show whole paragraphs, or facing lines",
        isReadOnly: true,
        run: createLayoutHandler("paragraphs"),
      },
      matrix: {
        keys: ["v"],
        help: "Show the matrix, or the text",
        isReadOnly: true,
        run: createLayoutHandler("matrix"),
      },
      mirror: {
        keys: ["r"],
        help: !getCommandButton("mirror").hidden && "Run both sentences one way",
        isReadOnly: true,
        run: toggleMirroring,
      },
    };
  }

  #setLayout(layout) {
    this.#layout = layout;
    if (layout !== "matrix") this.#textLayout = layout;
    localStorage.setItem("editor-layout", layout);
    this.rebuildView();
    scrollPairIntoView();
  }

  #setMirrored(requested) {
    const isMirrored = requested && !getCommandButton("mirror").hidden;
    getCommandButton("mirror").ariaPressed = getElement("editor").classList.toggle("mirrored", isMirrored);
    localStorage.setItem(this.mirrorStorageKey, isMirrored);
    this.rebuildView();
  }
}
