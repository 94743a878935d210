"""Every input limit, and the error message for exceeding one. docs/limits.md lists them."""

from collections.abc import Sized

from lexloom.common.errors import InputError

MEGABYTE = 1024 * 1024

# Text fields, in code points
MAX_PHRASE_CHARACTERS = 1_000
"""A headword, form, translation, part of speech, search query or option."""
MAX_TEXT_CHARACTERS = 20_000
"""A definition, note, example or edited sentence, and all forms of one entry together."""
MAX_ENTRY_CHARACTERS = 200_000
MAX_TRANSLATION_INPUT_CHARACTERS = 5_000
MAX_SAVED_CHARACTERS = 25_000
MAX_ALPHABET_CHARACTERS = 5_000
MAX_USER_NAME_CHARACTERS = 80
MAX_PROJECT_NAME_CHARACTERS = 120
MAX_FILE_NAME_CHARACTERS = 200
MAX_PASSWORD_CHARACTERS = 256

# Lists
MAX_ENTRY_ITEMS = 1_000
"""For each of an entry's lists: senses, translations, examples and forms."""
MAX_LIST_ITEMS = 10_000
"""Stop words, selected forms, and any list without a limit of its own."""
MAX_ALPHABET_LETTERS = 500
MAX_PROFILE_ITEMS = 500
MAX_PROFILE_ITEM_LENGTH = 40
MAX_EDITED_WORDS = 1_000
MAX_LINKS = 20_000
MAX_SAVED_LINES = 100
MAX_PAIRS_PER_TRANSACTION = 100
"""For an operation that runs in one transaction, which blocks other writers."""
MAX_BATCH_SIZE = 2_000

# Requests
MAX_REQUEST_BYTES = 16 * MEGABYTE
"""Apart from uploaded files, which are written to disk."""
MAX_SIGNED_OUT_REQUEST_BYTES = MEGABYTE
MAX_PASTED_BYTES = 50 * MEGABYTE

# Files
MAX_FILE_BYTES = 1024 * MEGABYTE
"""For one file, and for the total uncompressed size of one archive."""
MAX_PAIRS = 5_000_000
MAX_FILES = 2_000
MAX_LINE_CHARACTERS = 10_000_000
"""For a line, a cell or a translation unit."""
MAX_COMPRESSION_RATIO = 200
"""Uncompressed size over compressed size. It is about 4 for text, and about 30 for repetitive XML."""
MAX_ARCHIVE_DEPTH = 3
MAX_IN_MEMORY_BYTES = 512 * MEGABYTE
"""Uncompressed size, for the formats that cannot be streamed."""
MAX_SHEET_CELLS = 20_000_000
MAX_NESTED_ELEMENTS = 200_000
"""XML elements inside one unit, entry or table row."""
MAX_DOCUMENT_BYTES = 100 * MEGABYTE
MAX_DOCUMENT_SENTENCES = 250_000
MAX_PLAIN_TEXT_BYTES = 10 * MEGABYTE
"""A file to translate on the server, or monolingual text."""
MAX_GOLD_BYTES = 10 * MEGABYTE


def format_limit_message(parameter: str, count: int, unit: str, maximum: int) -> str:
    return f"{parameter} has {count:,} {unit}; the maximum is {maximum:,}."


def check_count(parameter: str, count: int, unit: str, maximum: int, hint: str = "") -> None:
    if count > maximum:
        raise InputError(f"{format_limit_message(parameter, count, unit, maximum)} {hint}".rstrip())


def check_length(parameter: str, value: Sized, maximum: int, hint: str = "") -> None:
    check_count(parameter, len(value), "characters" if isinstance(value, str) else "items", maximum, hint)
