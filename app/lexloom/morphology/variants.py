"""Judge by their translations whether similar spellings are one word, and choose the standard spelling."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lexloom.morphology.letters import compute_common_prefix_length
from lexloom.text.spelling_variants import VariantRules

type Judgement = Literal["same", "doubtful", "different"]
type TranslationWeights = Mapping[str, float]

_MIN_SENSE_FRACTION = 0.02
"""A rarer translation of the better attested spelling is taken for an alignment error."""
_MIN_MAIN_SENSE_FRACTION = 0.1
_MIN_SAME_SUPPORT, _MAX_DIFFERENT_SUPPORT = 0.6, 0.1
_MIN_RECURRENT_WEIGHT = 1.5
_MIN_MARKED_FRACTION = 0.05
"""Writers omit marks more often than they add them, but a marked spelling that is rarer than this is an error."""
_MAX_ENDING_LENGTH = 2
_MAX_GROUP_SIZE = 30


class Spelling(NamedTuple):
    """A headword, with the counts of its family."""

    key: str
    frequency: int
    translations: TranslationWeights
    is_function_word: bool = False
    is_listed: bool = False
    """In a reference dictionary, with one of `translations`."""
    is_final: bool = False
    """A person or an entry has made it a headword."""


@dataclass
class VariantDecisions:
    standard_keys: dict[str, str] = field(default_factory=dict)
    """By the key of each sure variant."""
    doubtful_keys: dict[str, str] = field(default_factory=dict)
    """By headword key: a more frequent headword that may be the same word."""


def judge_translations(
    first: TranslationWeights, second: TranslationWeights, min_sense_fraction: float = _MIN_SENSE_FRACTION
) -> Judgement:
    """Compare two spellings by the fraction of the rarer one's link weight that goes to translations of the other."""
    rare, common = sorted((first, second), key=lambda weights: sum(weights.values()))
    if not (rare_total := sum(rare.values())):
        return "doubtful"
    min_weight = min_sense_fraction * sum(common.values())
    support = sum(weight for key, weight in rare.items() if common.get(key, -1) >= min_weight) / rare_total
    best_key = max(rare, key=rare.__getitem__)
    # Stray links lower the support, but unlike another word's sense they do not recur.
    has_other_sense = any(
        weight >= min(_MIN_RECURRENT_WEIGHT, rare[best_key] / 2) and weight >= _MIN_MAIN_SENSE_FRACTION * rare_total
        for key, weight in rare.items()
        if common.get(key, -1) < min_weight
    )
    if support >= _MIN_SAME_SUPPORT or (support >= _MIN_SAME_SUPPORT / 2 and not has_other_sense):
        return "same"
    is_recurrent = min(max(rare.values()), max(common.values())) >= _MIN_RECURRENT_WEIGHT
    return "different" if is_recurrent and support < _MAX_DIFFERENT_SUPPORT else "doubtful"


def decide_variants(groups: Iterable[Sequence[Spelling]], rules: VariantRules) -> VariantDecisions:
    """Each of `groups` holds the spellings with one variant key."""
    groups = [sorted(group, key=lambda item: (-item.frequency, item.key))[:_MAX_GROUP_SIZE] for group in groups]
    agreements = Counter(
        _differs_only_in_ending(group[0].key, other.key)
        for group in groups
        for other in group[1:]
        if judge_translations(group[0].translations, other.translations) == "same"
    )
    # Where marks vary mostly in endings, they are inflections.
    joins_endings = rules.has_listed_marks or agreements[False] >= agreements[True]
    decisions = VariantDecisions()
    for group in groups:
        clusters: list[list[Spelling]] = []
        for spelling in group:
            if cluster := next((item for item in clusters if _can_join(item, spelling, rules, joins_endings)), None):
                cluster.append(spelling)
            else:
                clusters.append([spelling])
        _record_clusters(clusters, rules, decisions)
    return decisions


def _differs_only_in_ending(first: str, second: str) -> bool:
    return min(len(first), len(second)) - compute_common_prefix_length(first, second) <= _MAX_ENDING_LENGTH


def _can_join(cluster: Sequence[Spelling], spelling: Spelling, rules: VariantRules, joins_endings: bool) -> bool:
    first = cluster[0]
    is_known_distinct = (spelling.is_final and any(item.is_final for item in cluster)) or (
        spelling.is_listed and any(item.is_listed for item in cluster)
    )
    # Marks are seldom added by mistake, so a rarer marked spelling must have a main sense of the unmarked one.
    is_marked = rules.count_marks(spelling.key) > rules.count_marks(first.key)
    min_sense_fraction = _MIN_MAIN_SENSE_FRACTION if is_marked else _MIN_SENSE_FRACTION
    # Different particles often have the same few translations.
    return (
        not is_known_distinct
        and not (first.is_function_word and len(first.key) <= _MAX_ENDING_LENGTH)
        and not (first.is_function_word and spelling.is_function_word)
        and (joins_endings or not _differs_only_in_ending(first.key, spelling.key))
        and judge_translations(first.translations, spelling.translations, min_sense_fraction) == "same"
    )


def _record_clusters(clusters: Sequence[Sequence[Spelling]], rules: VariantRules, decisions: VariantDecisions) -> None:
    standard_keys = [select_standard_key(cluster, rules) for cluster in clusters]
    for index, (cluster, standard_key) in enumerate(zip(clusters, standard_keys, strict=True)):
        decisions.standard_keys |= {item.key: standard_key for item in cluster if item.key != standard_key}
        for other, other_key in zip(clusters[:index], standard_keys, strict=False):
            if judge_translations(other[0].translations, cluster[0].translations) != "different":
                decisions.doubtful_keys.setdefault(standard_key, other_key)


def select_standard_key(cluster: Sequence[Spelling], rules: VariantRules) -> str:
    min_frequency = _MIN_MARKED_FRACTION * sum(item.frequency for item in cluster)

    def rank_spelling(item: Spelling) -> tuple[bool, bool, bool, int]:
        is_marked = rules.count_marks(item.key) > 0 and (item.is_listed or item.frequency >= min_frequency)
        return item.is_final, is_marked, is_marked and item.is_listed, item.frequency

    return max(cluster, key=rank_spelling).key
