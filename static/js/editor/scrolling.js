// Scrolls a tall pair into view, and shows an indicator while the dock covers part of it.
import { getElement } from "../dom.js";

const OVERFLOW_TOLERANCE_PIXELS = 12;

const getOverflowHeight = () =>
  getElement("view").getBoundingClientRect().bottom - document.querySelector(".dock").getBoundingClientRect().top;

export function scrollPairIntoView() {
  const { top } = getElement("pair").getBoundingClientRect();
  scrollBy(0, Math.min(top, Math.max(0, getOverflowHeight())));
}

export function bindOverflowIndicator() {
  const updateIndicator = () => (getElement("more-below").hidden = getOverflowHeight() < OVERFLOW_TOLERANCE_PIXELS);
  for (const type of ["scroll", "resize"]) addEventListener(type, updateIndicator);
  new ResizeObserver(updateIndicator).observe(getElement("pair"));
  getElement("more-below").addEventListener("click", () => {
    scrollBy({ top: Math.min(getOverflowHeight(), innerHeight / 2), behavior: "smooth" });
    getElement("view").querySelector('[tabindex="0"]')?.focus({ preventScroll: true });
  });
}
