from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np

from lexloom.alignment.active_learning import find_mismatched_pairs, select_informative_pairs
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import LINK_DTYPE, Alignment
from lexloom.storage.tables.batches import ReviewBatch, ReviewBatchPair


def build_aligned_corpus(*rows):
    """Rows of (source, target, confidence of every link on the diagonal)."""
    corpus = build_corpus(row[:2] for row in rows)
    links = [[(i, i, confidence) for i in range(len(source.split())) if confidence] for source, _, confidence in rows]
    return corpus, Alignment.from_packed([np.array(pair_links, LINK_DTYPE).tobytes() for pair_links in links])


def rank_useful_pairs(corpus, alignment, approved=()):
    return select_informative_pairs(corpus, alignment, approved, np.arange(len(corpus)), 99).tolist()


def test_uncertain_frequent_words_rank_first_and_near_duplicates_are_deferred():
    sure, rare = ("p q r", "P Q R", 0.99), ("x y z", "X Y Z", 0.6)
    common = [(f"a b c {last}", f"A B C {last}", 0.6) for last in "defg"]
    order = rank_useful_pairs(*build_aligned_corpus(sure, rare, *common))
    assert order[:2] == [2, 1]
    assert rank_useful_pairs(*build_aligned_corpus(sure, rare, *common), approved=[2])[0] == 1


def test_unlinked_pair_is_suspect():
    good = ("a b c d e f", "A B C D E F", 0.9)
    assert find_mismatched_pairs(
        *build_aligned_corpus(good, good, ("a b c d e f", "U V W X Y Z", 0), good, ("a", "", 0)), 9
    ).tolist() == [2]


def test_each_queue_applies_its_filter(make_review_client):
    reviewer = make_review_client(
        [("tahi", "one"), ("rua", "two"), ("", "three"), ("whā", "four"), ("rua rua", "rua rua"), ("ono", "six")]
    )
    reviewer.save_pair(1, approved=True, flagged=True)
    reviewer.save_pair(4, excluded=True)
    assert [
        reviewer.claim_next("order"),
        reviewer.claim_next("order", after=2),
        reviewer.claim_next("order", after=6),
    ] == [2, 5, 2]
    assert [reviewer.claim_next("flagged"), reviewer.claim_next("flagged", skip=[1])] == [1, None]
    assert [
        reviewer.claim_next("word", word="Six"),
        reviewer.claim_next("word", word="rua", after=2),
        reviewer.claim_next("word", word='" OR 1'),
    ] == [
        6,
        5,
        None,
    ]
    assert [reviewer.claim_next("suspect"), reviewer.claim_next("suspect", skip=[5])] == [5, None]
    assert {reviewer.claim_next("random", skip=[5]), reviewer.claim_next("useful")} <= {2, 6}


def test_the_default_queue_works_before_any_alignment(make_review_client):
    assert make_review_client(aligned=False).claim_next() == 1


def test_concurrent_claims_return_distinct_pairs(make_review_client, make_second_client):
    reviewer = make_review_client()
    reviewers = [reviewer, *(make_second_client(reviewer, f"Person {index}") for index in range(4))]
    with ThreadPoolExecutor(5) as pool:
        assert sorted(pool.map(lambda person: person.claim_next() or 0, reviewers)) == [0, 1, 2, 3, 4]


def test_claim_reports_holder_and_expires(make_review_client, make_second_client, monkeypatch):
    reviewer = make_review_client()
    second_reviewer = make_second_client(reviewer)
    assert second_reviewer.claim_next("order") == 1
    assert (reviewer.claim_next("order"), reviewer.call_api("PUT", "/review/claims/1")) == (2, {"held_by": "Second"})
    monkeypatch.setattr("lexloom.services.review.queues.CLAIM_LIFETIME", timedelta(0))
    second_reviewer.call_api("PUT", "/review/claims/1")
    assert reviewer.claim_next("order") == 1


def test_batch_is_queued_only_for_its_assignee(make_review_client, make_second_client, store, owner_id):
    reviewer = make_review_client()
    second_reviewer = make_second_client(reviewer)
    with store.write() as session:
        session.add(
            batch := ReviewBatch(
                project_id=reviewer.project_id, author_id=owner_id, assignee_id=second_reviewer.client.user_id, title=""
            )
        )
        session.flush()
        session.add(ReviewBatchPair(pair_id=1, batch_id=batch.id))
    assert [
        reviewer.claim_next("order"),
        reviewer.claim_next("batch"),
        second_reviewer.claim_next("batch"),
        second_reviewer.claim_next("batch", skip=[1]),
    ] == [
        2,
        None,
        1,
        None,
    ]
