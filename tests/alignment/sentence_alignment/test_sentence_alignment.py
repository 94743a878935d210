import io
import math
import random
import textwrap

import docx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.corpora import read_pairs
from benchmarks.sentence_alignment import (
    add_preface,
    align_with_lexloom,
    generate_corrupted_case,
    is_gold_bead_union,
    select_two_sided,
)
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.sentence_alignment import beads, lexical_model, lexical_scores
from lexloom.alignment.sentence_alignment.document_pairing import pair_documents
from lexloom.alignment.sentence_alignment.search import align_sentences
from lexloom.common.progress import ignore_progress
from lexloom.formats.corpus.documents import DocumentSentence, read_documents
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import DictionaryRow

BEAD_TYPES = [tuple(bead_type) for bead_type in beads.BEAD_TYPES.tolist()]


def align_texts(source, target, dictionary=()):
    sides = ([DocumentSentence(text, index) for index, text in enumerate(side)] for side in (source, target))
    return align_sentences(*sides, dictionary)


def compute_f1(case):
    predicted = select_two_sided(align_texts(case.source, case.target))
    return 2 * len(predicted & case.gold) / (len(predicted) + len(case.gold))


def generate_pairs(pair_count, rng):
    """Generate pairs in two synthetic languages with disjoint alphabets and a one-to-one lexicon."""
    source_vocabulary, target_vocabulary = (
        ["".join(rng.choices(letters, k=5)) for _ in range(300)] for letters in ("aeioukmnpt", "бвгдежзилф")
    )
    sentences = [
        rng.choices(range(300), [1 / (rank + 5) for rank in range(300)], k=rng.randint(5, 20))
        for _ in range(pair_count)
    ]
    return [
        [" ".join(side[word_id] for word_id in sentence) for side in (source_vocabulary, target_vocabulary)]
        for sentence in sentences
    ]


def build_full_band(source_count, target_count):
    return beads.make_band(
        np.zeros(source_count + 1, np.int64), np.full(source_count + 1, target_count + 1), target_count
    )


def enumerate_paths(i, j):
    if i == j == 0:
        yield []
    for bead_type, (a, b) in enumerate(BEAD_TYPES):
        if a <= i and b <= j:
            yield from ([*path, (i, j, bead_type)] for path in enumerate_paths(i - a, j - b))


@pytest.mark.parametrize("seed", range(5))
def test_best_path_and_posteriors_match_enumeration(seed):
    cell_scores = np.random.default_rng(seed).normal(size=(5 * 4, len(BEAD_TYPES))).astype(np.float32)
    classes, breaks = np.zeros((5, 4), np.uint8), np.zeros(5, np.uint8)
    length_scores = np.full((len(BEAD_TYPES), 1, 1), -1, np.float32)
    tables = beads.BeadScoreTables(
        length_scores, classes, classes, np.zeros((2, 2), np.float32), breaks, breaks, cell_scores
    )

    def score_path(path):
        return sum(
            -1 + (cell_scores[4 * i + j, bead_type] if all(BEAD_TYPES[bead_type]) else 0) for i, j, bead_type in path
        )

    paths = list(enumerate_paths(4, 3))
    best = max(paths, key=score_path)
    path, scores = beads.find_best_path(band := build_full_band(4, 3), tables)
    assert scores.sum() == pytest.approx(score_path(best), abs=1e-4)
    posteriors = dict(
        zip(map(tuple, path[1:].tolist()), beads.compute_bead_posteriors(band, tables, path, scores), strict=True)
    )
    for bead in (bead for bead in best if all(BEAD_TYPES[bead[2]])):
        expected_posterior = sum(math.exp(score_path(other_path)) for other_path in paths if bead in other_path) / sum(
            map(math.exp, map(score_path, paths))
        )
        assert posteriors[bead[:2]] == pytest.approx(expected_posterior, rel=1e-3)


def test_lexical_scores_match_reference_formula():
    source, target = ["ka wai", "ka", "ahi ahi ra", "po", "wai"], ["the sea", "fire sun", "night", "sea the"]
    source_side, target_side = (build_corpus((text, ()) for text in side).source for side in (source, target))
    dictionary = [DictionaryRow("wai", "sea"), DictionaryRow("ahi", "fire")]
    trainer = lexical_model.StemLexiconTrainer(source_side, target_side, dictionary)
    models = trainer.train_models(np.array([(0, 0), (5, 4)]), np.array([False]), ignore_progress)
    seed_pairs = {row[:2] for row in dictionary} | {row[1::-1] for row in dictionary}

    def compute_log_ratio(given, text, side, sentences):
        given, all_tokens = " ".join(given).split(), " ".join(text).split()
        rate = lexical_model.SEED_PAIR_WEIGHT / (lexical_model.SEED_PAIR_WEIGHT + lexical_model.SMOOTHING)
        translated_count = rate * sum(any(word == pair[0] for pair in seed_pairs) for word in given)
        given_sentences = (source, target)[side]
        length_ratio = len(all_tokens) / len(text) / (len(" ".join(given_sentences).split()) / len(given_sentences))
        length = max(len(given) * length_ratio, translated_count / lexical_scores.MAX_TRANSLATED_FRACTION, 1)
        score = 0
        for n in sentences:
            context_tokens = " ".join(text[max(n - 1, 0) : n] + text[n + 1 : n + 2]).split()
            for word in text[n].split():
                background = 0.3 * context_tokens.count(word) / len(context_tokens) + 0.7 * all_tokens.count(
                    word
                ) / len(all_tokens)
                expected = rate * sum((given_word, word) in seed_pairs for given_word in given)
                score += math.log(1 - translated_count / length + expected / length / background)
        return score

    scores = lexical_scores.compute_lexical_scores(trainer.sides, models, build_full_band(5, 4)).reshape(6, 5, -1)
    for i, j, bead_type in np.ndindex(scores.shape):
        a, b = BEAD_TYPES[bead_type]
        if 0 < a <= i and 0 < b <= j:
            log_ratio_sum = compute_log_ratio(source[i - a : i], target, 0, range(j - b, j)) + compute_log_ratio(
                target[j - b : j], source, 1, range(i - a, i)
            )
            assert scores[i, j, bead_type] == pytest.approx(lexical_scores.LEXICAL_WEIGHT * log_ratio_sum, abs=1e-4)


