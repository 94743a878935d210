// Shows the selected word's links, translation candidates and dictionary entries.
import { getElement, createElement, getLanguageAttributes } from "../dom.js";
import { LINK_STYLE_LABELS, findWordLinks, getLinkStyle, getOppositeSide, isNullAligned } from "./links.js";

export class WordPanel extends EventTarget {
  /** Word indices on the opposite side that the digit keys 1 to 9 link to. */
  shortcutIndices = [];
  #currentWordPath = null;

  constructor(editor, projectPath) {
    super();
    Object.assign(this, { editor, projectPath });
    editor.addEventListener("open", () => ([this.#currentWordPath, this.shortcutIndices] = [null, []]));
  }

  render() {
    const { pair, selection, languages, links } = this.editor;
    const { side, wordIndices } = selection;
    getElement("word-panel").hidden = !wordIndices.length;
    getElement("guide").hidden = wordIndices.length > 0;
    const wordPath = wordIndices.length === 1 && !this.editor.isBlind ? `${side}/${wordIndices[0]}` : null;
    if (wordPath !== this.#currentWordPath || !wordPath) this.#loadWordDetails(wordPath);
    if (!wordIndices.length) return;
    const { words, spans } = pair[side];
    const text = wordIndices.reduce((joined, wordIndex, position) => {
      const isAttached = !position || spans[wordIndices[position - 1]][1] === spans[wordIndex][0];
      return joined + (isAttached ? "" : " ") + words[wordIndex];
    }, "");
    const wordLinks = findWordLinks(links, side, wordIndices).sort(
      (a, b) => a[getOppositeSide(side)] - b[getOppositeSide(side)],
    );
    const distinctLinks = [...new Map(wordLinks.map((link) => [link[getOppositeSide(side)], link])).values()];
    const unlinkedLabel = wordIndices.every((wordIndex) => isNullAligned(links, side, wordIndex))
      ? "has no counterpart"
      : "is not linked yet";
    getElement("word-links").replaceChildren(
      createElement("bdi", { class: "selected-words", ...getLanguageAttributes(languages[side]) }, text),
      ...(distinctLinks.length
        ? distinctLinks.map((link) => this.#renderLinkChip(link, getOppositeSide(side)))
        : [createElement("span", { class: "muted" }, unlinkedLabel)]),
    );
  }

  #renderLinkChip(link, side) {
    const { pair, languages } = this.editor;
    const wordPair = { source: pair.source.words[link.source], target: pair.target.words[link.target] };
    const linkStyle = getLinkStyle(link);
    const detail =
      link.by === "machine" && !link.check
        ? `${LINK_STYLE_LABELS[linkStyle]} ${Math.round(100 * link.confidence)}%`
        : LINK_STYLE_LABELS[linkStyle];
    const occurrencesUrl = `${this.projectPath}/review/occurrences?${new URLSearchParams(wordPair)}`;
    return createElement(
      "a",
      { class: `chip ${linkStyle}`, href: occurrencesUrl, title: "See every place where these two words meet" },
      createElement("bdi", getLanguageAttributes(languages[side]), wordPair[side]),
      createElement("small", {}, detail),
    );
  }

  async #loadWordDetails(wordPath) {
    const { pair, api } = this.editor;
    this.#currentWordPath = wordPath;
    this.#renderWordDetails(null);
    const wordDetails = wordPath && (await api("GET", `/pairs/${pair.id}/words/${wordPath}`).catch(() => null));
    if (wordDetails && wordPath === this.#currentWordPath && pair === this.editor.pair)
      this.#renderWordDetails(wordDetails);
  }

  #renderWordDetails(wordDetails) {
    const { selection, languages } = this.editor;
    const renderPhrase = (text) =>
      createElement("bdi", getLanguageAttributes(languages[getOppositeSide(selection.side)]), text);
    // The server indexes its current text, which is longer than the one shown if somebody has just added words.
    const findNearestIndices = (wordIndices) =>
      wordIndices
        .filter((wordIndex) => wordIndex < this.editor.pair[getOppositeSide(selection.side)].words.length)
        .sort((a, b) => this.#getDiagonalDistance(a) - this.#getDiagonalDistance(b))
        .slice(0, 3);
    this.shortcutIndices = [
      ...new Set(
        [...(wordDetails?.translations ?? []), ...(wordDetails?.entries ?? [])].flatMap((translation) =>
          findNearestIndices(translation.here),
        ),
      ),
    ].slice(0, 9);
    const renderGloss = (translation, detail) => {
      const digits = translation.here
        .map((wordIndex) => this.shortcutIndices.indexOf(wordIndex) + 1)
        .filter(Boolean)
        .sort();
      return createElement(
        "span",
        { class: digits.length ? "gloss in-sentence" : "gloss" },
        digits.map((digit) => createElement("kbd", {}, `${digit}`)),
        renderPhrase(translation.text),
        detail && createElement("small", {}, detail),
      );
    };
    const renderRow = (label, items) =>
      items.length > 0 && createElement("p", {}, createElement("span", { class: "label" }, label), items);
    const rows = wordDetails && [
      renderRow(
        createElement(
          "a",
          {
            href: `${this.projectPath}/lexicon/word?${new URLSearchParams({ key: wordDetails.key, side: selection.side })}`,
          },
          "Likely",
        ),
        wordDetails.translations.map((translation) =>
          renderGloss(translation, `${translation.count.toLocaleString("en")}×`),
        ),
      ),
      renderRow(
        "Dictionary",
        wordDetails.entries.map((translation) => renderGloss(translation, translation.part_of_speech)),
      ),
    ];
    getElement("word-details").replaceChildren(...(rows ?? []).filter(Boolean));
    this.dispatchEvent(new Event("shortcuts-changed"));
  }

  #getDiagonalDistance(oppositeIndex) {
    const {
      pair,
      selection: { side, wordIndices },
    } = this.editor;
    return Math.abs(
      oppositeIndex / pair[getOppositeSide(side)].words.length - wordIndices[0] / pair[side].words.length,
    );
  }
}
