"""Recall of words typed in Latin letters, and the latency of the three searches on a Bible."""

import random
import string
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import psutil

from benchmarks.corpora import copy_first_lines
from benchmarks.measurement import compute_p95_milliseconds, create_argument_parser
from benchmarks.server import ServerProcess, run_server, wait_until
from benchmarks.tables import print_headings, print_row
from lexloom.text.keys import compute_search_key, list_search_keys, to_word_key
from lexloom.text.lookup.matching import (
    NearestWord,
    find_nearest_keys,
    find_romanized_keys,
    is_known_word,
    select_nearest_words,
)
from lexloom.text.lookup.vocabulary import ListVocabulary
from lexloom.text.profile_files import load_default_profile

CORPORA = frozendict(
    ml="parallel/ml-en.bible.tsv",
    kn="parallel/kn-en.bible.tsv",
    hi="gold/wpt05-hi-en/train.tsv",
    ru="gold/xlwa-en-ru/train.tsv",
)
"""Their words compete with the listed ones. The other languages have only the listed words."""

type Spelling = tuple[str, str]
"""A word, and one way to type it."""


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--lines", type=int, help="use only this many lines of the server's files, as a quick check")
    arguments = parser.parse_args()
    data, spellings = arguments.shared / "data", load_spellings()
    with tempfile.TemporaryDirectory() as name:
        report_recall({tag: data / path for tag, path in CORPORA.items()}, spellings)
        bible = copy_first_lines(data / CORPORA["ml"], arguments.lines, Path(name))
        with run_server(Path(name) / "data") as server:
            project_id = server.create_aligned_project(bible, "ml", "en")
            public_path = publish_dictionary(
                server,
                project_id,
                copy_first_lines(data / "dictionaries/ml-en.olam.tsv", arguments.lines or 10_000, Path(name)),
            )
        with run_server(Path(name) / "data") as server:
            server.wait_until_idle()
            wait_until(lambda: psutil.Process(server.process.pid).cpu_percent(1) < 5)  # The lexicon is preloaded.
            report_latency(server, project_id, public_path, spellings["ml"])


def load_spellings() -> dict[str, list[Spelling]]:
    spellings = defaultdict(list)
    for line in Path(__file__).with_name("typed_spellings.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        tag, word, typed = line.split("\t")
        spellings[tag] += [(word, text) for text in typed.split()]
    return spellings


def report_recall(paths: dict[str, Path], spellings: dict[str, list[Spelling]]) -> None:
    print_headings(
        "Language", "Words searched", "Spellings", "Found", "Found first", "Found or offered", "The same, after a typo"
    )
    profile, rng = load_default_profile(), random.Random(0)
    other_spellings = [item for tag, items in spellings.items() if tag not in paths for item in items]
    for tag, items in [
        *((tag, spellings[tag]) for tag in paths),
        (f"{len(spellings) - len(paths)} others", other_spellings),
    ]:
        chunks = Counter(paths[tag].read_text(encoding="utf-8").split() if tag in paths else ())
        frequencies = Counter({compute_search_key(word, profile): 1 for word, _ in items})
        for chunk, count in chunks.items():
            frequencies.update(dict.fromkeys(() if chunk.isascii() else list_search_keys(chunk, profile), count))
        vocabulary, counts = ListVocabulary(frequencies), [0, 0, 0, 0]
        for word, typed in items:
            key = compute_search_key(word, profile)
            matches, nearest = search_words(vocabulary, frequencies, typed)
            typo_matches, typo_nearest = search_words(vocabulary, frequencies, add_typo(typed, rng))
            for index, keys in enumerate((matches, matches[:1], matches + nearest, typo_matches + typo_nearest)):
                counts[index] += key in keys
        print_row(tag, len(frequencies), len(items), *(f"{count / len(items):.0%}" for count in counts))


def search_words(vocabulary: ListVocabulary, frequencies: Counter[str], typed: str) -> tuple[list[str], list[str]]:
    """Return the whole-word matches and the nearest words, in the pages' order."""
    costs = find_romanized_keys(vocabulary, query_key := to_word_key(typed)).words
    nearest_costs = {} if is_known_word(vocabulary, query_key) else find_nearest_keys(vocabulary, query_key)
    nearest = select_nearest_words(
        NearestWord(key, "source", cost, frequencies[key]) for key, cost in nearest_costs.items()
    )
    return sorted(costs, key=lambda key: (costs[key], -frequencies[key])), [word.text for word in nearest]


def add_typo(text: str, rng: random.Random) -> str:
    """Replace, insert or delete one letter, or swap two."""
    index, letter = rng.randrange(len(text) - 1), rng.choice(string.ascii_lowercase)
    first, second = text[index : index + 2]
    edit = rng.choice((first + letter, first + letter + second, first, second + first))
    return text[:index] + edit + text[index + 2 :]


def publish_dictionary(server: ServerProcess, project_id: int, path: Path) -> str:
    server.call_api("POST", f"/projects/{project_id}/dictionaries", files={"file": (path.name, path.read_bytes())})
    server.wait_for_jobs(project_id)
    url = server.call_api("PUT", f"/projects/{project_id}/publishing", json={"published": True})["url"]
    return url[url.index("/published/") :]


def report_latency(server: ServerProcess, project_id: int, public_path: str, spellings: list[Spelling]) -> None:
    """Each page is opened once without a query, as a person would, on a newly started server."""
    rng = random.Random(0)
    queries = {
        "Latin letters": [typed for _, typed in spellings],
        "First four letters": [typed[:4] for _, typed in spellings],
        "Own script": [word for word, _ in spellings],
        "With a typo": [add_typo(typed, rng) for _, typed in spellings],
    }
    print_headings("Page", "Milliseconds", "First search", *(f"{name}, p95" for name in queries))
    paths = {
        "Text": f"/projects/{project_id}/pairs",
        "Lexicon": f"/projects/{project_id}/lexicon",
        "Public": public_path,
    }
    for label, path in paths.items():
        time_request(server, path, "")
        time.sleep(2)
        timings = [[time_request(server, path, text) for text in texts] for texts in queries.values()]
        for index, clock in enumerate(("Elapsed", "Server CPU")):
            latencies = [[timing[index] for timing in group] for group in timings]
            print_row(label, clock, round(1000 * latencies[0][0]), *map(compute_p95_milliseconds, latencies))


def time_request(server: ServerProcess, path: str, query: str) -> tuple[float, float]:
    """Return the elapsed seconds and the server's CPU seconds."""
    process = psutil.Process(server.process.pid)
    start_time, start_cpu_time = time.perf_counter(), sum(process.cpu_times()[:2])
    server.client.get(path, params={"q": query}).raise_for_status()
    return time.perf_counter() - start_time, sum(process.cpu_times()[:2]) - start_cpu_time


if __name__ == "__main__":
    main()
