// Dispatches commands from keys and buttons, and renders the keyboard help.
// A command is {keys, run} with optional `help`, `keyLabel`, `isReadOnly` (available to viewers),
// `navigates` (opens another pair), `approves`, `allowedWithoutPair`, and `canRepeat`, a function
// that says whether a held key or a further click of a double click runs it again.
import { showError } from "../page.js";
import { getElement, createElement } from "../dom.js";

/** Input within this time of a change on screen cannot be a response to that change. */
const REACTION_TIME_MS = 250;

/** On a non-Latin keyboard layout, map the physical key (`code`) to its US-layout character. */
function normalizeKey({ key, code, ctrlKey, metaKey, shiftKey }) {
  const latinKey = /^[ -~]+$/.test(key)
    ? key
    : code === "Slash"
      ? shiftKey
        ? "?"
        : "/"
      : code.replace(/^(Key|Digit)/, "");
  const name = latinKey.length === 1 ? latinKey.toLowerCase() : latinKey;
  if (name === "z" && shiftKey) return "y";
  return (ctrlKey || metaKey) && name !== "z" && name !== "y" ? null : name;
}

export function bindCommands(sections, editor, onCommandDone) {
  const commands = Object.assign({}, ...Object.values(sections));
  let commandChain = Promise.resolve();
  let pendingCount = 0;
  let lastCommand = null;
  // When the pair was last redrawn or uncovered, unless the user has worked on it since.
  let unreviewedSince = -Infinity;
  const markUnreviewed = () => (unreviewedSince = performance.now());
  // The first pair has no preceding action whose repetition could reach it.
  editor.addEventListener("open", () => editor.addEventListener("open", markUnreviewed), { once: true });
  getElement("view").addEventListener("click", ({ detail }) => detail === 1 && (unreviewedSince = -Infinity));

  function isUnintended(command, event) {
    const isRepeat = event.repeat || event.detail > 1;
    if (isRepeat && !(command === lastCommand && command.canRepeat?.())) return true;
    if (command.navigates && pendingCount) return true;
    return command.approves && event.timeStamp - unreviewedSince < REACTION_TIME_MS;
  }

  /** Commands run serially, and only on the pair that was on screen at `event.timeStamp`. */
  function enqueueCommand(command, event) {
    if ((!editor.mayEdit && !command.isReadOnly) || isUnintended(command, event)) return;
    lastCommand = command;
    if (!command.navigates) unreviewedSince = -Infinity;
    pendingCount += 1;
    commandChain = commandChain.then(async () => {
      try {
        if (command.allowedWithoutPair || (editor.pair && editor.shownAt <= event.timeStamp)) await command.run(event);
        onCommandDone(event.type === "keydown" && !command.navigates);
      } catch (error) {
        showError(error.message);
      }
      pendingCount -= 1;
    });
  }

  document.addEventListener("keydown", (event) => {
    const key = normalizeKey(event);
    // A held key would click a focused button repeatedly, with events that are not marked as repeats.
    if (key === "Enter" && event.repeat && event.target.closest("button, input")) return event.preventDefault();
    // This Enter may move the focus to the pair, where a second one approves.
    if (key === "Enter" && event.target.closest("dialog, select, textarea, input:not([type=checkbox])"))
      markUnreviewed();
    if (key !== "Enter") getElement("editor").classList.add("keyboard-mode");
    const activatesControl = event.target.closest("button, a, summary") && (key === "Enter" || key === " ");
    if (
      event.altKey ||
      activatesControl ||
      event.target.closest("dialog, select, textarea, input:not([type=checkbox])")
    )
      return;
    if (event.target.matches("input") && key === " ") return;
    const command = Object.values(commands).find(({ keys }) => keys.includes(key));
    if (!command) return;
    event.preventDefault();
    const { type, shiftKey, repeat, timeStamp } = event;
    enqueueCommand(command, { type, key, shiftKey, repeat, timeStamp });
  });

  document.addEventListener("click", (event) => {
    event.target.closest("[data-close]")?.closest("dialog").close();
    const name = event.target.closest("[data-command]")?.dataset.command;
    if (name) enqueueCommand(commands[name], event);
    if (name || !event.target.closest("#more")) getElement("more").open = false;
  });

  const renderKey = ({ keys, keyLabel }) => createElement("kbd", {}, keyLabel ?? keys[0].toUpperCase());
  const listDocumentedCommands = (section) => Object.values(section).filter((command) => command.help);
  const renderHelpRows = (section) =>
    listDocumentedCommands(section).flatMap((command) => [
      createElement("dt", {}, renderKey(command)),
      createElement("dd", {}, command.help),
    ]);
  getElement("keys").append(
    ...Object.entries(sections).map(([title, section]) =>
      createElement("section", {}, createElement("h3", {}, title), createElement("dl", {}, renderHelpRows(section))),
    ),
  );
  for (const node of document.querySelectorAll("[data-command]")) {
    const command = commands[node.dataset.command];
    node.hidden ||= !editor.mayEdit && !command.isReadOnly;
    if (command.keys.length) node.append(Object.assign(renderKey(command), { ariaHidden: "true" }));
  }
}
