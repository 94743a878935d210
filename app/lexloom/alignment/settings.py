"""The settings, supervision and result of an alignment run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lexloom.alignment.links import Alignment, GoldLinks
from lexloom.alignment.method_names import AlignmentMethod, Symmetrization
from lexloom.formats.records import DictionaryRow


@dataclass(frozen=True)
class AlignSettings:
    method: AlignmentMethod = "auto"
    symmetrisation: Symmetrization = "grow-diag-final-and"
    """Applies to the directional methods only."""
    skip_stop_words: bool = False
    source_lang: str = "und"
    target_lang: str = "und"
    encoder: str | None = None
    """For `auto`. The other methods ignore it."""
    encoder_cache: Path | None = None
    """The directory that caches encoder similarities between runs."""
    threads: int | None = None
    scheduler: str | None = None


@dataclass(frozen=True)
class AlignmentSupervision:
    """User-supplied supervision for a run."""

    dictionary: Sequence[DictionaryRow] = ()
    rejected: Sequence[DictionaryRow] = ()
    corrections: Mapping[int, GoldLinks] = field(default_factory=dict)
    """Approved links by pair index."""
    stop_words: tuple[frozenset[str], frozenset[str]] | None = None
    """Source and target word keys. If None, they are learned from the corpus."""


@dataclass(frozen=True)
class AlignResult:
    alignment: Alignment
    log_likelihoods: dict[str, list[float]] = field(default_factory=dict)
    """One value per EM iteration, by training stage."""
