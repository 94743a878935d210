"""The Māori and English sample project. Its text is model-written and unchecked by speakers."""

from sqlalchemy.orm import Session

from lexloom.common.assets import STATIC_DIRECTORY
from lexloom.formats.records import RawPair
from lexloom.services.corpus.current_run import request_alignment
from lexloom.services.corpus.imports import add_pairs
from lexloom.services.projects.management import create_project
from lexloom.storage.tables.projects import Project

SAMPLE_FILE = STATIC_DIRECTORY / "model-written-sample.tsv"


def read_sample_pairs() -> list[RawPair]:
    rows = (line.split("\t") for line in SAMPLE_FILE.read_text(encoding="utf-8").splitlines())
    return [RawPair(source, target, SAMPLE_FILE.name, f"line {line}") for line, (source, target) in enumerate(rows, 1)]


def create_sample_project(session: Session, user_id: int) -> Project:
    project = create_project(
        session, user_id=user_id, name="Sample (model-written)", source_lang="mi", target_lang="en"
    )
    add_pairs(session, project_id=project.id, author_id=user_id, name="Model-written sample", pairs=read_sample_pairs())
    request_alignment(session, project_id=project.id, author_id=user_id)
    return project
