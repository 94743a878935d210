import subprocess
import sys

import numpy as np
import pytest

from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.encoder import models
from lexloom.alignment.encoder.similarity import SimilarityCache, compute_similarities
from lexloom.alignment.settings import AlignSettings
from lexloom.common.errors import InputError
from lexloom.common.progress import ignore_progress
from lexloom.services.projects.sample import read_sample_pairs

BERT = "google-bert/bert-base-multilingual-cased"
PAIRS = [
    ("The red house burned yesterday", "Ayer ardió la casa roja"),
    ("My brother drinks cold water", "Mi hermano bebe agua fría"),
]

requires_encoder_extra = pytest.mark.skipif(not models.is_installed(), reason="needs the optional extra `encoder`")


@pytest.fixture(scope="module")
def transformer():
    from lexloom.alignment.encoder.transformer import TransformerEncoder

    return TransformerEncoder(BERT, threads=None)


@requires_encoder_extra
def test_encoder_aligns_two_pairs_and_caches_similarities(tmp_path, monkeypatch):
    corpus, settings = build_corpus(PAIRS), AlignSettings(encoder=BERT, encoder_cache=tmp_path)
    first_alignment = align_words(corpus, settings).alignment
    assert {(0, 2), (1, 4), (2, 3), (4, 0)} <= set(first_alignment.get_pair_links(0))
    assert {(0, 0), (1, 1), (2, 2), (4, 3)} <= set(
        first_alignment.get_pair_links(1)
    )  # This model misses cold and fría.
    assert len(first_alignment.links) < 15

    monkeypatch.delattr("lexloom.alignment.encoder.similarity.TransformerEncoder")
    assert align_words(corpus, settings).alignment.links.tobytes() == first_alignment.links.tobytes()
    assert align_words(corpus.swap_sides(), settings).alignment.get_pair_links(
        1
    ) == first_alignment.swap_sides().get_pair_links(1)


@requires_encoder_extra
def test_encoder_has_no_effect_on_unsupported_language(tmp_path):
    corpus = build_corpus(pair[:2] for pair in read_sample_pairs())
    encoder_alignment = align_words(corpus, AlignSettings(encoder=BERT, encoder_cache=tmp_path)).alignment
    assert encoder_alignment.links.tobytes() == align_words(corpus).alignment.links.tobytes()


@requires_encoder_extra
def test_tokens_beyond_first_window_are_embedded(transformer):
    filler = ["xqzjvkw"] * 200
    source, target = transformer.encode_sentences(
        [[*filler, "The", "water", "is", "cold"], ["El", "agua", "está", "fría"]]
    )
    assert len(source.vectors) > 2 * transformer.window_size
    assert compute_similarities(source, target)[:, 1, 0].argmax() == 201


@requires_encoder_extra
def test_special_and_zero_width_tokens_keep_their_positions(transformer):
    (encoded,) = transformer.encode_sentences([["[SEP]", "\u200d", "house"]])
    assert np.diff([*encoded.word_starts, len(encoded.vectors)])[1:].tolist() == [1, 1]
    assert encoded.word_starts[1] > 1


@requires_encoder_extra
def test_unloadable_model_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="could not be loaded"):
        SimilarityCache(build_corpus(PAIRS), str(tmp_path), tmp_path / "cache").compute_missing([0], ignore_progress)


def test_missing_extra_error_names_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "is_installed", lambda: False)
    with pytest.raises(InputError, match="--extra encoder"):
        align_words(build_corpus(PAIRS), AlignSettings(encoder=BERT, encoder_cache=tmp_path))


@pytest.mark.parametrize("method", ["joint", "dice"])
def test_methods_other_than_auto_ignore_encoder(method):
    corpus = build_corpus(PAIRS)
    with_encoder = align_words(corpus, AlignSettings(method, encoder="unused")).alignment
    assert with_encoder.links.tobytes() == align_words(corpus, AlignSettings(method)).alignment.links.tobytes()


def test_encoder_failure_preserves_previous_run(client, make_project, run_jobs, monkeypatch):
    url = f"/api/projects/{make_project()}/alignment"
    previous_run = client.get(url).json()
    monkeypatch.setattr(models, "is_installed", lambda: True)
    assert client.put(f"{url}/settings", json={"encoder": BERT}).is_success
    monkeypatch.setattr(models, "is_installed", lambda: False)
    job = client.post(url).json()
    run_jobs(may_fail=True)
    assert "--extra encoder" in client.get(url.replace("alignment", f"jobs/{job['id']}")).json()["error"]
    assert client.get(url).json() == previous_run


def test_importing_aligner_does_not_import_torch_or_transformers():
    code = "import sys, lexloom.alignment.aligner; sys.exit('torch' in sys.modules or 'transformers' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
