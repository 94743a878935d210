// Editor state and edit operations. Emits "open" when the pair or its tokens change, and "change" on every update.
import * as Links from "./links.js";
import { WordSelection } from "./selection.js";

const STALE_PAIR_MESSAGE =
  "Somebody else has changed this pair, so this was not done. Look at it again, then try once more.";

const createSnapshot = ({ links, status, bulk, flagged, note, excluded }) => ({
  links,
  status,
  bulk,
  flagged,
  note,
  excluded,
});

/** The body of PATCH /text that turns `pair`'s sentences into those of `state`. It is empty if they are equal. */
export const buildTextChange = (pair, state) =>
  Object.fromEntries(
    Links.SIDES.filter((side) => JSON.stringify(pair[side]) !== JSON.stringify(state[side])).map((side) => [
      side,
      { text: state[side].text, spans: state[side].spans },
    ]),
  );

export class Editor extends EventTarget {
  pair = null;
  selection = new WordSelection();
  isBlind = false;
  /** A step is {pair, snapshot}, or {pair, version} if it must be restored by the server. */
  undoStack = [];
  redoStack = [];
  /** When the open pair appeared, or last took in somebody else's change, on the clock of `event.timeStamp`. */
  shownAt = 0;
  #pairCache = new Map();
  #unansweredRequest = null;
  #shownWords = "";

