"""Infer a language profile from text. A shipped profile outranks the inference, and explicit settings outrank both."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from lexloom.common.limits import MAX_PROFILE_ITEM_LENGTH
from lexloom.text.characters import APOSTROPHES, COMBINING_MARKS, LETTER_APOSTROPHES, UNSPACED_CHARACTER
from lexloom.text.language_tags import parse_tag
from lexloom.text.languages import UNKNOWN_TAG
from lexloom.text.markup import MARKUP, decode_references, may_contain_markup
from lexloom.text.profile import LanguageProfile
from lexloom.text.profile_files import (
    ProfileSettings,
    build_profile,
    get_shipped_settings,
    list_cue_words,
    load_default_profile,
)
from lexloom.text.quotation_marks import iter_edge_marks

MAX_SAMPLE_SENTENCES = 2_000
_MAX_SENTENCE_CHARACTERS = 1_000
_WORD = re.compile(rf"[\w{COMBINING_MARKS}]++(?:[-'][\w{COMBINING_MARKS}]++)*+")
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
_VOWELS = "aeiouy"
_UNSPACED_SCRIPTS = ("Hans", "Hant", "Hani", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt")

_MIN_UNSPACED_FRACTION = 0.1
_MIN_CUE_FRACTION, _MIN_CUE_TYPES = 0.12, 4
_MIN_TURKIC_FRACTION = 0.1
"""Of all forms of the letter i, those that only Turkic orthographies have."""
_MIN_HYPHENATED_TYPES, _MIN_FREE_COMPOUND_FRACTION = 20, 0.7
_MIN_GLOTTAL_FRACTION = 0.003
"""Of all words."""
_MIN_FUNCTION_WORD_FRACTION = 0.002
_MIN_ELISION_COVERAGE, _MIN_ATTESTED_COVERAGE = 0.7, 0.3
"""Of all words with an apostrophe."""
_MIN_HOST_TYPES, _MIN_FREE_HOST_FRACTION = 30, 0.2
_MAX_PROCLITIC_LENGTH = 7
_MIN_SUFFIXED_FRACTION, _MIN_SUFFIX_TYPES, _MIN_NAME_FRACTION = 0.003, 4, 0.5
_MIN_EDGE_WORD_COUNT = 3
"""A rarer word with an edge mark may be the start or end of a quotation that spans sentences."""
_MAX_MARKED_WORDS, _MIN_MARKED_FRACTION = 200, 0.1


def select_sample_indices(sentence_count: int) -> range:
    """Evenly spaced indices of the sentences that `infer_profile` reads."""
    return range(0, sentence_count, -(-sentence_count // MAX_SAMPLE_SENTENCES) or 1)


def infer_profile(
    sentences: Sequence[str], tag: str = UNKNOWN_TAG, settings: ProfileSettings = frozendict()
) -> LanguageProfile:
    """Return the profile of the language of `sentences`. `settings` are the fields that a user has given."""
    sample = _TextSample([sentences[index] for index in select_sample_indices(len(sentences))])
    shipped_settings = get_shipped_settings(_recognize_language(sample) if tag == UNKNOWN_TAG else tag)
    known_settings = {**shipped_settings, **settings}
    inferred_settings: dict[str, Any] = {
        "case": "turkic" if _has_turkic_letters(sample.text) else "fold",
        "spaced": _is_spaced(sample.text, tag),
    }
    # Counting words takes most of the time, and a shipped profile usually makes it unnecessary.
    if "hyphens" not in known_settings:
        inferred_settings["hyphens"] = _infer_hyphen_rule(sample)
    if inferred_settings["spaced"] and not known_settings.keys() >= {"letter_marks", "apostrophes", "elisions"}:
        inferred_settings |= _infer_apostrophe_rules(sample)
    profile = build_profile(inferred_settings | known_settings, load_default_profile())
    if profile.has_letter_apostrophe and "marked_words" not in known_settings:
        return build_profile({"marked_words": _list_marked_words(sample)}, profile)
    return profile


class _TextSample:
    """Word counts without markup, in which every apostrophe is `'`."""

    def __init__(self, sentences: Sequence[str]) -> None:
        sentences = [decode_references(sentence[:_MAX_SENTENCE_CHARACTERS]) for sentence in sentences]
        sentences = [MARKUP.sub(" ", sentence) if may_contain_markup(sentence) else sentence for sentence in sentences]
        self.text = unicodedata.normalize("NFC", "\n".join(sentences))

    @cached_property
    def forms(self) -> Counter[str]:
        forms: Counter[str] = Counter()
        for chunk, count in Counter(_APOSTROPHE.sub("'", self.text).split()).items():
            for form in [chunk] if chunk.isalpha() else _WORD.findall(chunk):
                forms[form] += count
        return forms

    @cached_property
    def words(self) -> Counter[str]:
        words: Counter[str] = Counter()
        for form, count in self.forms.items():
            words[form.lower()] += count
        return words

    @cached_property
    def word_count(self) -> int:
        return self.forms.total()

    @cached_property
    def unpaired_edge_words(self) -> Counter[str]:
        return _count_unpaired_edge_words(self.text.split("\n"))


def _count_unpaired_edge_words(sentences: Sequence[str]) -> Counter[str]:
    """Count the words with an initial or final apostrophe that no other mark could pair with as a quotation."""
    counts: Counter[str] = Counter()
    for sentence in sentences:
        marks = list(iter_edge_marks(sentence))
        first_opening = next((mark.offset for mark in marks if mark.is_opening), len(sentence))
        last_closing = next((mark.offset for mark in reversed(marks) if not mark.is_opening), -1)
        counts.update(
            _APOSTROPHE.sub("'", mark.word)
            for mark in marks
            if mark.word and (mark.offset > last_closing if mark.is_opening else mark.offset < first_opening)
        )
    return counts


def _recognize_language(sample: _TextSample) -> str:
    for tag, cue_words in list_cue_words().items():
        counts = [sample.words[word] for word in cue_words if word in sample.words]
        if len(counts) >= _MIN_CUE_TYPES and sum(counts) - max(counts) >= _MIN_CUE_FRACTION * sample.word_count:
            return tag
    return UNKNOWN_TAG


def _has_turkic_letters(text: str) -> bool:
    dotless_count, dotted_capital_count, capital_count = text.count("ı"), text.count("İ"), text.count("I")
    turkic_count = dotless_count + dotted_capital_count
    is_frequent = turkic_count >= _MIN_TURKIC_FRACTION * (turkic_count + capital_count + text.count("i"))
    return is_frequent and (dotless_count > 0 or dotted_capital_count > capital_count / 4)


def _is_spaced(text: str, tag: str) -> bool:
    """By the script of `text` or, without text, by CLDR's likely script for `tag`."""
    if not text.strip():
        return not ((parsed_tag := parse_tag(tag)) and parsed_tag.script in _UNSPACED_SCRIPTS)
    return len(UNSPACED_CHARACTER.findall(text)) < _MIN_UNSPACED_FRACTION * len(text)


