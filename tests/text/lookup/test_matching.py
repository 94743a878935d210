import pytest

from lexloom.text.keys import compute_search_key, to_word_key
from lexloom.text.lookup.matching import find_nearest_keys, find_romanized_keys
from lexloom.text.lookup.vocabulary import ListVocabulary, Vocabulary

# Model-written. These were used to write the rules; the benchmark has a separate list.
SPELLINGS = frozendict(
    {
        "ദൈവം": "daivam dhaivam daivaṁ deivam",
        "വീട്": "veedu veed vīṭ veetu",
        "എന്റെ": "ente ende",
        "ಮನೆ": "mane",
        "नमस्ते": "namaste namastey",
        "ज़िंदगी": "zindagi jindagi",
        "தமிழ்": "tamil thamizh",
        "বাংলা": "bangla",
        "ਪੰਜਾਬੀ": "punjabi panjabi",
        "ආයුබෝවන්": "ayubowan",
        "မြန်မာ": "myanma",
        "สวัสดี": "sawasdee sawatdi",
        "ไป": "pai",
        "привет": "privet",
        "καλημέρα": "kalimera",
        "مرحبا": "marhaba mar7aba",
        "שלום": "shalom",
        "한국": "hanguk",
        "ありがとう": "arigato arigatou",
        "きょう": "kyou",
        "人民": "renmin",
        "ሰላም": "selam",
        "გამარჯობა": "gamarjoba",
        "ıslak": "islak",
        "ŋutu": "ngutu",
    }
)
VOCABULARY = ListVocabulary([*map(compute_search_key, SPELLINGS), "കാട്", "കൂട്", "house", "whanau", "വീട് വിട്ടു"])


@pytest.mark.parametrize(("word", "typed"), [(word, text) for word in SPELLINGS for text in SPELLINGS[word].split()])
def test_latin_spelling_finds_word(word, typed):
    assert list(find_romanized_keys(VOCABULARY, to_word_key(typed)).words) == [compute_search_key(word)]


def test_usual_spelling_has_lower_cost():
    vocabulary = ListVocabulary(["കലം", "കാലം"])
    assert list(find_romanized_keys(vocabulary, "kalam").words) == ["കലം", "കാലം"]
    assert list(find_romanized_keys(vocabulary, "kaalam").words) == ["കാലം"]


def test_phrase_and_prefix_match():
    assert list(find_romanized_keys(VOCABULARY, "veedu vittu").words) == ["വീട് വിട്ടു"]
    assert list(find_romanized_keys(VOCABULARY, "daiv").prefixes) == ["ദൈവ"]


@pytest.mark.parametrize("query", ["കാട്", "kaadu", "hoase", "house", "", "12", "\0", "a" * 1000, "\U0010ffff"])
def test_neighbor_is_not_a_match(query):
    assert set(find_romanized_keys(VOCABULARY, query).words) == ({"കാട്"} if query == "kaadu" else set())


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *((query, "house") for query in ("hoase", "ouse", "xouse", "housex", "huose", "hous")),
        *((query, "ദൈവം") for query in ("daivsm", "xaivam", "daivma", "daixvam", "ദൈവു", "ദെവം")),
        ("vwedu", "വീട്"),
        ("കാട്", "കൂട്"),
        ("whaxanau", "whanau"),
        ("whānsu", "whanau"),
    ],
)
def test_one_typing_error_gives_nearest_key(query, expected):
    assert list(find_nearest_keys(VOCABULARY, query))[:1] == [expected]


@pytest.mark.parametrize("query", ["hxxse", "ho", "", "'''", "\U0010ffff" * 3, "\0\0\0"])
def test_distant_or_short_query_has_no_nearest_key(query):
    assert find_nearest_keys(VOCABULARY, query) == {}


def test_wrong_letter_for_inherent_vowel_has_no_further_cost():
    assert find_nearest_keys(VOCABULARY, "daivsm") == {"ദൈവം": 0}


def test_external_vocabulary_ignores_text_after_separator():
    vocabulary = Vocabulary(ListVocabulary(["horse·", "house·hōuse", "houses·", "ಮನೆ·"]).find_successor, "·")
    assert ("house" in vocabulary, "hous" in vocabulary) == (True, False)
    assert find_nearest_keys(vocabulary, "hoase") == {"horse": 0, "house": 0}
    assert find_romanized_keys(vocabulary, "mane").words == {"ಮನೆ": 0}
