"""Runners for the peer tools. The scripts in this package run in the peers' virtual environment."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.corpora import write_rows
from benchmarks.measurement import ProcessTiming, time_process


def build_peer_command(peer_environment: Path, script: str, *arguments: object) -> list[object]:
    return [peer_environment / "bin" / "python", Path(__file__).with_name(f"{script}.py"), *arguments]


def run_eflomal(
    peer_environment: Path, sentences: Sequence[Sequence[list[str]]], output_directory: Path, *options: object
) -> tuple[ProcessTiming, list[tuple[str, str]]]:
    """Return eflomal's timing, and the word pairs of its intersected links by descending frequency."""
    source, target, forward, reverse = (output_directory / name for name in ("source", "target", "forward", "reverse"))
    for side, path in enumerate((source, target)):
        write_rows(path, ([" ".join(pair[side])] for pair in sentences))
    files = "-s", source, "-t", target, "-f", forward, "-r", reverse, "--overwrite"
    timing = time_process([peer_environment / "bin" / "eflomal-align", *files, *options])
    counts: Counter[tuple[str, str]] = Counter()
    lines = zip(sentences, forward.read_text().splitlines(), reverse.read_text().splitlines(), strict=True)
    for (source_tokens, target_tokens), forward_line, reverse_line in lines:
        links = (link.split("-") for link in sorted(set(forward_line.split()) & set(reverse_line.split())))
        counts.update((source_tokens[int(i)], target_tokens[int(j)]) for i, j in links)
    return timing, [pair for pair, _ in counts.most_common()]
