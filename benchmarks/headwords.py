"""Headword accuracy beside simplemma, the effect of corrections, and prefixes compared with headwords as stems."""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

import simplemma

import lexloom
from benchmarks.corpora import read_pairs
from benchmarks.gold_sets import read_gold_text
from benchmarks.lexicon import load_scoring_module
from benchmarks.measurement import (
    LEXLOOM_COMMAND,
    create_argument_parser,
    run_reference_scorer,
    run_sections,
    time_process,
)
from benchmarks.sentence_alignment import align_with_lexloom, generate_corrupted_case, select_two_sided
from benchmarks.tables import print_headings, print_row
from benchmarks.train_morphology import (
    TREEBANK_LANGUAGES,
    collect_source_evidence,
    create_scorer,
    load_treebank,
    train_scorers,
)
from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import Corpus, build_corpus
from lexloom.alignment.pharaoh import iter_pharaoh_lines
from lexloom.lexicon.vocabulary import AnnotatedVocabulary
from lexloom.morphology.analyzer import analyze_words, find_known_headwords
from lexloom.morphology.english import FUNCTION_WORDS
from lexloom.morphology.prefixes import truncate_words
from lexloom.morphology.records import Analyses
from lexloom.morphology.teaching import FiledForm, HeadwordTeacher

TAUGHT_STEP = 20
PROFILE_SETS = {
    "ml": (("headwords/ml-en/corpus.tsv", "parallel/ml-en.ntrex.tsv"), "ml-en.olam"),
    "kn": (("parallel/kn-en.bible.tsv",), "kn-en.alar"),
    "mi": (("parallel/mi-en.seed.tsv", "parallel/mi-en.ntrex.tsv"), "mi-en.williams"),
}
"""Each language's corpus files and dictionary."""
CORRECTION_COUNT = 40
METRICS = ("headword", "family_f1", "family_precision")


def read_gold_forms(shared_directory: Path, language: str) -> list[list[str]]:
    path = shared_directory / "data" / "headwords" / f"{language}-en" / "forms.tsv"
    return [line.split("\t") for line in path.read_text("utf-8").splitlines()]


def format_scores(*scores: dict[str, float]) -> str:
    """The mean of each metric."""
    return " / ".join(f"{mean(score[name] for score in scores):.1f}" for name in METRICS)


def score_simplemma(arguments: argparse.Namespace, language: str) -> dict[str, float]:
    gold = read_gold_forms(arguments.shared, language)
    rows = [(form, simplemma.lemmatize(form, language, low_memory=True), "") for form, *_ in gold]
    return load_scoring_module(arguments.shared).score_headwords(gold, rows)


def measure_treebanks(arguments: argparse.Namespace, output_directory: Path) -> None:
    """Score the rows of `build_lexicon`, with perceptrons that were fitted without the scored language."""
    scoring, results = load_scoring_module(arguments.shared), {}
    treebanks = [load_treebank(arguments.shared, language) for language in TREEBANK_LANGUAGES]
    for language in TREEBANK_LANGUAGES:
        scorer = create_scorer(train_scorers([treebank for treebank in treebanks if treebank.language != language]))
        path = arguments.shared / "data" / "headwords" / f"{language}-en" / "corpus.tsv"
        gold = read_gold_forms(arguments.shared, language)
        named, unknown = (
            lexloom.align_corpus(lexloom.read_corpus(path, source_lang=tag, target_lang="en"))
            for tag in (language, "qaa")
        )
        untaught_gold = [row for index, row in enumerate(gold) if index % TAUGHT_STEP]
        conditions = {
            "Named": (named, None, gold),
            "Unknown": (unknown, None, gold),
            "Taught": (unknown, gold[::TAUGHT_STEP], untaught_gold),
        }

        def score_lexicon(alignment: object, headwords: list | None, expected: list) -> dict[str, float]:
            rows = lexloom.build_lexicon(alignment, headwords=headwords)
            return scoring.score_headwords(expected, ((row.source, row.headword, row.part_of_speech) for row in rows))

        results.setdefault("simplemma", []).append(score_simplemma(arguments, language))
        with patch("lexloom.lexicon.grammar_projection.analyze_words", partial(analyze_words, scorer=scorer)):
            for name, condition in conditions.items():
                results.setdefault(name, []).append(score_lexicon(*condition))
        for name, condition in conditions.items():
            results.setdefault(f"{name}, shipped weights", []).append(score_lexicon(*condition))
    print_headings("Condition", *TREEBANK_LANGUAGES, "Mean")
    for name, scores in results.items():
        print_row(name, *map(format_scores, scores), format_scores(*scores))