def _infer_hyphen_rule(sample: _TextSample) -> str:
    """Hyphens divide only if they nearly always connect different words that also occur alone."""
    compounds = [word.split("-") for word in sample.words if "-" in word and not any(map(str.isdigit, word))]
    free_count = sum(
        not _is_reduplication(parts[0], parts[-1]) and all(part in sample.words for part in parts)
        for parts in compounds
    )
    is_dividing = len(compounds) >= _MIN_HYPHENATED_TYPES and free_count >= _MIN_FREE_COMPOUND_FRACTION * len(compounds)
    return "divide" if is_dividing else "join"


def _is_reduplication(first: str, last: str) -> bool:
    return first == last or (min(len(first), len(last)) > 2 and (first.endswith(last) or last.startswith(first)))


def _infer_apostrophe_rules(sample: _TextSample) -> dict[str, Any]:
    """Decide whether apostrophes mark elisions, precede the suffixes of names, are letters, or only join."""
    forms = Counter({form: count for form, count in sample.forms.items() if "'" in form})
    edge_count = sum(
        count
        for word, count in sample.unpaired_edge_words.items()
        if count >= _MIN_EDGE_WORD_COUNT and _is_usually_marked(sample, word)
    )
    total_count = forms.total() + edge_count
    rules: dict[str, Any] = {"letter_marks": [], "apostrophes": "join", "elisions": []}
    if elisions := _list_elisions(sample, forms, total_count):
        return rules | {"elisions": elisions}
    if forms.total() >= _MIN_SUFFIXED_FRACTION * sample.word_count and _has_name_suffixes(forms):
        return rules | {"apostrophes": "divide"}
    glottal_count = edge_count + sum(
        count for form, count in forms.items() if not _is_contraction(form.partition("'")[2])
    )
    glottal_count = max(glottal_count, sample.text.count(LETTER_APOSTROPHES[0]))
    is_letter = glottal_count and glottal_count >= max(_MIN_GLOTTAL_FRACTION * sample.word_count, total_count / 2)
    return rules | {"letter_marks": ["'"] if is_letter else []}


