"""Wall time and peak memory of each command."""

from pathlib import Path

from benchmarks.corpora import copy_first_lines, read_pairs, write_rows
from benchmarks.end_to_end.case import GOLD_PAIR_COUNT, SENTENCES_TO_TRANSLATE, BenchmarkCase, ResultRecorder
from benchmarks.end_to_end.input_formats import write_input_formats
from benchmarks.measurement import LEXLOOM_COMMAND, time_process

WRITTEN_FORMATS = ("tsv", "csv", "xlsx", "tmx", "zip")
MIN_FRACTION_READ = 0.95
MAX_DOCUMENT_LINES = 100_000
"""The largest corpus exceeds the limit for one document."""


def time_commands(case: BenchmarkCase, record_result: ResultRecorder) -> None:
    directory, output = case.directory, case.directory / "output.tsv"
    languages = "--source-lang", "en", "--target-lang", case.target_lang

    def time_command(name: str, *arguments: object, stdin: Path | None = None) -> None:
        timing = time_process([*LEXLOOM_COMMAND, *arguments], stdin=stdin, stdout=output)
        record_result(f"Command: {name}", f"{timing.wall_seconds:.1f} s, {timing.peak_megabytes:,} MB")

    def time_conversion(name: str, *arguments: object) -> None:
        time_command(f"`convert` from {name}", "convert", *arguments, *languages)
        assert sum(1 for _ in read_pairs(output)) >= MIN_FRACTION_READ * case.pair_count, f"Pairs were lost from {name}"

    for file_format in WRITTEN_FORMATS:
        time_command(
            f"`convert` to {file_format.upper()}",
            "convert",
            case.corpus,
            *languages,
            "-o",
            directory / f"written.{file_format}",
        )
    for file_format in WRITTEN_FORMATS[1:]:
        time_conversion(file_format.upper(), directory / f"written.{file_format}")
    for file_format, files in write_input_formats(case).items():
        time_conversion(file_format.upper(), *files)
    lines = list(read_pairs(case.corpus, MAX_DOCUMENT_LINES))
    sides = (write_rows(directory / f"{side}.txt", ([pair[side]] for pair in lines)) for side in (0, 1))
    time_command(f"`convert --documents`, up to {MAX_DOCUMENT_LINES:,} lines", "convert", "--documents", *sides)

    time_command("`align`", "align", case.corpus, "--with-tokens")
    (directory / "gold").mkdir()
    gold = copy_first_lines(output, GOLD_PAIR_COUNT, directory / "gold")
    time_command("`evaluate`, Dice and IBM 1", "evaluate", case.corpus, "--gold", gold, "--methods", "dice,ibm1")
    time_command("`lexicon`", "lexicon", case.corpus, *languages)
    time_command("`train`", "train", case.corpus, *languages, "-o", directory / "model")
    time_command(
        f"`translate`, {SENTENCES_TO_TRANSLATE} sentences", "translate", directory / "model", stdin=case.sentences
    )
    for part in ("moses", "arpa"):
        time_command(f"`export-model`, {part}", "export-model", directory / "model", part)
    time_command("`backup`", "backup", directory / "backup.sqlite", "--data-dir", directory / "data")
    time_command("`restore`", "restore", directory / "backup.sqlite", "--data-dir", directory / "restored")
