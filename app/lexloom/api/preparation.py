"""Read a corpus and its companion files into the arguments of `align_words`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, get_args

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH, Corpus, build_corpus
from lexloom.alignment.evaluation.gold_matching import match_gold_rows
from lexloom.alignment.links import GoldLinks, Link
from lexloom.alignment.method_descriptions import DICTIONARY_METHODS
from lexloom.alignment.method_names import AlignmentMethod, Symmetrization
from lexloom.alignment.pharaoh import GoldRow, format_gold_row, format_links, parse_gold_lines, read_gold_file
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.api.arguments import MAX_THREADS, FilePath, check_choice, check_keywords, check_range, is_path, list_paths
from lexloom.api.corpus import CorpusSource, ParallelCorpus, create_reader
from lexloom.api.dictionary import DictionarySource, list_dictionary_paths, load_word_pairs
from lexloom.api.headwords import (
    HeadwordsSource,
    add_corrections,
    build_reference_supervision,
    extend_dictionary,
    load_headwords,
)
from lexloom.api.orientation import DirectionDetector
from lexloom.api.profiles import ProfileSource, load_profile_settings, resolve_profiles
from lexloom.api.reporting import WarningLimiter, logger
from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback
from lexloom.formats.options import ReadOptions
from lexloom.morphology.records import SupervisionBySide
from lexloom.text.tokenizer import tokenize_text

type GoldSource = FilePath | Iterable[tuple[str | Sequence[str], str | Sequence[str], str | Iterable[Link]]]
"""A file of tokens TAB tokens TAB links, or a list of such triples."""


class AlignmentOptions(TypedDict, total=False):
    method: AlignmentMethod
    dictionary: DictionarySource | None
    corrections: GoldSource | None
    source_profile: ProfileSource | None
    target_profile: ProfileSource | None
    headwords: HeadwordsSource | None
    encoder: str | None
    symmetrisation: Symmetrization
    skip_stop_words: bool
    threads: int | None
    scheduler: str | None


class PreparedRun(NamedTuple):
    pairs: ParallelCorpus
    corpus: Corpus
    """`pairs` as word ids, followed by the corrected pairs that it lacks."""
    settings: AlignSettings
    supervision: AlignmentSupervision
    input_paths: list[Path]
    morphology: SupervisionBySide


def prepare_run(source: CorpusSource, options: AlignmentOptions, progress: ProgressCallback) -> PreparedRun:
    """Read the corpus, and the dictionary and corrections in the same direction."""
    reader = source._reader if isinstance(source, ParallelCorpus) else create_reader(source, ReadOptions())
    settings = _build_settings(options, *reader.language_tags)
    dictionary_source, corrections = options.get("dictionary"), options.get("corrections")
    source_profile, target_profile = options.get("source_profile"), options.get("target_profile")
    source_settings = load_profile_settings(source_profile, "source_profile")
    target_settings = load_profile_settings(target_profile, "target_profile")
    correction_rows = [] if corrections is None else load_gold_rows(corrections, "corrections")
    headwords = load_headwords(headwords_source := options.get("headwords"))
    dictionary = load_word_pairs(dictionary_source, reader.options)
    pairs = source if isinstance(source, ParallelCorpus) else ParallelCorpus(reader, dictionary, progress)
    if not pairs:
        raise InputError("The slice of the corpus has no pairs.")
    profiles = resolve_profiles(pairs, source_settings, target_settings)
    corpus = build_corpus((pair[:2] for pair in pairs), profiles, pretokenized=reader.pretokenized)
    _warn_about_long_pairs(corpus)
    if dictionary:
        oriented_rows = pairs._reader.match_dictionary_direction(dictionary, build_direction_detector(corpus))
        if oriented_rows is not dictionary:
            name = f"--dictionary {dictionary_source}" if is_path(dictionary_source) else "the dictionary"
            logger.warning(f"{name} was read in reverse, to match the direction of the corpus")
        dictionary = oriented_rows
    links_by_pair: dict[int, GoldLinks] = {}
    if correction_rows:
        corpus, links_by_pair, _ = match_gold_rows(corpus, match_gold_direction(correction_rows, pairs, corpus))
    input_paths = [
        *pairs._input_paths,
        *list_dictionary_paths(dictionary_source),
        *list_paths(corrections, headwords_source, source_profile, target_profile),
    ]
    morphology = add_corrections(build_reference_supervision(dictionary), corpus, headwords)
    dictionary = extend_dictionary(dictionary, morphology, profiles)
    return PreparedRun(
        pairs, corpus, settings, AlignmentSupervision(dictionary, corrections=links_by_pair), input_paths, morphology
    )


def _build_settings(options: AlignmentOptions, source_lang: str, target_lang: str) -> AlignSettings:
    check_keywords(options, AlignmentOptions.__annotations__)
    fields: dict[str, Any] = {
        name: value
        for name, value in options.items()
        if name not in ("dictionary", "corrections", "headwords", "source_profile", "target_profile")
    }
    settings = AlignSettings(source_lang=source_lang, target_lang=target_lang, **fields)
    check_choice("method", settings.method, get_args(AlignmentMethod))
    check_choice("symmetrisation", settings.symmetrisation, get_args(Symmetrization))
    check_range("threads", settings.threads, 1, MAX_THREADS)
    if settings.method in DICTIONARY_METHODS and options.get("dictionary") is None:
        raise InputError(f"--method {settings.method} needs a dictionary. Give one with --dictionary.")
    if settings.encoder and settings.method != "auto":
        raise InputError(f"The encoder works with the method auto only, not with {settings.method}.")
    return settings


def load_gold_rows(source: GoldSource, parameter: str) -> list[GoldRow]:
    """A list is formatted as the lines of a file, so that it gets the same checks."""
    if is_path(source):
        return read_gold_file(Path(source))
    lines = []
    row: Any
    for index, row in enumerate(source):
        try:
            *sides, links = (row.source, row.target, row.links) if hasattr(row, "links") else row
            tokens = [tokenize_text(side, pretokenized=True) if isinstance(side, str) else side for side in sides]
            source_tokens, target_tokens = tokens
            links = links if isinstance(links, str) else format_links((i, j) for i, j in links)
            lines.append(format_gold_row(source_tokens, target_tokens, links))
        except TypeError, ValueError:
            raise InputError(f"{parameter}[{index}] is {row!r:.80}; expected (tokens, tokens, links).") from None
    return parse_gold_lines(lines, parameter)


def build_direction_detector(corpus: Corpus) -> DirectionDetector:
    return DirectionDetector(corpus.source.words, corpus.target.words)


def match_gold_direction(rows: Sequence[GoldRow], pairs: ParallelCorpus, corpus: Corpus) -> list[GoldRow]:
    """Reverse the rows and their links along with the corpus, unless they are in its new direction already."""
    texts = [(" ".join(row.source), " ".join(row.target)) for row in rows]
    if pairs._reader.is_reversed and build_direction_detector(corpus).is_reversed(texts, default=True):
        return list(map(_reverse_gold_row, rows))
    return list(rows)


def _reverse_gold_row(row: GoldRow) -> GoldRow:
    return row._replace(source=row.target, target=row.source, links=row.links.swap_sides())


def _warn_about_long_pairs(corpus: Corpus) -> None:
    is_too_long = (corpus.source.lengths > MAX_SENTENCE_LENGTH) | (corpus.target.lengths > MAX_SENTENCE_LENGTH)
    with WarningLimiter() as warnings:
        for pair_index in is_too_long.nonzero()[0]:
            warnings.add_warning(
                "pairs are too long to align",
                f"pair {pair_index + 1:,} is too long to align (over {MAX_SENTENCE_LENGTH} words on a side): "
                "it is kept, with no links",
            )
