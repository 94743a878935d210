"""Find the headword of every word, from the strongest source that knows it.

People's corrections and the project's entries are final. The other words are decided by a profile's affix rules, or
else by a library, or else by the rules that corrections and dictionaries teach, or else by the corpus alone.
Dictionaries and translations weigh the candidates of each.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from lexloom.morphology.affix_grammar import AffixGrammar, load_affix_grammar
from lexloom.morphology.candidates import Candidates, HeadwordIds, compute_support
from lexloom.morphology.corrections import apply_corrections
from lexloom.morphology.dictionaries import DictionaryIndex
from lexloom.morphology.evidence import WordEvidence
from lexloom.morphology.families import build_word_graph, find_family_heads
from lexloom.morphology.grammar_choice import choose_parses
from lexloom.morphology.learned_rules import list_examples
from lexloom.morphology.letters import (
    compose_word,
    compose_words,
    compute_common_prefix_length,
    decompose_word,
    decompose_words,
)
from lexloom.morphology.library import LemmaLibrary, load_library
from lexloom.morphology.ranking import HeadwordRanker, LibraryLemmas, RelatedWords
from lexloom.morphology.records import NO_SUPERVISION, Analyses, HeadwordSource, MorphologySupervision
from lexloom.morphology.scorers import Scorer, score_features
from lexloom.morphology.teaching import FiledForm, HeadwordTeacher
from lexloom.numeric.grouping import BoolArray, IdArray, select_rows

_MAX_INFLECTED_FRACTION = 0.25
"""A dictionary with more inflected forms than this, by the library, is a list of translated forms, not of headwords."""
_LARGE_VOCABULARY_SIZE = 12_000
"""Above this, to save time, a listed lemma is not ranked if a translation confirms it or the word has no link."""
_MIN_RANKER_EXAMPLES = 20
"""Fewer examples cover too few endings to decide every word, so each is applied as one rule."""
_MIN_NAME_PROBABILITY = 0.9
_MAX_TEACHING_CORRECTIONS = 100
_FINAL_SIGMA = re.compile(r"σ$")


def analyze_words(
    evidence: WordEvidence,
    language: str,
    supervision: MorphologySupervision = NO_SUPERVISION,
    scorer: Scorer = score_features,
) -> Analyses:
    """Return the headword of each word of `evidence`, whose language has the tag `language`."""
    analyzer = VocabularyAnalyzer(evidence, supervision)
    if grammar := load_affix_grammar(language):
        analyzer.apply_grammar(grammar)
    elif library := load_library(language):
        analyzer.apply_library(library, scorer)
    else:
        analyzer.apply_corpus(scorer)
    analyzer.join_inflected_entries(language)
    analyses = analyzer.get_analyses()
    corrections = supervision.corrections if supervision.applies_corrections else {}
    return apply_corrections(evidence.keys, analyses, corrections, evidence.profile)


def find_known_headwords(keys: Sequence[str], language: str, listed_keys: Sequence[str] = ()) -> dict[str, str]:
    """Return the headwords that a profile or library gives `keys` without any corpus, preferring `listed_keys`."""
    if not (load_affix_grammar(language) or load_library(language)):
        return {}
    supervision = MorphologySupervision(references=[(key, "", "") for key in listed_keys])
    return dict(
        zip(keys, analyze_words(WordEvidence.from_keys(keys), language, supervision).headword_keys, strict=True)
    )


class VocabularyAnalyzer:
    """Each `apply_` method decides the words that are still open."""

    def __init__(self, evidence: WordEvidence, supervision: MorphologySupervision) -> None:
        self._evidence, self._supervision, self._ids = evidence, supervision, HeadwordIds(evidence)
        self._dictionary = DictionaryIndex([*supervision.entries, *supervision.references], evidence)
        self._headword_ids = np.arange(len(evidence), dtype=np.int32)
        self._sources = np.full(len(evidence), "", object)
        self._parts_of_speech = np.full(len(evidence), "", object)
        self._spellings: dict[str, str] = {}
        """By headword key, where a source spells it."""
        self._is_open = evidence.is_analyzable.copy()
        self._corrections = {
            decompose_word(key): decompose_word(self._evidence.to_key(correction.headword))
            for key, correction in supervision.corrections.items()
        }
        entry_words = decompose_words(
            {self._evidence.to_key(" ".join(word[0].split())) for word in supervision.entries}
        )
        self._assign_headwords(self._to_candidates({word: word for word in sorted(entry_words)}), "dictionary")
        self._is_entry = self._sources != ""

    def apply_grammar(self, grammar: AffixGrammar) -> None:
        best, parts_of_speech = choose_parses(
            grammar, self._evidence, self._ids, self._is_open, self._list_decided(), self._dictionary
        )
        self._parts_of_speech[best.words] = parts_of_speech
        self._assign_headwords(best, "profile")
        self._sources[best.words[(self._parts_of_speech[best.words] == "") & (best.words == best.headwords)]] = ""
        self._credit_dictionary(best)
        self._apply_taught_rules()

    def apply_library(self, library: LemmaLibrary, scorer: Scorer) -> None:
        ranker = self.create_library_ranker(library)
        self._assign_best(ranker.rank_candidates(scorer), "library")
        self._apply_taught_rules()

    def apply_corpus(self, scorer: Scorer) -> None:
        graph = build_word_graph(self._evidence, scorer)
        context = RelatedWords(graph, find_family_heads(self._evidence, graph))
        is_ranked = len(self._corrections) + len(self._dictionary.examples) >= _MIN_RANKER_EXAMPLES
        if is_ranked:
            is_taught = len(self._corrections) >= len(self._dictionary.examples)
            self._assign_best(
                self.create_corpus_ranker(context).rank_candidates(scorer), "taught" if is_taught else "dictionary"
            )
            # `apply_corrections` files the corrected words.
            corrected_ids = np.flatnonzero(self._sources == "person")
            self._headword_ids[corrected_ids], self._sources[corrected_ids] = corrected_ids, ""
        else:
            self._join_families(context.family_heads)
            self._apply_taught_rules()

    def join_inflected_entries(self, language: str) -> None:
        """Where an entry is written under an inflected form, keep that word's other forms with the entry.

        This applies only if neither the corpus nor a dictionary has the headword that they would get instead.
        """
        evidence = self._evidence
        entry_ids = {evidence.keys[word_id]: word_id for word_id in np.flatnonzero(self._is_entry).tolist()}
        entry_by_headword = np.full(len(self._ids.headwords), -1, np.int32)
        for key, headword_key in find_known_headwords(list(entry_ids), language).items() if entry_ids else ():
            headword = decompose_word(headword_key)
            if self._ids.get(headword, 0) >= len(evidence) and headword not in self._dictionary.headwords:
                entry_by_headword[self._ids[headword]] = entry_ids[key]
        words = np.flatnonzero(entry_by_headword[self._headword_ids] >= 0).astype(np.int32)
        entries = entry_by_headword[self._headword_ids[words]]
        overlap = evidence.compute_translation_overlap(words, entries)
        is_same_word = np.isin(entries, entries[overlap > 0])
        self._assign_headwords(select_rows(Candidates(words, entries, np.ones(len(words))), is_same_word), "dictionary")

    def create_library_ranker(self, library: LemmaLibrary) -> HeadwordRanker:
        """Decide the names and function words that `library` lists, and return a ranker for the other words."""
        evidence = self._evidence
        word_ids = np.flatnonzero(evidence.is_analyzable)
        texts = [evidence.texts[word_id] for word_id in word_ids.tolist()]
        # A name that its translation repeats is not a form of the common word that it resembles.
        is_copied = evidence.is_name & self._mask_translations(np.arange(len(evidence)), np.arange(len(evidence)))
        lower_texts = [
            text if is_kept else text.lower() for text, is_kept in zip(texts, is_copied[word_ids], strict=True)
        ]
        lemmas = zip(library.find_lemmas(texts), library.find_lemmas(lower_texts), strict=True)
        listed = self._to_lemma_candidates(word_ids, [lemma or lower_lemma for lemma, lower_lemma in lemmas])
        word_ids = np.setdiff1d(word_ids[~is_copied[word_ids]], listed.words)
        self._is_open[is_copied] = False
        texts = [evidence.texts[word_id] for word_id in word_ids.tolist()]
        guessed = self._to_lemma_candidates(word_ids, library.guess_lemmas(texts))
        compounds = self._to_lemma_candidates(word_ids, library.find_compound_lemmas(texts))
        is_in_dictionary = self._dictionary.mask_listed(evidence.letters)[listed.words]
        inflected_count = (is_in_dictionary & (listed.words != listed.headwords)).sum()
        if inflected_count > _MAX_INFLECTED_FRACTION * is_in_dictionary.sum():
            self._dictionary = DictionaryIndex(self._supervision.entries, evidence)
        is_ordinary = ~evidence.is_name & ~evidence.is_function_word
        letters = self._ids.headwords
        pairs = zip(*(column[is_ordinary[listed.words]].tolist() for column in listed[:2]), strict=True)
        examples = list_examples((letters[word], letters[headword]) for word, headword in pairs)
        self._assign_headwords(select_rows(listed, (self._is_open & ~is_ordinary)[listed.words]), "library")
        if len(evidence) > _LARGE_VOCABULARY_SIZE:
            support = compute_support(evidence, listed, self._list_decided()).same_translation
            is_confirmed = (support > 0) | (evidence.translations.link_weights[listed.words] == 0)
            self._assign_headwords(select_rows(listed, is_confirmed & self._is_open[listed.words]), "library")
        context = LibraryLemmas(library, listed, guessed, compounds)
        is_open = self._is_open & ~evidence.is_function_word
        return HeadwordRanker(evidence, self._ids, is_open, self._list_decided(), examples, self._dictionary, context)

    def create_corpus_ranker(self, context: RelatedWords) -> HeadwordRanker:
        """Decide the corrected words, and return a ranker for the others."""
        corrected_headwords = {headword: headword for headword in self._corrections.values()}
        self._assign_headwords(self._to_candidates(corrected_headwords | self._corrections), "person")
        examples = list_examples(self._corrections.items()) + self._dictionary.examples
        is_open = self._is_open & ~self._evidence.is_function_word
        return HeadwordRanker(
            self._evidence, self._ids, is_open, self._list_decided(), examples, self._dictionary, context
        )

    def get_analyses(self) -> Analyses:
        evidence, headword_ids = self._evidence, self._resolve_chains()
        order = np.argsort(-evidence.frequencies, kind="stable")
        order = order[headword_ids[order] >= len(evidence)]
        unattested_ids, first_indices = np.unique(headword_ids[order], return_index=True)
        unattested_keys = compose_words([self._ids.headwords[headword_id] for headword_id in unattested_ids.tolist()])
        key_by_id = dict(zip(unattested_ids.tolist(), unattested_keys, strict=True))
        text_by_id = {
            headword_id: self._spellings.get(key) or _copy_spelling(key, evidence, word_id)
            for (headword_id, key), word_id in zip(key_by_id.items(), order[first_indices].tolist(), strict=True)
        }
        id_list = headword_ids.tolist()
        parts_of_speech = self._parts_of_speech.tolist()
        if listed := self._dictionary.parts_of_speech:
            letters = self._ids.headwords
            parts_of_speech = [
                name or listed.get(letters[i], "") for name, i in zip(parts_of_speech, id_list, strict=True)
            ]
        return Analyses(
            [key_by_id.get(i) or evidence.keys[i] for i in id_list],
            [text_by_id.get(i) or evidence.texts[i] for i in id_list],
            self._sources.tolist(),
            parts_of_speech,
        )

    def _join_families(self, family_heads: IdArray) -> None:
        """A family's headword is its member that a dictionary lists, if it has just one."""
        is_listed = self._dictionary.mask_listed(self._evidence.letters)
        listed_ids = np.flatnonzero(is_listed & (np.bincount(family_heads, is_listed)[family_heads] == 1))
        headword_ids = np.arange(len(family_heads), dtype=np.int32)
        headword_ids[family_heads[listed_ids]] = listed_ids
        word_ids = np.flatnonzero(self._is_open & (np.bincount(family_heads)[family_heads] > 1)).astype(np.int32)
        self._assign_headwords(
            Candidates(word_ids, headword_ids[family_heads[word_ids]], np.ones(len(word_ids))), "corpus"
        )

    def _resolve_chains(self) -> np.ndarray:
        """Where a form's headword is a word filed elsewhere, the larger of the two claims prevails.

        Either the word becomes its own headword, or its forms follow it.
        """
        word_count = len(self._evidence)
        parents = np.arange(len(self._ids.headwords), dtype=np.int32)
        parents[:word_count] = self._headword_ids
        word_ids = np.arange(word_count)
        claim_counts = np.bincount(self._headword_ids[self._headword_ids != word_ids], minlength=len(parents))
        contested = np.flatnonzero((claim_counts[:word_count] > 0) & (self._headword_ids != word_ids))
        is_restored = (claim_counts[contested] > 1) | np.isin(parents[contested], contested)
        parents[contested[is_restored]] = contested[is_restored]
        self._parts_of_speech[contested[is_restored]] = ""
        return parents[parents[:word_count]]

    def _apply_taught_rules(self) -> None:
        """Apply the rules of the latest corrections that the automatic analysis got wrong.

        A correction to a word that a profile or library takes for an inflected form holds, but teaches nothing:
        splitting or merging families says which forms are one word, not that their headword is a citation form.
        """
        evidence, ids, corrections = self._evidence, self._ids, self._corrections
        inflected_ids = np.flatnonzero((self._headword_ids != np.arange(len(evidence))) & (self._sources != "corpus"))
        inflected_words = {evidence.letters[word_id] for word_id in inflected_ids.tolist()} if corrections else set()
        errors = [
            (form, headword)
            for form, headword in corrections.items()
            if headword not in inflected_words
            and (form not in evidence.id_by_letters or ids.headwords[self._headword_ids[ids[form]]] != headword)
        ]
        if not errors:
            return
        is_teachable = evidence.is_analyzable & ~(evidence.is_name | evidence.is_function_word | self._is_entry)
        headword_keys = compose_words(ids.headwords[headword_id] for headword_id in self._headword_ids.tolist())
        columns = evidence.keys, headword_keys, self._sources, evidence.translations.ids[:, 0].tolist()
        teacher = HeadwordTeacher(
            FiledForm(key, headword_key, 1, source, None if translation_id < 0 else translation_id)
            for key, headword_key, source, translation_id in compress(zip(*columns, strict=True), is_teachable)
        )
        corrected_keys = dict(zip(compose_words(corrections), compose_words(corrections.values()), strict=True))
        changes = {
            decompose_word(change.key): decompose_word(change.headword_key)
            for form, headword in errors[-_MAX_TEACHING_CORRECTIONS:]
            for change in teacher.propagate_correction(compose_word(form), compose_word(headword), corrected_keys)
        }
        self._assign_headwords(self._to_candidates(changes), "taught")

    def _to_lemma_candidates(self, word_ids: np.ndarray, lemmas: list[str]) -> Candidates:
        is_found = [bool(lemma) and lemma[-1] != "." and " " not in lemma for lemma in lemmas]
        lemmas = [lemma for lemma, is_lemma in zip(lemmas, is_found, strict=True) if is_lemma]
        keys = {lemma: self._evidence.to_key(lemma) for lemma in lemmas}
        self._spellings = {key: lemma for lemma, key in keys.items()} | self._spellings
        headword_ids = self._ids.assign_ids(decompose_words(map(keys.__getitem__, lemmas)))
        return Candidates(word_ids[np.array(is_found, bool)].astype(np.int32), headword_ids, np.ones(len(lemmas)))

    def _assign_best(self, candidates: Candidates, source: HeadwordSource) -> None:
        """Assign each word its most probable candidate. A name needs more evidence than other words."""
        candidates = select_rows(candidates, self._mask_allowed(candidates))
        rows = candidates.find_best_rows(len(self._evidence))
        best = select_rows(candidates, rows[rows >= 0])
        self._assign_headwords(best, source)
        self._credit_dictionary(best)
        is_alone = (best.words == best.headwords) & (np.bincount(self._headword_ids)[best.headwords] == 1)
        self._sources[best.words[is_alone & self._evidence.is_name[best.words]]] = ""

    def _mask_allowed(self, candidates: Candidates) -> BoolArray:
        evidence, (words, headwords, probabilities) = self._evidence, candidates
        is_allowed = ~evidence.is_name[words] | (words == headwords)
        rows = np.flatnonzero(~is_allowed)
        is_attested = headwords[rows] < len(evidence)
        overlap = evidence.compute_translation_overlap(words[rows], np.where(is_attested, headwords[rows], words[rows]))
        is_copied = self._mask_translations(words[rows], words[rows])
        is_allowed[rows] = self._mask_translations(words[rows], headwords[rows]) | ~is_copied & (
            (is_attested & (overlap > 0)) | (probabilities[rows] > _MIN_NAME_PROBABILITY)
        )
        return is_allowed

    def _mask_translations(self, word_ids: np.ndarray, headword_ids: np.ndarray) -> BoolArray:
        """Whether each headword is spelled like the best translation of its word."""
        keys, headwords = [*self._evidence.translation_keys, ""], self._ids.headwords
        pairs = zip(self._evidence.translations.ids[word_ids, 0].tolist(), headword_ids.tolist(), strict=True)
        return np.array([keys[translation_id] == headwords[index] for translation_id, index in pairs], np.bool_)

    def _credit_dictionary(self, best: Candidates) -> None:
        agreement = self._dictionary.compute_gloss_agreement(best.words, best.headwords, self._ids.headwords)
        self._sources[best.words[agreement > 0]] = "dictionary"

    def _assign_headwords(self, candidates: Candidates, source: HeadwordSource) -> None:
        words = candidates.words
        self._headword_ids[words], self._sources[words], self._is_open[words] = candidates.headwords, source, False

    def _list_decided(self) -> Candidates:
        word_ids = np.flatnonzero(self._sources != "").astype(np.int32)
        return Candidates(word_ids, self._headword_ids[word_ids], np.ones(len(word_ids)))

    def _to_candidates(self, headword_by_word: Mapping[str, str]) -> Candidates:
        words = [word for word in headword_by_word if word in self._evidence.id_by_letters]
        headword_ids = self._ids.assign_ids(map(headword_by_word.__getitem__, words))
        return Candidates(self._ids.assign_ids(words), headword_ids, np.ones(len(words)))


def _copy_spelling(headword_key: str, evidence: WordEvidence, word_id: int) -> str:
    """Spell a headword that the corpus lacks like its form `word_id`, as far as they agree."""
    text, headword = evidence.texts[word_id], headword_key
    if text != evidence.keys[word_id]:
        length = compute_common_prefix_length(headword_key, evidence.keys[word_id])
        starts = (text[:end] for end in range(length, -1, -1))
        start = next(start for start in starts if headword_key.startswith(evidence.to_key(start)))
        headword = start + headword_key[len(evidence.to_key(start)) :]
    headword = _FINAL_SIGMA.sub("ς", headword)
    return headword if headword == headword_key or evidence.to_key(headword) == headword_key else headword_key
