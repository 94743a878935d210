import weakref
from dataclasses import dataclass

import pytest

from lexloom.numeric.arrays import MANIFEST_FILE
from lexloom.services.translation import models
from lexloom.storage.tables.translation import TranslationModel


@dataclass
class StubModel:
    weights: dict[str, float]


@pytest.fixture
def open_stub_model(store, monkeypatch):
    monkeypatch.setattr(models, "load_model", lambda directory: StubModel({"lm": 1.0, "distortion": 2.0}))
    monkeypatch.setattr(models, "_cached_models", {})
    monkeypatch.setattr(models, "_MAX_CACHED_MODELS", 2)
    for name in "abc":
        (directory := models.get_models_directory(store, 1) / name).mkdir(parents=True)
        (directory / MANIFEST_FILE).touch()
    return lambda name, weights=None: models._get_cached_model(
        store, TranslationModel(project_id=1, folder=name), weights
    )


def test_model_is_cached_until_its_weights_change(open_stub_model):
    assert open_stub_model("a") is open_stub_model("a")
    assert open_stub_model("a", {"lm": 0.5}) is open_stub_model("a", {"lm": 0.5})
    assert open_stub_model("a", {"lm": 0.5}).weights == {"lm": 0.5, "distortion": 2.0}
    assert open_stub_model("a").weights == {"lm": 1.0, "distortion": 2.0}


def test_least_recently_used_model_is_released(open_stub_model):
    references = [weakref.ref(open_stub_model(name)) for name in "abac"]
    assert [reference() is not None for reference in references] == [True, False, True, True]


def test_model_with_deleted_manifest_is_released(open_stub_model, store):
    reference = weakref.ref(open_stub_model("a"))
    (models.get_models_directory(store, 1) / "a" / MANIFEST_FILE).unlink()
    open_stub_model("b")
    assert reference() is None
