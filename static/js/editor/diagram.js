// Renders a sentence pair and its links. Hovering over a word highlights the words linked to it.
// Layout "lines" interleaves source and target lines in bands (one line of each); "paragraphs" wraps each separately.
import { createElement, createSvgElement } from "../dom.js";
import { computeLineBreaks } from "./line-breaking.js";
import {
  SIDES,
  mapSides,
  isWordLink,
  getLinkKey,
  findWordLinks,
  getLinkStyle,
  needsReview,
  getOppositeSide,
  isNullAligned,
} from "./links.js";
import { SentenceView } from "./sentence-view.js";
import { buildCurvePath, renderStub, renderLink } from "./link-rendering.js";

const MIN_FONT_SCALE = 0.8;
const TYPICAL_BAND_FILL = 0.72;

export class Diagram {
  #linkElements = new Map();
  #selection = null;
  #hoveredWord = null;
  #width = 0;
  #otherLinks = [];

  constructor(pair, links, languages, layout = "lines") {
    Object.assign(this, { pair, links, layout });
    this.sentences = mapSides((side) => new SentenceView(pair[side], side, languages[side]));
    this.linkLayer = createSvgElement("svg", { class: "link-layer", "aria-hidden": "true" });
    this.node = createElement(
      "div",
      { class: `diagram ${layout}` },
      this.linkLayer,
      SIDES.map((side) => this.sentences[side].node),
    );
    this.node.addEventListener("pointerover", (event) => this.highlightLinks(getEventWord(event)));
    this.node.addEventListener("pointerleave", () => this.highlightLinks(null));
  }

