"""The sentence pairs in which a word occurs, with the word and its translation highlighted."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import select

from lexloom.common.sides import order_by_side
from lexloom.formats.dictionary.records import Example
from lexloom.lexicon.resolver.records import Headword, HeadwordTranslation
from lexloom.services.corpus.pair_search import select_ids_with_any_phrase
from lexloom.services.corpus.pairs import build_visible_pair_filter, format_origin, list_pairs_by_id
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.services.review.pair_state import TokenizedSentence
from lexloom.services.review.reviewed_pairs import ReviewedPair, attach_reviews
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.pairs import Pair
from lexloom.text.tokenizer import is_word

LINES_PER_PAGE = 8
_CANDIDATES_PER_BATCH = 20
_MAX_BATCHES = 8
_MAX_FEATURED_EXAMPLES = 4
_MAX_CACHED_EXAMPLES = 50_000

HighlightedText = list[tuple[str, bool]]
"""A sentence as (text, is highlighted) segments."""


class ConcordanceLine(NamedTuple):
    pair_id: int
    origin: str
    text: HighlightedText
    translated: HighlightedText
    translation: HeadwordTranslation | None
    """The headword's translation in this pair."""


class Concordance(NamedTuple):
    lines: list[ConcordanceLine]
    resume_after: int | None
    """The `after` value for the next page, or None on the last page."""


def build_concordance(
    resolver: LexiconResolver, headword: Headword, translation: HeadwordTranslation | None, after: int = 0
) -> Concordance:
    """Return the example of each main translation, then the other occurrences in corpus order."""
    main_translations = (
        [translation] if translation else [candidate for candidate in headword.translations if candidate.share >= 0.05]
    )
    featured_pair_ids = [
        candidate.example_pair_id
        for candidate in main_translations[:_MAX_FEATURED_EXAMPLES]
        if candidate.example_pair_id
    ]
    lines = [] if after else _build_lines(resolver, headword, translation, list(dict.fromkeys(featured_pair_ids)))
    forms = {link.form.key for link in translation.links} if translation else {form.key for form in headword.forms}
    translations = {link.translation.key for link in translation.links} if translation else set()
    if not forms:
        return Concordance([], None)
    phrases = order_by_side(
        resolver.side, [key.split() for key in sorted(forms)], [key.split() for key in sorted(translations)]
    )
    for _ in range(_MAX_BATCHES):
        query = (
            select_ids_with_any_phrase(resolver.project_id, resolver.profiles, *phrases)
            .where(Pair.id > after)
            .limit(_CANDIDATES_PER_BATCH)
        )
        candidates = resolver.session.scalars(query).all()
        lines += _build_lines(
            resolver, headword, translation, [pair_id for pair_id in candidates if pair_id not in featured_pair_ids]
        )
        if len(lines) > LINES_PER_PAGE:
            return Concordance(lines[:LINES_PER_PAGE], lines[LINES_PER_PAGE - 1].pair_id)
        if len(candidates) < _CANDIDATES_PER_BATCH:
            return Concordance(lines, None)
        after = candidates[-1]
    return Concordance(lines, after)


def to_example(pair: Pair) -> Example:
    return Example(pair.source, pair.target, format_origin(pair.cited_file, pair.cited_place))


class ExampleLoader:
    """Loads pairs as examples, with a cache, because one pair is the example of many words."""

    def __init__(self, resolver: LexiconResolver) -> None:
        self._resolver = resolver
        self._cache: dict[int, Example] = {}

    def fetch_examples(self, pair_ids: set[int]) -> dict[int, Example]:
        """Return examples by pair id, a superset of `pair_ids` except for removed and excluded pairs."""
        resolver = self._resolver
        if len(self._cache) > _MAX_CACHED_EXAMPLES:
            self._cache = {}
        query = select(
            Pair.id, *order_by_side(resolver.side, Pair.source, Pair.target), Pair.cited_file, Pair.cited_place
        )
        query = query.where(
            build_in_clause(Pair.id, pair_ids.difference(self._cache)),
            build_visible_pair_filter(resolver.project_id),
            ~Pair.excluded,
        )
        for pair_id, text, translated, file, location in resolver.session.connection().execute(query).all():
            self._cache[pair_id] = Example(text, translated, format_origin(file, location))
        return self._cache


def _build_lines(
    resolver: LexiconResolver,
    headword: Headword,
    required_translation: HeadwordTranslation | None,
    pair_ids: Sequence[int],
) -> list[ConcordanceLine]:
    pairs = [pair for pair in list_pairs_by_id(resolver.session, resolver.project_id, pair_ids) if not pair.excluded]
    lines = (
        _build_line(resolver, headword, required_translation, reviewed)
        for reviewed in attach_reviews(resolver.session, resolver.project_id, pairs)
    )
    return [line for line in lines if line]


def _build_line(
    resolver: LexiconResolver,
    headword: Headword,
    required_translation: HeadwordTranslation | None,
    reviewed: ReviewedPair,
) -> ConcordanceLine | None:
    pair, _, state = reviewed
    sentence, translated = order_by_side(resolver.side, state.source, state.target)
    token_indices = _find_phrase_indices(sentence.keys, (form.key for form in headword.forms))
    links = [link for i, j, _ in state.scored_links if (link := order_by_side(resolver.side, i, j))[0] in token_indices]
    linked_indices = {j for _, j in links if is_word(translated.keys[j])}
    translation: HeadwordTranslation | None
    for translation in [required_translation] if required_translation else headword.translations:
        translation_indices = _find_phrase_indices(
            translated.keys, {link.translation.key for link in translation.links}, overlapping=linked_indices
        )
        if translation_indices:
            break
    else:
        if required_translation or not token_indices:
            return None
        translation, translation_indices = None, linked_indices
    highlighted_texts = (
        _highlight_tokens(sentence, token_indices),
        _highlight_tokens(
            translated, translation_indices if required_translation else translation_indices | linked_indices
        ),
    )
    return ConcordanceLine(pair.id, format_origin(pair.cited_file, pair.cited_place), *highlighted_texts, translation)


def _find_phrase_indices(keys: list[str], phrases: Iterable[str], overlapping: set[int] | None = None) -> set[int]:
    """Return the token indices of every occurrence of `phrases` that intersects `overlapping`, if given."""
    token_indices: set[int] = set()
    for words in map(str.split, phrases):
        if words[0] in keys:
            spans = (range(n, n + len(words)) for n in range(len(keys)) if keys[n : n + len(words)] == words)
            token_indices.update(*(span for span in spans if overlapping is None or not overlapping.isdisjoint(span)))
    return token_indices


def _highlight_tokens(sentence: TokenizedSentence, token_indices: set[int]) -> HighlightedText:
    segments: HighlightedText = []
    end = 0
    for token_index in sorted(token_indices):
        start, stop = sentence.spans[token_index]
        if token_index - 1 in token_indices:
            segments[-1] = (segments[-1][0] + sentence.text[end:stop], True)
        else:
            segments += [(sentence.text[end:start], False), (sentence.text[start:stop], True)]
        end = stop
    return [*segments, (sentence.text[end:], False)]