def write_corpus(arguments: argparse.Namespace, language: str, output_directory: Path) -> Path:
    path = output_directory / f"{language}.tsv"
    path.write_bytes(b"".join((arguments.shared / "data" / name).read_bytes() for name in PROFILE_SETS[language][0]))
    return path


def measure_profiles(arguments: argparse.Namespace, output_directory: Path) -> None:
    print_headings("Language", "simplemma", "Named", "With its dictionary", "Unknown", "Unknown, with its dictionary")
    data, output = arguments.shared / "data", output_directory / "lexicon.csv"
    for language, (_, dictionary) in PROFILE_SETS.items():
        command = [*LEXLOOM_COMMAND, "lexicon", write_corpus(arguments, language, output_directory), "-o", output]
        cells = [format_scores(score_simplemma(arguments, language)) if language == "ml" else ""]
        for tag in (language, "qaa"):
            for options in ([], ["--dictionary", data / "dictionaries" / f"{dictionary}.tsv"]):
                time_process([*command, "--source-lang", tag, "--target-lang", "en", *options])
                gold_path = data / "headwords" / f"{language}-en" / "forms.tsv"
                cells.append(format_scores(run_reference_scorer(arguments.shared, "headwords", gold_path, output)))
        print_row(language, *cells)


def measure_parts_of_speech(arguments: argparse.Namespace, output_directory: Path) -> None:
    """Score the rows of `build_lexicon`. `benchmarks.train_parts_of_speech` scores the model on left-out languages."""
    scoring, directory = load_scoring_module(arguments.shared), arguments.shared / "data" / "headwords"

    def score_lexicon(path: Path, gold_name: str, source_lang: str, target_lang: str = "en") -> dict[str, float]:
        rows = lexloom.build_lexicon(lexloom.read_corpus(path, source_lang=source_lang, target_lang=target_lang))
        gold = scoring.read_rows(directory / gold_name / "forms.tsv")
        return scoring.score_headwords(gold, ((row.source, row.headword, row.part_of_speech) for row in rows))

    paths = {language: directory / f"{language}-en" / "corpus.tsv" for language in TREEBANK_LANGUAGES}
    paths |= {language: write_corpus(arguments, language, output_directory) for language in PROFILE_SETS}
    print_headings("Language", "Named", "Unknown")
    for language, path in paths.items():
        scores = (score_lexicon(path, f"{language}-en", tag) for tag in (language, "qaa"))
        print_row(language, *(score["part_of_speech"] for score in scores))
    scores = score_lexicon(directory / "en-fi" / "corpus.tsv", "en-fi", "en", "fi")
    print(f"English: part of speech {scores['part_of_speech']:.1f}, headwords {format_scores(scores)}")


def measure_corrections(arguments: argparse.Namespace, output_directory: Path) -> None:
    """Correct a sample of wrong forms of an unknown language, each by itself, and score the proposed changes."""
    print_headings("Corpus", "Forms", "Changes per correction", "Right (%)", "Median CPU ms", "Slowest", "Queue")
    paths = {
        name: arguments.shared / "data" / "headwords" / f"{name}-en" / "corpus.tsv" for name in ("cs", "fi", "id", "ru")
    }
    for language, path in (paths | {"kn": write_corpus(arguments, "kn", output_directory)}).items():
        corpus = build_corpus(map(tuple, read_pairs(path)))
        evidence = collect_source_evidence(corpus, align_words(corpus).alignment)
        analyses, lemmas = (
            analyze_words(evidence, "qaa"),
            dict(row[:2] for row in read_gold_forms(arguments.shared, language)),
        )
        translations = [None if index < 0 else index for index in evidence.translations.ids[:, 0].tolist()]
        forms = map(
            FiledForm,
            evidence.keys,
            analyses.headword_keys,
            evidence.frequencies.tolist(),
            analyses.sources,
            translations,
            strict=True,
        )
        forms = list(compress(forms, evidence.is_analyzable & ~evidence.is_name & ~evidence.is_function_word))
        errors = [form.key for form in forms if lemmas.get(form.key, form.headword_key) != form.headword_key]
        start, teacher, changes, milliseconds = time.process_time(), HeadwordTeacher(forms), [], []
        for key in random.Random(0).sample(errors, CORRECTION_COUNT):
            changes += teacher.propagate_correction(key, lemmas[key], {})
            milliseconds.append(round(1000 * (time.process_time() - start)))
            start = time.process_time()
        teacher.rank_questions({}, 50)
        queue_milliseconds = round(1000 * (time.process_time() - start))
        precision = 100 * mean(lemmas[key] == headword for key, headword, _ in changes if key in lemmas)
        row = (
            len(changes) / CORRECTION_COUNT,
            float(precision),
            round(median(milliseconds)),
            max(milliseconds),
            queue_milliseconds,
        )
        print_row(language, len(forms), *row)


