// The translation form: highlights a segment's source span, applies alternatives and stores the text in the URL.
import { getElement } from "./dom.js";

let selectedSegment = null;
let correction = null;
let hasChosenAlternative = false;

function highlightSourceSpan(segment) {
  // Offsets are in code points. The trailing space gives a final empty line its height.
  const characters = [...getElement("text").value, " "];
  const [start, end] = segment ? [Number(segment.dataset.start), Number(segment.dataset.end)] : [0, 0];
  const mark = document.createElement("mark");
  mark.textContent = characters.slice(start, end).join("");
  getElement("highlights").replaceChildren(characters.slice(0, start).join(""), mark, characters.slice(end).join(""));
}

function selectSegment(segment) {
  selectedSegment?.classList.remove("chosen");
  selectedSegment = segment;
  selectedSegment?.classList.add("chosen");
  highlightSourceSpan(selectedSegment);
}

function closeAlternatives() {
  selectedSegment?.focus();
  selectSegment(null);
  getElement("choices").replaceChildren();
}

function replaceSelectedSegment(text) {
  const previousOutput = getElement("output").textContent;
  const isSentenceInitial =
    /(^|[.!?\n“])\s*$/.test(getPrecedingText(selectedSegment)) && /^\p{Lu}/u.test(selectedSegment.textContent);
  selectedSegment.textContent = isSentenceInitial ? text[0].toUpperCase() + text.slice(1) : text;
  selectedSegment.className = "segment";
  hasChosenAlternative = true;
  if (getElement("correction")?.value === previousOutput)
    getElement("correction").value = getElement("output").textContent;
  closeAlternatives();
}

function getPrecedingText(segment) {
  const range = document.createRange();
  range.setStart(getElement("output"), 0);
  range.setEndBefore(segment);
  return range.toString();
}

// The text goes in the URL fragment, which browsers do not send, so it never appears in a server log.
const setUrlText = (url, text) => url.split("#")[0] + (text ? `#${new URLSearchParams({ text })}` : "");

document.addEventListener("input", ({ target }) => {
  if (target.id === "correction") correction = target.value;
  if (target.id !== "text") return;
  selectSegment(null);
  hasChosenAlternative = false;
  if (!target.value) correction = null;
  history.replaceState(history.state, "", setUrlText(location.href, target.value));
});

for (const eventType of ["pointerover", "focusin"]) {
  document.addEventListener(
    eventType,
    ({ target }) => getElement("text") && highlightSourceSpan(target.closest(".segment") ?? selectedSegment),
  );
}

document.addEventListener("click", ({ target }) => {
  if (!getElement("text")) return;
  const link = target.closest("#swap, #turn");
  if (link)
    link.href = setUrlText(link.href, link.id === "swap" ? getElement("output").textContent : getElement("text").value);
  else if (target.matches(".segment[role]")) selectSegment(target);
  else if (target.matches("[data-choice]")) replaceSelectedSegment(target.textContent);
  else if (target.matches("[data-close]")) closeAlternatives();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && selectedSegment) closeAlternatives();
  if (["Enter", " "].includes(event.key) && event.target.matches(".segment[role]")) {
    event.preventDefault();
    event.target.click();
  }
});

// After a job, the new translation does not replace one that the user is working on.
document.addEventListener("htmx:before:swap", (event) => {
  const { sourceElement, sourceEvent } = event.detail.ctx;
  if (sourceElement.id !== "typing" || sourceEvent?.type !== "job-finished") return;
  if (hasChosenAlternative || selectedSegment || document.querySelector("#result details[open]"))
    event.preventDefault();
});

document.addEventListener("htmx:after:swap", () => {
  if (getElement("saved")) {
    getElement("saved").removeAttribute("id");
    correction = null;
    document.body.dispatchEvent(new Event("pair-saved"));
  } else if (correction && getElement("correction") && getElement("correction").value !== correction) {
    // Preserve an unsaved correction when a new translation replaces the form.
    getElement("correction").value = correction;
    getElement("correcting").open = true;
  }
});

function restoreText() {
  const textarea = getElement("text");
  if (!textarea) return;
  textarea.value ||= new URLSearchParams(location.hash.slice(1)).get("text") ?? "";
  if (textarea.value) textarea.dispatchEvent(new Event("input", { bubbles: true }));
}

// htmx may initialize the form before or after this module runs.
restoreText();
document.addEventListener("htmx:after:init", ({ target }) => target.id === "typing" && setTimeout(restoreText));
