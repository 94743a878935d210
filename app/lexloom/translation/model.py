"""A trained translation model for one direction, stored as a directory of memory-mapped arrays."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.common.errors import InputError
from lexloom.common.sides import Side
from lexloom.morphology.roots import RootFinder
from lexloom.numeric.arrays import load_arrays, save_arrays
from lexloom.text.keys import compute_search_key, to_search_key, to_word_key
from lexloom.text.profile import BASIC_PROFILE, LanguageProfile
from lexloom.text.profile_files import build_profile
from lexloom.text.tokenizer import tokenize_text
from lexloom.translation.bitext import Bitext
from lexloom.translation.language_model.ngrams import UNKNOWN_SYMBOL, NgramTrie
from lexloom.translation.neural.neural_joint_model import NeuralJointModel
from lexloom.translation.neural.neural_reordering import NeuralReorderingModel
from lexloom.translation.phrase_table.lexical_weights import LexicalTable
from lexloom.translation.phrase_table.lexicalized_reordering import OrientationPrior
from lexloom.translation.phrase_table.table import PhraseTable
from lexloom.translation.subwords import SubwordVocabulary

MODEL_KIND = "translation model"
MODEL_FORMAT_VERSION = 3


class DamagedModelError(InputError):
    """The model directory is incomplete, corrupt or in an unsupported format."""


class SourceText(NamedTuple):
    """The source in whole words."""

    tokens: NDArray[np.int32]
    word_indices: NDArray[np.int32]
    """For each source token of the bitext, its word's offset in `tokens`."""
    frequencies: NDArray[np.int64]
    pair_ids: NDArray[np.int64]


class TargetText(NamedTuple):
    """Arrays per target token of the bitext, unless stated otherwise."""

    alignment_factors: NDArray[np.int32]
    """The factors that depend on the alignment."""
    anchor_scores: NDArray[np.float32]
    forms: NDArray[np.int32]
    default_forms: NDArray[np.int32]
    """By word: its most frequent form."""
    classes: NDArray[np.int32]
    """By word."""
    frequent_words: NDArray[np.int64]
    """The most frequent word ids, in descending frequency."""


@dataclass(frozen=True, eq=False)
class PhraseBasedModel:
    source_words: list[str]
    target_words: list[str]
    target_forms: list[str]
    subwords: SubwordVocabulary
    source: SourceText
    target: TargetText
    bitext: Bitext
    phrase_table: PhraseTable
    lexical_table: LexicalTable
    orientation_prior: OrientationPrior
    ngrams: NgramTrie
    joint_model: NeuralJointModel
    reordering_model: NeuralReorderingModel
    spacing_rules: dict[str, bool]
    has_capitalization: bool
    weights: dict[str, float]
    pretokenized: bool
    source_profile: LanguageProfile
    target_profile: LanguageProfile
    dictionary: NDArray[np.uint8]
    """Packed by `pack_dictionary`, so that it is read only when a word is unknown."""

    def get_profile(self, side: Side) -> LanguageProfile:
        return self.source_profile if side == "source" else self.target_profile

    def tokenize_text(self, text: str, side: Side) -> list[str]:
        """Tokenize `text` as the training text of `side` was."""
        return tokenize_text(text, self.get_profile(side), pretokenized=self.pretokenized)

    def encode_target_words(self, words: Sequence[str]) -> list[int]:
        return [self.target_ids.get(to_word_key(word, self.target_profile), UNKNOWN_SYMBOL) for word in words]

    def get_source_words(self, start: int, end: int) -> list[str]:
        """Return the keys of the words that contain the source tokens `start:end` of the bitext."""
        first, last = self.source.word_indices[[start, end - 1]].tolist()
        return [self.source_words[word] for word in self.source.tokens[first : last + 1].tolist()]

    def get_target_words(self, start: int, end: int) -> list[str]:
        return [self.target_words[word] for word in self.bitext.target[start:end].tolist()]

    @cached_property
    def source_ids(self) -> dict[str, int]:
        return {word: n for n, word in enumerate(self.source_words)}

    @cached_property
    def target_ids(self) -> dict[str, int]:
        return {word: n for n, word in enumerate(self.target_words)}

    @cached_property
    def source_ids_by_search_key(self) -> dict[str, int]:
        """The most frequent word with each search key."""
        return _index_by_search_key(self.source_words, self.source.frequencies)

    @cached_property
    def target_ids_by_search_key(self) -> dict[str, int]:
        return _index_by_search_key(self.target_words, np.bincount(self.bitext.target))

    @cached_property
    def root_finder(self) -> RootFinder:
        return RootFinder(dict(zip(self.source_words, self.source.frequencies.tolist(), strict=True)))

    @cached_property
    def glosses(self) -> dict[str, list[str]]:
        """The dictionary's translations of single words, by search key."""
        return json.loads(self.dictionary.tobytes())


