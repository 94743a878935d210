import pytest

from lexloom.common.errors import InputError
from lexloom.text.profile_files import build_profile, read_profile_settings, serialize_profile
from lexloom.text.profile_inference import infer_profile
from tests.fixtures.language_samples import SAMPLES


@pytest.mark.parametrize("tag", ["mi", "ml", "kn", "en", "sm", "haw", "fr", "tr", "tl", "cy", "es", "qaa"])
def test_profile_survives_toml_and_json(tmp_path, tag):
    profile, path = infer_profile(SAMPLES["samoan"], tag), tmp_path / "profile.toml"
    path.write_text(serialize_profile(profile), encoding="utf-8-sig")
    assert build_profile(read_profile_settings(path)) == build_profile(profile.to_json()) == profile
    assert list(build_profile(read_profile_settings(path)).spellings) == list(profile.spellings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("hyphen = 'join'", "no field 'hyphen'"),
        ("hyphens = 'split'", "hyphens has the value 'split'; expected 'join' or 'divide'"),
        ("spaced = 1", "expected true or false"),
        ("letter_marks = ['ab']", "one punctuation mark"),
        ("letter_marks = ':'", "a list of strings"),
        ("elisions = ['l']", "followed by an apostrophe"),
        ("alphabet = 'a b a'", "twice"),
        ("[spellings]\n'' = 'a'", "1 to 40 characters"),
        ("[spellings]\na = 'b c'", "without spaces"),
        ("hyphens", "not a TOML file"),
    ],
)
def test_invalid_file_is_rejected_with_its_name_and_cause(tmp_path, content, message):
    (path := tmp_path / "profile.toml").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=f"profile.toml.*{message}"):
        read_profile_settings(path)
