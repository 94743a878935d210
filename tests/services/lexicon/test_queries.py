import re

import pytest

from lexloom.services.lexicon.resolver.preloading import preload_latest_lexicon

SPECIAL_STRINGS = ["<script>alert(1)</script>", "{{7*7}}", '" OR 1', "NEAR(", "|||", "a\0b", "%", "| whare |"]


def test_headword_pools_links_by_translation_family(lexicon_client):
    assert lexicon_client.get_translations("whare", "count") == {"house": 6, "building": 2, "dog": 1}
    assert lexicon_client.get_translations("whare", "share") == pytest.approx(
        {"house": 6 / 9, "building": 2 / 9, "dog": 1 / 9}
    )
    house = lexicon_client.get_headword("Houses", "target")
    assert (house["text"], house["frequency"]) == ("house", 6)
    assert [(form["text"], form["frequency"]) for form in house["forms"]] == [("house", 4), ("houses", 2)]


def test_noise_translations_are_hidden_by_default(lexicon_client):
    def list_first_translations(**query):
        first = lexicon_client.call_api("GET", "/lexicon", params=query)["headwords"][0]
        return [translation["text"] for translation in first["translations"]]

    assert list_first_translations() == ["house", "building"]
    assert list_first_translations(with_noise=True) == ["house", "building", "dog"]


def test_sort_orders_and_pagination(lexicon_client):
    assert lexicon_client.list_headwords(limit=4) == ["whare", "kurī", "nui", "ngeru"]
    assert lexicon_client.list_headwords(limit=2, offset=2) == ["nui", "ngeru"]
    assert lexicon_client.list_headwords(sort="alphabet") == [
        "keke",
        "kēkē",
        "kurī",
        "Māori",
        "nui",
        "ngeru",
        "whanau",
        "whare",
    ]
    for side in ("source", "target"):
        headwords = lexicon_client.call_api("GET", "/lexicon", params={"sort": "confidence", "side": side})["headwords"]
        confidences = [round(word["confidence"], 5) for word in headwords]
        assert confidences == sorted(confidences, reverse=True)


def test_custom_alphabet_sorts_list_and_html_export(lexicon_client):
    lexicon_client.call_api("PUT", "/lexicon/alphabet", json={"letters": "wh ng n k m"})
    assert lexicon_client.list_headwords(sort="alphabet")[:4] == ["whanau", "whare", "ngeru", "nui"]
    page = lexicon_client.export_lexicon("html").decode()
    assert page.index("<dfn>whare") < page.index("<dfn>ngeru") < page.index("<dfn>keke")
    assert "twice" in lexicon_client.call_api("PUT", "/lexicon/alphabet", [400], json={"letters": "a b a"})["detail"]


def test_print_page_entry_count_matches_html_export(make_lexicon_client):
    workbench = make_lexicon_client(
        [("whare nui", "house"), ("ngeru", "cat"), ("kurī", "dog"), ("keke", "cake"), ("7", "7")]
    )
    workbench.record_verdict("ngeru", "cat", "rejected")
    workbench.create_entry("keke", "cake")
    workbench.create_entry("keke", "obstinate")
    printed = re.findall(r"<dfn>(\w+)", workbench.export_lexicon("html").decode())
    assert printed == ["keke", "keke", "kurī", "whare"]
    assert "4 entries" in workbench.client.get(f"{workbench.project_path}/lexicon/print").text


def test_preloaded_index_reflects_later_changes(lexicon_client, store):
    preload_latest_lexicon(store)
    reference = lexicon_client.import_dictionary("theirs.tsv", "whare\thouse\n", is_reference=True, licence="CC0")
    lexicon_client.create_entry("aho", "line")
    assert lexicon_client.list_headwords(sort="alphabet")[0] == lexicon_client.list_headwords(q="ah")[0] == "aho"
    assert "whare" not in lexicon_client.list_headwords(only_new=True)
    lexicon_client.undo_change(reference["id"])
    assert "whare" in lexicon_client.list_headwords(only_new=True)


def test_search_matches_spelling_variants_in_either_language(lexicon_client):
    for query_text in ["maori", "Maaori", "Mäori", "Ma\u0304ori", "mao", "native", "nati"]:
        assert lexicon_client.list_headwords(q=query_text) == ["Māori"], query_text


def test_search_ranks_exact_spelling_first_and_matches_every_form(lexicon_client):
    assert lexicon_client.list_headwords(q="kēkē") == ["kēkē", "keke"]
    assert lexicon_client.list_headwords(q="keke") == ["keke", "kēkē"]
    assert lexicon_client.list_headwords(q="houses") == ["whare"]
    assert lexicon_client.list_headwords(q="houses", side="target") == ["house"]


