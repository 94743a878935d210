import pytest

from lexloom.common.errors import InputError
from lexloom.text.alphabet import Alphabet
from lexloom.text.profile_files import get_default_alphabet


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("mi", ["keke", "kēkē", "keko", "nui", "ngā", "-tanga", "wiri", "whare", "whare nui", "wharea", "Brexit"]),
        ("ml", ["അവൻ", "അവനെ", "അവർ", "കംസൻ", "കട", "കാട്", "കൂട്", "വഴി", "ളോഹ"]),
        ("en-NZ", ["cafe", "café", "cafes", "march", "March", "zoo", "10"]),
    ],
)
def test_default_alphabet_sort_order(tag, expected):
    assert sorted([*expected[1::2], *expected[::2]], key=Alphabet(get_default_alphabet(tag)).to_sort_key) == expected


def test_initial_letter_handles_multigraphs_and_symbols():
    alphabet = Alphabet("A/Ā, n, ng, wh")
    assert [alphabet.get_initial_letter(word) for word in ("Āe", "ngaru", "-nga", "wai", "430", "!")] == [
        "A",
        "Ng",
        "Ng",
        "W",
        "#",
        "#",
    ]


def test_duplicate_letter_error_names_letter():
    with pytest.raises(InputError, match="“ng” twice"):
        Alphabet("n ng a NG")
