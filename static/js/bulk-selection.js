// Buttons that check several checkboxes of their form, the checkbox for all pages, and the count of selected pairs.
function updateSelectionCount(form) {
  const allPages = form.querySelector("[name=all]:checked");
  const checkedCount = allPages?.dataset.total ?? form.querySelectorAll("[name=pair_id]:checked").length;
  form.querySelector("[data-count]").textContent = `${checkedCount} chosen`;
  form.querySelector("[data-all-hint]").hidden = !allPages;
  for (const button of form.querySelectorAll("[name=decision]")) button.disabled = !checkedCount;
}

function checkMatchingPairs(form, selector) {
  for (const checkbox of form.querySelectorAll("[name=pair_id]")) checkbox.checked = checkbox.matches(selector);
}

function uncheckAllPages(form) {
  if (form.elements.all) form.elements.all.checked = false;
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.choose === undefined) return;
  checkMatchingPairs(target.form, target.dataset.choose);
  uncheckAllPages(target.form);
  updateSelectionCount(target.form);
});
document.addEventListener("change", ({ target }) => {
  if (target.name === "all") checkMatchingPairs(target.form, target.checked ? "*" : ":not(*)");
  else if (target.name === "pair_id") uncheckAllPages(target.form);
  else return;
  updateSelectionCount(target.form);
});