def test_deleted_and_merged_sentences_are_detected():
    rng = random.Random(1)
    assert compute_f1(generate_corrupted_case(generate_pairs(300, rng), rng)) > 0.98


def test_preface_longer_than_text_stays_unaligned():
    rng = random.Random(2)
    pairs = generate_pairs(900, rng)
    assert (
        compute_f1(add_preface(generate_corrupted_case(pairs[:300], rng), [target for _, target in pairs[300:]])) > 0.98
    )


def test_interior_omission_stays_unaligned():
    pairs = generate_pairs(900, random.Random(3))
    predicted = select_two_sided(
        align_texts([pair[0] for pair in pairs], [pair[1] for pair in pairs[:300] + pairs[600:]])
    )
    assert len(predicted ^ {((n,), (n if n < 300 else n - 300,)) for n in (*range(300), *range(600, 900))}) <= 2


def test_three_to_one_beads_are_detected_in_both_directions():
    source, target = map(list, zip(*generate_pairs(120, random.Random(4)), strict=True))
    source[80:83], target[20:23] = [" ".join(source[80:83])], [" ".join(target[20:23])]
    assert select_two_sided(align_texts(source, target)) >= {((20, 21, 22), (20,)), ((80,), (78, 79, 80))}


def test_dictionary_disambiguates_similar_lengths():
    source, target = ["kurī ngeru manu", "whare wai ahi rā", "tahi rua toru"], ["house sea fire sun", "one two three"]
    for index, (maori, english) in enumerate([(source[1], target[0]), (source[0], target[0])]):
        dictionary = [DictionaryRow(*pair) for pair in zip(maori.split(), english.split(), strict=False)]
        filler = generate_pairs(40, random.Random(5))
        predicted = align_texts(
            [pair[0] for pair in filler] + source, [pair[1] for pair in filler] + target, dictionary
        )
        assert ((41 - index,), (40,)) in select_two_sided(predicted)


@settings(max_examples=15)
@given(*[st.lists(st.text("ab .1ക\u200b", min_size=1, max_size=30), min_size=1, max_size=9)] * 2)
def test_beads_partition_both_sides_in_order(source, target):
    predicted = align_texts(source, target)
    assert [n for bead in predicted for n in bead.source] == list(range(len(source)))
    assert [n for bead in predicted for n in bead.target] == list(range(len(target)))


def test_docx_aligns_with_hard_wrapped_text(tmp_path):
    maori = ["Kia ora.", "I haere mātou ki te tāone nui i te ata, ā, i hoko kai mō te whānau katoa.", "He pai te rā."]
    english = [
        "Hello.",
        "Dr. Smith and I went to the city in the morning, and bought food for all.",
        "The day was good.",
    ]
    (document := docx.Document()).add_paragraph(" ".join(maori))
    document.save(buffer := io.BytesIO())
    (tmp_path / "a.docx").write_bytes(buffer.getvalue())
    (tmp_path / "b.txt").write_text(textwrap.fill(" ".join(english), 45))
    files = [InputFile.from_path(tmp_path / name) for name in ("b.txt", "a.docx")]
    rows = pair_documents(read_documents(files, ReadOptions("mi", "en")))
    assert [row.to_raw_pair()[:2] for row in rows] == list(zip(maori, english, strict=True))


@pytest.mark.parametrize("language", ["mi", "ml", "kn"])
def test_f1_on_ntrex_meets_floor(shared_data, language):
    lines = (shared_data / "parallel" / f"{language}-en.ntrex.tsv").read_text(encoding="utf-8").split("\n")[:400]
    assert compute_f1(generate_corrupted_case([line.split("\t") for line in lines], random.Random(6))) >= 0.97


@pytest.mark.parametrize("preface_lines", [0, 300])
def test_free_translation_in_paragraphs_is_aligned(shared_data, tmp_path, preface_lines):
    """The English of Ezekiel has three sentences for every two of the Malayalam."""
    pairs = list(read_pairs(shared_data / "parallel" / "ml-en.bible.tsv", 21_500))
    preface = [english for _, english in pairs[:preface_lines]]
    case = add_preface(generate_corrupted_case(pairs[21_000:], random.Random(7)), preface)
    rows = select_two_sided(align_with_lexloom(case, tmp_path, lines_per_paragraph=5))
    assert len(rows) > 300
    assert sum(is_gold_bead_union(row, case.gold) for row in rows) > 0.9 * len(rows)
