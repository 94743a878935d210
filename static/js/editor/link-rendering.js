// Renders links as SVG. A word box is {x, top, bottom, width, line}, relative to the diagram.
import { createSvgElement } from "../dom.js";
import { splitGraphemes } from "./unicode.js";

const STUB_LENGTH = 11;
const LABEL_CHARACTER_WIDTH = 6.5;

export function buildCurvePath(sourceBox, targetBox) {
  const [start, end] = [sourceBox.bottom, targetBox.top];
  const controlOffset = Math.max(22, Math.min(60, (end - start) * 0.45));
  return `M${sourceBox.x} ${start}C${sourceBox.x} ${start + controlOffset} ${targetBox.x} ${end - controlOffset} ${targetBox.x} ${end}`;
}

export function renderLink(sourceBox, targetBox, linkStyle) {
  const endpoints = [
    [sourceBox.x, sourceBox.bottom],
    [targetBox.x, targetBox.top],
  ].map(([cx, cy]) => createSvgElement("circle", { cx, cy, r: 2.75 }));
  return createSvgElement(
    "g",
    { class: `link-line ${linkStyle}` },
    createSvgElement("path", { d: buildCurvePath(sourceBox, targetBox) }),
    endpoints,
  );
}

/** A short labeled line, for a link to another band or a null alignment. */
export function renderStub(wordBox, side, label, linkStyle) {
  const [start, direction] = side === "source" ? [wordBox.bottom, 1] : [wordBox.top, -1];
  const y = start + direction * (STUB_LENGTH + 8);
  return createSvgElement(
    "g",
    { class: `link-line stub ${linkStyle}` },
    createSvgElement("path", { d: `M${wordBox.x} ${start}v${direction * STUB_LENGTH}` }),
    createSvgElement(
      "text",
      { x: wordBox.x, y },
      truncateLabel(label, Math.max(4, (wordBox.width + 14) / LABEL_CHARACTER_WIDTH)),
    ),
  );
}

function truncateLabel(label, maxLength) {
  const graphemes = splitGraphemes(label);
  let totalLength = 0;
  const visibleGraphemes = graphemes.filter((grapheme) => (totalLength += Math.min(grapheme.length, 2.6)) <= maxLength);
  return visibleGraphemes.length + 1 < graphemes.length ? `${visibleGraphemes.join("")}…` : label;
}