  constructor({ api, outbox, languages, mayEdit }) {
    super();
    Object.assign(this, { api, outbox, languages, mayEdit });
    outbox.addEventListener("merge", ({ detail }) => this.#handleMerge(detail));
  }

  get links() {
    return this.filterVisibleLinks(this.pair.links);
  }

  filterVisibleLinks(links) {
    return this.isBlind ? links.filter((link) => link.by === "person") : links;
  }

  /** The words that commands apply to: the selection or, if that is empty, the word at the cursor. */
  get activeWords() {
    const { side, wordIndices, cursor } = this.selection;
    return wordIndices.length ? { side, wordIndices } : { side: cursor.side, wordIndices: [cursor.wordIndex] };
  }

  /** The links of `activeWords`, restricted to the word at the cursor if it is linked to them. */
  get activeLinks() {
    const { cursor } = this.selection;
    const wordLinks = Links.findWordLinks(this.links, this.activeWords.side, this.activeWords.wordIndices);
    const cursorLinks = this.selection.isOppositeSide(cursor.side)
      ? wordLinks.filter((link) => link[cursor.side] === cursor.wordIndex)
      : [];
    return cursorLinks.length ? cursorLinks : wordLinks;
  }

  /** An unsent draft overrides `fetchedPair`. A newer server version invalidates the pair's undo steps. */
  openPair(fetchedPair) {
    const previousPair = this.pair;
    const cachedPair = fetchedPair && this.#pairCache.get(fetchedPair.id);
    this.pair =
      fetchedPair &&
      (this.outbox.drafts.get(fetchedPair.id)?.pair ??
        (cachedPair?.version >= fetchedPair.version ? cachedPair : fetchedPair));
    if (this.pair !== previousPair) this.shownAt = performance.now();
    if (cachedPair && cachedPair !== this.pair) this.clearPairState(cachedPair.id);
    if (this.pair) this.#pairCache.set(this.pair.id, this.pair);
    this.#shownWords = JSON.stringify([this.pair?.source.words, this.pair?.target.words]);
    this.selection = new WordSelection();
    if (this.pair?.source.words.length === 0) this.selection.cursor.side = "target";
    this.dispatchEvent(new Event("open"));
    this.#emitChange();
  }

  /** Fetch the open pair, and reopen it if the server's version is newer. */
  async refreshPair() {
    const { pair } = this;
    const fetchedPair = pair && (await this.api("GET", `/pairs/${pair.id}`));
    if (pair === this.pair && fetchedPair?.version > pair?.version) this.openPair(fetchedPair);
  }

  /** Earlier undo steps would revert the other person's change, so one step back to `serverPair` replaces them. */
  #handleMerge(serverPair) {
    const { pair } = this.outbox.drafts.get(serverPair.id);
    const isOwnStep = (step) => step.pair.id === pair.id;
    const lastIndex = this.undoStack.findLastIndex(isOwnStep);
    const mergeStep = serverPair.bulk
      ? { pair, version: serverPair.version }
      : { pair, snapshot: createSnapshot(serverPair) };
    this.undoStack = this.undoStack.flatMap((step, index) =>
      index === lastIndex ? [mergeStep] : isOwnStep(step) ? [] : [step],
    );
    this.redoStack = this.redoStack.filter((step) => !isOwnStep(step));
    if (pair !== this.pair) return;
    const { selection } = this;
    const previousWords = this.#shownWords;
    this.shownAt = performance.now();
    this.openPair(pair);
    if (this.#shownWords === previousWords) this.selectWords(selection.side, selection.wordIndices, selection.cursor);
  }

  clearPairState(pairId) {
    this.#pairCache.delete(pairId);
    this.undoStack = this.undoStack.filter((step) => step.pair.id !== pairId);
    this.redoStack = this.redoStack.filter((step) => step.pair.id !== pairId);
  }

  selectWords(side, wordIndices, cursor = { side, wordIndex: wordIndices[0] }) {
    this.selection.set(side, wordIndices);
    this.selection.cursor = cursor;
    this.#emitChange();
  }

  clearSelection() {
    this.selection.clear();
    this.#emitChange();
  }

  moveCursor(side, wordIndex, extend) {
    const { selection } = this;
    if (extend && !selection.wordIndices.length) selection.set(side, [selection.cursor.wordIndex]);
    if (extend && !selection.isOppositeSide(side)) selection.activateWord(side, wordIndex, { extend });
    selection.cursor = { side, wordIndex };
    this.#emitChange();
  }

  /** Select a word, or toggle its links to an opposite selection. `replace` removes the selection's other links. */
  activateWord(side, wordIndex, { extend = false, add = false, replace = false } = {}) {
    const { selection, links } = this;
    selection.cursor = { side, wordIndex };
    if (!selection.isOppositeSide(side) || !this.mayEdit) {
      if (selection.isOppositeSide(side)) selection.clear();
      selection.activateWord(side, wordIndex, { extend, add });
      return this.#emitChange();
    }
    const indexPairs = Links.buildIndexPairs(
      selection.side,
      selection.wordIndices,
      selection.getAnchoredRange(side, wordIndex, extend),
    );
    if (replace)
      this.setLinks(
        Links.addLinks(
          Links.removeLinks(links, Links.findWordLinks(links, selection.side, selection.wordIndices)),
          indexPairs,
        ),
      );
    else
      this.setLinks(
        !extend && Links.areLinked(links, indexPairs)
          ? Links.removeLinks(links, indexPairs)
          : Links.addLinks(links, indexPairs),
      );
  }

  setLinks(visibleLinks) {
    const hiddenLinks = this.isBlind ? this.pair.links.filter((link) => link.by !== "person") : [];
    const links = Links.restoreHiddenLinks(visibleLinks, hiddenLinks);
    if (this.pair.status === "approved" && !this.pair.bulk) return this.applyChange({ links });
    this.applyChange({
      links,
      bulk: false,
      status: links.some((link) => link.by !== "machine") ? "in_progress" : "machine",
    });
  }

  /** With `coalesce`, the change is merged into the last undo step (used for typing). */
  applyChange(fields, coalesce = false) {
    if (!this.mayEdit) return;
    const { pair } = this;
    if (JSON.stringify(createSnapshot({ ...pair, ...fields })) === JSON.stringify(createSnapshot(pair))) return;
    // PATCH cannot set a bulk approval, so undo must restore the server version.
    if (pair.bulk && fields.bulk === false) this.#pushUndoStep({ pair, version: pair.version });
    else if (!coalesce) this.#pushUndoStep({ pair, snapshot: createSnapshot(pair) });
    this.outbox.enqueuePair(Object.assign(pair, fields));
    this.#emitChange();
  }

  /** Edit the sentences of `shownPair`, merging any later change. A conflict throws an error that has `merge`. */
  async changeText(sides, shownPair = { ...this.pair }) {
    const { pair } = this;
    await this.#flushPair(pair);
    const hasSameSentences = !Object.keys(buildTextChange(pair, shownPair)).length;
    const { version } = hasSameSentences ? pair : shownPair;
    try {
      if (hasSameSentences) {
        this.#pushUndoStep({ pair, version: await this.#requestChange(pair, "PATCH", "/text", sides) });
        return this.openPair(pair);
      }
    } catch (error) {
      if (error.status !== 409) throw error;
    }
    const merge = await this.api("POST", `/pairs/${pair.id}/merge`, { ...sides, version }, createIdempotencyKey());
    merge.conflicts = merge.conflicts.filter(({ field }) => Links.SIDES.includes(field));
    if (merge.conflicts.length) throw Object.assign(new Error("Somebody else changed the same words."), { merge });
    await this.saveMergedText(merge.current, merge.mine);
  }

  async saveMergedText(serverPair, state) {
    this.openPair(serverPair);
    const sides = buildTextChange(serverPair, state);
    if (Object.keys(sides).length) await this.changeText(sides);
  }

  async restoreVersion(oldVersion) {
    const { pair } = this;
    this.#pushUndoStep({ pair, version: await this.#requestRestore(pair, oldVersion) });
    this.openPair(pair);
  }

  undo() {
    return this.#applyHistoryStep(this.undoStack, this.redoStack);
  }

  redo() {
    return this.#applyHistoryStep(this.redoStack, this.undoStack);
  }

  async #applyHistoryStep(fromStack, toStack) {
    if (!fromStack.length) return;
    const { pair, snapshot, version } = fromStack.at(-1);
    if (snapshot) {
      toStack.push({ pair, snapshot: createSnapshot(pair) });
      this.outbox.enqueuePair(Object.assign(pair, snapshot));
    } else {
      toStack.push({ pair, version: await this.#requestRestore(pair, version) });
    }
    fromStack.pop();
    if (snapshot && pair === this.pair) this.#emitChange();
    else this.openPair(pair);
  }

  async #flushPair(pair) {
    await this.outbox.flushDrafts();
    if (this.outbox.drafts.has(pair.id)) throw new Error("This has to wait until the pair's other edits are saved.");
  }

  async #requestRestore(pair, oldVersion) {
    const { shownAt } = this;
    await this.#flushPair(pair);
    if (this.shownAt !== shownAt) throw new Error(STALE_PAIR_MESSAGE);
    try {
      return await this.#requestChange(pair, "POST", "/restore", { old_version: oldVersion });
    } catch (error) {
      if (error.status !== 409) throw error;
      this.openPair(await this.api("GET", `/pairs/${pair.id}`));
      throw new Error(STALE_PAIR_MESSAGE);
    }
  }

  /** Send the request and update `pair`. Returns the previous version number. A repeat after a failure has the same key. */
  async #requestChange(pair, method, path, body) {
    const { version } = pair;
    const request = [method, `/pairs/${pair.id}${path}`, { ...body, version }];
    const signature = JSON.stringify(request);
    if (this.#unansweredRequest?.signature !== signature)
      this.#unansweredRequest = { signature, key: createIdempotencyKey() };
    const savedPair = await this.api(...request, this.#unansweredRequest.key).catch((error) => {
      if (error.isReplay) return this.api("GET", `/pairs/${pair.id}`);
      throw error;
    });
    this.#unansweredRequest = null;
    // An edit made meanwhile indexes the previous tokens, so the outbox merges it with this change.
    if (!this.outbox.drafts.has(pair.id) && savedPair.version >= pair.version) Object.assign(pair, savedPair);
    return version;
  }

  #pushUndoStep(step) {
    this.undoStack.push(step);
    this.redoStack = [];
  }

  #emitChange() {
    this.dispatchEvent(new Event("change"));
  }
}
