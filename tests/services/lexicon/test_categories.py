"""The word pairs here are model-written."""

import re

import pytest

PAIRS = [
    *[("whānau", "family")] * 3,
    *[("whanau", "family")] * 2,
    *[("pōti", "vote")] * 6,
    ("poti", "ballot"),
    *[("kōrero", "talk")] * 9,
    ("korero", "story"),
    ("korero", "tale"),
    *[("kite Hamilton", "see Hamilton")] * 2,
    ("1840", "1840"),
]


@pytest.fixture
def project(make_lexicon_client):
    return make_lexicon_client(PAIRS)


def set_category(project, key, category, expected_statuses=(200,), **fields):
    body = {"key": key, "category": category, **fields}
    return project.call_api("POST", "/lexicon/categories", expected_statuses, json=body)


def answer_question(project, standard, variant, is_same, expected_statuses=(200,)):
    body = {"standard": standard, "variant": variant, "is_same": is_same}
    return project.call_api("POST", "/lexicon/variants", expected_statuses, json=body)


def list_questions(project):
    questions = project.call_api("GET", "/lexicon/variants")["questions"]
    return [(question["standard"]["key"], question["variant"]["key"]) for question in questions]


def list_page_keys(project, **query):
    page = project.client.get(f"{project.project_path}/lexicon", params=query).text
    return re.findall(r'class="headword-row" data-key="([^"]+)"', page)


def test_page_opens_on_ordinary_words_but_search_api_and_export_have_all(project):
    assert list_page_keys(project) == ["kōrero", "pōti", "whānau", "kite", "korero", "poti"]
    assert list_page_keys(project, category="name") == list_page_keys(project, q="hamil", category="number")
    assert project.list_headwords(category="name") == ["Hamilton"]
    assert {"Hamilton", "1840"} <= set(project.list_headwords())
    categories = {row["source"]: row["category"] for row in project.export_csv_rows()}
    assert categories.items() >= {"Hamilton": "name", "1840": "number", "whanau": "word"}.items()
    assert 'export?format=csv"' in project.client.get(f"{project.project_path}/lexicon").text


def test_part_of_speech_filter_follows_entries(project):
    project.create_entry("pōti", {"translations": ["vote"], "part_of_speech": "loan"})
    assert project.list_headwords(part_of_speech="loan") == ["pōti"]


def test_assigned_category_covers_all_forms_outlives_the_run_and_can_be_undone(project):
    assert project.list_headwords(category="foreign") == []
    change = set_category(project, "whanau", "foreign", revision=0)
    assert project.list_headwords(category="foreign") == ["whānau"]
    assert set_category(project, "whānau", "foreign", revision=0) is None
    set_category(project, "whānau", "name", (409,), revision=0)
    project.run_alignment()
    assert [row["source"] for row in project.export_csv_rows() if row["category"] == "foreign"] == ["whānau", "whanau"]
    project.undo_change(change["id"])
    assert project.list_headwords(category="foreign") == []
    set_category(project, "absent", "name", (404,))


def test_sure_variant_is_shown_and_doubtful_ones_are_queued_by_frequency(project):
    assert project.get_headword("whanau")["variants"] == ["whanau"]
    assert list_questions(project) == [("kōrero", "korero"), ("pōti", "poti")]
    page = project.client.get(f"{project.project_path}/lexicon/variants").text
    assert all(text in page for text in ("talk", "story", "2 questions left"))


@pytest.mark.parametrize(("is_same", "expected_key"), [(True, "kōrero"), (False, "korero")])
def test_answer_outlives_the_run_and_can_be_undone(project, is_same, expected_key):
    change = answer_question(project, "kōrero", "korero", is_same)
    answer_question(project, "kōrero", "korero", not is_same, (409,))
    project.run_alignment()
    assert list_questions(project) == [("pōti", "poti")]
    assert project.get_headword("korero")["key"] == expected_key
    assert project.get_headword("kōrero")["variants"] == ["korero"] * is_same
    project.undo_change(change["id"])
    assert list_questions(project) == [("kōrero", "korero"), ("pōti", "poti")]


def test_dictionary_homograph_with_another_meaning_does_not_separate_variants(project):
    project.import_dictionary("a.tsv", "whanau\tlean\nwhānau\tfamily\n", is_reference=True, licence="CC0")
    project.run_alignment()
    assert project.get_headword("whanau")["key"] == "whānau"


def test_listed_spelling_hides_a_new_word_only_if_its_translation_agrees(make_lexicon_client):
    project = make_lexicon_client([("pōti", "vote"), ("whānau", "families"), ("ngeru", "cat")] * 3)
    project.import_dictionary("a.tsv", "poti\tboat\nwhanau\tfamily\nngeru\tfat\n", is_reference=True, licence="CC0")
    assert project.list_headwords(only_new=True) == ["pōti"]
