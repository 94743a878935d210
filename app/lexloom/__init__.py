"""Lexloom turns translated text into a bilingual lexicon.

    corpus = lexloom.read_corpus("story.xlsx", source_lang="mi", target_lang="en")
    lexloom.build_lexicon(lexloom.align_corpus(corpus)).save("words.csv")

Each name is imported on first use, so importing the package loads no library.
"""

lazy from lexloom.api.alignment import AlignedCorpus, AlignedPair, align_corpus
lazy from lexloom.api.corpus import ParallelCorpus, read_corpus
lazy from lexloom.api.dictionary import Dictionary, read_dictionary
lazy from lexloom.api.evaluation import MethodScores, compare_methods
lazy from lexloom.api.lexicon import BilingualLexicon, build_lexicon
lazy from lexloom.api.profiles import infer_profiles, save_profile
lazy from lexloom.api.training import train_translator
lazy from lexloom.api.translator import TrainedTranslator, load_translator
lazy from lexloom.common.errors import InputError
lazy from lexloom.text.profile import LanguageProfile

__all__ = [
    "AlignedCorpus",
    "AlignedPair",
    "BilingualLexicon",
    "Dictionary",
    "InputError",
    "LanguageProfile",
    "MethodScores",
    "ParallelCorpus",
    "TrainedTranslator",
    "align_corpus",
    "build_lexicon",
    "compare_methods",
    "infer_profiles",
    "load_translator",
    "read_corpus",
    "read_dictionary",
    "save_profile",
    "train_translator",
]
