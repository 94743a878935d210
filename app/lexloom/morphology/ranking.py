"""Choose headwords among the candidates of learned rules, a library and related words, with a perceptron.

Each round weighs a candidate by its rules, by whether the corpus, a dictionary or the library has it, and by the
previous round's choices of related words. Its confident choices are further examples for the next round's rules.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.morphology.candidates import Candidates, HeadwordIds, Support, compute_support
from lexloom.morphology.dictionaries import DictionaryIndex
from lexloom.morphology.evidence import WORD_CLASSES, WordEvidence
from lexloom.morphology.families import WordGraph
from lexloom.morphology.learned_rules import Example, LearnedRules, list_examples
from lexloom.morphology.letters import compose_words, compute_common_prefix_length, decompose_words
from lexloom.morphology.library import LemmaLibrary
from lexloom.morphology.scorers import Scorer
from lexloom.numeric.grouping import (
    BoolArray,
    FloatArray,
    IdArray,
    Matrix,
    assign_ids,
    concatenate_rows,
    find_unique_pairs,
    select_rows,
    sum_within_groups,
)

LIBRARY_SCORERS, TAUGHT_SCORERS = ("library",), ("taught_first", "taught_second")
"""One perceptron per round."""
_MIN_EDGE_PROBABILITY = 0.1
_MIN_EXAMPLE_PROBABILITY = 0.5
_MIN_CARRIED_PROBABILITY = 0.05
_LIBRARY_ODDS = 4
"""Another candidate must be this many times as probable as the library's lemma, since a wrong join hides a word."""
_MAX_EXAMPLE_COUNT = 8_000
_MIN_INDUCED_CONTEXT_COUNT = 3
"""So that a word's own previous choice does not decide its rules."""
_ENDING_LENGTHS = 1, 2, 3, 4


class RelatedWords(NamedTuple):
    graph: WordGraph
    family_heads: IdArray


class LibraryLemmas(NamedTuple):
    library: LemmaLibrary
    listed: Candidates
    guessed: Candidates
    compounds: Candidates


