"""Four factors of the target text, each with its own n-gram model.

Every factor has one symbol per target token, so a phrase's symbols are a slice of the text's.
"""

import numpy as np
from numpy.typing import NDArray

from lexloom.translation.bitext import Bitext, compute_link_targets
from lexloom.translation.language_model.ngrams import SKIP_SYMBOL

WORD_FACTOR, CLASS_FACTOR, BILINGUAL_FACTOR, SOURCE_ORDER_FACTOR = range(4)
FACTOR_MODEL_NAMES = ("language_model", "class_model", "bilingual_model", "source_order_model")
CLASS_COUNT = 96
CLASS_ORDERS, BILINGUAL_ORDERS, SOURCE_ORDERS = (6, 3), (4, 3), (4, 2)
"""The `order` and `max_unpruned_order` of each model."""
CALIBRATION_ORDER = 4
"""The maximum order of the temporary language model that is used to calibrate the word penalty."""


def build_factors(bitext: Bitext, classes: NDArray[np.int32]) -> NDArray[np.int32]:
    """A row for each target token: its word, its class, the word together with those it is linked to
    (Niehues et al. 2011), and the first source token that it is linked to."""
    factors = np.full((len(bitext.target), len(FACTOR_MODEL_NAMES)), SKIP_SYMBOL, np.int32)
    factors[:, WORD_FACTOR], factors[:, CLASS_FACTOR] = bitext.target, classes[bitext.target]

    rng = np.random.default_rng(0)
    source_keys = rng.integers(1 << 62, size=bitext.source.max() + 1)
    keys = rng.integers(1 << 62, size=len(classes))[bitext.target]
    np.add.at(keys, compute_link_targets(bitext), source_keys[bitext.source[bitext.linked_sources]])
    factors[:, BILINGUAL_FACTOR] = np.unique(keys, return_inverse=True)[1]

    linked_offsets = np.flatnonzero(np.diff(bitext.link_offsets))
    sources = bitext.linked_sources[bitext.link_offsets[linked_offsets]]
    is_new_source = np.diff(sources, prepend=-1) != 0
    factors[linked_offsets[is_new_source], SOURCE_ORDER_FACTOR] = bitext.source[sources[is_new_source]]
    return factors
