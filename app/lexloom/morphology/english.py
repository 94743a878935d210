"""English lemmas and parts of speech, for word keys.

Open classes come from LemmInflect's table (MIT), which derives from the SPECIALIST lexicon. It has no closed
classes and none of the archaic verb forms that are frequent in Bible translations, so those are listed here.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lexloom.morphology.lemma_table import read_lemma_rows
from lexloom.text.languages import UNKNOWN_TAG

_CLOSED_CLASSES = frozendict(
    determiner="a an the this that these those each every either neither some any no another such",
    pronoun="""i me my mine myself you your yours yourself yourselves he him his himself she her hers herself it its
        itself we us our ours ourselves they them their theirs themselves thou thee thy thine thyself ye who whom whose
        which what whoever whatever whosoever whatsoever""",
    preposition="""of in on at to unto for from with by into onto upon about above across after against along among
        around before behind below beneath beside between beyond during over through throughout toward towards under
        until till within without as than according concerning regarding despite amid amongst via per""",
    conjunction="and or but nor if because although though while whether unless since so yet lest when where",
    auxiliary="""be am is are was were been being have has had having do does did shall should will would may might
        must can could art wast wert hast hath dost doth didst shalt wilt canst mayest shouldest wouldest""",
    particle="not there o 's n't",
    adverb="how why then thus also",
)
FUNCTION_WORDS = {word: word_class for word_class, words in _CLOSED_CLASSES.items() for word in words.split()}
FUNCTION_WORDS |= {
    f"{word}'{clitic}": FUNCTION_WORDS[word]
    for word in ("i", "you", "he", "she", "it", "we", "they", "that", "there", "who", "what")
    for clitic in ("m", "re", "s", "ve", "ll", "d")
} | {f"{word}n't": word_class for word, word_class in FUNCTION_WORDS.items() if word_class == "auxiliary"}
FUNCTION_WORDS |= dict.fromkeys(("can't", "cannot", "won't"), "auxiliary")
"""The part of speech of each closed-class word."""
CALENDAR_WORDS = frozenset(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december""".split()  # noqa: SIM905
)
"""Capitalized, but ordinary words of a dictionary."""

_ARCHAIC_VERB_FORMS = frozendict(
    {
        "be": "wast wert",
        "have": "hast hath hadst",
        "do": "dost doth didst doeth doest",
        "say": "saith saidst",
        "speak": "spake",
        "break": "brake",
        "swear": "sware",
        "shall": "shalt",
        "can": "canst",
        "will": "wilt",
        "bear": "barest",
        "beget": "begat",
        "get": "gat",
        "drive": "drave",
        "build": "builded",
        "show": "shew shewed sheweth",
    }
)
_ARCHAIC_WORDS = frozendict(
    you="thou thee ye",
    your="thy thine",
    to="unto",
    has="hath",
    have="hast",
    does="doth",
    do="dost",
    did="didst",
    were="wast wert",
    shall="shalt",
    will="wilt",
    can="canst",
    says="saith",
    spoke="spake",
)
_MODERN_WORDS = frozendict({word: modern for modern, words in _ARCHAIC_WORDS.items() for word in words.split()})
_LEXICALIZED_FORMS = frozendict(
    noun="""goods media data arms clothes means news riches remains thanks savings earnings belongings surroundings
        premises customs proceeds odds outskirts headquarters whereabouts spoils wages troops ethics politics
        economics statistics mechanics dynamics graphics humanities dice more less""",
    verb="born",
    adjective="more most less least later latest latter elder eldest further born",
    adverb="more most less least later latest earlier further longer better best worse",
)
"""Inflected in form, but with a meaning of their own, so that dictionaries list them separately."""
_PREFERRED_LEMMAS = frozendict({"leaves": "noun,leaf", "axes": "noun,axe", "worse": "adj,bad", "worst": "adj,bad"})
"""Where the table's first lemma is the rarer reading."""
_MISSING_LEMMAS = frozendict(
    {word: f"adj,{word}" for word in ("other", "key", "third", "responsible", "complete", "visible")}
    | {word: f"noun,{word.removesuffix('s')}" for word in ("act", "acts", "bar", "bars", "top")}
)
"""Common readings, by the tagger's training text, that the table lacks."""
_OPEN_CLASSES = frozendict({"noun": "noun", "verb": "verb", "aux": "verb", "adj": "adjective", "adv": "adverb"})
_REGULAR_ENDINGS = frozendict(
    noun=re.compile(r"(?<=...)(?:(?<=ss)es|(?<=[sc]h)es|(?<=x)es|(?<![sui])(?<!ic)s)$"),
    verb=re.compile(r"(?<=...)(?:(?<=ss)es|(?<=[sc]h)es|(?<!s)s|ed|ing)$"),
)
_SILENT_E_STEM = re.compile(r"(?:[^aeiou][aiou][dkmrtsz]|[cuv]|[^l]l(?<![aeiou]l)|[^n]g)$")
_MIN_FUNCTION_WORD_FRACTION = 0.12
_MAX_DETECTION_WORDS = 5_000


