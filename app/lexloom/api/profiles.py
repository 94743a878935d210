"""`infer_profiles`, and the profiles that the aligning functions use."""

from collections.abc import Mapping
from pathlib import Path

from lexloom.api.arguments import FilePath, is_path
from lexloom.api.corpus import CorpusSource, ParallelCorpus, create_reader
from lexloom.common.errors import InputError
from lexloom.common.outputs import check_outputs, write_outputs
from lexloom.common.progress import ignore_progress
from lexloom.formats.options import ReadOptions
from lexloom.formats.output_formats import get_named_format
from lexloom.text.profile import LanguageProfile, ProfilePair
from lexloom.text.profile_files import ProfileSettings, build_profile, read_profile_settings, serialize_profile
from lexloom.text.profile_inference import infer_profile, select_sample_indices

type ProfileSource = FilePath | LanguageProfile | ProfileSettings
"""A TOML file or a mapping with some of a profile's fields, or a whole profile."""


def infer_profiles(corpus: CorpusSource) -> ProfilePair:
    """Return the source and target language profiles that `align_corpus` uses for `corpus` by default."""
    if not isinstance(corpus, ParallelCorpus):
        corpus = ParallelCorpus(create_reader(corpus, ReadOptions()), (), ignore_progress)
    return resolve_profiles(corpus, {}, {})


def save_profile(profile: LanguageProfile, path: FilePath) -> None:
    """Write a language profile as a TOML file, which `source_profile` and `target_profile` accept."""
    check_profile_output(Path(path), [])
    write_outputs({Path(path): [serialize_profile(profile).encode()]})


def check_profile_output(path: Path, inputs: list[Path]) -> None:
    check_outputs([path], inputs)
    get_named_format(path, ["toml"], "A profile")


def load_profile_settings(source: ProfileSource | None, parameter: str) -> ProfileSettings:
    if source is None:
        return {}
    if is_path(source):
        return read_profile_settings(Path(source))
    if not isinstance(settings := source.to_json() if isinstance(source, LanguageProfile) else source, Mapping):
        raise InputError(f"{parameter} is {source!r:.80}; expected a path, a LanguageProfile or a dict of its fields.")
    build_profile(settings)
    return settings


def resolve_profiles(
    pairs: ParallelCorpus, source_settings: ProfileSettings, target_settings: ProfileSettings
) -> ProfilePair:
    """Infer the fields that the settings lack."""
    sample = [pairs[index] for index in select_sample_indices(len(pairs))]
    source_language, target_language = pairs.languages
    return (
        infer_profile([pair.source for pair in sample], source_language.tag, source_settings),
        infer_profile([pair.target for pair in sample], target_language.tag, target_settings),
    )
