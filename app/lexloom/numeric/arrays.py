"""The stored form of every model: a directory of memory-mapped NumPy arrays with a versioned JSON manifest."""

import io
import json
import mmap
from collections.abc import Buffer, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from lexloom.common.errors import InputError
from lexloom.common.outputs import (
    BACKUP_PATTERN,
    check_inputs_preserved,
    check_writable,
    stage_files,
    write_staged_file,
)

MANIFEST_FILE = "model.json"
_WINDOWS_EXPLORER_FILES = frozenset({"desktop.ini", "Thumbs.db"})


def save_arrays(
    directory: Path, kind: str, version: int, arrays: Mapping[str, NDArray[Any]], details: Mapping[str, Any]
) -> None:
    """Replace the files of the model in `directory`, all or none. Other files and the directory itself are kept.

    `details` must be JSON-serializable. The manifest is renamed last, so a partial model is never visible.
    """
    check_model_directory(directory, kind)
    directory = directory.resolve()
    manifest = {"kind": kind, "version": version, "arrays": list(arrays), "details": details}
    contents: dict[Path, Iterable[Buffer]] = {
        **{directory / f"{name}.npy": _serialize_array(array) for name, array in arrays.items()},
        directory / MANIFEST_FILE: [json.dumps(manifest).encode()],
    }
    old_files = list_model_files(directory)
    if conflicts := [path for path in contents if path.exists(follow_symlinks=False) and path not in old_files]:
        raise InputError(f"{conflicts[0]} is not part of the {kind} there, and would be overwritten. Move it first.")
    obsolete = [path for path in (*old_files, *directory.glob(BACKUP_PATTERN)) if path not in contents]
    new_directories = [path for path in (directory, *directory.parents) if not path.exists()]
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with stage_files(list(contents), obsolete=obsolete) as staged_paths:
            for (path, chunks), staged_path in zip(contents.items(), staged_paths, strict=True):
                write_staged_file(staged_path, chunks, path)
    except BaseException:
        for path in new_directories:
            with suppress(OSError):
                path.rmdir()
        raise


def check_model_directory(directory: Path, kind: str, inputs: Iterable[Path] = ()) -> None:
    """Accept a writable directory that is new, empty but for hidden files, or holds a model of this `kind`."""
    resolved = directory.resolve()
    nearest_existing_path = next(path for path in (resolved, *resolved.parents) if path.exists(follow_symlinks=False))
    if not nearest_existing_path.is_dir():
        raise InputError(f"{nearest_existing_path} is not a directory. Name a new or empty directory.")
    check_writable(directory, nearest_existing_path)
    if nearest_existing_path != resolved:
        return
    has_files = any(
        not path.name.startswith(".") and path.name not in _WINDOWS_EXPLORER_FILES for path in resolved.iterdir()
    )
    if has_files and _read_manifest(resolved).get("kind") != kind:
        raise InputError(f"{directory} already holds other files. Name a new or empty directory.")
    check_inputs_preserved(list_model_files(resolved), inputs)


def list_model_files(directory: Path) -> list[Path]:
    """Return the manifest in `directory` and the array files that it lists."""
    match _read_manifest(directory):
        case {"arrays": list(array_names)}:
            names = {MANIFEST_FILE, *(f"{name}.npy" for name in array_names)}
            return [path for path in directory.iterdir() if path.name in names and not path.is_dir()]
    return []


def load_arrays(directory: Path, kind: str, version: int) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    """Return the arrays and details of a saved model. No file descriptor stays open."""
    manifest = _read_manifest(directory)
    if manifest.get("kind") != kind:
        raise InputError(f"{directory} holds no Lexloom {kind}.")
    if manifest["version"] != version:
        raise InputError(
            f"The {kind} in {directory} has format {manifest['version']}, but this release reads format {version}. "
            "Train it again."
        )
    try:
        arrays = {name: _map_array(directory / f"{name}.npy") for name in manifest["arrays"]}
    except (FileNotFoundError, ValueError, TypeError, SyntaxError, TokenError) as error:
        raise InputError(f"The {kind} in {directory} is damaged ({error}). Train it again.") from error
    return arrays, manifest["details"]


def _serialize_array(array: NDArray[Any]) -> Iterator[Buffer]:
    """The bytes of `np.save`, which reports a full disk without its `errno`."""
    header, fields = io.BytesIO(), npy.header_data_from_array_1_0(array)
    npy.write_array_header_1_0(header, fields)
    yield header.getvalue()
    yield array.ravel("F" if fields["fortran_order"] else "C").view(np.uint8).data


def _map_array(path: Path) -> NDArray[Any]:
    """Copy-on-write, so that kernels see an ordinary array. `np.load` would keep a descriptor for each map."""
    with path.open("rb") as stream:
        npy.read_magic(stream)
        shape, is_fortran_order, dtype = npy.read_array_header_1_0(stream)
        if dtype.hasobject:
            raise ValueError(f"{path.name} holds Python objects")
        buffer = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY, trackfd=False)
        return np.ndarray(shape, dtype, buffer, stream.tell(), order="F" if is_fortran_order else "C")


def _read_manifest(directory: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((directory / MANIFEST_FILE).read_text(encoding="utf-8"))
    except FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError:
        return {}
    return manifest if isinstance(manifest, dict) else {}
