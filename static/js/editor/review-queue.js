// Client of the review queue. Tracks recently opened pairs and prefetches the next one.
const PREFETCH_TTL_MS = 120_000;
const MAX_SEEN_PAIRS = 300;

export class ReviewQueue {
  #seenPairIds = [];
  #prefetch = null;

  constructor(api, name, word) {
    Object.assign(this, { api, name, word });
  }

  get queryString() {
    return `?${new URLSearchParams({ queue: this.name, ...(this.name === "word" && { word: this.word }) })}`;
  }

  markOpened(pairId) {
    this.#seenPairIds = [...this.#seenPairIds.filter((id) => id !== pairId), pairId].slice(-MAX_SEEN_PAIRS);
    if (this.#prefetch?.pairId === pairId) this.#prefetch = null;
  }

  prefetchNext() {
    if (this.#prefetch) return;
    const request = { name: this.name, word: this.word, after: this.#seenPairIds.at(-1) ?? 0, skip: this.#seenPairIds };
    const prefetch = (this.#prefetch = {
      requestedAt: Date.now(),
      pairPromise: this.api("POST", "/review/next", request),
    });
    prefetch.pairPromise.then(
      (pair) => (prefetch.pairId = pair?.id),
      () => this.#prefetch === prefetch && (this.#prefetch = null),
    );
  }

  /** Resolves to the next pair, or null at the end. An expired prefetch is used only if the new request fails. */
  async takeNext() {
    const previousPrefetch = this.#prefetch;
    if (previousPrefetch && Date.now() - previousPrefetch.requestedAt > PREFETCH_TTL_MS) this.#prefetch = null;
    this.prefetchNext();
    const { pairPromise } = this.#prefetch;
    this.#prefetch = null;
    return pairPromise.catch((error) => previousPrefetch?.pairPromise ?? Promise.reject(error));
  }
}
