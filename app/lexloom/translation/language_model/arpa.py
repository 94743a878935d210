"""Writing a language model in the ARPA text format, which KenLM, SRILM and Moses read."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from lexloom.translation.language_model.ngrams import BOS, FIRST_WORD_NODE, NgramTrie

BOS_LOG_PROBABILITY = -99.0
"""The format's log probability for the sentence start, which is never predicted."""
_LINES_PER_CHUNK = 20_000
_RESERVED = re.compile(r"""[&|<>'"\[\]\x00-\x20]""")
_ENTITIES = frozendict({"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;"})


def escape_word(word: str) -> str:
    """Apply Moses's escapes, so that no word is parsed as `<s>` or `|||`. The phrase table export does the same."""
    return _RESERVED.sub(lambda match: _ENTITIES.get(match[0]) or f"&#{ord(match[0])};", word)


def iter_arpa_chunks(ngrams: NgramTrie, words: Sequence[str]) -> Iterator[str]:
    """The first model in `ngrams`, a chunk of lines at a time."""
    symbol_texts = [*map(escape_word, words), "<unk>", "<s>", "</s>"]  # The special symbols are negative.
    levels, first_children = [range(1)], ngrams.nodes["first_child"]
    while level := range(levels[-1].stop, first_children[levels[-1].stop]):
        levels.append(level)
    yield "\\data\\\n" + "".join(f"ngram {n}={len(level)}\n" for n, level in enumerate(levels) if n)

    texts = [""]
    for n, level in enumerate(levels[1:], 1):
        yield f"\n\\{n}-grams:\n"
        parents = np.repeat(np.arange(len(texts)), np.diff(first_children[levels[n - 1].start : level.start + 1]))
        symbols = ngrams.symbols[level.start : level.stop]
        texts = [
            f"{texts[parent]} {symbol_texts[symbol]}" if n > 1 else symbol_texts[symbol]
            for parent, symbol in zip(parents.tolist(), symbols.tolist(), strict=True)
        ]
        nodes = ngrams.nodes[level.start : level.stop]
        scores, backoffs = nodes["log_probability"] / math.log(10), nodes["backoff"] / math.log(10)
        if n == 1:
            scores[FIRST_WORD_NODE + BOS - 1] = BOS_LOG_PROBABILITY
        for start in range(0, len(texts), _LINES_PER_CHUNK):
            chunk = slice(start, start + _LINES_PER_CHUNK)
            yield "".join(
                f"{score:.7g}\t{text}\t{backoff:.7g}\n" if backoff else f"{score:.7g}\t{text}\n"
                for score, text, backoff in zip(
                    scores[chunk].tolist(), texts[chunk], backoffs[chunk].tolist(), strict=True
                )
            )
    yield "\n\\end\\\n"
