"""The option `headwords`, and the dictionary, as supervision for `morphology`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lexloom.alignment.corpus import Corpus
from lexloom.api.arguments import FilePath, TextPairs, is_path, iter_text_rows
from lexloom.api.reporting import logger
from lexloom.formats.dictionary.headword_lists import parse_headword_rows, read_headword_file
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.records import DictionaryRow
from lexloom.morphology.records import Correction, MorphologySupervision, SupervisionBySide
from lexloom.text.keys import to_phrase_key, to_word_key
from lexloom.text.profile import ProfilePair

type HeadwordsSource = FilePath | TextPairs
"""A file of form TAB headword [TAB part of speech], a list of such rows, or a mapping from form to headword."""


def load_headwords(source: HeadwordsSource | None) -> dict[str, Correction]:
    if source is None:
        return {}
    if is_path(source):
        return read_headword_file(InputFile.from_path(Path(source)))
    rows = enumerate(iter_text_rows(source, "headwords", max_width=3))
    return parse_headword_rows((f"headwords[{index}]", row) for index, row in rows)


def build_reference_supervision(dictionary: Sequence[DictionaryRow]) -> SupervisionBySide:
    reversed_rows = [(row.target, row.source, row.part_of_speech) for row in dictionary]
    return MorphologySupervision(references=dictionary), MorphologySupervision(references=reversed_rows)


def add_corrections(
    supervision: SupervisionBySide, corpus: Corpus, corrections: Mapping[str, Correction]
) -> SupervisionBySide:
    """Give `corrections` to the side that has more of their forms, or to the source side if neither does."""
    if not corrections:
        return supervision
    source_corrections, target_corrections = (
        {to_phrase_key(form, profile): correction for form, correction in corrections.items()}
        for profile in corpus.profiles
    )
    source_count = len(source_corrections.keys() & corpus.source.words)
    target_count = len(target_corrections.keys() & corpus.target.words)
    if not source_count + target_count:
        logger.warning("the corpus has none of the forms in the first column of the headwords")
    source, target = supervision
    if target_count > source_count:
        return source, replace(target, corrections={**target.corrections, **target_corrections})
    return replace(source, corrections={**source.corrections, **source_corrections}), target


def extend_dictionary(
    dictionary: Sequence[DictionaryRow], supervision: SupervisionBySide, profiles: ProfilePair
) -> Sequence[DictionaryRow]:
    """Give each corrected form the dictionary rows of its headword, so that the aligner finds irregular forms."""
    for name, side, profile in zip(("source", "target"), supervision, profiles, strict=True):
        forms_by_headword: dict[str, list[str]] = {}
        for form, correction in side.corrections.items():
            if form != (headword_key := to_word_key(correction.headword, profile)):
                forms_by_headword.setdefault(headword_key, []).append(form)
        if forms_by_headword:
            added_rows = [
                row._replace(**{name: form})
                for row in dictionary
                for form in forms_by_headword.get(to_word_key(getattr(row, name), profile), ())
            ]
            dictionary = [*dictionary, *added_rows]
    return dictionary
