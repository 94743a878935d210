"""The benchmarked encoders. Other BERT-like models are supported too."""

from importlib.util import find_spec
from typing import NamedTuple

from lexloom.alignment.extras import build_missing_extra_error


class KnownEncoder(NamedTuple):
    label: str
    layer: int
    """The layer with the lowest alignment error. Later layers are not computed."""
    download_gigabytes: float


DEFAULT_ENCODER = "sentence-transformers/LaBSE"
KNOWN_ENCODERS = frozendict(
    {
        DEFAULT_ENCODER: KnownEncoder("LaBSE", 5, 1.9),
        "google-bert/bert-base-multilingual-cased": KnownEncoder("Multilingual BERT", 8, 0.7),
        "FacebookAI/xlm-roberta-base": KnownEncoder("XLM-R", 6, 1.1),
    }
)
CHARACTERS_PER_SECOND = 6000


def estimate_encoding_seconds(character_count: int) -> float:
    """Estimate the default encoder's run time on `character_count` uncached characters, on two CPU cores."""
    return 10 + character_count / CHARACTERS_PER_SECOND


def is_installed() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


def require_installed() -> None:
    if not is_installed():
        raise build_missing_extra_error("The encoder", "encoder")
