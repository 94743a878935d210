// Keyboard shortcuts for lexicon verdicts, and restoration of focus and open sections after an htmx swap.
import "./lexicon-proposals.js";
import { runAfterVerdicts, submitVerdict, undoLatestChange } from "./lexicon-verdicts.js";

const ROW_SELECTOR = "li[data-key]";
const LIST_URL_STORAGE_KEY = `lexicon-list:${location.pathname.split("/")[2]}`;

let focusedRowKey = null;
let openSectionIds = [];

const listVisibleRows = () => [...document.querySelectorAll(ROW_SELECTOR)].filter((row) => row.checkVisibility());
const getFocusedRow = () => document.activeElement.closest(ROW_SELECTOR);

function moveRowFocus(offset) {
  const rows = listVisibleRows();
  const row = getFocusedRow();
  const next = row
    ? rows[rows.indexOf(row) + offset]
    : rows.find((candidate) => candidate.getBoundingClientRect().top >= 0);
  (next ?? document.querySelector(offset > 0 ? "a[rel=next]" : "#choice [name=q]"))?.focus();
}

function moveRadioSelection(offset) {
  const radios = [...getFocusedRow().querySelectorAll("[type=radio]:enabled")];
  const next = radios[radios.findIndex((radio) => radio.checked) + offset];
  if (next) next.checked = true;
  getFocusedRow().focus();
}

function judgeFocusedRow(status) {
  const row = getFocusedRow();
  if (row.querySelector(`[data-verdict=${status}]`)) submitVerdict(row, status);
  // A rejection selects the headword's next translation in the same row, so focus does not advance.
  if (status === "approved") moveRowFocus(1);
}

/** A row that a filter has removed gets the focus when the list is refreshed. */
function focusRow(key) {
  document.activeElement.blur();
  focusedRowKey = key;
  listVisibleRows()
    .find((row) => row.dataset.key === key)
    ?.focus();
}

const focusSearch = () => document.querySelector("#choice [name=q]")?.select();
const NON_REPEATING_KEYS = ["a", "r", "u", "Enter"];
const PAGE_SHORTCUTS = {
  j: () => moveRowFocus(1),
  k: () => moveRowFocus(-1),
  u: () => undoLatestChange(focusRow),
  "/": focusSearch,
};
const ROW_SHORTCUTS = {
  ArrowDown: PAGE_SHORTCUTS.j,
  ArrowUp: PAGE_SHORTCUTS.k,
  ArrowRight: () => moveRadioSelection(1),
  ArrowLeft: () => moveRadioSelection(-1),
  a: () => judgeFocusedRow("approved"),
  r: () => judgeFocusedRow("rejected"),
};

function findShortcutAction(event) {
  const { target } = event;
  const resultList = document.getElementById("results");
  if (target.matches("[name=q]")) return event.key === "ArrowDown" && (() => listVisibleRows()[0]?.focus());
  if (target.closest("dialog, textarea, select, input:not([type=radio], [type=checkbox])")) return null;
  if (!document.getElementById("latest-change")) return null;
  // On a non-Latin keyboard layout, use the physical key (`code`).
  const key =
    event.key.length > 1
      ? event.key
      : /[ -~]/.test(event.key)
        ? event.key.toLowerCase()
        : event.code.slice(3).toLowerCase();
  if (event.repeat && NON_REPEATING_KEYS.includes(key)) return () => {};
  if (key === "Enter")
    return (
      target.matches(`${ROW_SELECTOR}, ${ROW_SELECTOR} input`) && (() => getFocusedRow().querySelector("a").click())
    );
  if (key === "ArrowDown" && resultList && target === document.body) return PAGE_SHORTCUTS.j;
  return PAGE_SHORTCUTS[key] ?? (getFocusedRow() && ROW_SHORTCUTS[key]);
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) event.target.closest("#correction")?.replaceChildren();
  const action = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && findShortcutAction(event);
  if (action) {
    event.preventDefault();
    action();
  }
});

document.addEventListener(
  "focusin",
  (event) => (focusedRowKey = event.target.closest(ROW_SELECTOR)?.dataset.key ?? null),
);

document.addEventListener("htmx:before:swap", () => {
  openSectionIds = [...document.querySelectorAll("details[id][open]")].map((section) => section.id);
});

document.addEventListener("htmx:after:swap", (event) => {
  for (const id of openSectionIds) document.getElementById(id)?.setAttribute("open", "");
  if (document.activeElement === document.body) {
    listVisibleRows()
      .find((row) => row.dataset.key === focusedRowKey)
      ?.focus({ preventScroll: true });
  }
  const dialog = document.getElementById("bulk-dialog");
  if (event.detail.ctx?.target?.id === "bulk" && !dialog.open) dialog.showModal();
});

// The back/forward cache restores the page as it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  document.getElementById("last-change").replaceChildren();
  document.dispatchEvent(new Event("lexicon-changed"));
});

document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.response.status === 200 && ctx.sourceElement.matches("[data-pin]")) ctx.sourceElement.textContent = "Pinned";
});

document
  .getElementById("choice")
  ?.addEventListener("input", () => document.getElementById("last-change").replaceChildren());

document.addEventListener("lexicon-changed", () => document.getElementById("bulk-dialog")?.close());

document.addEventListener("click", (event) => {
  const { target } = event;
  const verdictButton = target.closest("[data-verdict]");
  // The second click of a double click would judge the next translation.
  if (verdictButton && event.detail <= 1) submitVerdict(target.closest(ROW_SELECTOR), verdictButton.dataset.verdict);
  if (target.matches("[data-close]")) target.closest("dialog").close();
  if (target.matches("[data-dismiss]")) target.closest("#last-change, #verdict-errors, #merge-conflicts, #correction").replaceChildren();
  if (!target.closest(".menu > summary")) document.querySelector(".menu[open]")?.removeAttribute("open");
  // Reviewed headwords drop out of a list filtered to unreviewed ones, so the next results are at the current URL.
  if (target.matches("[data-shrinks]:has([data-judged]) a[rel=next]")) target.href = location.href;
  const link = target.closest("a[href]");
  const opensNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (link && !opensNewTab && runAfterVerdicts(() => location.assign(link.href))) event.preventDefault();
});

addEventListener("pagehide", () => {
  if (document.getElementById("results")) sessionStorage.setItem(LIST_URL_STORAGE_KEY, location.href);
});

const backLink = document.querySelector("[data-back-to-list]");
const lastListUrl = sessionStorage.getItem(LIST_URL_STORAGE_KEY);
if (backLink && lastListUrl?.includes("side=target") === backLink.href.includes("side=target"))
  backLink.href = lastListUrl;