  /** Render into `container`, and repeat the layout when its width changes or fonts finish loading. */
  mount(container) {
    container.replaceChildren(this.node);
    this.#updateLayout();
    const resizeObserver = new ResizeObserver(() => {
      if (!this.node.isConnected) resizeObserver.disconnect();
      else if (this.node.clientWidth !== this.#width) this.#updateLayout();
    });
    resizeObserver.observe(container);
    if (document.fonts.status === "loading") document.fonts.ready.then(() => this.#updateLayout());
    return this;
  }

  getWordElement(side, wordIndex) {
    return this.sentences[side].wordElements[wordIndex];
  }

  /** Highlight the links that `otherLinks` lacks. Line breaking uses both lists, so both versions wrap identically. */
  highlightDifferences(otherLinks) {
    this.#otherLinks = otherLinks;
    const otherLinkKeys = new Set(otherLinks.filter(isWordLink).map((link) => getLinkKey(link) + link.kind));
    this.differingLinks = this.links.filter(
      (link) => isWordLink(link) && !otherLinkKeys.has(getLinkKey(link) + link.kind),
    );
    return this;
  }

  render(links, selection) {
    [this.links, this.#selection] = [links, selection];
    this.#linkElements = new Map(links.filter(isWordLink).map((link) => [link, this.#renderLink(link)]));
    this.previewPath = createSvgElement("path", { class: "link-preview" });
    this.linkLayer.replaceChildren(
      ...this.#linkElements.values(),
      this.previewPath,
      ...SIDES.flatMap((side) => this.#updateWordStates(side)),
    );
    this.highlightLinks(this.#hoveredWord);
  }

  highlightLinks(hoveredWord) {
    this.#hoveredWord = hoveredWord;
    const selection = this.#selection;
    const selectedLinks = selection ? findWordLinks(this.links, selection.side, selection.wordIndices) : [];
    const highlightedLinks = new Set([
      ...selectedLinks,
      ...(hoveredWord
        ? findWordLinks(this.links, hoveredWord.side, [hoveredWord.wordIndex])
        : (this.differingLinks ?? [])),
    ]);
    for (const [link, node] of this.#linkElements) node.classList.toggle("highlighted", highlightedLinks.has(link));
    for (const side of SIDES) {
      const [linkedIndices, highlightedIndices] = [
        [...highlightedLinks],
        selection?.wordIndices.length ? selectedLinks : [...highlightedLinks],
      ].map((links) => new Set(links.map((link) => link[side])));
      this.sentences[side].wordElements.forEach((node, index) => {
        node.classList.toggle("highlighted", highlightedIndices.has(index));
        node.classList.toggle("outlined", linkedIndices.has(index) && !highlightedIndices.has(index));
      });
    }
    this.node.classList.toggle("focused", highlightedLinks.size > 0);
    const wouldLink =
      hoveredWord &&
      selection?.isOppositeSide(hoveredWord.side) &&
      !selectedLinks.some((link) => link[hoveredWord.side] === hoveredWord.wordIndex);
    const getPreviewEndpoints = (wordIndex) =>
      this.#getEndpoints({ [selection.side]: wordIndex, [hoveredWord.side]: hoveredWord.wordIndex });
    this.previewPath.setAttribute(
      "d",
      wouldLink
        ? selection.wordIndices.map((wordIndex) => buildCurvePath(...getPreviewEndpoints(wordIndex))).join("")
        : "",
    );
  }

  #updateLayout() {
    const focusedElement = this.node.contains(document.activeElement) && document.activeElement;
    const views = SIDES.map((side) => this.sentences[side]);
    this.#width = this.node.clientWidth;
    this.node.style.setProperty("--scale", 1);
    for (const view of views) view.setLineStarts([0]);
    if (this.layout === "lines") this.#wrapLines(views);
    const origin = this.node.getBoundingClientRect();
    this.wordBoxes = mapSides((side) => getWordBoxes(this.sentences[side], origin));
    this.render(this.links, this.#selection);
    if (focusedElement) focusedElement.focus({ preventScroll: true });
  }

  /** Reduce the font size, down to MIN_FONT_SCALE, if that saves a band; then break the lines. */
  #wrapLines(views) {
    const availableWidth = this.#width - 8;
    const widthRatio = Math.max(...views.map((view) => view.measureWords().totalWidth)) / availableWidth;
    const bandCount = Math.ceil(widthRatio * MIN_FONT_SCALE);
    const scale = (bandCount > 1 ? bandCount * TYPICAL_BAND_FILL : 0.99) / widthRatio;
    this.node.style.setProperty("--scale", Math.max(MIN_FONT_SCALE, Math.min(1, scale || 1)));
    const links = [...this.links, ...this.#otherLinks].filter(isWordLink);
    const breaks = computeLineBreaks(...views.map((view) => view.measureWords()), links, availableWidth).slice(0, -1);
    views.forEach((view, index) => view.setLineStarts(breaks.map((starts) => starts[index])));
  }

  #getEndpoints(link) {
    return SIDES.map((side) => this.wordBoxes[side][link[side]]);
  }

  #renderLink(link) {
    const [sourceBox, targetBox] = this.#getEndpoints(link);
    return renderLink(
      sourceBox,
      targetBox,
      getLinkStyle(link) + (sourceBox.line === targetBox.line ? "" : " cross-band"),
    );
  }

  /** Set each word's CSS classes. Returns stubs for null-aligned words and for links to another band. */
  #updateWordStates(side) {
    const oppositeSide = getOppositeSide(side);
    return this.wordBoxes[side].flatMap((wordBox, index) => {
      const wordLinks = this.links.filter((link) => link[side] === index && link.kind !== "rejected");
      const classes = this.getWordElement(side, index).classList;
      classes.toggle("unlinked", wordLinks.length === 0);
      classes.toggle("needs-review", wordLinks.some(needsReview));
      if (isNullAligned(wordLinks, side, index))
        return [renderStub(wordBox, side, "∅", wordLinks[0].check ? "check null-aligned" : "person null-aligned")];
      const crossBandLinks = wordLinks
        .filter((link) => this.wordBoxes[oppositeSide][link[oppositeSide]].line !== wordBox.line)
        .sort((a, b) => a[oppositeSide] - b[oppositeSide]);
      const label = crossBandLinks.map((link) => this.pair[oppositeSide].words[link[oppositeSide]]).join(" ");
      return crossBandLinks.length
        ? [renderStub(wordBox, side, label, getLinkStyle(crossBandLinks.find(needsReview) ?? crossBandLinks[0]))]
        : [];
    });
  }
}

export function getEventWord(event) {
  const wordElement = event.target.closest?.("[data-word]");
  return wordElement ? { side: wordElement.dataset.side, wordIndex: Number(wordElement.dataset.word) } : null;
}

function getWordBoxes(sentence, origin) {
  return sentence.wordElements.map((wordElement, index) => {
    const box = wordElement.getClientRects()[0] ?? origin;
    const [top, bottom] = [box.top - origin.top - 2, box.bottom - origin.top + 2];
    return {
      x: box.left + box.width / 2 - origin.left,
      top,
      bottom,
      width: box.width,
      line: sentence.lineIndices[index],
    };
  });
}
