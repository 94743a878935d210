"""Word categories: ordinary words, names, numbers, function words and untranslated foreign words."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from lexloom.morphology.records import WordCategory
from lexloom.numeric.grouping import BoolArray

CATEGORY_NAMES: frozendict[str, str] = frozendict(
    word="an ordinary word", name="a name", number="a number", function_word="a grammar word", foreign="a foreign word"
)
_MAX_NUMBER_SUFFIX_LENGTH = 5


def is_number(key: str) -> bool:
    """Whether `key` is written in digits, with at most a short ending, as in `20th`. Number words are words."""
    return key[:1].isnumeric() and not key[0].isalpha() and sum(map(str.isalpha, key)) <= _MAX_NUMBER_SUFFIX_LENGTH


def assign_categories(
    keys: Sequence[str], is_function_word: BoolArray, is_name: BoolArray, is_foreign: BoolArray
) -> list[WordCategory]:
    masks = [np.fromiter(map(is_number, keys), np.bool_), is_function_word, is_name, is_foreign]
    categories = np.array(["word", "number", "function_word", "name", "foreign"], object)
    return categories[np.select(masks, [1, 2, 3, 4])].tolist()


def categorize_term(word_categories: Collection[WordCategory]) -> WordCategory:
    """A term with any ordinary word is ordinary."""
    priorities: tuple[WordCategory, ...] = ("word", "name", "foreign", "number", "function_word")
    return next((category for category in priorities if category in word_categories), "word")


def categorize_family(forms: Iterable[tuple[WordCategory, int]]) -> WordCategory:
    """Return the commonest category of `forms`, each with its frequency. An ordinary word counts double."""
    counts: Counter[WordCategory] = Counter({"word": 0})
    for category, frequency in forms:
        counts[category] += frequency * (2 if category == "word" else 1)
    return counts.most_common(1)[0][0]
