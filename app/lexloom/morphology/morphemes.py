"""The morphemes of a form, given its headword."""

from lexloom.morphology.affix_grammar import load_affix_grammar
from lexloom.morphology.edits import find_edit
from lexloom.morphology.letters import compose_words, decompose_word


def split_morphemes(key: str, headword_key: str, language: str) -> list[str]:
    """Return the prefix, the stem and the suffixes of `key`, each in its own spelling.

    A profile's rules separate each suffix. Otherwise the stem is what the form shares with its headword, with any infix
    or stem change. A headword and a suppletive form are one morpheme.
    """
    word, headword, grammar = decompose_word(key), decompose_word(headword_key), load_affix_grammar(language)
    if word == headword:
        return [key]
    if grammar and (morphemes := grammar.split_morphemes(word, headword)):
        return compose_words(morphemes)
    if not (edit := find_edit(word, headword)):
        return [key]
    start, end = 0, len(word) - len(edit.suffix.old)
    if edit.prefix.kind != "infix":
        start = len(word) - len(edit.prefix.apply_to_start(word) or word) + len(edit.prefix.new)
    return compose_words(filter(None, (word[:start], word[start:end], word[end:])))
