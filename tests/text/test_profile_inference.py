import pytest

from lexloom.text.keys import to_phrase_key, to_search_key, to_word_key
from lexloom.text.profile_inference import infer_profile
from lexloom.text.tokenizer import is_word, tokenize_text
from tests.fixtures.language_samples import SAMPLES

TAGS = frozendict(
    samoan="sm", hawaiian="haw", kiche="quc", quechua="qu", uzbek="uz", tagalog="tl", french="fr", italian="it",
    english="en", hebrew="he", turkish="tr", chinese="zh", thai="th",
)  # fmt: skip


@pytest.fixture(params=["named", "und", "qaa"])
def get_profile(request):
    return lambda language: infer_profile(
        SAMPLES[language], TAGS[language] if request.param == "named" else request.param
    )


@pytest.mark.parametrize(
    ("language", "text", "expected_tokens"),
    [
        ("samoan", "'O le va'a", "'O le va'a"),
        ("samoan", "‘O le va‘a", "‘O le va‘a"),
        ("samoan", "Na fai mai: ‘Alu loa’.", "Na fai mai : ‘ Alu loa ’ ."),
        ("samoan", "'Alu loa,' na fai mai ai.", "' Alu loa , ' na fai mai ai ."),
        ("samoan", "'O le fa'.", "'O le fa' ."),
        ("samoan", "‘Ua fai mai: ‘Alu i le ‘āiga’.", "‘Ua fai mai : ‘ Alu i le ‘āiga ’ ."),
        ("samoan", "Na fai mai: ‘‘O le va‘a.’", "Na fai mai : ‘ ‘O le va‘a . ’"),
        ("samoan", "“'O le va`a”", "“ 'O le va`a ”"),
        ("hawaiian", "ka 'āina o Hawai‘i", "ka 'āina o Hawai‘i"),
        ("kiche", "K'o ri q'aq' chi ri ja'.", "K'o ri q'aq' chi ri ja' ."),
        ("kiche", "Xub'ij: 'Ri ja' k'o pa ri ja.'", "Xub'ij : ' Ri ja' k'o pa ri ja . '"),
        ("quechua", "t'anta k'anchan", "t'anta k'anchan"),
        ("uzbek", "o'zbek tog'", "o'zbek tog'"),
        ("tagalog", "Araw-araw siyang nag-aaral", "Araw-araw siyang nag-aaral"),
        ("tagalog", "oo - hindi, 1990-1995, 'oo", "oo - hindi , 1990 - 1995 , ' oo"),
        ("french", "l'homme d'affaires aujourd'hui", "l' homme d' affaires aujourd'hui"),
        ("french", "L’eau qu’il boit", "L’ eau qu’ il boit"),
        ("italian", "dell'acqua un'amica O'Neill", "dell' acqua un' amica O'Neill"),
        ("english", "'Tis the king's, isn't it?", "' Tis the king's , isn't it ?"),
        ("hebrew", 'ארה״ב ארה"ב', 'ארה״ב ארה"ב'),
        ("turkish", "İstanbul'da 2014’te 'evet' dedi", "İstanbul 'da 2014 ’te ' evet ' dedi"),
    ],
)
def test_tokens_are_the_same_with_and_without_language_tag(get_profile, language, text, expected_tokens):
    assert tokenize_text(text, get_profile(language)) == expected_tokens.split()


@pytest.mark.parametrize(
    ("language", "spellings", "expected_key"),
    [
        ("samoan", ["'O le va'a", "‘O le va‘a", "ʻO le vaʻa", "ʼo le va´a"], "ʻo le vaʻa"),
        ("english", ["Hawaiʻi don’t", "Hawai'i don't"], "hawai'i don't"),
        ("turkish", ["ıslak", "ISLAK", "Islak"], "ıslak"),
        ("turkish", ["İstanbul", "istanbul", "I\u0307STANBUL"], "istanbul"),
        ("english", ["İstanbul", "Istanbul"], "istanbul"),
        ("hebrew", ["ארה״ב", 'ארה"ב'], 'ארה"ב'),
        ("english", ["എന്റെ", "എൻറെ", "എൻ്റെ", "എന്\u200dറെ", "എ\u200bന്റെ", "എന്\u200cറെ", "എന്റെ\u200c"], "എന്റെ"),
        ("english", ["അവൻ", "അവന്\u200d"], "അവൻ"),
        ("english", ["café", "caf&eacute;", "caf&#233;", "CAF&#xC9;", "caf&amp;eacute;"], "café"),
    ],
)
def test_spellings_share_one_key(get_profile, language, spellings, expected_key):
    assert {to_phrase_key(text, get_profile(language)) for text in spellings} == {expected_key}


def test_glottal_mark_distinguishes_words(get_profile):
    assert to_word_key("'ai", get_profile("samoan")) != to_word_key("ai", get_profile("samoan"))


