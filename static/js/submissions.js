// Makes each form and button take effect once, however often an impatient person submits it.

/** By this prefix, the server rejects a write from a page that is older than a swap of the project's languages. */
const IDEMPOTENCY_KEY_PREFIX = `page:${document.querySelector("meta[name=swap-count]").content}:`;

/** `crypto.randomUUID` needs a secure context, which a server on a local network is not. */
function createIdempotencyKey() {
  return IDEMPOTENCY_KEY_PREFIX + crypto.getRandomValues(new Uint32Array(4)).join("-");
}

{
  const WRITE_SELECTOR = "[hx-post], [hx-put], [hx-patch], [hx-delete], form[method=post]";
  const STORAGE_KEY = "last-idempotency-key";
  const DOUBLE_PRESS_MS = 400;

  /** The page's latest write. An identical one repeats it, and gets its key, until the page shows its result. */
  let lastWrite = null;
  /** After Back or Forward, the key of the write that left a page. The server applies other content regardless. */
  let inheritedKey = null;

  const inheritKey = () => {
    lastWrite = null;
    const key = sessionStorage.getItem(STORAGE_KEY);
    inheritedKey = key?.startsWith(IDEMPOTENCY_KEY_PREFIX) ? key : null;
  };
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") inheritKey();
  addEventListener("pageshow", ({ persisted }) => persisted && inheritKey());

  const serializeField = (_, value) => (value instanceof File ? [value.name, value.size] : value);

  const registerWrite = (method, url, formData, event) => {
    const signature = JSON.stringify([method, url, ...formData], serializeField);
    const isDoublePress = event?.isTrusted && event.timeStamp - lastWrite?.timeStamp < DOUBLE_PRESS_MS;
    if (lastWrite?.signature !== signature || (lastWrite.isShown && !isDoublePress)) {
      lastWrite = { signature, key: inheritedKey ?? createIdempotencyKey(), timeStamp: event?.timeStamp };
    }
    inheritedKey = null;
    if (!lastWrite.isShown) sessionStorage.setItem(STORAGE_KEY, lastWrite.key);
    return lastWrite;
  };

  document.addEventListener("htmx:config:request", (event) => {
    const { ctx } = event.detail;
    const { method, action, body, headers } = ctx.request;
    if (method === "GET") return;
    ctx.write = registerWrite(method, action, body, ctx.sourceEvent);
    headers["Idempotency-Key"] = ctx.write.key;
    // The server would only replay its response, after receiving any file a second time.
    if (ctx.write.isInFlight && ["click", "submit"].includes(ctx.sourceEvent?.type)) event.preventDefault();
  });

  document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    if (ctx.write) ctx.write.isInFlight = true;
  });

  // htmx sends its closing event to the document if the swap has removed the source element.
  document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    if (!ctx.write) return;
    ctx.write.isInFlight = false;
    if (!(ctx.response?.status < 400)) return;
    const { redirect, refresh } = ctx.hx;
    ctx.write.isShown = !redirect && !refresh;
    const leavesPage = redirect && new URL(redirect, location).pathname !== location.pathname;
    if (!leavesPage && sessionStorage.getItem(STORAGE_KEY) === ctx.write.key) sessionStorage.removeItem(STORAGE_KEY);
  });

  // A form that the browser submits itself cannot set a header.
  addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || !form.matches("[method=post]")) return;
    const url = new URL(form.getAttribute("action") ?? "", location);
    url.searchParams.delete("idempotency_key");
    const { key } = registerWrite("POST", url.href, new FormData(form, event.submitter), event);
    url.searchParams.set("idempotency_key", key);
    form.setAttribute("action", url.pathname + url.search);
  });

  // On a fast link the first click has already changed the page, and the second would hit a control unseen.
  const isWriteButton = (element) =>
    element?.matches(WRITE_SELECTOR) || (element?.type === "submit" && element.form?.matches(WRITE_SELECTOR));
  const cancelEvent = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  addEventListener(
    "click",
    (event) => event.detail > 1 && isWriteButton(event.target.closest("button, a")) && cancelEvent(event),
    { capture: true },
  );

  addEventListener(
    "keydown",
    (event) => {
      if (!event.repeat || event.key !== "Enter") return;
      const { target } = event;
      const submitsImplicitly = target.matches("input, select") && target.form?.matches(WRITE_SELECTOR);
      if (submitsImplicitly || isWriteButton(target.closest("button, a"))) cancelEvent(event);
    },
    { capture: true },
  );
}
