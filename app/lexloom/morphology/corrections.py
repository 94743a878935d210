"""Apply people's headwords to the results of automatic analysis."""

from collections.abc import Mapping, Sequence

from lexloom.morphology.records import Analyses, Correction
from lexloom.text.keys import to_word_key
from lexloom.text.profile import LanguageProfile


def apply_corrections(
    keys: Sequence[str], analyses: Analyses, corrections: Mapping[str, Correction], profile: LanguageProfile
) -> Analyses:
    """File each corrected form and its headword as people did, and the forms of a corrected headword with it."""
    if not corrections:
        return analyses
    headword_keys, headwords = analyses.headword_keys.copy(), analyses.headwords.copy()
    sources, parts_of_speech = analyses.sources.copy(), analyses.parts_of_speech.copy()
    by_headword = {to_word_key(correction.headword, profile): correction for correction in corrections.values()}
    for word_id, key in enumerate(keys):
        if correction := corrections.get(key) or by_headword.get(key):
            sources[word_id], parts_of_speech[word_id] = "person", correction.part_of_speech
        else:
            correction = corrections.get(headword_keys[word_id]) or by_headword.get(headword_keys[word_id])
        if correction:
            headword_keys[word_id] = to_word_key(correction.headword, profile)
            headwords[word_id] = by_headword[headword_keys[word_id]].headword
    return Analyses(headword_keys, headwords, sources, parts_of_speech)
