"""Random additions, removals, restorations, undos and redos of imports, against a multiset model."""

import random
from collections import Counter
from functools import reduce
from operator import or_

import pytest
from sqlalchemy import func, select

from lexloom.formats.records import RawPair
from lexloom.services.access_control.commands import build_command
from lexloom.services.corpus.imports import publish_import, stage_import
from lexloom.services.corpus.pair_search import search_pairs
from lexloom.services.corpus.pairs import build_import_filter, count_pairs
from lexloom.services.history.reversal import reverse_changeset
from lexloom.services.projects.cleanup import delete_obsolete_data
from lexloom.services.projects.import_removal import set_import_state
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.pairs import Pair

LINES = [(f"kupu {number // 2}", f"word {number}") for number in range(10)]


@pytest.mark.parametrize("seed", range(6))
def test_text_is_the_multiset_union_of_published_imports(store, owner_id, make_project, seed):
    generator, project_id = random.Random(seed), make_project([])
    command = build_command(store, project_id, owner_id, "manage_text")
    lines_by_import, writes, undone_ids = {}, {}, set()

    def is_published(import_id):
        values = [
            value for key, (written_id, value) in writes.items() if written_id == import_id and key not in undone_ids
        ]
        return values[-1] if values else False

    def record_write(import_id, value):
        with store.read() as session:
            writes[session.scalar(select(func.max(Changeset.id)))] = import_id, value

    expected = Counter()
    for _ in range(30):
        action = generator.choice(["add", "abandon", "toggle", "toggle", "reverse", "reverse"]) if writes else "add"
        if action in ("add", "abandon"):
            lines = generator.choices(LINES, k=generator.randint(1, 8))
            rows = [RawPair(*line) for line in lines]
            staged = stage_import(store, project_id=project_id, author_id=owner_id, name="a", fingerprint="", rows=rows)
            if action == "abandon":
                delete_obsolete_data(store)
            else:
                with store.write() as session:
                    assert publish_import(session, staged, []).pair_count == (Counter(lines) - expected).total()
                lines_by_import[staged.id] = Counter(lines)
                record_write(staged.id, True)
        elif action == "toggle":
            import_id = generator.choice(list(lines_by_import))
            command.run(set_import_state, import_id, "removed" if is_published(import_id) else "published")
            record_write(import_id, not is_published(import_id))
        else:
            changeset_id = generator.choice(list(writes))
            reverse_changeset(command, changeset_id, is_redo=changeset_id in undone_ids)
            undone_ids ^= {changeset_id}

        expected = reduce(or_, (lines for key, lines in lines_by_import.items() if is_published(key)), Counter())
        with store.read() as session:
            assert count_pairs(session, project_id) == expected.total()
            for query in ("", "kupu"):
                pairs = search_pairs(session, project_id, query, limit=1000)
                assert Counter((pair.source, pair.target) for pair in pairs) == expected
            for import_id, lines in lines_by_import.items():
                rows = session.execute(select(Pair.source, Pair.target).where(build_import_filter(import_id)))
                assert Counter(map(tuple, rows)) == lines
