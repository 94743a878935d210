"""Align the sentences of uploaded documents, with the project's lexicon as evidence."""

from lexloom.alignment.sentence_alignment.document_pairing import AlignedSentences, pair_documents
from lexloom.common.progress import ProgressCallback
from lexloom.formats.corpus.documents import read_documents
from lexloom.services.corpus.uploads import build_read_options, list_upload_files
from lexloom.services.lexicon.queries.supervision import load_dictionary_rows
from lexloom.storage.database import Store
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.uploads import Upload


def align_upload_sentences(
    store: Store, project: Project, upload: Upload, progress: ProgressCallback
) -> list[AlignedSentences]:
    with store.read() as session:
        dictionary = load_dictionary_rows(session, project.id)
    documents = read_documents(list_upload_files(store, upload), build_read_options(project, upload))
    return list(pair_documents(documents, dictionary, progress))
