"""Load a run's word families and suggestions, and the manual corrections to both."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexloom.common.sides import Side, order_by_side
from lexloom.lexicon.resolver.families import RunVocabulary, WordFamilies
from lexloom.lexicon.resolver.packing import SUGGESTION_SIZE, unpack_suggestions
from lexloom.lexicon.resolver.records import WordForm
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.lexicon.repository.assignments import load_assignments
from lexloom.storage.cache import VersionedLruCache
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.entries import LexiconChange
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.reviews import LinkCountDelta
from lexloom.storage.tables.runs import AlignmentRun
from lexloom.storage.tables.suggestions import SuggestedWord
from lexloom.text.tokenizer import is_word

_COLUMN_NAMES = frozendict(word_id="number", search_key="search", headword_key="head")
_vocabulary_cache: VersionedLruCache[RunVocabulary] = VersionedLruCache(8)
_families_cache: VersionedLruCache[WordFamilies] = VersionedLruCache(8)


def load_families(session: Session, project_id: int, run: AlignmentRun | None, side: Side) -> WordFamilies:
    """All requests share the result, so `session` must not have uncommitted assignments."""
    revision = select(func.max(LexiconChange.revision)).filter_by(project_id=project_id, kind="family")
    # A swap and a new profile rewrite the assignments in place.
    query = select(revision.scalar_subquery(), Project.swap_count).where(Project.id == project_id)
    version = run and run.id, *session.execute(query).one(), load_profiles(session, project_id)

    def create_families() -> WordFamilies:
        return WordFamilies(_load_run_vocabulary(session, run, side), load_assignments(session, project_id, side))

    return _families_cache.get_or_create(session, (project_id, side), version, create_families)


def _load_run_vocabulary(session: Session, run: AlignmentRun | None, side: Side) -> RunVocabulary:
    if not run:
        return RunVocabulary([])

    def fetch_vocabulary() -> RunVocabulary:
        columns = (getattr(SuggestedWord, _COLUMN_NAMES.get(name, name)) for name in WordForm._fields)
        query = select(*columns).where(SuggestedWord.run_id == run.id, SuggestedWord.is_target == (side == "target"))
        return RunVocabulary(
            list(map(WordForm._make, session.connection().execute(query).all())), run.settings[f"{side}_lang"]
        )

    return _vocabulary_cache.get_or_create(session, (run.project_id, side), run.id, fetch_vocabulary)


def load_packed_suggestions(
    session: Session, run: AlignmentRun | None, side: Side, word_ids: Iterable[int]
) -> dict[int, bytes]:
    query = select(SuggestedWord.number, SuggestedWord.suggestions).where(
        SuggestedWord.run_id == (run and run.id),
        SuggestedWord.is_target == (side == "target"),
        build_in_clause(SuggestedWord.number, word_ids),
    )
    return {row[0]: row[1] for row in session.connection().execute(query).all()}


def load_best_translation_ids(session: Session, run: AlignmentRun, side: Side) -> dict[int, int]:
    """Return the word id of each linked form's best translation, by the form's word id."""
    first_suggestion = func.substr(SuggestedWord.suggestions, 1, SUGGESTION_SIZE)
    query = select(SuggestedWord.number, first_suggestion).where(
        SuggestedWord.run_id == run.id, SuggestedWord.is_target == (side == "target"), SuggestedWord.suggestions != b""
    )
    rows = session.connection().execute(query).all()
    translation_ids = unpack_suggestions([packed for _, packed in rows])[0]["translation"].tolist()
    return dict(zip((word_id for word_id, _ in rows), translation_ids, strict=True))


def load_link_count_deltas(
    session: Session, run: AlignmentRun | None, side: Side, keys: Iterable[str], terms: Container[str]
) -> dict[str, dict[str, int]]:
    """For each of `keys`, return the net links added to each word, or member of `terms`, of the other side.

    The deltas come from manual corrections since `run`; the next run includes them.
    """
    deltas: dict[str, Counter[str]] = defaultdict(Counter)
    key_column, translation_column = order_by_side(side, LinkCountDelta.source_key, LinkCountDelta.target_key)
    query = select(key_column, translation_column, LinkCountDelta.change).where(
        LinkCountDelta.run_id == (run and run.id), build_in_clause(key_column, keys)
    )
    for key, translation_key, delta in session.connection().execute(query):
        if " " not in translation_key or translation_key in terms:
            deltas[key][translation_key] += delta
        if " " in translation_key and translation_key in terms:
            # As in a run, a link inside a term counts for the term and not for its words.
            deltas[key].subtract(dict.fromkeys(translation_key.split(), delta))
    return {key: {word: delta for word, delta in counts.items() if is_word(word)} for key, counts in deltas.items()}
