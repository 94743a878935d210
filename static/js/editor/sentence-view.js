// Renders one sentence as an element per token, preserving the original spacing.
import { createElement, getLanguageAttributes } from "../dom.js";

const isWord = (token) => /[\p{L}\p{N}]/u.test(token);

export class SentenceView {
  constructor({ text, words, spans }, side, language) {
    const codePoints = Array.from(text); // Span offsets are in code points.
    this.gaps = spans.map(([start], index) =>
      index
        ? codePoints
            .slice(spans[index - 1][1], start)
            .join("")
            .replace(/\s/g, " ")
        : "",
    );
    this.wordElements = words.map((word, index) => {
      const modifierClass = !isWord(word)
        ? " punctuation"
        : index && !this.gaps[index] && isWord(words[index - 1])
          ? " part"
          : "";
      return createElement(
        "span",
        { class: `word${modifierClass}`, "data-side": side, "data-word": index },
        word.replace(/\s/g, " "),
      );
    });
    this.node = createElement("div", { class: `sentence ${side}`, ...getLanguageAttributes(language) });
  }

  /** Render one line for each word index in `starts`. */
  setLineStarts(starts) {
    const getLineChildren = (start, end) =>
      this.wordElements
        .slice(start, end)
        .flatMap((word, offset) => (offset ? [this.gaps[start + offset], word] : [word]));
    this.lineIndices = this.wordElements.map((_, index) => starts.findLastIndex((start) => start <= index));
    this.node.replaceChildren(
      ...starts.map((start, index) =>
        createElement("div", { class: "line" }, createElement("span", {}, getLineChildren(start, starts[index + 1]))),
      ),
    );
  }

  /** Requires the sentence to be rendered on a single line. */
  measureWords() {
    const widths = this.wordElements.map((word) => word.getBoundingClientRect().width);
    const totalWidth = this.node.querySelector(".line > span").getBoundingClientRect().width;
    const spaceWidth = (totalWidth - widths.reduce((sum, width) => sum + width, 0)) / (this.gaps.join("").length || 1);
    return {
      widths: widths.map((width, index) => width + spaceWidth * this.gaps[index].length),
      attached: this.gaps.map((gap, index) => index > 0 && !gap),
      totalWidth,
    };
  }
}
