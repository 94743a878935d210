"""The fraction of the corpus's tokens that the approved lexicon covers."""

from itertools import islice
from typing import NamedTuple

from lexloom.lexicon.resolver.records import Headword
from lexloom.services.lexicon.resolver.headword_index import HeadwordIndex
from lexloom.services.lexicon.resolver.resolver import LexiconResolver


class LexiconCoverage(NamedTuple):
    headwords: int
    terms: int
    approved: int
    running_words: int
    covered_words: int
    """The number of tokens whose headword has an approved translation or entry."""
    missing: list[Headword]
    """The most frequent headwords that have neither."""

    @property
    def share(self) -> float:
        return self.covered_words / max(1, self.running_words)


def compute_coverage(resolver: LexiconResolver, missing_count: int = 10) -> LexiconCoverage:
    summaries = HeadwordIndex.load_current(resolver).list_sorted("frequency")
    words = [summary for summary in summaries if summary.frequency and not summary.is_multi_word]
    missing_keys = islice((summary.key for summary in words if not summary.has_approved), missing_count)
    return LexiconCoverage(
        headwords=len(summaries),
        terms=sum([summary.is_multi_word for summary in summaries]),
        approved=sum([summary.has_approved for summary in summaries]),
        running_words=sum([summary.frequency for summary in words]),
        covered_words=sum([summary.frequency for summary in words if summary.has_approved]),
        missing=resolver.resolve_headwords(list(missing_keys), with_noise=False),
    )
