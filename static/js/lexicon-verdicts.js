// Submits verdicts and undos one at a time, in order. Each names what was on screen when its key was pressed,
// and the row shows the result at once, so that the next key acts on what the user sees.
import { createElement, getElement } from "./dom.js";

const errorList = getElement("verdict-errors");
const lexiconUrl = errorList.dataset.lexiconUrl;
const REFRESHED_SELECTOR = "#results, #word";

let queue = Promise.resolve();
let pendingCount = 0;
let enqueuedCount = 0;
let needsRefresh = false;
/** The verdicts given since the page's last other change, oldest first. */
let undoStack = [];
/** By row key: the latest action that changed the row on screen. */
const latestActions = new Map();
/** By row key: the translation that was selected when the row was last replaced. */
const selections = new Map();

const findRow = (key) => document.querySelector(`li[data-key="${CSS.escape(key)}"]`);
const findRadio = (row, translation) => row?.querySelector(`[type=radio][value="${CSS.escape(translation)}"]`);

function enqueue(task) {
  pendingCount++;
  enqueuedCount++;
  queue = queue
    .then(task)
    .catch(reportError)
    .then(() => {
      if (--pendingCount || !needsRefresh) return;
      needsRefresh = false;
      document.dispatchEvent(new Event("lexicon-changed"));
    });
}

/** Unlike the toast, the message stays while later requests succeed. */
function showQueueError(message) {
  const attributes = { type: "button", class: "secondary small", "data-dismiss": "" };
  if (!errorList.childElementCount) errorList.append(createElement("button", attributes, "Close"));
  errorList.lastElementChild.before(createElement("p", {}, message));
}

/** Returns the response as a document, or null after an error. */
async function postAction(path, values, label) {
  let context;
  errorList.addEventListener("htmx:finally:request", (event) => (context = event.detail.ctx), { once: true });
  await htmx.ajax("POST", `${lexiconUrl}/${path}`, { source: errorList, swap: "none", values });
  const { response, text, hx } = context;
  if (response?.status === 200 && text) return new DOMParser().parseFromString(text, "text/html");
  const isJson = text && response.headers.get("content-type")?.includes("json");
  if (!hx?.redirect) showQueueError(isJson ? JSON.parse(text).detail : `The server did not confirm ${label}.`);
  needsRefresh = true;
  return null;
}

function restoreSelection(row) {
  const radio = findRadio(row, selections.get(row.dataset.key) ?? "");
  if (radio) radio.checked = true;
}

function saveSelection(row) {
  selections.set(row.dataset.key, row.querySelector(":checked")?.value);
}

function replaceRow(newRow) {
  const row = findRow(newRow.dataset.key);
  if (!row) return;
  const hasFocus = row.contains(document.activeElement);
  saveSelection(row);
  row.replaceWith(newRow);
  restoreSelection(newRow);
  if (hasFocus) newRow.focus({ preventScroll: true });
}

export function submitVerdict(row, status) {
  const values = { ...JSON.parse(row.dataset.values), status };
  const action = { rowKey: row.dataset.key };
  if (values.in_list) {
    const radio = row.querySelector(":checked");
    if (!radio) return;
    const chip = radio.closest(".chip");
    Object.assign(values, { translation: radio.value, revision: radio.dataset.revision });
    Object.assign(action, { translation: radio.value, previousClassName: chip.className });
    chip.className = `chip ${status}`;
    row.toggleAttribute("data-judged", true);
    if (status === "rejected") {
      radio.checked = false;
      const nextRadio = row.querySelector(".chip:not(.rejected) [type=radio]");
      if (nextRadio) nextRadio.checked = true;
    }
  }
  undoStack.push(action);
  latestActions.set(action.rowKey, action);
  enqueue(async () => {
    const response = await postAction("verdicts", values, `your verdict on ${values.key} → ${values.translation}`);
    action.changeId = response?.querySelector("#last-change [data-change-id]")?.dataset.changeId;
    const newRow = response?.querySelector("li[data-key]");
    if (newRow && latestActions.get(action.rowKey) === action) replaceRow(newRow);
  });
}

/** Calls `focusRow` with the key of the row whose change is undone. */
export function undoLatestChange(focusRow) {
  const postUndo = (changeId) => postAction(`changes/${changeId}/undo`, {}, "the undo");
  const action = undoStack.pop();
  if (action) {
    const radio = action.translation && findRadio(findRow(action.rowKey), action.translation);
    if (radio) {
      radio.checked = true;
      radio.closest(".chip").className = action.previousClassName;
    }
    latestActions.delete(action.rowKey);
    selections.set(action.rowKey, action.translation);
    focusRow(action.rowKey);
    enqueue(() => action.changeId && postUndo(action.changeId));
    return;
  }
  enqueue(() => {
    const { changeId, keys, error = "You have no change to undo." } = getElement("latest-change").dataset;
    if (!changeId) return getElement("last-change").replaceChildren(createElement("span", {}, error));
    const rowKey = JSON.parse(keys).find(findRow);
    if (rowKey && pendingCount === 1) focusRow(rowKey);
    return postUndo(changeId);
  });
}

/** If verdicts are pending, runs `callback` once they are saved without an error, and returns true. */
export function runAfterVerdicts(callback) {
  const errorCount = errorList.childElementCount;
  if (pendingCount) queue.then(() => errorList.childElementCount <= errorCount && callback());
  return pendingCount > 0;
}

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  ctx.enqueuedCount = enqueuedCount;
  if (ctx.request.method !== "GET" && ctx.sourceElement !== errorList) undoStack = [];
});

document.addEventListener("htmx:before:swap", (event) => {
  const { ctx } = event.detail;
  if (!ctx.target?.matches?.(REFRESHED_SELECTOR)) return;
  if (pendingCount || ctx.enqueuedCount !== enqueuedCount) {
    // The response may predate a verdict. Search results are shown nevertheless.
    if (ctx.sourceElement === ctx.target) event.preventDefault();
    needsRefresh = true;
    enqueue(() => {});
  }
  if (ctx.sourceElement === ctx.target) ctx.target.querySelectorAll("li[data-key]").forEach(saveSelection);
  else selections.clear();
});

document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (ctx.target?.matches?.(REFRESHED_SELECTOR)) document.querySelectorAll("li[data-key]").forEach(restoreSelection);
});

addEventListener("beforeunload", (event) => pendingCount && event.preventDefault());
addEventListener("pagehide", () => (undoStack = []));
