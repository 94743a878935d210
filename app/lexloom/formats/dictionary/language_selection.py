"""Select the source and target language tags among those of a dictionary file."""

import re
from collections.abc import Collection

from lexloom.formats.options import OptionRequiredError, ReadOptions
from lexloom.text.language_tags import is_transcription, match_tag
from lexloom.text.languages import UNKNOWN_TAG, Language, resolve_language

_UNSPECIFIED_TAG = re.compile(r"(|und|zxx|mis|x|q[a-t][a-z])(-.*)?", re.IGNORECASE)


def resolve_requested_languages(options: ReadOptions) -> tuple[Language, Language]:
    source, target = options.columns or (options.source_lang, options.target_lang)
    return resolve_language(source or UNKNOWN_TAG), resolve_language(target or UNKNOWN_TAG)


def has_reversed_tags(headword_tags: Collection[str], translation_tags: Collection[str], options: ReadOptions) -> bool:
    source, target = (language.tag for language in resolve_requested_languages(options))
    forward_match_count = bool(match_tag(source, headword_tags)) + bool(match_tag(target, translation_tags))
    return bool(match_tag(target, headword_tags)) + bool(match_tag(source, translation_tags)) > forward_match_count


def select_tag(file_name: str, tags: Collection[str], language: Language) -> str:
    """Return the tag for `language` among `tags`, which are in descending frequency. Raise if there is none."""
    fallbacks = sorted(
        (tag for tag in tags if language.tag == UNKNOWN_TAG or _UNSPECIFIED_TAG.fullmatch(tag)), key=is_transcription
    )
    tag = match_tag(language.tag, tags) or next(iter(fallbacks), None if tags else language.tag)
    if tag is None:
        available = ", ".join(f"{resolve_language(tag.lower()).name} ({tag})" for tag in tags)
        raise OptionRequiredError(
            f"{file_name} has no words in {language.name} ({language.tag}). It has {available}.", "columns"
        )
    return tag
