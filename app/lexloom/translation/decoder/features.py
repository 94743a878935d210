"""The features of the log-linear model, and their default weights before tuning.

The names are stored: they are the keys of the weights in model directories and in the database.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from lexloom.translation.language_model.factors import FACTOR_MODEL_NAMES
from lexloom.translation.phrase_table.table import SCORE_NAMES

FREQUENT_WORD_COUNT = 10
"""This many of the most frequent target tokens each have a count feature."""

PHRASE_FEATURES = (
    *SCORE_NAMES,
    "anchored",
    "words",
    "phrases",
    "seen_once",
    "seen_twice",
    "rare_source",
    "unlinked_source",
    "unlinked_target",
    "lost_words",
    "guessed",
    "dropped",
    "cuts_word",
    *(f"common_word_{n + 1}" for n in range(FREQUENT_WORD_COUNT)),
    "approved",
)
ORIENTATION_FEATURES = tuple(
    f"{direction}_{orientation}"
    for direction in ("enter", "leave")
    for orientation in ("monotone", "swap", "forward", "back")
)
MODEL_FEATURES = (*FACTOR_MODEL_NAMES, "context")
FEATURES = (*PHRASE_FEATURES, *ORIENTATION_FEATURES, *MODEL_FEATURES, "distortion", "jump", "disorder")

FEATURE_INDEX = frozendict({name: column for column, name in enumerate(FEATURES)})
PHRASE_COLUMNS = slice(len(PHRASE_FEATURES))
ORIENTATION_COLUMNS = slice(PHRASE_COLUMNS.stop, PHRASE_COLUMNS.stop + len(ORIENTATION_FEATURES))
MODEL_COLUMNS = slice(ORIENTATION_COLUMNS.stop, ORIENTATION_COLUMNS.stop + len(MODEL_FEATURES))

DEFAULT_WEIGHTS = frozendict(
    {
        "backward": 0.26,
        "backward_lexical": 0.25,
        "forward": 0.32,
        "forward_lexical": 0.06,
        "anchored": 0.08,
        "words": 1.1,
        "phrases": 0.1,
        "seen_twice": 0.3,
        "lost_words": -1.0,
        "guessed": -1.0,
        "dropped": -1.0,
        "approved": 1.0,
        **dict.fromkeys(ORIENTATION_FEATURES, 0.12),
        "enter_monotone": 0.55,
        "language_model": 0.34,
        "class_model": 0.18,
        "bilingual_model": 0.09,
        "source_order_model": 0.04,
        "context": 0.3,
        "jump": 0.17,
        "disorder": -0.1,
    }
)


def to_weight_vector(weights: Mapping[str, float]) -> NDArray[np.float64]:
    return np.array([weights.get(name, 0.0) for name in FEATURES])


def to_named_weights(weights: NDArray[np.float64]) -> dict[str, float]:
    return dict(zip(FEATURES, weights.round(4).tolist(), strict=True))
