"""LemmInflect's lemma table (MIT). This is the only module that depends on that package's private file layout.

Its public `getAllLemmas` cannot enumerate the table, deep-copies every result, and imports spaCy where installed.
"""

import gzip
from importlib.metadata import distribution
from pathlib import Path

_TABLE_PATH = "lemminflect/resources/lemma_lu.csv.gz"


def read_lemma_rows() -> list[str]:
    """Return the rows `word,class,lemma`. Alternative spellings of a lemma are joined by slashes."""
    path = Path(str(distribution("lemminflect").locate_file(_TABLE_PATH)))
    return gzip.decompress(path.read_bytes()).decode().splitlines()
