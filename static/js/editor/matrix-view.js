// Renders links as an alignment matrix: one row per source word, one column per target word.
import { getEventWord } from "./diagram.js";
import { createElement, getLanguageAttributes } from "../dom.js";
import { LINK_STYLE_LABELS, SIDES, isWordLink, getLinkStyle, isNullAligned } from "./links.js";

export const MAX_MATRIX_CELLS = 250 * 250;
const LINK_SYMBOLS = { machine: "○", doubtful: "?", person: "●", bulk: "◉", possible: "◐", check: "!" };
const KEY_OFFSETS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

export class MatrixView {
  #linkedCells = [];
  #crosshairElements = [];
  #crosshairKey = "";
  #lastCoordinates = [0, 0];

  constructor(editor, container) {
    this.editor = editor;
    const createHeadingRenderer = (side, scope) => (word, index) =>
      createElement(
        "th",
        { scope, "data-side": side, "data-word": index },
        createElement("bdi", getLanguageAttributes(editor.languages[side]), word),
      );
    this.headings = {
      source: editor.pair.source.words.map(createHeadingRenderer("source", "row")),
      target: editor.pair.target.words.map(createHeadingRenderer("target", "col")),
    };
    this.cells = this.headings.source.map(() => this.headings.target.map(() => createElement("td")));
    const table = createElement(
      "table",
      { role: "grid", "aria-label": "Links", class: this.cells.length > 30 ? "dense" : undefined },
      createElement("thead", {}, createElement("tr", {}, createElement("td"), this.headings.target)),
      createElement(
        "tbody",
        {},
        this.cells.map((row, index) => createElement("tr", {}, this.headings.source[index], row)),
      ),
    );
    table.addEventListener("click", (event) => this.#handleClick(event));
    table.addEventListener("pointermove", (event) => this.#moveCrosshair(getEventCoordinates(event)));
    container.replaceChildren(createElement("div", { class: "matrix" }, table));
  }

  render() {
    const { links, selection } = this.editor;
    for (const cell of this.#linkedCells) Object.assign(cell, { className: "", textContent: "", ariaLabel: null });
    this.#linkedCells = links.filter(isWordLink).map((link) => {
      const linkStyle = getLinkStyle(link);
      return Object.assign(this.cells[link.source][link.target], {
        className: linkStyle,
        textContent: LINK_SYMBOLS[linkStyle],
        ariaLabel: LINK_STYLE_LABELS[linkStyle],
      });
    });
    for (const side of SIDES) {
      this.headings[side].forEach((node, wordIndex) => {
        node.classList.toggle("selected", selection.has(side, wordIndex));
        node.classList.toggle("null-aligned", isNullAligned(links, side, wordIndex));
      });
    }
    this.cursorCell?.removeAttribute("tabindex");
    const [row, column] = (this.#lastCoordinates = this.#cursorCoordinates);
    this.cursorCell = this.cells[row][column];
    this.cursorCell.tabIndex = 0;
  }

  focus(fromKeyboard) {
    this.cursorCell.focus({ preventScroll: true });
    if (!fromKeyboard) return;
    this.cursorCell.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#moveCrosshair(this.#cursorCoordinates);
  }

  showDigitShortcuts(side, wordIndices) {
    for (const node of SIDES.flatMap((axisSide) => this.headings[axisSide])) delete node.dataset.digit;
    wordIndices.forEach((wordIndex, index) => (this.headings[side][wordIndex].dataset.digit = index + 1));
  }

  moveCursor(key) {
    const maxIndices = [this.cells.length - 1, this.cells[0].length - 1];
    const [row, column] = this.#cursorCoordinates.map((index, axis) =>
      Math.max(0, Math.min(maxIndices[axis], index + KEY_OFFSETS[key][axis])),
    );
    this.selectCell([row, column]);
  }

  selectCell([row, column] = this.#cursorCoordinates) {
    this.editor.selectWords("source", [row], { side: "target", wordIndex: column });
  }

  /** [row, column] of the selected word and the cursor. */
  get #cursorCoordinates() {
    const { side, wordIndices, cursor } = this.editor.selection;
    return SIDES.map((axisSide, axis) =>
      axisSide === cursor.side
        ? cursor.wordIndex
        : ((axisSide === side ? wordIndices[0] : undefined) ?? this.#lastCoordinates[axis]),
    );
  }

  #handleClick(event) {
    const [heading, cell] = [getEventWord(event), getEventCoordinates(event)];
    if (heading) this.editor.selectWords(heading.side, [heading.wordIndex]);
    if (!cell) return;
    if (!this.editor.selection.has("source", cell[0])) this.editor.selection.set("source", [cell[0]]);
    this.editor.activateWord("target", cell[1], { extend: event.shiftKey, replace: event.altKey });
  }

  #moveCrosshair(coordinates) {
    if (`${coordinates}` === this.#crosshairKey) return;
    this.#crosshairKey = `${coordinates}`;
    for (const node of this.#crosshairElements) delete node.dataset.crosshair;
    const [row, column] = coordinates ?? [];
    this.#crosshairElements = coordinates
      ? [
          this.headings.source[row],
          this.headings.target[column],
          ...this.cells[row],
          ...this.cells.map((cells) => cells[column]),
        ]
      : [];
    for (const node of this.#crosshairElements) node.dataset.crosshair = "";
  }
}

function getEventCoordinates(event) {
  const cell = event.target.closest("tbody td");
  return cell ? [cell.parentElement.sectionRowIndex, cell.cellIndex - 1] : null;
}
