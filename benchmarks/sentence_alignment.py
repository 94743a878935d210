"""Sentence alignment against NLTK's Gale-Church, on texts in which sentences were dropped or merged at random."""

import argparse
import random
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

lazy from nltk.translate.gale_church import LanguageIndependent, align_blocks

from benchmarks.corpora import read_pairs
from benchmarks.measurement import LEXLOOM_COMMAND, create_argument_parser, run_sections, time_process
from benchmarks.tables import print_headings, print_row
from lexloom.alignment.sentence_alignment.search import Bead, align_sentences
from lexloom.formats.corpus.documents import read_documents
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions

CORRUPTION_RATE = 0.1
LANGUAGES = {"mi": "Māori", "ml": "Malayalam", "kn": "Kannada"}
PASSAGE_STARTS, PASSAGE_VERSES = (500, 11_000, 19_000, 24_000), 500
"""The settings were chosen on other verses."""
PREFACE_LINES = 300
GALE_CHURCH_BLOCK_SIZE = 100
"""Gale-Church is quadratic, so it gets the gold boundary after each block of this many pairs, which favors it."""

BeadSet = set[tuple[tuple[int, ...], tuple[int, ...]]]


class DocumentCase(NamedTuple):
    source: list[str]
    target: list[str]
    gold: BeadSet


def generate_corrupted_case(pairs: list[list[str]], rng: random.Random) -> DocumentCase:
    """With probability CORRUPTION_RATE, delete one side of a pair or merge it with that of the next pair."""
    case = DocumentCase([], [], set())
    remaining = iter(pairs)
    for pair in remaining:
        sides = [[text] for text in pair]
        if rng.random() < CORRUPTION_RATE:
            side = rng.randrange(2)
            if rng.random() < 0.5:
                sides[side] = []
            elif next_pair := next(remaining, None):
                sides[side] = [f"{pair[side]} {next_pair[side]}"]
                sides[1 - side].append(next_pair[1 - side])
        source_part, target_part = (
            tuple(range(len(old), len(old) + len(new))) for old, new in zip(case[:2], sides, strict=True)
        )
        case.source.extend(sides[0])
        case.target.extend(sides[1])
        if source_part and target_part:
            case.gold.add((source_part, target_part))
    return case


def write_case_files(case: DocumentCase, output_directory: Path, lines_per_paragraph: int = 0) -> list[Path]:
    paths = [output_directory / "source.txt", output_directory / "target.txt"]
    for path, lines in zip(paths, case[:2], strict=True):
        if size := lines_per_paragraph:
            lines = [" ".join(lines[start : start + size]) + "\n" for start in range(0, len(lines), size)]
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        # Use a different paragraph length for the target, so that paragraph breaks do not leak the alignment.
        lines_per_paragraph += bool(lines_per_paragraph)
    return paths


def align_with_lexloom(case: DocumentCase, output_directory: Path, lines_per_paragraph: int = 0) -> list[Bead]:
    """Align from files, as the command does. Beads index the case's lines: sentences of one line are merged."""
    files = [InputFile.from_path(path) for path in write_case_files(case, output_directory, lines_per_paragraph)]
    (documents,) = read_documents(files, ReadOptions())
    sides = documents.source, documents.target

    def compute_end_offsets(texts: list[str]) -> list[int]:
        return [0, *accumulate(len("".join(text.split())) for text in texts)]

    sentence_ends = [compute_end_offsets([sentence.text for sentence in side]) for side in sides]
    line_by_offset = [{end: line for line, end in enumerate(compute_end_offsets(lines))} for lines in case[:2]]
    beads, start, doubtful = [], (0, 0), False
    for bead in align_sentences(*sides):
        doubtful = doubtful or bead.doubtful
        i, j = (line_by_offset[side].get(sentence_ends[side][bead[side].stop]) for side in (0, 1))
        if i is not None and j is not None:
            beads.append(Bead(range(start[0], i), range(start[1], j), doubtful))
            start, doubtful = (i, j), False
    return beads


def align_with_gale_church(case: DocumentCase) -> BeadSet:
    class GaleChurchParameters(LanguageIndependent):
        AVERAGE_CHARACTERS = sum(map(len, case.target)) / sum(map(len, case.source))

    boundaries = [
        (source_part[0], target_part[0])
        for source_part, target_part in sorted(case.gold)[GALE_CHURCH_BLOCK_SIZE::GALE_CHURCH_BLOCK_SIZE]
    ]
    beads: list[tuple[set[int], set[int]]] = []
    for (i, j), (i_end, j_end) in zip([(0, 0), *boundaries], [*boundaries, (None, None)], strict=True):
        lengths = [*map(len, case.source[i:i_end])], [*map(len, case.target[j:j_end])]
        for source_part, target_part in sorted(align_blocks(*lengths, GaleChurchParameters)):
            if not beads or (i + source_part not in beads[-1][0] and j + target_part not in beads[-1][1]):
                beads.append((set(), set()))
            beads[-1][0].add(i + source_part)
            beads[-1][1].add(j + target_part)
    return {(tuple(sorted(source_part)), tuple(sorted(target_part))) for source_part, target_part in beads}