@cache
def lookup_lemmas(word: str) -> dict[str, str]:
    """Map each open-class part of speech of `word` to its lemma; empty for an unknown word."""
    table = _load_lemma_table()
    if word.endswith("'s"):
        return {"noun": lookup_lemmas(word[:-2]).get("noun", word[:-2])} if word[:-2] not in FUNCTION_WORDS else {}
    if word in table:
        rows = (
            row.split(",")
            for row in f"{_MISSING_LEMMAS.get(word, '')} {table[word]}{_PREFERRED_LEMMAS.get(word, '')}".split()
        )
        return {
            _OPEN_CLASSES[word_class]: lemmas.split("/")[0]
            for word_class, lemmas in rows
            if word_class in _OPEN_CLASSES
        }
    if word.endswith(("eth", "est")):
        stem = word[:-3]
        for verb in (stem + "e", stem, stem[:-1] + "y" if stem.endswith("i") else stem[:-1]):
            if f"verb,{verb} " in table.get(verb, ""):
                return {"verb": verb}
    return {}


def lemmatize_word(word: str, part_of_speech: str) -> str:
    """Return the lemma of `word` as a `part_of_speech`. Regular endings are removed from an unlisted word."""
    if word.endswith("'s") and word not in FUNCTION_WORDS:
        return lemmatize_word(word[:-2], part_of_speech)
    if word in _index_lexicalized_forms().get(part_of_speech, ()):
        return word
    if lemmas := lookup_lemmas(word):
        return lemmas.get("verb" if part_of_speech == "auxiliary" else part_of_speech, word)
    if part_of_speech not in _REGULAR_ENDINGS or not (ending := _REGULAR_ENDINGS[part_of_speech].search(word)):
        return word
    stem = word[: ending.start()]
    if word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if ending[0] in ("ed", "ing"):
        is_doubled = stem[-1] == stem[-2] and stem[-1] not in "flsz"
        return stem[:-1] if is_doubled else stem + "e" if _SILENT_E_STEM.search(stem) else stem
    return stem


def modernize_word(word: str) -> str:
    """Return a present-day word of the same word class: `you` for `thou`, and `becomes` for any verb in `-eth`."""
    if word.endswith(("eth", "est")) and word not in _load_lemma_table() and lookup_lemmas(word):
        return "becomes"
    return _MODERN_WORDS.get(word, word)


def is_common_word(word: str) -> bool:
    """Whether `word` is a known lower-case word, so that a sentence-initial capital can be removed."""
    return word != "i" and (word in FUNCTION_WORDS or bool(lookup_lemmas(word.partition("'")[0])))


def is_listed_name(text: str) -> bool:
    """Whether the lemma table has the capitalized `text` as a name, as it does `Smith`."""
    return text in _load_lemma_table()


def is_english(language: str, words: Sequence[str], frequencies: NDArray[np.int64]) -> bool:
    """Whether the tag `language` is English or, if it is `und`, whether the most frequent `words` are."""
    if language != UNKNOWN_TAG:
        return language.split("-")[0] == "en"
    word_ids = np.argsort(-frequencies, kind="stable")[:_MAX_DETECTION_WORDS].tolist()
    counts = [(words[word_id], int(frequencies[word_id])) for word_id in word_ids if words[word_id][:1].isalpha()]
    # Function words of one or two letters also occur in many other languages.
    function_word_count = sum(count for word, count in counts if len(word) > 2 and word in FUNCTION_WORDS)
    return function_word_count > _MIN_FUNCTION_WORD_FRACTION * sum(count for _, count in counts)


@cache
def _index_lexicalized_forms() -> dict[str, set[str]]:
    return {part_of_speech: set(words.split()) for part_of_speech, words in _LEXICALIZED_FORMS.items()}


@cache
def _load_lemma_table() -> dict[str, str]:
    """Each word's `class,lemma` rows, each followed by a space."""
    table: dict[str, str] = {}
    for line in read_lemma_rows():
        word, _, row = line.partition(",")
        table[word] = f"{table.get(word, '')}{row} "
    for verb, forms in _ARCHAIC_VERB_FORMS.items():
        for form in forms.split():
            table[form] = f"{table.get(form, '')}verb,{verb} "
    return table
