// Selection in the list of a correction's proposals.

const listCheckboxes = () => [...document.querySelectorAll("#proposals [name=selected]")];

function updateSelectedCount() {
  const checkboxes = listCheckboxes();
  const count = checkboxes.filter((checkbox) => checkbox.checked).length;
  const counter = document.querySelector("#proposals [data-selected-count]");
  counter.textContent = count;
  counter.closest("button").disabled = !count;
  document.querySelector("#proposals [data-select-all]").checked = count === checkboxes.length;
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("#proposals :is([type=checkbox], [data-select])")) return;
  for (const checkbox of listCheckboxes()) {
    if (target.matches("[data-select-all]")) checkbox.checked = target.checked;
    if (target.dataset.select) checkbox.checked = checkbox.matches(target.dataset.select);
  }
  updateSelectedCount();
});

document.addEventListener("keydown", (event) => {
  const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!offset || !event.target.closest("#proposals")) return;
  event.preventDefault();
  const checkboxes = listCheckboxes();
  checkboxes[checkboxes.indexOf(event.target) + offset]?.focus();
});
