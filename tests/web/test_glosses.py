"""The sentences here are model-written, and are linked diagonally."""

import pytest
from lxml import html

from lexloom.lexicon.glosses import NO_TRANSLATION_NOTE


def add_line_locations(pairs):
    return [(*pair, "words.tsv", f"line {line}") for line, pair in enumerate(pairs, 1)]


def get_page_text(lexicon_client, path):
    return html.fromstring(lexicon_client.client.get(f"{lexicon_client.project_path}{path}").text).text_content()


@pytest.fixture
def particle_client(make_lexicon_client):
    pairs = [(f"whare{n} ngā", "house were" if n < 2 else "house") for n in range(200)]
    return make_lexicon_client(add_line_locations(pairs + [(f"kai{n}", "eat were") for n in range(30)]))


def test_particle_is_labeled_in_list_page_api_and_exports(particle_client):
    assert particle_client.get_headword("ngā")["has_no_translation"]
    assert NO_TRANSLATION_NOTE in get_page_text(particle_client, "/lexicon?q=ngā")
    assert NO_TRANSLATION_NOTE in get_page_text(particle_client, "/lexicon/word?key=ngā")
    assert {row["source"] for row in particle_client.export_csv_rows() if row["note"]} == {"ngā"}
    for format_name in ("lift", "tbx"):
        assert NO_TRANSLATION_NOTE.encode() in particle_client.export_lexicon(format_name, q="ngā")
    assert NO_TRANSLATION_NOTE.encode() not in particle_client.export_lexicon("lift", status="approved")


def test_approved_translation_removes_label(particle_client):
    particle_client.record_verdict("ngā", "were", "approved")
    assert not particle_client.get_headword("ngā")["has_no_translation"]
    assert NO_TRANSLATION_NOTE not in get_page_text(particle_client, "/lexicon?q=ngā")


def test_gloss_outside_its_family_can_be_judged_by_its_text(make_lexicon_client):
    pairs = [(f"ko rātou{n} hanga", "they were building it") for n in range(3)]
    pairs += [(f"te{n} whare", f"the building , {n}") for n in range(9)]
    lexicon_client = make_lexicon_client(add_line_locations(pairs))
    assert lexicon_client.get_translations("whare") == {"building": "suggested"}
    lexicon_client.record_verdict("hanga", "build", "approved")
    assert lexicon_client.get_translations("hanga") == {"build": "approved"}
    assert [row["target_headword"] for row in lexicon_client.export_csv_rows(status="approved")] == ["build"]


def test_word_page_has_no_link_to_phrase_that_is_only_translation(make_lexicon_client):
    pairs = [(f"whare karakia {n}", f"prayer house {n}") for n in range(6)]
    pairs += [(f"whare karakia , {n}", f"holy temple ; {n}") for n in range(6, 8)]
    pairs += [(f"x{n}", "x holy temple") for n in range(20)]
    lexicon_client = make_lexicon_client(add_line_locations(pairs))
    assert lexicon_client.get_translations("whare karakia", "count") == {"prayer house": 6, "holy temple": 2}
    response = lexicon_client.client.get(f"{lexicon_client.project_path}/lexicon/word?key=whare karakia")
    assert html.fromstring(response.text).xpath("//dl[@class='back']/dt/a/text()") == ["prayer house"]
