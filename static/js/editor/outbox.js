// Queue of unsent edits. Each draft stays in localStorage, as {pair, request, keyPrefix}, until the server acknowledges it.
// Emits "change", "saved", and "merge" (with the server's pair as `detail`) when a draft takes in another save.
const RETRY_DELAY_MS = 2000;

const buildPatch = ({ version, links, status, bulk, flagged, note, excluded }) => ({
  version,
  links,
  flagged,
  note,
  excluded,
  approved: bulk ? undefined : status === "approved",
});

/** A key starts with a marker of the page that created it, by which the server rejects edits older than a language swap. */
export const createDraftKey = (draft) => `${draft.keyPrefix}:${createIdempotencyKey()}`;

const matchesPatch = (pair, patch) => JSON.stringify(buildPatch(pair)) === JSON.stringify(patch);

export class Outbox extends EventTarget {
  /** Pair id to {pair, request, keyPrefix}, plus `merge` (with conflicts) or `rejectionMessage` while the user must resolve it. */
  drafts = new Map();
  retryableErrorMessage = null;
  isStored = true;
  #flushPromise = null;
  #retryTimer = null;

  constructor(api, storagePrefix) {
    super();
    Object.assign(this, { api, storagePrefix });
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(storagePrefix))) {
      const { pair, request, keyPrefix = createIdempotencyKey() } = JSON.parse(localStorage.getItem(key));
      this.drafts.set(pair.id, { pair, request, keyPrefix });
    }
    addEventListener("online", () => this.flushDrafts());
    // Only this page sends stored drafts, so ask for confirmation before leaving with unsent ones.
    addEventListener("beforeunload", (event) => this.drafts.size && event.preventDefault());
  }

  enqueuePair(pair) {
    const draft = this.drafts.get(pair.id) ?? { keyPrefix: createIdempotencyKey() };
    this.drafts.set(pair.id, Object.assign(draft, { pair, merge: null, rejectionMessage: null }));
    this.#persistDraft(pair.id);
    this.flushDrafts();
  }

  /** Rebase `draft` on `serverPair`, with the merged `state`, which must have the same tokens. */
  applyMerge(draft, serverPair, state) {
    Object.assign(draft.pair, serverPair, state);
    this.enqueuePair(draft.pair);
    draft.wasConflictShown = false;
    this.dispatchEvent(new CustomEvent("merge", { detail: serverPair }));
  }

  discardDraft(pairId) {
    this.drafts.delete(pairId);
    this.#persistDraft(pairId);
  }

  /** Resolves when every draft is sent or blocked, or a retry is scheduled. */
  flushDrafts() {
    this.#flushPromise ??= this.#sendDrafts().finally(() => (this.#flushPromise = null));
    return this.#flushPromise;
  }

  async #sendDrafts() {
    clearTimeout(this.#retryTimer);
    try {
      for (
        let draft;
        (draft = [...this.drafts.values()].find(
          (candidate) => !candidate.merge && !candidate.rejectionMessage,
        ));
      ) {
        await this.#sendDraft(draft);
        this.retryableErrorMessage = null;
      }
    } catch (error) {
      this.retryableErrorMessage = error.message;
      this.#retryTimer = setTimeout(() => this.flushDrafts(), RETRY_DELAY_MS);
    }
    this.dispatchEvent(new Event("change"));
  }

  async #sendDraft(draft) {
    const { pair } = draft;
    try {
      if (!(await this.#sendRequest(draft))) await this.#mergeDraft(draft);
    } catch (error) {
      if (error.isRetryable) throw error;
      [draft.request, draft.rejectionMessage] = [null, error.message];
    }
    this.#persistDraft(pair.id);
  }

  /** A request is repeated unchanged, with its key, until it is answered. Returns false if its version is stale. */
  async #sendRequest(draft) {
    const { pair } = draft;
    const { patch, key } = (draft.request ??= { patch: buildPatch(pair), key: createDraftKey(draft) });
    this.#persistDraft(pair.id);
    const savedPair = await this.api("PATCH", `/pairs/${pair.id}`, patch, key).catch((error) => {
      if (error.status !== 409) throw error;
      return error.isReplay ? { ...pair, version: patch.version + 1 } : null;
    });
    draft.request = null;
    if (!savedPair) return false;
    if (matchesPatch(pair, patch)) {
      Object.assign(pair, { status: savedPair.status, bulk: savedPair.bulk });
      this.drafts.delete(pair.id);
    }
    pair.version = savedPair.version;
    this.dispatchEvent(new Event("saved"));
    return true;
  }

  async #mergeDraft(draft) {
    const patch = buildPatch(draft.pair);
    const merge = await this.api("POST", `/pairs/${draft.pair.id}/merge`, patch, createDraftKey(draft));
    if (!matchesPatch(draft.pair, patch)) return; // Edited meanwhile: the next attempt merges again.
    if (merge.conflicts.length) draft.merge = merge;
    else this.applyMerge(draft, merge.current, merge.mine);
  }

  #persistDraft(pairId) {
    const draft = this.drafts.get(pairId);
    try {
      if (draft)
        localStorage.setItem(
          this.storagePrefix + pairId,
          JSON.stringify({ pair: draft.pair, request: draft.request, keyPrefix: draft.keyPrefix }),
        );
      else localStorage.removeItem(this.storagePrefix + pairId);
    } catch {
      this.isStored = false;
    }
    this.dispatchEvent(new Event("change"));
  }
}