def test_search_distinguishes_indic_vowel_signs(make_lexicon_client):
    workbench = make_lexicon_client([("കാട്", "forest"), ("കൂട്", "nest"), ("അവൻ", "he"), ("അവന്\u200d", "he")], "ml")
    assert workbench.list_headwords(q="കാട്") == ["കാട്"]
    assert workbench.get_headword("അവന്\u200d")["frequency"] == 2


def test_filters_by_length_status_frequency_and_novelty(lexicon_client):
    lexicon_client.create_entry("whare karakia", "church")
    lexicon_client.create_entry("nui", "large")
    lexicon_client.record_verdict("ngeru", "cat", "rejected")
    assert lexicon_client.list_headwords(length="multi") == ["whare karakia"]
    assert lexicon_client.list_headwords(q="karakia") == ["whare karakia"]
    assert lexicon_client.list_headwords(status="approved") == ["nui", "whare karakia"]
    assert lexicon_client.list_headwords(status="rejected") == ["ngeru"]
    assert lexicon_client.list_headwords(status="unreviewed", min_frequency=2) == ["whare", "kurī"]
    assert lexicon_client.list_headwords(only_new=True, min_frequency=2) == ["whare", "kurī", "ngeru"]


def test_function_words_can_be_hidden(make_lexicon_client):
    workbench = make_lexicon_client([("te whare", "the house"), ("te ngeru", "the cat")])
    assert set(workbench.list_headwords(side="target", hide_function_words=True)) == {"house", "cat"}


def test_concordance_highlights_both_sides_and_reports_origin(lexicon_client):
    def fetch_examples(**query):
        return lexicon_client.call_api("GET", "/lexicon/examples", params=query)

    (line,) = fetch_examples(key="whanau")["examples"]
    assert line["origin"] == "words.tsv, line 20"
    assert line["text"] == [["😀 ", False], ["whanau", True], ["", False]]
    assert line["translated"] == [["😀 ", False], ["family", True], ["", False]]
    # "big" is in a pair with "whare", but is not linked to it.
    assert [line["origin"] for line in fetch_examples(key="whare", translation="dog")["examples"]] == [
        "words.tsv, line 9"
    ]
    first = fetch_examples(key="whare")
    rest = fetch_examples(key="whare", after=first["resume_after"])
    assert sorted(line["pair_id"] for line in first["examples"] + rest["examples"]) == list(range(1, 10))
    assert rest["resume_after"] is None


def test_link_correction_is_counted_once_before_and_after_realignment(lexicon_client):
    lexicon_client.call_api(
        "PATCH", "/pairs/9", json={"version": 0, "links": [{"source": 0, "target": 1}], "approved": True}
    )
    for _ in range(2):
        assert lexicon_client.get_translations("whare", "count") == {"house": 6, "building": 2, "big": 1}
        assert lexicon_client.get_translations("big", "count", "target") == {"nui": 2, "whare": 1}
        lexicon_client.run_alignment()


def test_coverage_counts_tokens_of_approved_headwords(lexicon_client):
    lexicon_client.record_verdict("whare", "house", "approved")
    lexicon_client.import_dictionary("theirs.tsv", "kurī\tdog\n", is_reference=True, licence="CC0")
    coverage = lexicon_client.call_api("GET", "/lexicon/coverage")
    assert (coverage["covered_words"], coverage["running_words"], coverage["approved"]) == (9, 21, 1)
    assert [word["text"] for word in coverage["missing"][:2]] == ["kurī", "nui"]
    assert "43%" in lexicon_client.client.get(f"{lexicon_client.project_path}/coverage").text


def test_special_characters_are_escaped(lexicon_client):
    for text in SPECIAL_STRINGS:
        lexicon_client.create_entry(f"x{text}", {"translations": [f"y{text}"], "definition": text})
        for path, query in [("", "q"), ("/word", "key"), ("/entry", "key"), ("/print", "q")]:
            for query_text in (text, f"x{text}"):
                page = lexicon_client.client.get(
                    f"{lexicon_client.project_path}/lexicon{path}", params={query: query_text}
                )
                assert page.status_code == 200 or (path, query_text) == ("/word", text)
                assert "<script>alert" not in page.text


def test_empty_project_shows_empty_state_and_accepts_entries(make_lexicon_client):
    workbench = make_lexicon_client([])
    assert "Add some text" in workbench.client.get(f"{workbench.project_path}/lexicon").text
    workbench.create_entry("whare", "house")
    assert (workbench.list_headwords(), workbench.list_headwords(side="target")) == (["whare"], ["house"])