def measure_stems(arguments: argparse.Namespace, output_directory: Path) -> None:
    """Replace each use of `truncate_words` by the headwords that simplemma or a profile gives."""
    print_headings("Use", "Data", "Measure", "Prefixes", "Headwords")
    scoring = load_scoring_module(arguments.shared)

    def compare_stems(cells: tuple, target: str, replacement: Callable, measure: Callable[[], float]) -> None:
        baseline = measure()
        with patch(target, replacement):
            print_row(*cells, baseline, measure())

    def find_headwords(words: Sequence[str], language: str) -> list[str]:
        headwords = find_known_headwords(
            words, "en" if sum(word in FUNCTION_WORDS for word in words[:100]) > 15 else language
        )
        return [headwords[word] for word in words]

    for language in ("et", "ru"):
        name = f"xlwa-en-{language}"
        corpus = build_corpus(map(tuple, read_gold_text(arguments.shared, name)), pretokenized=True)
        test_rows, dev_rows = (
            scoring.read_rows(arguments.shared / "data" / "gold" / name / f"{part}.tsv") for part in ("test", "dev")
        )

        def measure_error(corpus: Corpus = corpus, start: int = len(test_rows), gold: list = dev_rows) -> float:
            lines = list(iter_pharaoh_lines(align_words(corpus).alignment))
            return scoring.score_links(gold, lines[start : start + len(gold)])["aer"]

        def spell_as_headwords(words: Sequence[str], length: int, language: str = language) -> list[str]:
            return truncate_words(find_headwords(words, language), length)

        cells = "Word alignment: prefixes of the headword", name, "Error (%)"
        compare_stems(cells, "lexloom.alignment.joint.vocabulary.truncate_words", spell_as_headwords, measure_error)
    for language in ("ml", "kn"):
        path = arguments.shared / "data" / "parallel" / f"{language}-en.ntrex.tsv"
        case = generate_corrupted_case(list(read_pairs(path)), random.Random(language))
        compare_stems(
            ("Sentence alignment", path.stem, "Wrong or missed rows"),
            "lexloom.alignment.sentence_alignment.stems.truncate_words",
            lambda words, _, language=language: find_headwords(list(words), language),
            lambda case=case: len(select_two_sided(align_with_lexloom(case, output_directory)) ^ case.gold),
        )
        dictionary = scoring.read_rows(arguments.shared / "data" / "dictionaries" / f"{PROFILE_SETS[language][1]}.tsv")
        test_words = scoring.select_test_words(scoring.read_rows(path), dictionary)
        alignment = lexloom.align_corpus(lexloom.read_corpus(path, source_lang=language, target_lang="en"))

        def measure_accuracy(alignment: object = alignment, test_words: dict = test_words) -> float:
            rows = lexloom.build_lexicon(alignment)
            return scoring.score_lexicon(test_words, ((row.source, row.target) for row in rows))["top1"]

        def pool_by_headword(
            vocabulary: AnnotatedVocabulary, analyses: Analyses, assign=AnnotatedVocabulary.assign_headwords
        ) -> None:
            assign(vocabulary, analyses)
            vocabulary.prefix_ids = vocabulary.families

        cells = "Pooling translations", path.stem, "First translation right (%)"
        compare_stems(
            cells, "lexloom.lexicon.vocabulary.AnnotatedVocabulary.assign_headwords", pool_by_headword, measure_accuracy
        )


if __name__ == "__main__":
    run_sections(
        create_argument_parser(__doc__),
        treebanks=measure_treebanks,
        profiles=measure_profiles,
        parts_of_speech=measure_parts_of_speech,
        corrections=measure_corrections,
        stems=measure_stems,
    )
