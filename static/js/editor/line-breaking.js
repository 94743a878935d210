// Breaks a sentence pair into bands, each one source line and the target line that translates it.
// Dynamic programming over (source, target) break indices; a break's cost includes the number of links that it cuts.
const BAND_COST = 3;
const IMBALANCE_COST = 12;
const SLACK_COST = 2;
const MID_WORD_COST = 6;
const MAX_CELLS = 251 * 251;

const computePrefixSums = (widths) =>
  widths.reduce((totals, width) => (totals.push(totals.at(-1) + width), totals), [0]);

/** Each side is {widths, attached}. Returns each band's [source, target] start indices, then the two word counts. */
export function computeLineBreaks(source, target, links, maxWidth) {
  const [sourceOffsets, targetOffsets] = [source, target].map((side) => computePrefixSums(side.widths));
  const [rowCount, columnCount] = [sourceOffsets.length, targetOffsets.length];
  if (Math.max(sourceOffsets.at(-1), targetOffsets.at(-1)) <= maxWidth)
    return [
      [0, 0],
      [rowCount - 1, columnCount - 1],
    ];
  if (rowCount * columnCount > MAX_CELLS) return computeGreedyBreaks(sourceOffsets, targetOffsets, maxWidth);

  const cutLinkCounts = countCutLinks(links, rowCount, columnCount);
  const [sourceTotal, targetTotal] = [sourceOffsets.at(-1) || 1, targetOffsets.at(-1) || 1];
  const bandCount = Math.max(sourceTotal, targetTotal) / maxWidth;
  const costs = new Float32Array(rowCount * columnCount).fill(Infinity);
  const backpointers = new Int32Array(rowCount * columnCount);
  costs[0] = 0;
  for (let i = 0; i < rowCount; i++) {
    for (let j = 0; j < columnCount; j++) {
      const midWordBreakCount = (source.attached[i] ? 1 : 0) + (target.attached[j] ? 1 : 0);
      const breakCost = BAND_COST + cutLinkCounts[i * columnCount + j] + MID_WORD_COST * midWordBreakCount;
      for (
        let sourceStart = i;
        sourceStart >= 0 && (sourceStart >= i - 1 || sourceOffsets[i] - sourceOffsets[sourceStart] <= maxWidth);
        sourceStart--
      ) {
        for (
          let targetStart = j;
          targetStart >= 0 && (targetStart >= j - 1 || targetOffsets[j] - targetOffsets[targetStart] <= maxWidth);
          targetStart--
        ) {
          const [sourceWidth, targetWidth] = [
            sourceOffsets[i] - sourceOffsets[sourceStart],
            targetOffsets[j] - targetOffsets[targetStart],
          ];
          const imbalance = (sourceWidth / sourceTotal - targetWidth / targetTotal) * bandCount;
          const slack = 1 - Math.max(sourceWidth, targetWidth) / maxWidth;
          const cost =
            costs[sourceStart * columnCount + targetStart] +
            breakCost +
            IMBALANCE_COST * imbalance * imbalance +
            SLACK_COST * slack * slack;
          if (cost < costs[i * columnCount + j])
            [costs[i * columnCount + j], backpointers[i * columnCount + j]] = [
              cost,
              sourceStart * columnCount + targetStart,
            ];
        }
      }
    }
  }
  const breaks = [];
  for (let cell = rowCount * columnCount - 1; cell > 0; cell = backpointers[cell])
    breaks.unshift([Math.floor(cell / columnCount), cell % columnCount]);
  return [[0, 0], ...breaks];
}

function countCutLinks(links, rowCount, columnCount) {
  const counts = new Int32Array(rowCount * columnCount);
  for (let i = 0; i < rowCount; i++) {
    const deltas = new Int32Array(columnCount + 1);
    for (const link of links) {
      if (link.source < i) deltas[0] += 1;
      deltas[link.target + 1] += link.source < i ? -1 : 1;
    }
    for (let j = 0, count = 0; j < columnCount; j++) counts[i * columnCount + j] = count += deltas[j];
  }
  return counts;
}

function computeGreedyBreaks(sourceOffsets, targetOffsets, maxWidth) {
  const findLineEnd = (totals, start) => {
    let end = Math.min(start + 1, totals.length - 1);
    while (totals[end + 1] - totals[start] <= maxWidth) end++;
    return end;
  };
  const breaks = [[0, 0]];
  while (breaks.at(-1)[0] < sourceOffsets.length - 1 || breaks.at(-1)[1] < targetOffsets.length - 1) {
    breaks.push([findLineEnd(sourceOffsets, breaks.at(-1)[0]), findLineEnd(targetOffsets, breaks.at(-1)[1])]);
  }
  return breaks;
}
