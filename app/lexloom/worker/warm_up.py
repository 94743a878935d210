"""Compiles the kernels before jobs need them, by running the engine on the sample corpus.

The worker loads the kernels of the default method and the lexicon itself. A child process compiles the others on
another core: a thread would compete with the first job for the GIL and Numba's compiler lock. Once it has
succeeded, a marker in the kernel cache keeps later starts from running it again.
"""

import gc
import logging
from contextlib import suppress

from lexloom.numeric.kernel import get_cache_marker
from lexloom.worker.child_process import exit_with_parent, start_child
lazy from lexloom.alignment.aligner import align_words
lazy from lexloom.alignment.corpus import build_corpus
lazy from lexloom.alignment.links import GoldLinks
lazy from lexloom.alignment.sentence_alignment.search import align_sentences
lazy from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
lazy from lexloom.formats.corpus.documents import DocumentSentence
lazy from lexloom.formats.records import DictionaryRow
lazy from lexloom.lexicon.builder import build_lexicon
lazy from lexloom.services.projects.sample import read_sample_pairs
lazy from lexloom.translation.warm_up import compile_translation_kernels


def compile_kernels() -> None:
    if (marker := get_cache_marker(__name__)).exists():
        compile_lexicon_kernels()
        return
    with start_child(__name__) as child:
        compile_lexicon_kernels()
        if child.wait() == 0:
            with suppress(OSError):  # The cache directory may be read-only.
                marker.touch()


def compile_lexicon_kernels() -> None:
    corpus = build_corpus(pair[:2] for pair in read_sample_pairs())
    build_lexicon(corpus, align_words(corpus).alignment, "mi", "en")


def compile_remaining_kernels() -> None:
    """Compile the classic methods first, since the worker is compiling the default method's kernels."""
    pairs = [(pair.source, pair.target) for pair in read_sample_pairs()]
    corpus = build_corpus(pairs)
    supervision = AlignmentSupervision(
        [DictionaryRow("whare", "house")], corrections={0: GoldLinks(frozenset({(0, 0)}))}
    )
    for method in ("ibm3", "hmm", "auto"):
        align_words(corpus, AlignSettings(method), supervision)
    compile_translation_kernels(pairs)
    align_sentences(
        [DocumentSentence(source, 1) for source, _ in pairs], [DocumentSentence(target, 1) for _, target in pairs]
    )


if __name__ == "__main__":
    gc.set_threshold(50_000)
    logging.disable(logging.WARNING)  # The worker logs the compilation notice.
    exit_with_parent()
    compile_remaining_kernels()
