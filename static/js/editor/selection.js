// The selected word indices, all on one side, and the keyboard cursor.
const buildInclusiveRange = (from, to) =>
  Array.from({ length: Math.abs(to - from) + 1 }, (_, offset) => Math.min(from, to) + offset);

export class WordSelection {
  side = "source";
  wordIndices = [];
  cursor = { side: "source", wordIndex: 0 };
  #anchors = {};

  has(side, wordIndex) {
    return side === this.side && this.wordIndices.includes(wordIndex);
  }

  /** Whether a selection exists and `side` is opposite to it; activating a word there edits links. */
  isOppositeSide(side) {
    return this.wordIndices.length > 0 && side !== this.side;
  }

  set(side, wordIndices) {
    [this.side, this.wordIndices, this.#anchors] = [side, wordIndices, { [side]: wordIndices[0] }];
  }

  clear() {
    this.set(this.side, []);
  }

  /** With `extend`, the indices from the anchor of `side` to `wordIndex`; otherwise `wordIndex` becomes the anchor. */
  getAnchoredRange(side, wordIndex, extend) {
    if (!extend || this.#anchors[side] === undefined) this.#anchors[side] = wordIndex;
    return buildInclusiveRange(this.#anchors[side], wordIndex);
  }

  activateWord(side, wordIndex, { extend, add }) {
    if (this.wordIndices.length && extend) this.wordIndices = this.getAnchoredRange(side, wordIndex, true);
    else if (this.wordIndices.length && add) this.#toggleWord(wordIndex);
    else this.set(side, this.has(side, wordIndex) && this.wordIndices.length === 1 ? [] : [wordIndex]);
  }

  #toggleWord(wordIndex) {
    const otherIndices = this.wordIndices.filter((index) => index !== wordIndex);
    this.wordIndices =
      otherIndices.length < this.wordIndices.length ? otherIndices : [...otherIndices, wordIndex].sort((a, b) => a - b);
  }
}
