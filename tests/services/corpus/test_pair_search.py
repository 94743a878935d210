import pytest

from lexloom.services.corpus.pair_search import search_pairs, select_ids_with_phrases
from lexloom.text.profile import BASIC_PROFILES

PAIRS = [
    ("te reo Maori", "the Maori language"),
    ("te reo Māori", "the Māori language"),
    ("കാട്", "forest"),
    ("കൂട്", "nest"),
    ("ಕಿವಿ", 'an ear, " OR 1'),
    ("ಕವಿ", "a poet NEAR( don’t"),
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Māori", ["te reo Māori", "te reo Maori"]),
        ("maori", ["te reo Maori", "te reo Māori"]),
        ("Maaori", ["te reo Maori", "te reo Māori"]),
        ("Mäori", ["te reo Maori", "te reo Māori"]),
        ("കാട്", ["കാട്"]),
        ("ಕವಿ", ["ಕವಿ"]),
        ("fore", ["കാട്"]),
        ('" OR 1', ["ಕಿವಿ"]),
        ("NEAR(", ["ಕವಿ"]),
        ("don't", ["ಕವಿ"]),
        ("*\0", []),
    ],
)
def test_search_ranks_exact_matches_before_spelling_variants(store, make_project, query, expected):
    make_project(PAIRS, aligned=False)
    project_id = make_project(PAIRS, aligned=False)
    with store.read() as session:
        assert [pair.source for pair in search_pairs(session, project_id, query)] == expected


def test_phrase_search_requires_exact_spelling_and_order(store, make_project):
    project_id = make_project(PAIRS, aligned=False)
    with store.read() as session:
        assert session.scalars(select_ids_with_phrases(project_id, BASIC_PROFILES, "reo māori", "language")).all() == [
            2
        ]
        assert session.scalars(select_ids_with_phrases(project_id, BASIC_PROFILES, "māori reo")).all() == []


def test_split_and_joined_words_are_found_whole_and_by_part(make_review_client):
    def search_pair_ids(query):
        return [pair["id"] for pair in reviewer.call_api("GET", "/pairs", params={"query": query})]

    def count_occurrences(source, target):
        return len(reviewer.call_api("GET", "/review/occurrences", params={"source": source, "target": target}))

    reviewer = make_review_client([("te wharekai", "the dining hall")])
    reviewer.edit_text(1, source={"spans": [[0, 2], [3, 8], [8, 11]]}, target={"spans": [[0, 3], [4, 15]]})
    for query in ("wharekai", "whare", "kai", "dining hall", "dining", "hall", "te wharekai"):
        assert search_pair_ids(query) == [1], query
    assert (count_occurrences("kai", "dining hall"), count_occurrences("kai", "hall")) == (1, 0)
    assert reviewer.claim_next("word", word="dining hall") == 1