@pytest.mark.parametrize(("language", "term"), [("chinese", "人民共和国"), ("thai", "กินข้าว"), ("french", "l'homme")])
def test_term_is_written_without_space(get_profile, language, term):
    profile = get_profile(language)
    assert len(words := tokenize_text(term, profile)) == 2
    assert profile.join_words(words) == term


def test_unspaced_language_keeps_space_between_latin_words(get_profile):
    assert get_profile("chinese").join_words(["New", "York", "时报"]) == "New York时报"
    assert to_search_key("人民 共和国") == "人民共和国"


def test_zero_width_space_divides_thai_words(get_profile):
    assert tokenize_text("ตา\u200bกลม", get_profile("thai")) == ["ตา", "กลม"]


def test_script_decides_spacing_without_text():
    assert [infer_profile([], tag).spaced for tag in ("zh", "th", "km", "ko", "qaa")] == [False] * 3 + [True] * 2


def test_hyphens_divide_compounds_of_free_words():
    words = [consonant + vowel + "na" for consonant in "ptkmn" for vowel in "aeiou"]
    assert infer_profile([" ".join(words), *(f"{word}-pana" for word in words)]).hyphens == "divide"
    assert infer_profile([" ".join(words), *(f"{word}-{word}" for word in words)]).hyphens == "join"
    assert infer_profile([" ".join(words), *(f"mag-{word}" for word in words)]).hyphens == "join"


def test_untagged_text_is_recognized_but_private_use_tag_is_not():
    sentences = ["It is the well-known house of the man, and he was in it with you."]
    assert (infer_profile(sentences).hyphens, infer_profile(sentences, "qaa").hyphens) == ("divide", "join")


def test_settings_outrank_shipped_profile():
    profile = infer_profile([], "mi", {"hyphens": "divide", "letter_marks": [":"], "case": "keep"})
    assert to_phrase_key("ā-iwi Ka: 1:2", profile) == "ā - iwi Ka: 1 : 2"
    assert profile.alphabet.endswith("w wh")


@pytest.mark.parametrize(
    ("text", "expected_words", "expected_markup"),
    [
        ("Press <b>Save</b> %s {name}", "Press Save", ["<b>", "</b>", "%s", "{name}"]),
        ("he didn &apos;t say &quot; yes &quot;", "he didn t say yes", ["&apos;", "&quot;", "&quot;"]),
        ("<a href=\"x.html\" class='y'>go</a><br />", "go", ["<a href=\"x.html\" class='y'>", "</a>", "<br />"]),
        ("&lt;i&gt;go&nbsp;on&lt;/i&gt;", "go on", ["&lt;i&gt;", "&lt;/i&gt;"]),
        ("%1$s of %(total)d, %.2f {{ user }} ${x}", "of", ["%1$s", "%(total)d", "%.2f", "{{ user }}", "${x}"]),
        ("See https://a.example/b_(c)?d=1&e=2.", "See", ["https://a.example/b_(c)?d=1&e=2"]),
        ("(www.example.org), me@example.org", "", ["www.example.org", "me@example.org"]),
        ("见https://example.org/a。", "见", ["https://example.org/a"]),
        (r"One\nTwo C:\new\table.txt", "One Two", [r"\n", r"C:\new\table.txt"]),
        ("50% sure, %50 of 5%d; a < b and c > d; R&D; {so it is}", "50 sure 50 of 5 d a b and c d R D so it is", []),
        ("null NULL nan None <s> 007", "null NULL nan None <s> 007", []),
    ],
)
def test_markup_is_kept_as_written_and_is_no_word(get_profile, text, expected_words, expected_markup):
    tokens = tokenize_text(text, get_profile("english"))
    assert list(filter(is_word, tokens)) == expected_words.split()
    assert [token for token in tokens if len(token) > 1 and not is_word(token)] == expected_markup


@pytest.mark.parametrize(
    ("path", "expected_rules"),
    [
        ("headwords/tr-en/corpus.tsv", ("divide", "turkic")),
        *((f"headwords/{pair}/corpus.tsv", ("join", "fold")) for pair in ("cs-en", "en-fi", "fi-en", "id-en", "ru-en")),
        *((f"parallel/{name}.tsv", ("join", "fold")) for name in ("mi-en.ntrex", "kn-en.ntrex", "bpa-en.field")),
    ],
)
def test_foreign_names_and_quotations_do_not_mislead_inference(shared_data, path, expected_rules):
    lines = (shared_data / path).read_text(encoding="utf-8").splitlines()
    profile = infer_profile([line.partition("\t")[0] for line in lines], "qaa")
    assert (profile.apostrophes, profile.case) == expected_rules
    assert (profile.letter_marks, profile.elisions, profile.spaced) == ((), (), True)
