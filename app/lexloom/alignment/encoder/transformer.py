"""Contextual subword embeddings from a Hugging Face model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from lexloom.alignment.encoder.models import DEFAULT_ENCODER, KNOWN_ENCODERS
from lexloom.common.errors import InputError

SUBWORDS_PER_BATCH = 1024
MAX_SUBWORDS_PER_WORD = 32
"""Only strings such as URLs exceed this."""


class SubwordEmbeddings(NamedTuple):
    vectors: NDArray[np.float32]
    """One row per subword."""
    word_starts: NDArray[np.int64]
    """Each word's first row. Every word has at least one."""


class _InputWindow(NamedTuple):
    """The subwords `start:end` of a sentence are the model's input; the vectors from `output_start` on are used."""

    sentence_index: int
    start: int
    output_start: int
    end: int


class TransformerEncoder:
    def __init__(self, model_name: str, threads: int | None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if threads:
            torch.set_num_threads(threads)
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        try:
            config = transformers.AutoConfig.from_pretrained(model_name, trust_remote_code=False)
            config.num_hidden_layers = _select_layer(model_name, config)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(model_name, trust_remote_code=False)
            dtype = torch.float32 if self.device.type == "cpu" else torch.float16
            self.model = transformers.AutoModel.from_pretrained(
                model_name, config=config, dtype=dtype, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"The encoder “{model_name}” could not be loaded. Give a Hugging Face name such as {DEFAULT_ENCODER} "
                "(its first use needs the internet), or a model directory. "
                f"The cause: {str(error).splitlines()[0]}"
            ) from error
        if self.tokenizer.cls_token_id is None or self.tokenizer.sep_token_id is None:
            raise InputError(f"“{model_name}” is not a BERT-like encoder. Use one such as {DEFAULT_ENCODER}.")
        self.model.to(self.device).eval()
        self.window_size = min(self.tokenizer.model_max_length, config.max_position_embeddings - 2) - 2

    def encode_sentences(self, sentences: Sequence[Sequence[str]]) -> list[SubwordEmbeddings]:
        subwords_by_word = self._tokenize_words(
            list(dict.fromkeys(word for sentence in sentences for word in sentence))
        )
        subwords = [[subword for word in sentence for subword in subwords_by_word[word]] for sentence in sentences]
        vectors = [np.empty((len(ids), self.model.config.hidden_size), np.float32) for ids in subwords]
        windows = [
            window
            for sentence_index, ids in enumerate(subwords)
            for window in _iter_windows(sentence_index, len(ids), self.window_size)
        ]
        for batch in _iter_length_sorted_batches(windows):
            hidden_states = self._compute_hidden_states(
                [subwords[sentence_index][start:end] for sentence_index, start, _, end in batch]
            )
            for (sentence_index, start, output_start, end), hidden_state in zip(batch, hidden_states, strict=True):
                vectors[sentence_index][output_start:end] = hidden_state[output_start - start : end - start]
        word_starts = (
            np.cumsum([0, *(len(subwords_by_word[word]) for word in sentence[:-1])]) for sentence in sentences
        )
        return list(map(SubwordEmbeddings, vectors, word_starts, strict=True))

    def _tokenize_words(self, words: list[str]) -> dict[str, list[int]]:
        input_ids = self.tokenizer(words, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        unknown = [self.tokenizer.unk_token_id]
        return {word: ids[:MAX_SUBWORDS_PER_WORD] or unknown for word, ids in zip(words, input_ids, strict=True)}

    def _compute_hidden_states(self, rows: list[list[int]]) -> NDArray[np.float32]:
        input_ids = [[self.tokenizer.cls_token_id, *row, self.tokenizer.sep_token_id] for row in rows]
        batch = self.tokenizer.pad({"input_ids": input_ids}, padding_side="right", return_tensors="pt").to(self.device)
        with torch.inference_mode():
            return self.model(**batch).last_hidden_state[:, 1:].float().cpu().numpy()


def _select_layer(model_name: str, config: transformers.PretrainedConfig) -> int:
    """Return the benchmarked layer, or the one at two thirds of the depth for an unknown model."""
    return (
        KNOWN_ENCODERS[model_name].layer
        if model_name in KNOWN_ENCODERS
        else max(1, round(config.num_hidden_layers * 2 / 3))
    )


def _iter_windows(sentence_index: int, length: int, window_size: int) -> Iterator[_InputWindow]:
    """Split a sentence longer than `window_size` into overlapping windows; the overlap is left context."""
    yield _InputWindow(sentence_index, 0, 0, min(length, window_size))
    stride = window_size - window_size // 4
    for output_start in range(window_size, length, stride):
        end = min(length, output_start + stride)
        yield _InputWindow(sentence_index, end - window_size, output_start, end)


def _iter_length_sorted_batches(windows: list[_InputWindow]) -> Iterator[list[_InputWindow]]:
    longest_first = sorted(windows, key=lambda window: window.start - window.end)
    while longest_first:
        batch_size = max(1, SUBWORDS_PER_BATCH // (longest_first[0].end - longest_first[0].start + 2))
        yield longest_first[:batch_size]
        del longest_first[:batch_size]
