// Pure functions on a pair's links. They never mutate their arguments, so undo snapshots can share link arrays.
// A link whose source or target is null marks the other word as null-aligned.
export const SIDES = ["source", "target"];
export const mapSides = (getValue) => Object.fromEntries(SIDES.map((side) => [side, getValue(side)]));
export const getOppositeSide = (side) => (side === "source" ? "target" : "source");

const LOW_CONFIDENCE_THRESHOLD = 0.6;

export const getLinkKey = (link) => `${link.source}-${link.target}`;
export const isWordLink = (link) => link.kind !== "rejected" && link.source !== null && link.target !== null;
export const findWordLinks = (links, side, wordIndices) =>
  links.filter((link) => isWordLink(link) && wordIndices.includes(link[side]));
export const isNullAligned = (links, side, wordIndex) =>
  links.some((link) => link[side] === wordIndex && link[getOppositeSide(side)] === null);

export function getLinkStyle(link) {
  if (link.check) return "check";
  if (link.kind === "possible") return "possible";
  if (link.by === "machine") return link.confidence < LOW_CONFIDENCE_THRESHOLD ? "doubtful" : "machine";
  return link.by;
}

export const LINK_STYLE_LABELS = {
  machine: "machine",
  doubtful: "doubtful",
  person: "sure",
  bulk: "accepted in bulk",
  possible: "possible",
  check: "word changed",
};

export const needsReview = (link) => link.check || getLinkStyle(link) === "doubtful";

/** The Cartesian product of `wordIndices` on `side` and `oppositeIndices`, as {source, target} objects. */
export const buildIndexPairs = (side, wordIndices, oppositeIndices) =>
  wordIndices.flatMap((wordIndex) =>
    oppositeIndices.map((oppositeIndex) => ({ [side]: wordIndex, [getOppositeSide(side)]: oppositeIndex })),
  );

export function areLinked(links, indexPairs) {
  const existingKeys = new Set(links.filter(isWordLink).map(getLinkKey));
  return indexPairs.every((indexPair) => existingKeys.has(getLinkKey(indexPair)));
}

export function addLinks(links, indexPairs, kind = "sure") {
  const linksByKey = new Map(links.map((link) => [getLinkKey(link), link]));
  for (const { source, target } of indexPairs) {
    const key = getLinkKey({ source, target });
    linksByKey.set(key, {
      source,
      target,
      kind,
      by: "person",
      confidence: linksByKey.get(key)?.confidence ?? null,
      check: false,
    });
    if (source !== null && target !== null) {
      linksByKey.delete(getLinkKey({ source, target: null }));
      linksByKey.delete(getLinkKey({ source: null, target }));
    }
  }
  return [...linksByKey.values()];
}

/** A link with a confidence came from the aligner: it is marked as rejected so that realignment cannot restore it. */
export function removeLinks(links, indexPairs) {
  const removedKeys = new Set(indexPairs.map(getLinkKey));
  return links.flatMap((link) => {
    if (!removedKeys.has(getLinkKey(link))) return [link];
    return link.confidence === null ? [] : [{ ...link, kind: "rejected", by: "person", check: false }];
  });
}

export function toggleNullAlignment(links, side, wordIndices) {
  const indexPairs = buildIndexPairs(side, wordIndices, [null]);
  if (wordIndices.every((wordIndex) => isNullAligned(links, side, wordIndex))) return removeLinks(links, indexPairs);
  return addLinks(removeLinks(links, findWordLinks(links, side, wordIndices)), indexPairs);
}

/** Return `visibleLinks` plus the `hiddenLinks` of blind mode that they neither replace nor contradict. */
export function restoreHiddenLinks(visibleLinks, hiddenLinks) {
  const hiddenByKey = new Map(hiddenLinks.map((link) => [getLinkKey(link), link]));
  const links = visibleLinks.map((link) => {
    const hiddenLink = hiddenByKey.get(getLinkKey(link));
    hiddenByKey.delete(getLinkKey(link));
    return hiddenLink ? { ...link, confidence: hiddenLink.confidence } : link;
  });
  const isContradicted = (link) =>
    SIDES.some((side) =>
      isWordLink(link)
        ? isNullAligned(links, side, link[side])
        : link[getOppositeSide(side)] === null && findWordLinks(links, side, [link[side]]).length > 0,
    );
  const remainingLinks = [...hiddenByKey.values()];
  return [...links, ...removeLinks(remainingLinks, remainingLinks.filter(isContradicted))];
}

export const confirmLinks = (links, selectedLinks = links) =>
  links.map((link) => (selectedLinks.includes(link) ? { ...link, by: "person", check: false } : link));