_ARRAY_GROUPS: frozendict[str, Any] = frozendict(
    source=SourceText,
    target=TargetText,
    bitext=Bitext,
    phrase_table=PhraseTable,
    lexical_table=LexicalTable,
    orientation_prior=OrientationPrior,
    ngrams=NgramTrie,
    joint_model=NeuralJointModel,
    reordering_model=NeuralReorderingModel,
)
_METADATA_FIELDS = (
    "source_words",
    "target_words",
    "target_forms",
    "spacing_rules",
    "has_capitalization",
    "weights",
    "pretokenized",
)
_PROFILE_FIELDS = ("source_profile", "target_profile")
"""A model without them was trained with the basic profile."""
_SUBWORD_ARRAYS = ("subword_ids", "offsets", "frequencies")
_STORED_NAMES = frozendict(
    # Fields of the model.
    subwords="pieces",
    phrase_table="table",
    lexical_table="word_table",
    orientation_prior="edge_words",
    joint_model="context",
    reordering_model="ordering",
    spacing_rules="spacing",
    has_capitalization="capitalises",
    # Arrays within those fields.
    subword_ids="of_words",
    word_indices="word_numbers",
    alignment_factors="linked_streams",
    default_forms="usual_forms",
    frequent_words="common_words",
    target_starts="places",
    shape_ids="shape_of",
    source_marginal_ids="source_usage_of",
    target_marginal_ids="target_usage_of",
    marginals="usages",
    output_weights="answers",
    # Fields of structured arrays.
    anchor_offset="lead",
    omitted="lost",
    translation_count="partners",
    discounted_mass="spare",
)
"""Identifiers that have another name in the files of format version 3. All others are stored as they are."""
_IDENTIFIERS = frozendict({stored_name: name for name, stored_name in _STORED_NAMES.items()})


def pack_dictionary(rows: Sequence[Sequence[str]], source_profile: LanguageProfile) -> NDArray[np.uint8]:
    glosses: dict[str, list[str]] = {}
    for source, target, *_ in rows:
        glosses.setdefault(compute_search_key(source.strip(), source_profile), []).append(target)
    return np.frombuffer(json.dumps(glosses, ensure_ascii=False).encode(), np.uint8)


def save_model(model: PhraseBasedModel, model_directory: Path) -> None:
    fields = {group: group_type._fields for group, group_type in _ARRAY_GROUPS.items()} | {"subwords": _SUBWORD_ARRAYS}
    arrays = {
        _to_stored_name(group, name): _rename_fields(getattr(getattr(model, group), name), _STORED_NAMES)
        for group, names in fields.items()
        for name in names
    } | {"dictionary": model.dictionary}
    metadata = {_to_stored_name(name): getattr(model, name) for name in _METADATA_FIELDS} | {
        _to_stored_name("subwords"): model.subwords.keys,
        **{name: getattr(model, name).to_json() for name in _PROFILE_FIELDS if getattr(model, name) != BASIC_PROFILE},
        "checksums": {name: _compute_checksum(array) for name, array in arrays.items()},
    }
    save_arrays(model_directory, MODEL_KIND, MODEL_FORMAT_VERSION, arrays, metadata)


def load_model(model_directory: Path) -> PhraseBasedModel:
    """Verify each array's checksum first, because kernels do not check bounds."""
    try:
        arrays, metadata = load_arrays(model_directory, MODEL_KIND, MODEL_FORMAT_VERSION)
        for name, checksum in metadata["checksums"].items():
            if _compute_checksum(arrays[name]) != checksum:
                raise InputError(
                    f"The {MODEL_KIND} in {model_directory} is damaged ({name}.npy has changed). Train it again."
                )
        return PhraseBasedModel(
            subwords=SubwordVocabulary(
                metadata[_to_stored_name("subwords")],
                *(arrays[_to_stored_name("subwords", name)] for name in _SUBWORD_ARRAYS),
            ),
            dictionary=arrays["dictionary"],
            source_profile=build_profile(metadata.get("source_profile", {})),
            target_profile=build_profile(metadata.get("target_profile", {})),
            **{name: metadata[_to_stored_name(name)] for name in _METADATA_FIELDS},
            **{
                group: group_type(
                    *(_rename_fields(arrays[_to_stored_name(group, name)], _IDENTIFIERS) for name in group_type._fields)
                )
                for group, group_type in _ARRAY_GROUPS.items()
            },
        )
    except InputError as error:
        raise DamagedModelError(str(error)) from error
    except KeyError as error:
        raise DamagedModelError(
            f"The {MODEL_KIND} in {model_directory} is damaged (it lacks {error}). Train it again."
        ) from error


def _to_stored_name(*identifiers: str) -> str:
    return ".".join(_STORED_NAMES.get(name, name) for name in identifiers)


def _rename_fields(array: NDArray[Any], new_names: Mapping[str, str]) -> NDArray[Any]:
    """Return a structured array as a view with its fields renamed, and any other array as it is."""
    fields = [(new_names.get(name, name), *layout) for name, *layout in array.dtype.descr]
    return array.view(fields) if array.dtype.names else array


def _index_by_search_key(words: Sequence[str], frequencies: NDArray[np.int64]) -> dict[str, int]:
    return {to_search_key(words[n]): n for n in np.argsort(frequencies, kind="stable").tolist()}


def _compute_checksum(array: NDArray[Any]) -> int:
    data = array.reshape(-1).view(np.uint8)
    layout = zlib.crc32(repr((array.shape, array.dtype.descr)).encode())
    aligned_size = len(data) // 8 * 8
    return int(data[:aligned_size].view(np.uint64).sum()) + int(data[aligned_size:].sum()) + layout
