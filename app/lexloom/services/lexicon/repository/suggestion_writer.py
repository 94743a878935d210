"""Build a run's lexicon and store its suggestions."""

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus
from lexloom.alignment.links import Alignment
from lexloom.common.progress import ProgressCallback, scale_progress
from lexloom.lexicon.builder import build_lexicon
from lexloom.lexicon.resolver.packing import iter_packed_words
from lexloom.morphology.records import SupervisionBySide
from lexloom.storage.cache import pause_garbage_collection
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.tables.runs import AlignmentRun
from lexloom.storage.tables.suggestions import SuggestedWord

_INSERT_SQL = f"INSERT INTO suggested_words VALUES ({', '.join('?' * len(SuggestedWord.__table__.columns))})"


@pause_garbage_collection()
def store_lexicon(
    store: Store,
    run: AlignmentRun,
    corpus: Corpus,
    pair_ids: NDArray[np.int64],
    alignment: Alignment,
    supervision: SupervisionBySide,
    progress: ProgressCallback,
) -> None:
    languages = run.settings["source_lang"], run.settings["target_lang"]
    lexicon = build_lexicon(corpus, alignment, *languages, scale_progress(progress, 0, 0.6), supervision)
    word_count, stored_count = len(lexicon.source_words) + len(lexicon.target_words), 0
    for is_target in (False, True):
        for batch in iter_batches(iter_packed_words(lexicon, is_target, pair_ids)):
            progress("Saving the lexicon", 0.6 + 0.4 * min(1, stored_count / word_count))
            with store.write_batch() as connection:
                connection.exec_driver_sql(_INSERT_SQL, [(run.id, int(is_target), *row) for row in batch])
            stored_count += len(batch)