@dataclass
class HeadwordRanker:
    evidence: WordEvidence
    ids: HeadwordIds
    is_open: BoolArray
    """The words to find candidates for."""
    fixed: Candidates
    """The headwords of the other words that have one."""
    examples: list[Example]
    dictionary: DictionaryIndex
    context: RelatedWords | LibraryLemmas

    def __post_init__(self) -> None:
        self.examples = _sample_examples(self.examples)
        self._open_ids = np.flatnonzero(self.is_open).astype(np.int32)
        self._rule_proposals = self._apply_rules(LearnedRules(self.examples))

    def rank_candidates(self, scorer: Scorer) -> Candidates:
        """Return the candidates of the open words, with their probabilities."""
        ranked = None
        for name in LIBRARY_SCORERS if isinstance(self.context, LibraryLemmas) else TAUGHT_SCORERS:
            candidates, features = self.extract_features(ranked)
            ranked = weigh_candidates(candidates, scorer(name, features))
        assert ranked is not None
        if isinstance(self.context, LibraryLemmas):
            lemma_ids, lemmas = (
                np.full(len(self.evidence), -1),
                concatenate_rows(self.context.listed, self.context.guessed),
            )
            lemma_ids[lemmas.words] = lemmas.headwords
            factors = np.where(lemma_ids[ranked.words] == ranked.headwords, _LIBRARY_ODDS, 1)
            return ranked._replace(weights=ranked.weights * factors).normalize_weights()
        return ranked

    def extract_features(self, previous: Candidates | None) -> tuple[Candidates, Matrix]:
        """Return the candidates of one round, with their weights in the `previous` round, and their features."""
        evidence, open_ids, examples = self.evidence, self._open_ids, self.examples
        proposals = [Candidates(open_ids, open_ids, np.ones(len(open_ids))), *self._rule_proposals]
        if previous is None:
            previous = self._rule_proposals[0].normalize_weights()
        else:
            examples = _sample_examples(self._list_confident_examples(previous))
            proposals += self._apply_rules(LearnedRules(self.examples + examples, _MIN_INDUCED_CONTEXT_COUNT))
        previous = select_rows(previous, previous.weights >= _MIN_CARRIED_PROBABILITY)
        proposals += self._list_context_proposals(concatenate_rows(previous, self.fixed))
        proposals.append(previous)
        candidates, columns = _merge_proposals(proposals)
        words, headwords, _ = candidates
        support = compute_support(evidence, candidates, self.fixed)
        support_columns = [np.log1p(votes.clip(max=20)) for votes in support]
        lengths = np.fromiter(map(len, self.ids.headwords), np.int64)
        is_attested = (headwords < len(evidence)) & (headwords != words)
        attested_ids = np.where(is_attested, headwords, words)
        uninflected_fractions = (evidence.uninflected_counts + 0.3) / (evidence.frequencies + 1)
        is_example = np.isin(headwords, self.ids.assign_ids(example.headword for example in self.examples))
        columns += [
            *(np.log(column + 0.003) / 4 for column in columns[1:4]),
            *support_columns,
            is_attested,
            is_attested * evidence.compute_translation_overlap(words, attested_ids),
            is_attested * np.log(evidence.frequencies[attested_ids].clip(1, 50)) / 2,
            is_attested * uninflected_fractions[attested_ids].clip(max=1),
            uninflected_fractions[words].clip(max=1),
            (lengths[words] - lengths[headwords]).clip(-4, 8) / 4,
            lengths[headwords].clip(max=10) / 5,
            is_example,
            *evidence.class_fractions[words, 1:3].T,
            self.dictionary.mask_listed(self.ids.headwords)[headwords],
            self.dictionary.compute_gloss_agreement(words, headwords, self.ids.headwords),
            np.full(len(words), bool(self.dictionary.headwords)),
            np.full(len(words), min(np.log1p(len(self.examples)), 7) / 4),
            *self._score_endings(candidates, examples),
            *self._score_edits(candidates, support),
        ]
        if isinstance(self.context, LibraryLemmas):
            columns += self._extract_library_features(candidates, self.context)
        columns += [_subtract_maximum(words, column) for column in (columns[1], *support_columns)]
        return candidates, np.stack(columns, axis=1, dtype=np.float32)

    def _apply_rules(self, rules: LearnedRules) -> list[Candidates]:
        """Return the rules' candidates, weighted by their joint, prefix and suffix probability."""
        by_word = [rules.list_candidates(self.evidence.letters[word_id]) for word_id in self._open_ids.tolist()]
        words = np.repeat(self._open_ids, list(map(len, by_word)))
        rows = [row for word_rows in by_word for row in word_rows]
        headwords = self.ids.assign_ids([row[0] for row in rows])
        prefix, suffix = np.array([row[1] for row in rows], float), np.array([row[2] for row in rows], float)
        return [Candidates(words, headwords, weights) for weights in (prefix * suffix, prefix, suffix)]

    def _list_confident_examples(self, previous: Candidates) -> list[Example]:
        is_confident = (previous.weights > _MIN_EXAMPLE_PROBABILITY) & ~self.evidence.is_name[previous.words]
        words, headwords, _ = select_rows(previous, is_confident)
        step, letters = len(words) // _MAX_EXAMPLE_COUNT + 1, self.ids.headwords
        return list_examples((letters[w], letters[h]) for w, h in zip(words[::step], headwords[::step], strict=True))

    def _list_context_proposals(self, previous: Candidates) -> list[Candidates]:
        if isinstance(self.context, LibraryLemmas):
            library, listed, guessed, compounds = self.context
            # A participle may be listed as a lemma for its inflected forms, and itself as a form of the verb.
            lemmas = concatenate_rows(listed, guessed, select_rows(previous, previous.weights > 0.3))
            lemmas = select_rows(lemmas, lemmas.words != lemmas.headwords)
            roots = library.find_lemmas(compose_words([self.ids.headwords[i] for i in lemmas.headwords.tolist()]))
            lemmas = select_rows(lemmas, np.array([root.islower() and root.isalpha() for root in roots], np.bool_))
            roots = decompose_words(self.evidence.to_key(root) for root in roots if root.islower() and root.isalpha())
            proposals = [listed, guessed, compounds, lemmas._replace(headwords=self.ids.assign_ids(roots))]
        else:
            (_, origins, neighbors, probabilities), family_heads = self.context
            is_strong = probabilities > _MIN_EDGE_PROBABILITY
            edges = Candidates(origins[is_strong], neighbors[is_strong], probabilities[is_strong].astype(float))
            best_rows = previous.find_best_rows(len(self.evidence))[edges.headwords]
            voters, choices = select_rows(edges, best_rows >= 0), select_rows(previous, best_rows[best_rows >= 0])
            votes = Candidates(voters.words, choices.headwords, voters.weights * choices.weights)
            degrees = np.bincount(edges.words, edges.weights, len(self.evidence))
            proposals = [
                edges,
                votes._replace(weights=votes.weights / (degrees[votes.words] + 0.1)),
                votes._replace(
                    weights=votes.weights / np.sqrt(degrees[votes.words] + 1).clip(degrees[votes.words] / 3)
                ),
                Candidates(self._open_ids, family_heads[self._open_ids], np.ones(len(self._open_ids))),
                Candidates(self._open_ids, self._open_ids, degrees[self._open_ids].clip(max=3)),
            ]
        return [select_rows(proposal, self.is_open[proposal.words]) for proposal in proposals]

    def _score_endings(self, candidates: Candidates, examples: list[Example]) -> list[FloatArray]:
        """How typical a candidate's edges are of the examples' headwords, overall and within the word's class."""
        evidence, headwords = self.evidence, self.ids.headwords
        example_headwords = self.ids.assign_ids([example.headword for example in examples])
        example_forms = self.ids.assign_ids([example.form for example in examples])
        fractions = np.zeros((len(examples), len(WORD_CLASSES)))
        is_attested = example_forms < len(evidence)
        fractions[is_attested] = evidence.class_fractions[example_forms[is_attested]]
        class_priors = (fractions.sum(axis=0) + 1) / (fractions.sum() + len(WORD_CLASSES))
        columns: list[NDArray] = []
        edges = [slice(-length, None) for length in _ENDING_LENGTHS] + [slice(3)]
        for edge in edges:
            edge_ids = assign_ids([headword[edge] for headword in headwords])
            size, candidate_edges = edge_ids.max(initial=0) + 1, edge_ids[candidates.headwords]
            counts = np.bincount(edge_ids[example_headwords], minlength=size)
            form_counts = np.bincount(edge_ids[example_forms], minlength=size)
            columns.append(np.log((counts + 0.5) / (form_counts + 0.5))[candidate_edges] / 2)
            columns.append(np.log(counts / (len(examples) + 1) + 0.001)[candidate_edges] / 4 + 1)
            if edge.start in (-1, -2, -3):
                class_counts = np.stack([np.bincount(edge_ids[example_headwords], row, size) for row in fractions.T], 1)
                ratios = (class_counts / class_priors + 2) / (class_counts.sum(axis=1, keepdims=True) + 2)
                columns.append((np.log(ratios)[candidate_edges] * evidence.class_fractions[candidates.words]).sum(1))
        return columns

    def _score_edits(self, candidates: Candidates, support: Support) -> list[FloatArray]:
        """How often a candidate's edit joins other words to a word that translates alike: derivation seldom does."""
        (words, headwords, _), letters = candidates, self.ids.headwords
        pairs = zip(map(letters.__getitem__, words.tolist()), map(letters.__getitem__, headwords.tolist()), strict=True)
        edit_ids = assign_ids([_describe_edit(form, headword) for form, headword in pairs])
        is_changed = (words != headwords) & (self.evidence.translations.ids[words, 0] >= 0)
        has_relatives = is_changed & (support.total > 0.3)
        is_confirmed = is_changed & (support.same_translation > 0.1)
        total, related, confirmed = (
            sum_within_groups(edit_ids, mask) - mask
            for mask in (is_changed, has_relatives | is_confirmed, is_confirmed)
        )
        return [
            (confirmed + 0.5) / (related + 1.5),
            (related + 0.3) / (total + 1),
            np.log1p(confirmed.clip(max=30)) / 2,
        ]

    def _extract_library_features(self, candidates: Candidates, context: LibraryLemmas) -> list[NDArray]:
        words = [*self.evidence.texts, *compose_words(self.ids.headwords[len(self.evidence) :])]
        lemmas = context.library.find_lemmas(words)
        is_listed, is_lemma = (
            np.array(list(map(bool, lemmas)), np.bool_),
            np.array(list(map(str.__eq__, words, lemmas, strict=True)), np.bool_),
        )
        is_lemma[context.listed.headwords] |= ~is_listed[context.listed.headwords]
        has_guess = np.isin(candidates.words, context.guessed.words)
        return [
            is_lemma[candidates.headwords],
            is_listed[candidates.headwords],
            is_listed[candidates.words],
            is_lemma[candidates.words],
            has_guess,
        ]


