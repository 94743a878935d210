"""The output records of the lexicon builder: words and their suggested translations."""

from dataclasses import dataclass
from operator import attrgetter

from lexloom.morphology.records import HeadwordSource, WordCategory


@dataclass(slots=True)
class LexiconWord:
    """One form of one language, or a multi-word term."""

    key: str
    """The word key; for a term, its tokens' keys joined by spaces."""
    text: str
    """The most frequent surface form."""
    headword_key: str
    """Identifies the word family. The headword need not occur in the corpus."""
    headword: str
    part_of_speech: str
    """From people, dictionaries, a profile's rules or the English tagger; otherwise empty."""
    frequency: int
    is_function_word: bool
    is_multi_word: bool
    headword_source: HeadwordSource = ""
    category: WordCategory = "word"


def unify_headwords(words: list[LexiconWord]) -> list[LexiconWord]:
    """Give each family one spelling, and a headword that is in no other family. Return `words`, changed in place."""
    by_key = {word.key: word for word in words}
    spellings: dict[str, str] = {}
    for word in sorted(words, key=attrgetter("frequency"), reverse=True):
        if (headword := by_key.get(word.headword_key)) is None:
            word.headword = spellings.setdefault(word.headword_key, word.headword)
        elif headword.headword_key == headword.key:
            word.headword = headword.text
        else:
            # "saws" is a form of "saw", but this corpus's "saw" is a form of "see".
            word.headword_key, word.headword = word.key, word.text
    return words


@dataclass(slots=True)
class Suggestion:
    """One form with one translation. In the reverse direction, `source` is a word of the corpus's target side."""

    source: LexiconWord
    target: LexiconWord
    count: int
    """The number of links between the two words."""
    probability: float
    """P(target | source): `count` divided by the source form's total link count."""
    confidence: float
    """The estimated probability that the translation is correct; non-increasing in `rank`."""
    rank: int
    """0 for the form's best translation."""
    is_noise: bool
    """Probably an alignment error; hidden by default. A form's best translation is never noise."""
    example_pair_index: int
    """The corpus index of a short sentence pair that links the two words with high confidence."""
