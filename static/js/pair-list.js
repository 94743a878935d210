// Renders each listed pair's diagram lazily, when it approaches the viewport.
import { Diagram } from "./editor/diagram.js";

const viewportObserver = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach(({ target }) => renderDiagram(target)),
  { rootMargin: "100%" },
);

function renderDiagram(container) {
  viewportObserver.unobserve(container);
  const { languages } = container.closest("[data-languages]").dataset;
  const { found: matchIndices, ...pair } = JSON.parse(container.dataset.pair);
  const diagram = new Diagram(pair, pair.links, JSON.parse(languages));
  for (const [side, wordIndices] of Object.entries(matchIndices))
    for (const wordIndex of wordIndices) diagram.getWordElement(side, wordIndex).classList.add("found");
  diagram.mount(container);
}

const observePairs = () =>
  document.querySelectorAll("[data-pair]:not(:has(.diagram))").forEach((node) => viewportObserver.observe(node));
document.addEventListener("htmx:after:swap", observePairs);
observePairs();
