// The Copy button for a link or token. The Clipboard API requires a secure context; otherwise only select the text.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const field = button.previousElementSibling;
  field.select();
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  button.textContent = navigator.clipboard ? "Copied" : "Now press Ctrl+C";
});

// Date inputs display local time and are submitted as UTC.
function showLocalTimes() {
  for (const field of document.querySelectorAll('input[data-utc]:not([data-utc=""])')) {
    const date = new Date(field.dataset.utc);
    field.value ||= new Date(date - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 16);
  }
}

showLocalTimes();
document.addEventListener("htmx:after:swap", showLocalTimes);

document.addEventListener("formdata", ({ target: form, formData }) => {
  for (const field of form.querySelectorAll("input[data-utc]")) {
    if (field.value) formData.set(field.name, new Date(field.value).toISOString());
    else formData.delete(field.name);
  }
});
