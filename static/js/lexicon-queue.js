// The keys of a queue: each presses the control of the question whose `data-shortcut` names it.
import { undoLatestChange } from "./lexicon-verdicts.js";

const getQuestion = () => document.getElementById("question");

/** On a non-Latin keyboard layout, a letter is identified by its physical key. */
const getKeyName = ({ key, code }) =>
  key.length > 1 ? key : /[ -~]/.test(key) ? key.toLowerCase() : code.slice(3).toLowerCase();

document.addEventListener("keydown", (event) => {
  // A plain U would be typed into the answer.
  if (event.altKey && !event.ctrlKey && event.code === "KeyU") {
    event.preventDefault();
    if (!event.repeat) undoLatestChange(() => {});
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (isTyping && event.key !== "Escape") return;
  const control = getQuestion().querySelector(`[data-shortcut="${CSS.escape(getKeyName(event))}"]`);
  if (!control) return;
  event.preventDefault();
  if (!event.repeat) control.click();
});

// An answered question stays on screen until the next has loaded, and must not be answered again meanwhile.
document.addEventListener("htmx:before:request", (event) => {
  const { sourceElement, request } = event.detail.ctx;
  const question = getQuestion();
  if (request.method === "GET" || !question.contains(sourceElement)) return;
  if (question.dataset.answered) event.preventDefault();
  else event.detail.ctx.answeredQuestion = question;
  question.dataset.answered = "true";
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.answeredQuestion && !ctx.hx?.trigger) delete ctx.answeredQuestion.dataset.answered;
});

// `autofocus` puts the caret before the text, but most answers change its end.
function moveCaretToEnd() {
  const input = getQuestion().querySelector("input[autofocus][value]");
  if (input?.value === input?.defaultValue) input?.setSelectionRange(input.value.length, input.value.length);
}
moveCaretToEnd();
document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => ctx.target?.id === "question" && moveCaretToEnd());