def add_preface(case: DocumentCase, preface: list[str]) -> DocumentCase:
    gold = {(source_part, tuple(line + len(preface) for line in target_part)) for source_part, target_part in case.gold}
    return DocumentCase(case.source, preface + case.target, gold)


def count_bead_errors(counts: Counter[str], name: str, predicted: BeadSet, gold: BeadSet) -> None:
    counts.update({f"{name} errors": len(predicted ^ gold), f"{name} beads": len(predicted) + len(gold)})


def select_two_sided(beads: list[Bead]) -> BeadSet:
    return {(tuple(bead.source), tuple(bead.target)) for bead in beads if bead.source and bead.target}


def is_gold_bead_union(bead: tuple[tuple[int, ...], tuple[int, ...]], gold: BeadSet) -> bool:
    """Return whether `bead` is a gold bead or a concatenation of consecutive gold beads."""
    if bead in gold:
        return True
    contained_beads = sorted(gold_bead for gold_bead in gold if gold_bead[0][0] in bead[0])
    return bead == tuple(tuple(line for gold_bead in contained_beads for line in gold_bead[side]) for side in (0, 1))


def compute_quality_metrics(cases: list[DocumentCase], preface: list[str], output_directory: Path) -> list[object]:
    counts: Counter[str] = Counter()
    for case in cases:
        beads = align_with_lexloom(case, output_directory)
        count_bead_errors(counts, "ours", select_two_sided(beads), case.gold)
        count_bead_errors(counts, "peer", align_with_gale_church(case), case.gold)
        count_bead_errors(
            counts,
            "running",
            paragraph_beads := select_two_sided(align_with_lexloom(case, output_directory, 5)),
            case.gold,
        )
        counts.update(
            rows=len(paragraph_beads), sound=sum(is_gold_bead_union(bead, case.gold) for bead in paragraph_beads)
        )
        prefaced = add_preface(case, preface)
        count_bead_errors(
            counts, "preface", select_two_sided(align_with_lexloom(prefaced, output_directory)), prefaced.gold
        )
        flagged = select_two_sided([bead for bead in beads if bead.doubtful])
        wrong = select_two_sided(beads) - case.gold
        counts.update(flagged=len(flagged), wrong=len(wrong), caught=len(flagged & wrong))
    lexloom_f1, peer_f1, paragraph_f1, preface_f1 = (
        f"{1 - counts[f'{name} errors'] / counts[f'{name} beads']:.3f}"
        for name in ("ours", "peer", "running", "preface")
    )
    flags = f"{counts['caught']} of {counts['wrong']}, among {counts['flagged']}"
    union_fraction = f"{counts['sound'] / counts['rows']:.1%}"
    return [
        lexloom_f1,
        peer_f1,
        counts["ours errors"],
        counts["peer errors"],
        preface_f1,
        paragraph_f1,
        union_fraction,
        flags,
    ]


def measure_quality(arguments: argparse.Namespace, output_directory: Path) -> None:
    parallel_directory = arguments.shared / "data" / "parallel"
    preface = [english for _, english in read_pairs(parallel_directory / "mi-en.seed.tsv")][-PREFACE_LINES:]
    print_headings(
        *("Text", "F1", "Gale-Church F1", "Errors", "Gale-Church errors", "F1, with a preface", "F1, running text"),
        *("Sound rows, running text", "Wrong rows marked doubtful"),
    )
    for code, language in LANGUAGES.items():
        rng, bible = random.Random(code), list(read_pairs(parallel_directory / f"{code}-en.bible.tsv"))
        news = [generate_corrupted_case(list(read_pairs(parallel_directory / f"{code}-en.ntrex.tsv")), rng)]
        passages = [generate_corrupted_case(bible[start : start + PASSAGE_VERSES], rng) for start in PASSAGE_STARTS]
        print_row(f"{language} news", *compute_quality_metrics(news, preface, output_directory))
        print_row(f"{language} Bible", *compute_quality_metrics(passages, preface, output_directory))


def measure_scale(arguments: argparse.Namespace, output_directory: Path) -> None:
    parallel_directory = arguments.shared / "data" / "parallel"
    print_headings("Verses", "Seconds", "CPU s", "MB", "F1")
    bible, output = list(read_pairs(parallel_directory / "ml-en.bible.tsv")), output_directory / "pairs.tsv"
    for divisor in (8, 4, 2, 1):
        case = generate_corrupted_case(bible[: len(bible) // divisor], random.Random(divisor))
        timing = time_process(
            [*LEXLOOM_COMMAND, "convert", "--documents", *write_case_files(case, output_directory)], stdout=output
        )
        predicted = Counter(map(tuple, read_pairs(output)))
        gold = Counter(
            (" ".join(case.source[i] for i in source_part), " ".join(case.target[j] for j in target_part))
            for source_part, target_part in case.gold
        )
        predicted_count = sum(count for pair, count in predicted.items() if all(pair))
        print_row(
            len(bible) // divisor, *timing, f"{2 * (predicted & gold).total() / (predicted_count + gold.total()):.3f}"
        )


def main() -> None:
    run_sections(create_argument_parser(__doc__), quality=measure_quality, scale=measure_scale)


if __name__ == "__main__":
    main()
