// A refresh after a job morphs its target, and keeps what the user has typed, chosen or opened there.
import { showError } from "./page.js";

const STATEFUL_SELECTOR = "input:not([type=hidden]), textarea, select, details, dialog";
const savedValuesByTask = new WeakMap();
let nextIdNumber = 0;

const isJobRefresh = (ctx) => ctx.sourceEvent?.type === "job-finished" && ctx.request.method === "GET";
const isCheckable = (element) => element.type === "checkbox" || element.type === "radio";
const getPageUrl = () => location.pathname + location.search;

function isModified(element) {
  if (isCheckable(element)) return element.checked !== element.defaultChecked;
  if (element.matches("select"))
    return element.selectedIndex !== Math.max(0, [...element.options].findLastIndex((option) => option.defaultSelected));
  return element.value !== element.defaultValue;
}

/** Map each stateful element under `root` by a key that is the same in every rendering of the page. */
function indexStatefulElements(root) {
  const elementsByKey = new Map();
  for (const element of root.querySelectorAll(STATEFUL_SELECTOR)) {
    const form = element.closest("form");
    const baseKey = JSON.stringify([
      element.tagName,
      element.closest("[data-key]")?.dataset.key,
      form?.getAttribute("hx-post") ?? form?.getAttribute("action"),
      element.getAttribute("name") ?? element.querySelector("summary")?.textContent,
      isCheckable(element) && element.value,
    ]);
    let occurrence = 0;
    while (elementsByKey.has(baseKey + occurrence)) occurrence += 1;
    elementsByKey.set(baseKey + occurrence, element);
  }
  return elementsByKey;
}

/** The morph keeps an element whose id is in both trees, so its focus, caret and chosen file survive too. */
function prepareMorph(task) {
  const newElements = indexStatefulElements(task.fragment);
  const pairs = [...indexStatefulElements(task.target)].map(([key, element]) => [element, newElements.get(key)]);
  const isTyped = (element) => element.matches("input, textarea") && !isCheckable(element) && isModified(element);
  if (pairs.some(([element, newElement]) => !newElement && isTyped(element))) return false;
  // The defaults of an edited form are the user's choices too, so new defaults do not replace them.
  const editedForms = new Set(pairs.map(([element]) => isModified(element) && element.form).filter(Boolean));
  const savedValues = [];
  for (const [element, newElement] of pairs.filter(([, newElement]) => newElement)) {
    newElement.id ||= element.id ||= `preserved-${nextIdNumber++}`;
    if (element.matches("details, dialog")) newElement.open = element.open;
    else if (element.type !== "file" && (isModified(element) || editedForms.has(element.form))) {
      const property = isCheckable(element) ? "checked" : "value";
      savedValues.push([element, property, element[property]]);
    }
  }
  savedValuesByTask.set(task, savedValues);
  // A morphed element does not trigger "load" again. An id that the new tree lacks forces its replacement.
  for (const element of task.target.querySelectorAll("[hx-trigger=load]")) element.id = `replaced-${nextIdNumber++}`;
  task.swapSpec.style = "outerMorph";
  return true;
}

// A search changes the page's URL after the page was rendered.
document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.matches("[data-refreshes-page]")) ctx.request.action = ctx.pageUrl = getPageUrl();
});

document.addEventListener("htmx:before:swap", (event) => {
  const { ctx, tasks } = event.detail;
  const task = isJobRefresh(ctx) && tasks.find(({ type, swapSpec }) => type === "main" && swapSpec.style !== "none");
  if (!task) return;
  if (ctx.pageUrl && ctx.pageUrl !== getPageUrl()) {
    event.preventDefault();
    setTimeout(() => document.body.dispatchEvent(new Event("job-finished")));
  } else if (!prepareMorph(task)) {
    event.preventDefault();
    showError("Background work has changed this page. Copy what you typed, then reload the page.");
  }
});

document.addEventListener("htmx:before:settle", ({ detail: { task } }) => {
  for (const [element, property, value] of savedValuesByTask.get(task) ?? [])
    if (element[property] !== value) element[property] = value;
});