def _is_contraction(ending: str) -> bool:
    """An enclitic or a contracted word, unlike a syllable, is one or two letters that start with a consonant."""
    return len(ending) <= 2 and (ending == "y" or not _starts_with_vowel(ending))


def _list_elisions(sample: _TextSample, forms: Counter[str], total_count: int) -> list[str]:
    """Find proclitics that lose their vowel before another vowel.

    Word-initial ejectives look the same, but they also occur inside words, and the rest of their word is not a word.
    """
    hosts_by_prefix: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for form, count in forms.items():
        prefix, _, host = form.lower().partition("'")
        ends_in_consonant = prefix.endswith("qu") or not _starts_with_vowel(prefix[-1])
        if prefix.isalpha() and len(prefix) <= _MAX_PROCLITIC_LENGTH and ends_in_consonant:  # noqa: SIM102
            if _starts_with_vowel(host.removeprefix("h")):
                hosts_by_prefix[prefix][host] += count

    def is_attested(prefix: str) -> bool:
        full_form_count = max(sample.words[prefix + ending] for ending in _VOWELS)
        free_host_count = sum(host in sample.words for host in hosts_by_prefix[prefix])
        is_productive = free_host_count >= max(2, len(hosts_by_prefix[prefix]) / 2)
        return is_productive or full_form_count >= _MIN_FUNCTION_WORD_FRACTION * sample.word_count

    def compute_coverage(prefixes: list[str]) -> float:
        return sum(hosts_by_prefix[prefix].total() for prefix in prefixes) / max(total_count, 1)

    attested = [prefix for prefix in hosts_by_prefix if is_attested(prefix)]
    prefixes = [
        prefix
        for prefix, hosts in hosts_by_prefix.items()
        if prefix in attested or len(prefix.removesuffix("u")) == 1 or len(hosts) > 2
    ]
    hosts = {host for prefix in prefixes for host in hosts_by_prefix[prefix]}
    if (
        compute_coverage(attested) < _MIN_ATTESTED_COVERAGE
        or compute_coverage(prefixes) < _MIN_ELISION_COVERAGE
        or (len(hosts) >= _MIN_HOST_TYPES and len(hosts & sample.words.keys()) < _MIN_FREE_HOST_FRACTION * len(hosts))
    ):
        return []
    prefixes.sort(key=lambda prefix: -hosts_by_prefix[prefix].total())
    return sorted(f"{prefix}'" for prefix in prefixes[:_MAX_MARKED_WORDS])


def _has_name_suffixes(forms: Counter[str]) -> bool:
    """Whether apostrophes mostly attach one of many suffixes to a name or a number."""
    suffixes: Counter[str] = Counter()
    for form, count in forms.items():
        if (form[0].isupper() or form[0].isdigit()) and (suffix := form.rpartition("'")[2]).islower():
            suffixes[suffix] += count
    return (
        len(suffixes) >= _MIN_SUFFIX_TYPES
        and suffixes.total() >= _MIN_NAME_FRACTION * forms.total()
        and max(suffixes.values()) <= suffixes.total() / 2
        # A glottal stop always precedes a vowel.
        and not all(map(_starts_with_vowel, suffixes))
    )


def _is_usually_marked(sample: _TextSample, word: str) -> bool:
    """`sample.words` counts a word with and without its edge marks together."""
    return 2 * sample.unpaired_edge_words[word] > sample.words[word.strip("'")]


def _list_marked_words(sample: _TextSample) -> list[str]:
    words = [
        word
        for word, count in sample.unpaired_edge_words.most_common()
        if len(word) <= MAX_PROFILE_ITEM_LENGTH
        and (_is_usually_marked(sample, word) or count >= max(2, _MIN_MARKED_FRACTION * sample.words[word.strip("'")]))
    ]
    return sorted(words[:_MAX_MARKED_WORDS])


def _starts_with_vowel(text: str) -> bool:
    """Only Latin vowels are known."""
    return bool(text) and unicodedata.normalize("NFD", text[0].lower())[0] in _VOWELS + "œæıəɛɔɨʉ"
