"""Stream the pairs of corpus files or of a list, and log what is skipped."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lexloom.api.orientation import DirectionDetector, sample_words
from lexloom.api.reporting import WarningLimiter, add_option_hints, logger
from lexloom.common.progress import ProgressCallback, ignore_progress
from lexloom.formats.corpus.pair_stream import PairStream
from lexloom.formats.corpus.reader import iter_corpus_rows, list_encoding_notes, open_corpus
from lexloom.formats.files.archives import open_extracted_files
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import DictionaryRow, RawPair, SkippedRow
from lexloom.formats.tables.headings import infer_heading_language
from lexloom.text.languages import UNKNOWN_TAG, Language, resolve_language
lazy from lexloom.alignment.sentence_alignment.document_pairing import build_pair_stream, pair_documents
lazy from lexloom.formats.corpus.documents import read_documents


@dataclass
class CorpusReader:
    paths: Sequence[Path]
    options: ReadOptions
    pairs: Sequence[RawPair] = ()
    """Read if there are no `paths`."""
    _labels: Sequence[str] = field(init=False, default=("", ""))
    _columns: tuple[int, int] | None = field(init=False, default=None)

    @property
    def pretokenized(self) -> bool:
        return self.options.keep_every_line

    @property
    def is_reversed(self) -> bool:
        """Whether the source is the later column or file. Known once reading has begun."""
        return self._columns[0] > self._columns[1] if self._columns else self.options.swap

    @property
    def language_names(self) -> tuple[str | None, str | None]:
        return self.options.source_lang, self.options.target_lang

    @property
    def languages(self) -> tuple[Language, Language]:
        """Those given, or else, once reading has begun, those that the first file names."""
        source, target = (
            resolve_language(name) if name else infer_heading_language(label, include_rare=True) or resolve_language("")
            for name, label in zip(self.language_names, self._labels, strict=True)
        )
        return source, target

    @property
    def language_tags(self) -> tuple[str, str]:
        """Source and target; `und` where none was given."""
        source, target = (resolve_language(name).tag if name else UNKNOWN_TAG for name in self.language_names)
        return source, target

    def iter_pairs(
        self, dictionary: Sequence[DictionaryRow] = (), progress: ProgressCallback = ignore_progress
    ) -> Iterator[RawPair]:
        """Yield every pair, even a one-sided one. `dictionary` and `progress` are for the sentences of documents."""
        with add_option_hints(), WarningLimiter() as warnings, self._open_streams(dictionary, progress) as streams:
            if columns := streams[0].selected_columns:
                self._columns, self._labels = columns, [streams[0].columns[column] for column in columns]
            for note in (note for stream in streams for note in stream.notes):
                logger.warning(note)
            for row in iter_corpus_rows(streams):
                if isinstance(row, SkippedRow):
                    warnings.add_skipped_row(row)
                    continue
                if bool(row.source) != bool(row.target):
                    warnings.add_warning(
                        "pairs have text on one side only", f"{row.file}, {row.place}: text on one side only"
                    )
                yield row

    @contextmanager
    def _open_streams(
        self, dictionary: Sequence[DictionaryRow], progress: ProgressCallback
    ) -> Iterator[list[PairStream]]:
        files = [InputFile.from_path(path) for path in self.paths]
        if len({file.name for file in files}) < len(files):
            files = [InputFile(path, str(path)) for path in self.paths]
        if not files:
            yield [PairStream("The list", "list", self.pairs.__iter__)]
        elif self.options.documents:
            yield [self._pair_documents(files, dictionary, progress)]
        else:
            with open_corpus(files, self.options) as streams:
                yield streams

    def _pair_documents(
        self, files: list[InputFile], dictionary: Sequence[DictionaryRow], progress: ProgressCallback
    ) -> PairStream:
        with open_extracted_files(files) as extracted_files:
            documents = read_documents(extracted_files, self.options)
            for note in list_encoding_notes(extracted_files, self.options):
                logger.warning(note)
        if dictionary:
            source = sample_words([sentence.text for document in documents for sentence in document.source])
            target = sample_words([sentence.text for document in documents for sentence in document.target])
            dictionary = self.match_dictionary_direction(dictionary, DirectionDetector(source, target))
        return build_pair_stream(list(pair_documents(documents, dictionary, progress)))

    def match_dictionary_direction(
        self, rows: Sequence[DictionaryRow], detector: DirectionDetector
    ) -> Sequence[DictionaryRow]:
        """`rows` itself, or a reversed copy. If neither its words nor the languages decide, it follows the corpus."""
        if detector.is_reversed(rows, default=self.is_reversed and not any(self.language_names)):
            return [row._replace(source=row.target, target=row.source) for row in rows]
        return rows
