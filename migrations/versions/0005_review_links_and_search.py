"""Drop the copy in `reviews` of each current version's links.

Also queue a job that indexes the words that were split or joined by hand, which needs the tokenizer.
"""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("ALTER TABLE reviews DROP COLUMN links")
    op.execute(
        """INSERT INTO jobs (project_id, author_id, kind, title, payload, state, stage, done, cancel_requested,
            attempts, result, created_at)
        SELECT reviews.project_id, min(reviews.author_id), 'reindex_pairs', 'Updating the search index', '{}', 'queued',
            'Waiting to start', 0, 0, 0, '{}', datetime('now')
        FROM reviews JOIN pairs ON pairs.id = reviews.pair_id + 0
        WHERE source_spans IS NOT NULL OR target_spans IS NOT NULL GROUP BY reviews.project_id"""
    )
