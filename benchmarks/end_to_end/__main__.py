import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks import end_to_end
from benchmarks.corpora import HANSARDS
from benchmarks.end_to_end.case import write_case
from benchmarks.end_to_end.cold_start import time_cold_start
from benchmarks.end_to_end.commands import time_commands
from benchmarks.end_to_end.server_workflow import ServerWorkflow
from benchmarks.measurement import create_argument_parser
from benchmarks.server import run_server
from benchmarks.tables import print_table

SIZES = {
    "small": ("parallel/ml-en.wiki-crowd.tsv", 300, "ml"),
    "medium": ("parallel/kn-en.bible.tsv", 30_915, "kn"),
    "large": (HANSARDS, 261_188, "fr"),
}


def main() -> None:
    parser = create_argument_parser(end_to_end.__doc__)
    parser.add_argument("--sizes", nargs="*", choices=SIZES, default=list(SIZES))
    parser.add_argument("--first-start", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    table: dict[str, list[str]] = defaultdict(list)

    def record_result(name: str, cell: str) -> None:
        print(f"{name}: {cell}", file=sys.stderr)
        table[name].append(cell)

    for relative_path, pair_count, language in map(SIZES.get, arguments.sizes):
        with tempfile.TemporaryDirectory() as temporary_directory:
            case = write_case(
                arguments.shared / "data" / relative_path, pair_count, language, Path(temporary_directory)
            )
            with run_server(case.directory / "data") as server:
                server.wait_until_idle()
                ServerWorkflow(server, case, record_result).run_workflow()
            time_commands(case, record_result)
    if table:
        headings = ["", *(f"{SIZES[size][1]:,} pairs" for size in arguments.sizes)]
        print_table(headings, ([name, *cells] for name, cells in table.items()))
    if arguments.first_start:
        with tempfile.TemporaryDirectory() as temporary_directory:
            time_cold_start(Path(temporary_directory))


if __name__ == "__main__":
    main()
