"""`load_translator`, and the translator that it and `train_translator` return."""

import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

from lexloom.api.arguments import MAX_THREADS, FilePath, check_choice, check_range, list_paths
from lexloom.api.reporting import add_option_hints
from lexloom.common.errors import InputError
from lexloom.common.outputs import STANDARD_STREAM, check_outputs, write_outputs
from lexloom.formats.output_formats import get_named_format
from lexloom.numeric.arrays import check_model_directory, list_model_files
from lexloom.numeric.kernel import iter_parallel
from lexloom.translation.model import MODEL_KIND, PhraseBasedModel, load_model, save_model
lazy from lexloom.formats.files.detection import detect_file_kind
lazy from lexloom.formats.files.input_file import InputFile, TextFile
lazy from lexloom.translation.inspection.exports import export_model
lazy from lexloom.translation.translator import SentenceTranslation, Translator

_MAX_N_BEST = 1000


def load_translator(model_directory: FilePath) -> TrainedTranslator:
    """Open a directory that `TrainedTranslator.save` or `lexloom train` wrote."""
    model_directory = Path(model_directory)
    return TrainedTranslator(load_model(model_directory), list_paths(*list_model_files(model_directory)))


class TrainedTranslator:
    """A phrase-based translation model for one direction."""

    def __init__(self, model: PhraseBasedModel, input_paths: list[Path]) -> None:
        self._translator, self._input_paths = Translator(model), input_paths

    def translate(self, text: str, *, mark_unknown: bool = False) -> str:
        """Translate `text` line for line. `mark_unknown` puts `*` before each word that is copied."""
        return "\n".join(self.translate_lines(text.split("\n"), mark_unknown=mark_unknown))

    def translate_lines(
        self, lines: Iterable[str], *, mark_unknown: bool = False, threads: int | None = None
    ) -> list[str]:
        """Translate the lines in parallel, with one thread per core unless `threads` is given."""
        if isinstance(lines, str):
            raise TypeError("lines is a string; expected a list of strings. Use translate() for one text.")
        check_range("threads", threads, 1, MAX_THREADS)
        translations = iter_parallel(self._translator.translate_sentence, lines, threads)
        return [translation.marked_text if mark_unknown else translation.text for translation in translations]

    def list_translations(self, sentence: str, n_best: int = 5) -> list[SentenceTranslation]:
        """Return up to `n_best` translations, the best first, each with `text`, `score` and `segments`."""
        check_range("n_best", n_best, 1, _MAX_N_BEST)
        return self._translator.translate_nbest(sentence, n_best)

    def translate_file(
        self,
        file: FilePath,
        output: FilePath,
        *,
        encoding: str | None = None,
        n_best: int | None = None,
        mark_unknown: bool = False,
        threads: int | None = None,
    ) -> None:
        """Translate a text file line for line. With `n_best`, write lines of: line TAB score TAB translation."""
        file, output = Path(file), Path(output)
        check_range("threads", threads, 1, MAX_THREADS)
        check_outputs([output], [file, *self._input_paths])
        get_named_format(output, ["tsv"], "Translations")

        def translate_line(numbered_line: tuple[int, str]) -> str:
            line_number, line = numbered_line
            return "".join(
                (f"{line_number}\t{translation.score:.3f}\t" if n_best else "")
                + (translation.marked_text if mark_unknown else translation.text)
                + "\n"
                for translation in self.list_translations(line, n_best or 1)
            )

        lines = enumerate(_read_lines(file, encoding), 1)
        # On a terminal, each translation is printed before the next line is read.
        is_interactive = file == STANDARD_STREAM and sys.stdin.isatty()
        texts = map(translate_line, lines) if is_interactive else iter_parallel(translate_line, lines, threads)
        write_outputs({output: map(str.encode, texts)})

    def save(self, model_directory: FilePath) -> None:
        """Write the model to a new or empty directory, or replace the model there."""
        check_model_output(Path(model_directory), self._input_paths)
        save_model(self._translator.model, Path(model_directory))

    def export(self, part: Literal["moses", "csv", "arpa"], path: FilePath) -> None:
        """Write the phrase table (moses, csv) or the language model (arpa). A `path` ending in .gz is compressed."""
        path = Path(path)
        check_choice("part", part, ("moses", "csv", "arpa"))
        check_outputs([path], self._input_paths)
        is_compressed = path.suffix.lower() == ".gz"
        get_named_format(path.with_suffix("") if is_compressed else path, [part], f"The part {part}")
        chunks = export_model(self._translator.model, part)
        write_outputs({path: _compress_chunks(chunks) if is_compressed else chunks})

    def __repr__(self) -> str:
        model = self._translator.model
        return (
            f"<TrainedTranslator, pairs: {len(model.source.pair_ids):,}, "
            f"source words: {len(model.source_words):,}, target words: {len(model.target_words):,}>"
        )

    def _repr_html_(self) -> str:
        return f"<p>{repr(self).strip('<>')}</p>"


def check_model_output(model_directory: Path, inputs: Iterable[Path]) -> None:
    check_model_directory(model_directory, MODEL_KIND, inputs)
    if not model_directory.is_dir():
        get_named_format(model_directory, [], "A model directory")


def _compress_chunks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """As gzip, in which Moses and KenLM usually keep these files."""
    compressor = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def _read_lines(path: Path, encoding: str | None) -> Iterator[str]:
    if path == STANDARD_STREAM or (path.exists() and not path.is_file()):
        if encoding:
            raise InputError(f"--encoding {encoding} needs a regular FILE. Standard input and pipes must be UTF-8.")
        return _read_stream_lines(path)
    file = InputFile.from_path(path)
    if not encoding and detect_file_kind(file) in ("docx", "spreadsheet"):
        raise InputError(f"{path} is not plain text. Save it as a text file with one sentence per line.")
    with add_option_hints():
        return TextFile(file, encoding).iter_lines()


def _read_stream_lines(path: Path) -> Iterator[str]:
    """A stream is translated as it arrives, so its encoding cannot be detected first."""
    with nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb") as stream:
        for line_number, line in enumerate(stream, 1):
            try:
                yield line.decode("utf-8-sig").rstrip("\r\n")
            except UnicodeDecodeError:
                raise InputError(
                    f"Line {line_number} of the input is not UTF-8 text. Give the file as FILE, or save it as UTF-8."
                ) from None
