"""The lexicon, the text and the public page understand the same typed spellings."""

import re
from urllib.parse import quote

import pytest

from lexloom.services.corpus.pair_search import select_ids_with_phrases
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.review.browsing import find_matching_tokens
from lexloom.services.review.pair_state import TokenizedSentence
from lexloom.storage.tables.pairs import Import
from lexloom.text.profile import LanguageProfile

# Model-written.
WORDS = frozendict({"ದೇವರು": "lord", "ಮನೆ": "home", "ಕೇಸರ": "mane", "ദൈവം": "god", "വീട്": "house", "കൂട്": "nest"})

HYPHEN_PROFILE = LanguageProfile(hyphens="join")


@pytest.fixture
def project(make_lexicon_client):
    return make_lexicon_client([*WORDS.items(), ("nag-aaral", "studying"), ("ıslak", "wet")] * 2, "qaa")


def publish_entries(project, words):
    for headword, translation in words.items():
        project.create_entry(headword, translation)
    return project.call_api("PUT", "/publishing", json={"published": True})["url"]


def list_nearest_links(response):
    return re.findall(r">([^<]+)</a>", "".join(re.findall(r"Did you mean.*?</p>", response.text, re.DOTALL)))


def search_text(project, query):
    pairs = project.call_api("GET", "/pairs", params={"query": query})
    return list(dict.fromkeys(pair["source"]["text"] for pair in pairs))


def test_three_searches_agree(client, project):
    public_url = publish_entries(project, WORDS | {"nag-aaral": "studying", "ıslak": "wet"})
    for query, expected, expected_nearest in [
        ("daivam", ["ദൈവം"], []),
        ("Veedu", ["വീട്"], []),
        ("devar", ["ದೇವರು"], []),
        ("mane", ["ಕೇಸರ", "ಮನೆ"], []),  # The exact English word comes first.
        ("aaral", ["nag-aaral"], []),
        ("islak", ["ıslak"], []),
        ("daivsm", [], ["ദൈവം"]),
        ("hoase", [], ["house"]),
        ("കാട്", [], ["കൂട്"]),
    ]:
        public_page = client.get(public_url, params={"q": query})
        assert project.list_headwords(q=query) == expected, query
        assert search_text(project, query) == expected, query
        assert re.findall(r"<dfn[^>]*>(.*?)</dfn>", public_page.text) == expected, query
        if expected_nearest or query == "mane":
            assert project.call_api("GET", "/lexicon", params={"q": query})["nearest_words"] == expected_nearest
            assert project.call_api("GET", "/pairs/nearest-words", params={"query": query}) == expected_nearest
            for url in (public_url, f"{project.project_path}/lexicon", f"{project.project_path}/pairs"):
                assert list_nearest_links(client.get(url, params={"q": query})) == expected_nearest, (query, url)
    assert project.list_headwords(q="daivam", side="target") == ["god"]
    assert f"word={quote('ദൈവം')}" in client.get(f"{project.project_path}/pairs", params={"q": "daivam"}).text


def test_public_page_offers_published_words_only(client, project):
    public_url = publish_entries(project, {"വീട്": "house"})
    assert list_nearest_links(client.get(public_url, params={"q": "veexu"})) == ["വീട്"]
    for query in ("daivam", "daivsm", "nesx"):
        assert not re.search("ദൈവം|nest", client.get(public_url, params={"q": query}).text)


def test_removed_text_and_other_projects_are_not_offered(store, project, make_project):
    make_project([("ദൈവം", "god")], aligned=False)
    with store.write() as session:
        session.query(Import).filter_by(project_id=project.id).update({"state": "removed"})
    for query in ("daivam", "daivsm", "gox"):
        assert project.call_api("GET", "/pairs/nearest-words", params={"query": query}) == []
        assert project.call_api("GET", "/lexicon", params={"q": query})["nearest_words"] == []
        assert search_text(project, query) == project.list_headwords(q=query) == []


def test_new_entry_is_found_after_index_was_built(project):
    assert project.list_headwords(q="marathinte") == []
    project.create_entry("മരത്തിന്റെ", "tree's")
    assert project.list_headwords(q="marathinte") == ["മരത്തിന്റെ"]


def test_unspaced_term_is_found_whole_and_by_part(client, make_lexicon_client):
    project = make_lexicon_client([("人民共和国", "people's republic"), ("โรงเรียนใหม่", "school new")], "qaa")
    terms = {"人民共和国": "people's republic", "โรงเรียนใหม่": "new school"}
    public_url = publish_entries(project, terms)
    for query, term in [
        ("人民共和国",) * 2,
        ("共和国", "人民共和国"),
        ("เรียน", "โรงเรียนใหม่"),
        ("renmin", "人民共和国"),
    ]:
        assert term in project.list_headwords(q=query), query
        assert search_text(project, query) == [term], query
        assert f">{term}</dfn>" in client.get(public_url, params={"q": query}).text, query


def test_query_of_several_words(store, make_lexicon_client):
    project = make_lexicon_client([("ദൈവം nag-aaral വീട്", "god studying house"), ("ദൈവം", "god")], "qaa")
    assert search_text(project, "daivam veedu") == search_text(project, "house daivam") == ["ദൈവം nag-aaral വീട്"]
    assert project.call_api("GET", "/pairs/nearest-words", params={"query": "daivam veexu"}) == ["daivam വീട്"]
    with store.read() as session:
        query = select_ids_with_phrases(project.id, load_profiles(session, project.id), "nag-aaral വീട്")
        assert len(session.scalars(query).all()) == 1


@pytest.mark.parametrize(
    ("query", "expected"), [("veedu daivam", [0, 2]), ("daiv", [0]), ("aaral", [1]), ("കൂട്", []), ("和", [3])]
)
def test_matching_tokens_are_highlighted(query, expected):
    assert find_matching_tokens(TokenizedSentence("ദൈവം nag-aaral വീട് 共和国", HYPHEN_PROFILE), query) == expected
