"""Build a lexicon from an alignment: word families, then multi-word terms, then ranked translations."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexloom.alignment.corpus import Corpus
from lexloom.alignment.links import Alignment
from lexloom.common.progress import ProgressCallback, ignore_progress
from lexloom.lexicon.grammar_projection import infer_source_grammar
from lexloom.lexicon.link_arrays import LinkArrays, discount_acronym_links, extract_token_links
from lexloom.lexicon.ranking import RankedSuggestions, rank_translations
from lexloom.lexicon.spelling_variants import join_spelling_variants
from lexloom.lexicon.suggestions import LexiconWord, Suggestion, unify_headwords
from lexloom.lexicon.terms import TermLinks, find_terms
from lexloom.lexicon.vocabulary import AnnotatedVocabulary, annotate_vocabulary
from lexloom.lexicon.word_categories import categorize_words
from lexloom.morphology.records import NO_SUPERVISION, SupervisionBySide
from lexloom.text.languages import UNKNOWN_TAG

_BATCH_SIZE = 10_000


@dataclass(frozen=True)
class _DirectionalLexicon:
    """One direction of the lexicon. It is ranked lazily, because an export needs only one direction."""

    corpus: Corpus
    links: LinkArrays
    terms: TermLinks
    source: AnnotatedVocabulary
    target: AnnotatedVocabulary

    def swap_sides(self) -> _DirectionalLexicon:
        return _DirectionalLexicon(
            self.corpus.swap_sides(), self.links.swap_sides(), self.terms.swap_sides(), self.target, self.source
        )

    @cached_property
    def ranked_suggestions(self) -> RankedSuggestions:
        return rank_translations(self.corpus, self.terms.merge_word_links(self.links), self.source, self.target)

    @cached_property
    def words(self) -> list[LexiconWord]:
        source = self.source
        words = list(
            map(
                LexiconWord,
                source.keys,
                source.texts,
                source.headword_keys,
                source.headwords,
                source.parts_of_speech,
                source.frequencies.tolist(),
                source.is_function_word.tolist(),
                (np.arange(len(source)) >= len(self.corpus.source.words)).tolist(),
                source.headword_sources,
                source.categories,
                strict=True,
            )
        )
        return unify_headwords(words)


@dataclass(frozen=True)
class Lexicon:
    languages: tuple[str, str]
    """The given language tags, or `en` for an untagged side that was detected as English."""
    _forward: _DirectionalLexicon
    _reverse: _DirectionalLexicon

    @property
    def source_words(self) -> list[LexiconWord]:
        """Every form of the source side, then its terms. Punctuation is listed here, but is in no suggestion."""
        return self._forward.words

    @property
    def target_words(self) -> list[LexiconWord]:
        return self._reverse.words

    def get_possible_variants(self, *, reverse: bool = False) -> dict[str, str]:
        """Map a headword's key to that of a more frequent headword that may be another spelling of it."""
        return (self._reverse if reverse else self._forward).source.possible_variants

    def get_ranked_suggestions(self, *, reverse: bool = False) -> RankedSuggestions:
        """Return the suggestions as arrays; word ids index `source_words` and `target_words`."""
        return (self._reverse if reverse else self._forward).ranked_suggestions

    def find_first_pairs(self, *, reverse: bool = False) -> np.ndarray:
        """Return the index of the first sentence pair with each word. Terms are not included."""
        side = (self._reverse if reverse else self._forward).corpus.source
        first_offsets = np.full(len(side.words), len(side.tokens))
        np.minimum.at(first_offsets, side.tokens, np.arange(len(side.tokens)))
        return np.searchsorted(side.offsets, first_offsets, "right") - 1

    def iter_suggestions(self, *, reverse: bool = False, include_noise: bool = True) -> Iterator[Suggestion]:
        """Yield suggestions by descending family frequency, then descending form frequency, then rank."""
        direction, opposite_direction = (self._reverse, self._forward) if reverse else (self._forward, self._reverse)
        get_source_word, get_target_word = direction.words.__getitem__, opposite_direction.words.__getitem__
        row_indices = np.flatnonzero(include_noise | ~direction.ranked_suggestions.is_noise)
        for start in range(0, len(row_indices), _BATCH_SIZE):
            source, target, *statistics = (
                column[row_indices[start : start + _BATCH_SIZE]].tolist() for column in direction.ranked_suggestions
            )
            yield from map(
                Suggestion, map(get_source_word, source), map(get_target_word, target), *statistics, strict=True
            )


def build_lexicon(
    corpus: Corpus,
    alignment: Alignment,
    source_lang: str = UNKNOWN_TAG,
    target_lang: str = UNKNOWN_TAG,
    progress: ProgressCallback = ignore_progress,
    supervision: SupervisionBySide = (NO_SUPERVISION, NO_SUPERVISION),
) -> Lexicon:
    """Build both directions of the lexicon. English is detected on a side that has no language tag."""
    progress("Gathering word forms", 0)
    source, target = annotate_vocabulary(corpus.source, source_lang), annotate_vocabulary(corpus.target, target_lang)
    token_links = extract_token_links(corpus, alignment, source.is_word, target.is_word)
    token_links = discount_acronym_links(corpus, token_links, source.texts, target.texts)
    progress("Gathering word forms", 0.3)
    infer_source_grammar(corpus, token_links, source, target, source_lang, supervision[0])
    infer_source_grammar(corpus.swap_sides(), token_links.swap_sides(), target, source, target_lang, supervision[1])
    word_links = token_links.to_word_ids(corpus)
    join_spelling_variants(word_links, source, target, source_lang, corpus.source.profile, supervision[0])
    join_spelling_variants(word_links.swap_sides(), target, source, target_lang, corpus.target.profile, supervision[1])
    categorize_words(corpus, token_links, (source, target), (source_lang, target_lang))
    progress("Finding terms of several words", 0.6)
    terms = find_terms(corpus, token_links, source, target)
    forward = _DirectionalLexicon(corpus, word_links, terms, source, target)
    progress("Ranking translations", 1)
    return Lexicon(
        (_resolve_language_tag(source, source_lang), _resolve_language_tag(target, target_lang)),
        forward,
        forward.swap_sides(),
    )


def _resolve_language_tag(vocabulary: AnnotatedVocabulary, language: str) -> str:
    return "en" if language == UNKNOWN_TAG and vocabulary.is_english else language
