"""Pair monolingual files by their names."""

import re
from collections import defaultdict
from collections.abc import Sequence

from lexloom.common.errors import InputError
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions
from lexloom.formats.tables.headings import find_language_column, infer_heading_language, infer_heading_role

_NAME_PART = re.compile(r"[^\s./\\_()-]+")


def pair_files(files: Sequence[InputFile], options: ReadOptions) -> list[tuple[InputFile, InputFile]]:
    """Pair two files in the given order, and more by name: `ch1.mi.txt` with `ch1.en.txt`, `mi/a` with `en/a`."""
    if len(files) == 1:
        raise InputError(f"{files[0].name} has one language only. Add the file with its translation.")
    if len(files) == 2:
        return [(files[0], files[1])]
    names = [_NAME_PART.findall(file.name.lower()) for file in files]
    min_part_count = min(map(len, names), default=0)
    for position in (*range(-1, -min_part_count - 1, -1), *range(min_part_count)):
        labels = list(dict.fromkeys(name[position] for name in names))
        if len(labels) != 2 or not any(
            infer_heading_language(label) or infer_heading_role(label) == "source" for label in labels
        ):
            continue
        if find_language_column(labels, options.source_lang) == 1 or infer_heading_role(labels[1]) == "source":
            labels.reverse()
        files_by_stem: dict[tuple[str, ...], dict[str, InputFile]] = defaultdict(dict)
        for file, name in zip(files, names, strict=True):
            stem_parts = name.copy()
            label = stem_parts.pop(position)
            files_by_stem[tuple(stem_parts)][label] = file
        if unpaired_files := [
            file
            for files_by_label in files_by_stem.values()
            if len(files_by_label) == 1
            for file in files_by_label.values()
        ]:
            raise InputError(f"{unpaired_files[0].name} has no partner in the other language.")
        if 2 * len(files_by_stem) == len(files):
            return [(files_by_label[labels[0]], files_by_label[labels[1]]) for files_by_label in files_by_stem.values()]
    if files:
        raise InputError(
            f"It is not clear which of these {len(files)} files translate each other: "
            f"{', '.join(file.name for file in files[:6])}{', …' if len(files) > 6 else ''}. "
            "Give two at a time, or name them alike but for the language, as in story.mi.txt and story.en.txt."
        )
    return []


def has_reversed_names(source: InputFile, target: InputFile, options: ReadOptions) -> bool:
    """Whether the names differ in one part, and that part names the languages in the other order."""
    source_parts, target_parts = (_NAME_PART.findall(file.name.lower()) for file in (source, target))
    differences = [parts for parts in zip(source_parts, target_parts, strict=False) if parts[0] != parts[1]]
    return len(differences) == 1 and (
        find_language_column(differences[0], options.source_lang) == 1
        or find_language_column(differences[0], options.target_lang) == 0
    )
