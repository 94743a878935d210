// Navigation between pairs: the review queue, the URL, and the claim that reserves the open pair for this user.
import { confirmLinks } from "./links.js";
import { ReviewQueue } from "./review-queue.js";

const CLAIM_RENEWAL_MS = 5 * 60_000;

export class PairNavigator extends EventTarget {
  heldBy = null;
  #visitedPairs = [];
  #claimedPairId = null;

  constructor(editor, projectPath, queueName, word) {
    super();
    Object.assign(this, { editor, projectPath, queue: new ReviewQueue(editor.api, queueName, word) });
    editor.addEventListener("open", () => this.#handleOpen());
    setInterval(() => !document.hidden && this.#claimPair(), CLAIM_RENEWAL_MS);
  }

  get canGoBack() {
    return this.#visitedPairs.some((pair) => pair.id !== this.editor.pair?.id);
  }

  async switchQueue(name, word) {
    this.queue = new ReviewQueue(this.editor.api, name, word);
    await this.openNext();
  }

  async openNext() {
    const { queue } = this;
    const pair = await queue.takeNext();
    if (queue !== this.queue) return;
    this.#claimedPairId = pair?.id;
    this.editor.openPair(pair);
  }

  async approvePair() {
    const { editor } = this;
    if (editor.pair.status !== "approved" || editor.pair.bulk) {
      editor.applyChange({ links: confirmLinks(editor.links), status: "approved", bulk: false });
    }
    await this.openNext();
  }

  async openPrevious() {
    if (!this.canGoBack) return;
    if (this.editor.pair) this.#visitedPairs.pop();
    const pair = this.#visitedPairs.at(-1);
    this.editor.openPair(await this.editor.api("GET", `/pairs/${pair.id}`).catch(() => pair));
  }

  #handleOpen() {
    const { pair, mayEdit } = this.editor;
    history.replaceState(null, "", `${this.projectPath}/review${pair ? `/${pair.id}` : ""}${this.queue.queryString}`);
    this.heldBy = null;
    if (!pair || !mayEdit) return;
    this.#visitedPairs = [...this.#visitedPairs.filter((visitedPair) => visitedPair.id !== pair.id), pair];
    this.queue.markOpened(pair.id);
    this.queue.prefetchNext();
    if (pair.id !== this.#claimedPairId) this.#claimPair();
    this.#claimedPairId = null;
  }

  async #claimPair() {
    const { pair, api, mayEdit } = this.editor;
    if (!pair || !mayEdit) return;
    const claim = await api("PUT", `/review/claims/${pair.id}`).catch(() => null);
    if (pair !== this.editor.pair || !claim) return;
    this.heldBy = claim.held_by;
    this.dispatchEvent(new Event("change"));
  }
}
