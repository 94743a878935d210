from itertools import islice

import pytest
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from lexloom.morphology.simplemma_table import LemmaTable, find_table_path


@pytest.mark.parametrize("language_code", ["id", "sw", "hi"])
def test_lookup_equals_simplemma(language_code):
    """The Swahili table stores its words reversed."""
    expected = DefaultDictionaryFactory().get_dictionary(language_code)
    all_forms = list(expected)
    forms = [*islice(all_forms, 0, None, 37), all_forms[-1], "", "\x01", "\U0010ffff", "not a word"]
    forms += [form + "q" for form in forms]
    actual = LemmaTable(find_table_path(language_code)).find_lemmas(forms)
    assert actual == [expected.get(form, "") for form in forms]


def test_unsupported_language_has_no_table():
    assert find_table_path("qaa") is None
