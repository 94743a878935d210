"""Export a project's links in Pharaoh format: tokens TAB tokens TAB links."""

from collections.abc import Iterator

from sqlalchemy import func, select

from lexloom.alignment.links import Alignment
from lexloom.alignment.pharaoh import format_gold_row, format_gold_tokens, format_links, iter_pharaoh_lines
from lexloom.services.corpus.current_run import build_current_links_filter, get_links_run
from lexloom.services.corpus.pairs import build_visible_pair_filter, list_pairs_by_id
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.review.pair_state import PairState
from lexloom.services.review.reviewed_pairs import IS_TRAINING_EVIDENCE, attach_reviews
from lexloom.storage.database import BATCH_ROWS, Store
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.reviews import Review
from lexloom.storage.tables.runs import MachineLinks
from lexloom.text.batch_tokenizer import BatchTokenizer


def export_links(store: Store, project_id: int, *, approved_only: bool) -> Iterator[str]:
    """Yield one row per non-excluded pair, in corpus order.

    Pairs with no review and no custom spans are formatted in bulk, without building a PairState.
    """
    is_unmodified = Review.pair_id.is_(None) & Pair.source_spans.is_(None) & Pair.target_spans.is_(None)
    with store.read() as session:
        source_tokenizer, target_tokenizer = (
            BatchTokenizer(format_gold_tokens, profile) for profile in load_profiles(session, project_id)
        )
        run = get_links_run(session, project_id)
        query = (
            select(Pair.id, is_unmodified, Pair.source, Pair.target, func.coalesce(MachineLinks.links, b""))
            .outerjoin(Review)
            .outerjoin(MachineLinks, build_current_links_filter(run.id if run else 0))
            .where(
                build_visible_pair_filter(project_id),
                ~Pair.excluded,
                *([IS_TRAINING_EVIDENCE] if approved_only else []),
            )
            .order_by(Pair.id)
        )
        for batch in session.connection().execute(query).partitions(BATCH_ROWS):
            pair_ids, unmodified_flags, sources, targets, packed = zip(*batch, strict=True)
            columns = (
                source_tokenizer.tokenize_sentences(sources),
                target_tokenizer.tokenize_sentences(targets),
                iter_pharaoh_lines(Alignment.from_packed(packed)),
            )
            rows = dict(zip(pair_ids, map("{}\t{}\t{}\n".format, *columns, strict=True), strict=True))
            if modified_ids := [pair_id for pair_id, flag in zip(pair_ids, unmodified_flags, strict=True) if not flag]:
                modified_pairs = attach_reviews(
                    session, project_id, list_pairs_by_id(session, project_id, modified_ids)
                )
                rows |= {reviewed.pair.id: format_pharaoh_row(reviewed.state) for reviewed in modified_pairs}
            yield "".join(rows.values())


def format_pharaoh_row(state: PairState) -> str:
    gold = state.gold
    return format_gold_row(state.source.words, state.target.words, format_links(gold.sure, gold.possible)) + "\n"
