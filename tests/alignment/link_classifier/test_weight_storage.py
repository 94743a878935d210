import json

import numpy as np
import pytest

from lexloom.alignment.aligner import align_new_pairs, align_words
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.encoder.features import _extract_pair_features
from lexloom.alignment.link_classifier import feature_names, weight_storage
from lexloom.alignment.link_classifier.feature_names import CONTEXT_FEATURE_COUNT, ENCODER, list_feature_names
from lexloom.alignment.link_classifier.weight_storage import load_pretrained_classifier
from lexloom.common.errors import InputError
from lexloom.numeric.perceptron import FIRST_FEATURE_ROW

CORPUS = build_corpus([("te whare", "the house"), ("te waka", "the canoe"), ("he waka", "a canoe")])


def swap_first_features(monkeypatch):
    def list_swapped_names(*, with_encoder):
        first, second, *others = list_feature_names(with_encoder=with_encoder)
        return [second, first, *others]

    monkeypatch.setattr(weight_storage, "list_feature_names", list_swapped_names)


@pytest.mark.parametrize("with_encoder", [False, True])
def test_pretrained_weights_have_one_row_per_named_feature(with_encoder):
    names, classifier = (
        list_feature_names(with_encoder=with_encoder),
        load_pretrained_classifier(with_encoder=with_encoder),
    )
    assert len(set(names)) == len(names) == len(classifier.second) - FIRST_FEATURE_ROW
    assert len(classifier.first) == len(classifier.second) - CONTEXT_FEATURE_COUNT


@pytest.mark.parametrize("with_encoder", [False, True])
def test_pretrained_weights_are_rejected_after_features_are_reordered(with_encoder, monkeypatch):
    swap_first_features(monkeypatch)
    with pytest.raises(InputError, match=r"column 0 is pair\.forward_posterior there, and pair\.reverse_posterior in"):
        load_pretrained_classifier(with_encoder=with_encoder)


def test_saved_model_is_rejected_after_a_feature_is_removed(tmp_path, monkeypatch):
    align_words(CORPUS, model_directory=tmp_path)
    monkeypatch.setattr(feature_names, "PAIR", feature_names._index_names(" ".join(feature_names.PAIR._fields[:-1])))
    with pytest.raises(InputError, match=r"column 20 is pair\.leave_one_out_column_margin there"):
        align_new_pairs(tmp_path, CORPUS)


def test_model_without_feature_names_loads_only_with_the_released_features(tmp_path, monkeypatch):
    align_words(CORPUS, model_directory=tmp_path)
    expected = align_new_pairs(tmp_path, CORPUS)
    manifest = json.loads((tmp_path / "model.json").read_text())
    manifest["arrays"].remove("feature_names")
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    assert align_new_pairs(tmp_path, CORPUS).links.tobytes() == expected.links.tobytes()
    swap_first_features(monkeypatch)
    with pytest.raises(InputError, match="column 0 is absent there"):
        align_new_pairs(tmp_path, CORPUS)


def test_encoder_feature_rows_match_their_names():
    features = _extract_pair_features(np.array([[[0.9, 0.25, 1.0], [0.1, 0.04, 0.25]]], np.float32))
    assert features[ENCODER.probability] == pytest.approx([0.5, 0.1])
    assert features[ENCODER.reverse_softmax] == pytest.approx([1.0, 0.25])
    assert features[ENCODER.row_margin] == pytest.approx([0, -0.4 / 0.41])
    assert features[ENCODER.column_margin] == pytest.approx([0, 0])
