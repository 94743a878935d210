// Runs before the modules. Sets the theme before the first paint, to avoid a flash of the other theme.
document.documentElement.dataset.theme =
  localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

// The back/forward cache may keep a page despite Cache-Control: no-store. Reload one cached before a sign-out.
{
  const signOutTimeAtLoad = localStorage.getItem("sign-out-time");
  addEventListener("submit", ({ target }) => {
    if (target.matches('[action="/sign-out"]')) localStorage.setItem("sign-out-time", Date.now());
  });
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted || localStorage.getItem("sign-out-time") === signOutTimeAtLoad) return;
    document.documentElement.style.display = "none";
    location.reload();
  });
}

// By default htmx initializes after all modules load, and would miss a click or a file selection before then.
document.addEventListener("readystatechange", () => htmx.process(document.body), { once: true });

document.addEventListener("htmx:after:request", (event) => {
  if (event.detail.ctx.request.method !== "GET") document.body.dispatchEvent(new Event("job-started"));
});
