"""The user-facing title and summary of each alignment method."""

from collections.abc import Mapping
from typing import NamedTuple

from lexloom.alignment.method_names import AlignmentMethod


class MethodDescription(NamedTuple):
    title: str
    idea: str


METHOD_DESCRIPTIONS: Mapping[AlignmentMethod, MethodDescription] = frozendict(
    {
        "auto": MethodDescription(
            "Lexloom's default", "Weighs the text, word stems, look-alike words, dictionaries and corrections."
        ),
        "joint": MethodDescription(
            "Joint HMM", "Trains both directions together, and keeps the links that they agree on."
        ),
        "hmm": MethodDescription("HMM", "Expects neighbouring words to have neighbouring translations."),
        "ibm3": MethodDescription("IBM Model 3", "Learns translations, positions, and how many words a word becomes."),
        "ibm2": MethodDescription("IBM Model 2", "Learns translations, and where in the sentence they tend to stand."),
        "ibm1": MethodDescription("IBM Model 1", "Learns which words translate which, whatever their order."),
        "competitive": MethodDescription(
            "Competitive linking", "Links the closest companions first, and each word only once."
        ),
        "dice": MethodDescription("Dice", "Links each word to the one that most often keeps it company."),
        "dictionary": MethodDescription("Dictionary", "Looks up each word's root, and learns nothing from the text."),
        "hybrid": MethodDescription("Hybrid", "IBM Model 3, then the dictionary for the words still unlinked."),
    }
)
DICTIONARY_METHODS: tuple[AlignmentMethod, ...] = ("dictionary", "hybrid")
UNSUPERVISED_ONLY_METHODS: tuple[AlignmentMethod, ...] = ("dice", "competitive", "dictionary")
"""Methods that do not learn from corrections."""
