// Dismisses the banners of failed jobs. Each dismissal is stored in this browser, per user.
const MAX_STORED_DISMISSALS = 200;
const STORAGE_KEY = "dismissed-failures";

const listDismissals = () => JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]");

document.addEventListener("click", ({ target }) => {
  const banner = target.closest("[data-failure] button")?.closest("[data-failure]");
  if (!banner) return;
  const dismissals = [...listDismissals(), banner.dataset.failure].slice(-MAX_STORED_DISMISSALS);
  localStorage.setItem(STORAGE_KEY, JSON.stringify(dismissals));
  banner.remove();
});

document.addEventListener("htmx:before:swap", ({ detail: { tasks } }) => {
  for (const banner of tasks.flatMap(({ fragment }) => [...fragment.querySelectorAll("[data-failure]")]))
    if (listDismissals().includes(banner.dataset.failure)) banner.remove();
});
