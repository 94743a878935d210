// Editable diagram: exposes each sentence as an ARIA listbox and handles pointer and cursor input.
import { Diagram, getEventWord } from "./diagram.js";
import { LINK_STYLE_LABELS, SIDES, findWordLinks, getLinkStyle, getOppositeSide, isNullAligned } from "./links.js";

export class TextView {
  constructor(editor, container, layout) {
    this.editor = editor;
    this.diagram = new Diagram(editor.pair, editor.links, editor.languages, layout);
    this.diagram.node.classList.add("editable");
    this.diagram.mount(container);
    for (const side of SIDES) {
      const { node, wordElements } = this.diagram.sentences[side];
      if (!wordElements.length) continue;
      Object.assign(node, {
        role: "listbox",
        ariaLabel: editor.languages[side].name,
        ariaMultiSelectable: "true",
        ariaOrientation: "horizontal",
      });
      for (const wordElement of wordElements) wordElement.role = "option";
    }
    this.diagram.node.addEventListener("click", (event) => {
      const clickedWord = getEventWord(event);
      if (clickedWord)
        editor.activateWord(clickedWord.side, clickedWord.wordIndex, {
          extend: event.shiftKey,
          add: event.ctrlKey || event.metaKey,
          replace: event.altKey,
        });
      else editor.clearSelection();
    });
  }

  render() {
    const { links, selection } = this.editor;
    this.diagram.render(links, selection);
    for (const side of SIDES) {
      this.diagram.sentences[side].wordElements.forEach((node, wordIndex) => {
        node.ariaSelected = selection.has(side, wordIndex);
        node.ariaDescription = this.#describeLinks(side, wordIndex);
        node.tabIndex = side === selection.cursor.side && wordIndex === selection.cursor.wordIndex ? 0 : -1;
      });
    }
  }

  focus(fromKeyboard) {
    const { cursor } = this.editor.selection;
    const wordElement = this.diagram.getWordElement(cursor.side, cursor.wordIndex);
    wordElement?.focus({ preventScroll: true });
    if (!fromKeyboard) return;
    wordElement?.scrollIntoView({ block: "nearest" });
    this.diagram.highlightLinks(cursor);
  }

  /** Label each word in `wordIndices` with the digit key that links to it. */
  showDigitShortcuts(side, wordIndices) {
    for (const node of this.diagram.node.querySelectorAll("[data-digit]")) delete node.dataset.digit;
    wordIndices.forEach((wordIndex, index) => (this.diagram.getWordElement(side, wordIndex).dataset.digit = index + 1));
  }

  moveCursor(key, extend) {
    const { side, wordIndex } = this.editor.selection.cursor;
    const forwardKey =
      getComputedStyle(this.diagram.sentences[side].node).direction === "rtl" ? "ArrowLeft" : "ArrowRight";
    const lastIndex = this.editor.pair[side].words.length - 1;
    if (key === "ArrowUp" || key === "ArrowDown") return this.#moveToLine(key === "ArrowDown" ? 1 : -1);
    const nextIndex =
      { Home: 0, End: lastIndex }[key] ?? Math.max(0, Math.min(lastIndex, wordIndex + (key === forwardKey ? 1 : -1)));
    this.editor.moveCursor(side, nextIndex, extend);
  }

  /** Move to the horizontally nearest word of the adjacent line, in either sentence. `direction` is 1 (down) or -1. */
  #moveToLine(direction) {
    const { cursor } = this.editor.selection;
    const cursorBox = this.diagram.wordBoxes[cursor.side][cursor.wordIndex];
    const candidates = SIDES.flatMap((side) =>
      this.diagram.wordBoxes[side].map((wordBox, wordIndex) => ({ side, wordIndex, ...wordBox })),
    )
      .map((wordBox) => ({ ...wordBox, lineDistance: Math.round(((wordBox.top - cursorBox.top) * direction) / 24) }))
      .filter((wordBox) => wordBox.lineDistance > 0);
    const [nearest] = candidates.sort(
      (a, b) => a.lineDistance - b.lineDistance || Math.abs(a.x - cursorBox.x) - Math.abs(b.x - cursorBox.x),
    );
    if (nearest) this.editor.moveCursor(nearest.side, nearest.wordIndex);
  }

  #describeLinks(side, wordIndex) {
    const { links, pair } = this.editor;
    if (isNullAligned(links, side, wordIndex)) return "no counterpart";
    const oppositeSide = getOppositeSide(side);
    const linkDescriptions = findWordLinks(links, side, [wordIndex]).map(
      (link) => `${pair[oppositeSide].words[link[oppositeSide]]} (${LINK_STYLE_LABELS[getLinkStyle(link)]})`,
    );
    return linkDescriptions.length ? `linked to ${linkDescriptions.join(", ")}` : "not linked";
  }
}