def weigh_candidates(candidates: Candidates, probabilities: NDArray[np.float32]) -> Candidates:
    """Convert independent `probabilities` to a distribution per word, given that exactly one candidate is right."""
    return candidates._replace(weights=probabilities / (1.001 - probabilities.astype(float))).normalize_weights()


def _describe_edit(form: str, headword: str) -> tuple[str, str]:
    """The two remainders after the common prefix or, if there is none, around the headword's inner letters."""
    if length := compute_common_prefix_length(form, headword):
        return form[length:], headword[length:]
    return form.replace(headword[1:], "-"), headword[0]


def _sample_examples(examples: list[Example]) -> list[Example]:
    return examples[:: len(examples) // _MAX_EXAMPLE_COUNT + 1]


def _merge_proposals(proposals: list[Candidates]) -> tuple[Candidates, list[NDArray]]:
    """Return the distinct candidates with the last proposal's weights, and each proposal's weights as a column."""
    words, headwords, _ = concatenate_rows(*proposals)
    pairs = find_unique_pairs(words, headwords)
    ends = np.cumsum([len(proposal.words) for proposal in proposals])
    columns = [
        np.bincount(rows, proposal.weights, len(pairs.first))
        for rows, proposal in zip(np.split(pairs.inverse, ends[:-1]), proposals, strict=True)
    ]
    return Candidates(pairs.first, pairs.second, columns[-1]), columns


def _subtract_maximum(words: IdArray, column: NDArray) -> NDArray:
    maxima = np.zeros(words.max(initial=0) + 1)
    np.maximum.at(maxima, words, column)
    return column - maxima[words]
