"""A greedy averaged-perceptron part-of-speech tagger for English (Collins 2002), with hashed features.

Punctuation, digits and closed-class words have fixed tags. Each other token gets the tag whose weights have the
largest sum over its features. `benchmarks.train_tagger` fits the weights.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from lexloom.morphology.english import FUNCTION_WORDS, is_listed_name, lookup_lemmas, modernize_word
from lexloom.numeric.grouping import IdArray, partition_by_size
from lexloom.numeric.hashing import update_hash
from lexloom.numeric.kernel import inline_kernel, lean_kernel, map_parallel

TAGS = (
    *("", "noun", "verb", "adjective", "adverb", "proper noun", "numeral", "interjection"),
    *("pronoun", "determiner", "preposition", "conjunction", "auxiliary", "particle"),
)
"""The parts of speech, by tag id. Punctuation and symbols have the first."""
TAG_IDS = frozendict({name: tag for tag, name in enumerate(TAGS)})
WEIGHTS_PATH = Path(__file__).parent / "weights" / "english_tagger.npz"
WEIGHTS_SHAPE = ROW_COUNT, COLUMN_COUNT = 2**17, 16
"""A row per hash bucket, and a column per tag, padded to a SIMD width."""
TAG_COUNT = len(TAGS)
_PART_COUNT = 16

_BIAS, _WORD, _SHAPE, _CLASSES, _PREFIX, _SUFFIX_2, _SUFFIX_3, _SUFFIX_4, _TAG = range(9)
TEMPLATES = np.array(
    [
        *((0, attribute, 0, _BIAS) for attribute in (_WORD, _PREFIX, _SUFFIX_2, _SUFFIX_3, _SUFFIX_4)),
        *((offset, _WORD, 0, _BIAS) for offset in (-2, -1, 1, 2)),
        *((offset, attribute, 0, _CLASSES) for offset in (-1, 1) for attribute in (_WORD, _CLASSES)),
        *((offset, _SHAPE, 0, _SHAPE) for offset in (-1, 1)),
        *((-1, _TAG, 0, attribute) for attribute in (_WORD, _SHAPE, _CLASSES, _SUFFIX_2)),
        (0, _SHAPE, 0, _CLASSES),
        (-1, _TAG, -2, _TAG),
        (-1, _TAG, 1, _CLASSES),
        (1, _CLASSES, 2, _CLASSES),
        (1, _WORD, 0, _WORD),
        (1, _SUFFIX_3, 0, _BIAS),
        (-1, _WORD, 0, _WORD),
        (-2, _TAG, 0, _CLASSES),
        (-1, _WORD, 1, _CLASSES),
    ],
    np.int64,
)
"""Each feature joins two attributes, each with the relative offset of its token."""

type TagArray = NDArray[np.int8]


class TaggerInput(NamedTuple):
    form_tokens: IdArray
    offsets: NDArray[np.int64]
    """Of the sentences in `form_tokens`."""
    attributes: NDArray[np.int64]
    """By form id and attribute: a hash of the value."""
    fixed_tags: TagArray
    """By form id; -1 if the tag depends on the context."""
    tag_masks: IdArray
    """By form id: bit n is set if tag n is possible."""


def tag_tokens(tagger_input: TaggerInput, weights: NDArray[np.int8] | None = None) -> TagArray:
    """Return the tag id of each token. `weights` defaults to the shipped ones."""
    tags = tagger_input.fixed_tags[tagger_input.form_tokens]
    weights, offsets = _load_weights() if weights is None else weights, tagger_input.offsets
    map_parallel(
        lambda part: _fill_tags(part, weights, np.empty(COLUMN_COUNT, np.int32), tags),
        [
            tagger_input._replace(offsets=offsets[start : end + 1])
            for start, end in partition_by_size(offsets, _PART_COUNT)
        ],
    )
    return tags


def build_tagger_input(
    forms: Sequence[str],
    form_tokens: IdArray,
    offsets: NDArray[np.int64],
    function_words: Mapping[str, str] = FUNCTION_WORDS,
) -> TaggerInput:
    attributes = np.array([_hash_attributes(form) for form in forms], np.int64).reshape(len(forms), _TAG)
    fixed_tags = np.array([_get_fixed_tag(form, function_words) for form in forms], np.int8)
    return TaggerInput(form_tokens, offsets, attributes, fixed_tags, np.array([*map(_get_tag_mask, forms)], np.int32))


def _get_tag_mask(form: str) -> int:
    """A lower-case word of the lemma table has only its listed open classes. A participle may be an adjective."""
    if not (lemmas := form.islower() and lookup_lemmas(form)):
        return -1
    names = {*lemmas, *(("adjective",) if form.endswith(("ed", "ing")) else ())}
    return sum(1 << TAG_IDS[name] for name in names) | -1 << TAG_IDS["numeral"]


def _get_fixed_tag(form: str, function_words: Mapping[str, str]) -> int:
    if not form[:1].isalpha():
        return TAG_IDS["numeral" if form[:1].isdigit() else ""]
    name = function_words.get(_normalize_form(form))
    is_acronym = len(form) > 1 and form.isupper()
    return -1 if name is None or is_acronym or form == "May" else TAG_IDS[name]


def _normalize_form(form: str) -> str:
    return form.lower().replace("’", "'")


def _hash_attributes(form: str) -> list[int]:
    word = modernize_word(_normalize_form(form))
    if form[:1].isalpha():
        shape = "X" if len(form) > 1 and form.isupper() else "Xx" if form[0].isupper() else "x"
    else:
        word = shape = "0" if form[:1].isdigit() else '"' if form in ("“", "”", "‘", "’") else word
    classes = FUNCTION_WORDS.get(word) or " ".join(
        [name if lemma == word else name + word[-1] for name, lemma in lookup_lemmas(word).items()]
    )
    if word.endswith("'s"):
        classes += "'s"
    if shape == "Xx" and is_listed_name(form):
        shape = "name"
    return [0, *map(_hash_text, (word, shape, classes or shape, word[:2], word[-2:], word[-3:], word[-4:]))]


@lru_cache(maxsize=4096)
def _hash_text(text: str) -> int:
    return crc32(text.encode(errors="replace"))


@cache
def _load_weights() -> NDArray[np.int8]:
    with np.load(WEIGHTS_PATH) as arrays:
        return arrays["weights"]


@inline_kernel
def compute_feature_row(tagger_input: TaggerInput, tags: TagArray, sentence: int, token: int, template: int) -> int:
    """Return the row of the weights for one feature of the token at offset `token`."""
    digest = np.uint64(template) << np.uint64(40)
    for column in (0, 2):
        neighbor, attribute = token + TEMPLATES[template, column], TEMPLATES[template, column + 1]
        if not tagger_input.offsets[sentence] <= neighbor < tagger_input.offsets[sentence + 1]:
            value = -1
        elif attribute == _TAG:
            value = tags[neighbor]
        else:
            value = tagger_input.attributes[tagger_input.form_tokens[neighbor], attribute]
        digest = update_hash(digest, value)
    return np.int64(digest % np.uint64(ROW_COUNT))  # type: ignore[return-value]


@inline_kernel
def predict_tag(
    tagger_input: TaggerInput, weights: NDArray, scores: NDArray, tags: TagArray, sentence: int, token: int
) -> int:
    """Return the best tag of one token, given the `tags` before it. `scores` is a work buffer."""
    for tag in range(COLUMN_COUNT):
        scores[tag] = 0
    for template in range(len(TEMPLATES)):
        row = compute_feature_row(tagger_input, tags, sentence, token, template)
        for tag in range(COLUMN_COUNT):
            scores[tag] += weights[row, tag]
    best_tag, tag_mask = 0, tagger_input.tag_masks[tagger_input.form_tokens[token]]
    for tag in range(1, TAG_COUNT):
        if tag_mask >> tag & 1 and (best_tag == 0 or scores[tag] > scores[best_tag]):
            best_tag = tag
    return best_tag


@lean_kernel
def _fill_tags(tagger_input: TaggerInput, weights: NDArray[np.int8], scores: IdArray, tags: TagArray) -> None:
    for sentence in range(len(tagger_input.offsets) - 1):
        for token in range(tagger_input.offsets[sentence], tagger_input.offsets[sentence + 1]):
            if tags[token] < 0:
                tags[token] = predict_tag(tagger_input, weights, scores, tags, sentence, token)
