"""The names and column order of the link classifier's dense features.

Stored weights record these names. Rename a feature when its definition changes, so that older weights are rejected.
"""

from collections import namedtuple
from typing import Any, cast


def _index_names(names: str) -> Any:
    """Return a named tuple that maps each of `names` to its index. Kernels read its attributes as constants."""
    return cast(Any, namedtuple("FeatureColumns", names))._make(range(len(names.split())))


PAIR = _index_names("""
    forward_posterior reverse_posterior log_forward_posterior log_reverse_posterior
    row_fraction column_fraction log_row_fraction log_column_fraction
    log_association log_count log_stem_count
    phonetic_similarity consonant_similarity dictionary_support diagonal_distance log_length_ratio
    leave_one_out_association leave_one_out_count leave_one_out_stem_count
    leave_one_out_row_margin leave_one_out_column_margin
""")
WORD = _index_names("log_frequency link_rate is_punctuation rarity stem_rarity relative_length top_translation_rate")
NEIGHBOR_FEATURE_COUNT = 3
"""This many leading word features are repeated for the previous and the next token."""
TOKEN = _index_names(
    " ".join(WORD._fields)
    + "".join(f" previous_{name} next_{name}" for name in WORD._fields[:NEIGHBOR_FEATURE_COUNT])
    + " emitted_mass state_mass max_similarity max_support"
)
DIAGONAL = _index_names("""
    probability log_odds previous_diagonal next_diagonal previous_antidiagonal next_antidiagonal
    previous_distant_diagonal next_distant_diagonal
""")
AXIS = _index_names("""
    other_link_mass next_word_link later_word_link previous_word_link
    next_anchor_distance previous_anchor_distance min_anchor_distance argmax_distance
    max_margin previous_word_max next_word_max second_previous_word_link second_next_word_link
    unaligned_at_next_anchor unaligned_at_previous_anchor inverse_anchor_gap
""")
"""Of one word of a candidate. A `word_link` is the probability that a neighbor links to the candidate's other word."""
ENCODER = _index_names("""
    probability forward_softmax reverse_softmax log_forward_softmax log_reverse_softmax
    cosine_z_score row_margin column_margin
""")

LOCAL_FEATURE_COUNT = len(PAIR) + 2 * len(TOKEN)
CONTEXT_FEATURE_COUNT = len(DIAGONAL) + 2 * len(AXIS)


def list_feature_names(*, with_encoder: bool) -> list[str]:
    """Return the name of every column. The first pass reads all but the last CONTEXT_FEATURE_COUNT."""

    def list_context_groups(prefix: str) -> dict[str, Any]:
        return {prefix: DIAGONAL, f"{prefix}.source": AXIS, f"{prefix}.target": AXIS}

    groups = {"pair": PAIR, "source": TOKEN, "target": TOKEN} | list_context_groups("posterior_context")
    if with_encoder:
        groups |= {"encoder": ENCODER} | list_context_groups("encoder_context")
    groups |= list_context_groups("first_pass_context")
    return [f"{prefix}.{name}" for prefix, columns in groups.items() for name in columns._fields]
