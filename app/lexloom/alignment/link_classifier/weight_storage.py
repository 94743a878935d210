"""Stored link classifier weights, with the names of the features that they were trained on."""

import zlib
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.link_classifier.classifier import LinkClassifier
from lexloom.alignment.link_classifier.feature_names import list_feature_names
from lexloom.common.errors import InputError

_UNRECORDED_NAMES_CHECKSUM = 0x449CC458
"""The CRC-32 of the feature names of alignment models that were saved before the names were recorded."""


def get_pretrained_path(*, with_encoder: bool) -> Path:
    return Path(__file__).parent / "weights" / ("encoder.npz" if with_encoder else "statistics.npz")


def load_pretrained_classifier(*, with_encoder: bool) -> LinkClassifier:
    with np.load(path := get_pretrained_path(with_encoder=with_encoder)) as arrays:
        return deserialize_classifier(arrays, path, with_encoder=with_encoder)


def serialize_classifier(classifier: LinkClassifier, *, with_encoder: bool) -> dict[str, NDArray]:
    return classifier._asdict() | {"feature_names": np.array(list_feature_names(with_encoder=with_encoder), "S")}


def deserialize_classifier(arrays: Mapping[str, NDArray], path: Path, *, with_encoder: bool) -> LinkClassifier:
    """Raise `InputError` unless the `arrays` read from `path` were trained on exactly the current features."""
    expected_names = list_feature_names(with_encoder=with_encoder)
    if "feature_names" in arrays or zlib.crc32(" ".join(expected_names).encode()) != _UNRECORDED_NAMES_CHECKSUM:
        stored_names = np.asarray(arrays.get("feature_names", ()), str).tolist()
        for column, (stored, expected) in enumerate(zip_longest(stored_names, expected_names, fillvalue="absent")):
            if stored != expected:
                raise InputError(
                    f"The link classifier in {path} has different features: column {column} is {stored} there, "
                    f"and {expected} in this release. Train it again."
                )
    return LinkClassifier(*(arrays[name].astype(np.float32) for name in LinkClassifier._fields))
