// Loaded on every page: the theme switch and the error toast for failed requests.
const toast = document.getElementById("toast");

export function showError(message) {
  toast.firstElementChild.textContent = message;
  toast.hidden = false;
}

const isPoll = (event) => event.detail.ctx?.sourceElement?.id === "jobs";

toast.querySelector("button").addEventListener("click", () => (toast.hidden = true));

document.addEventListener("htmx:before:request", (event) => {
  if (!isPoll(event)) toast.hidden = true;
});

document.addEventListener("htmx:response:error", (event) => {
  const { response, text } = event.detail.ctx;
  const isJson = response.headers.get("content-type")?.includes("json");
  showError(isJson ? JSON.parse(text).detail : `The server answered with error ${response.status}.`);
});

document.addEventListener("htmx:error", (event) => {
  if (!isPoll(event) && event.detail.error?.name !== "AbortError") {
    showError("The server cannot be reached. Check that Lexloom is running, then try again.");
  }
});

document.getElementById("theme-switch").addEventListener("click", () => {
  const rootDataset = document.documentElement.dataset;
  rootDataset.theme = rootDataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", rootDataset.theme);
});

document.querySelector("[data-back]")?.addEventListener("click", () => history.back());
