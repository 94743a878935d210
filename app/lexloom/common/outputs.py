"""Write results: files are replaced atomically, all or none, and an input is never overwritten.

Call `check_outputs` before the work, then `write_outputs`. A writer that needs a path, such as SQLite, uses
`stage_files`, on which `write_outputs` is built.
"""

import os
import stat
import sys
import unicodedata
from collections.abc import Buffer, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from lexloom.common.errors import InputError

STANDARD_STREAM = Path("-")
"""Standard output as an output, and standard input as an input."""
BACKUP_PATTERN = ".lexloom-*.old"
"""A replaced file while its group is committed. One remains only if it could not be deleted, as when it is mapped."""
_STAGED_PATTERN = ".lexloom-*.part"
_MAX_SYMLINKS = 40


def check_outputs(outputs: Sequence[Path], inputs: Iterable[Path] = ()) -> None:
    """Reject outputs that are unwritable, that name the same file, or that are one of `inputs` under any name."""
    check_inputs_preserved(outputs, inputs)
    outputs_by_key: dict[str, Path] = {}
    for output in outputs:
        if output != STANDARD_STREAM and output.is_dir():
            raise InputError(f"The output {output} is a directory. Give a file name.")
        if _is_stream(output):
            continue
        destination = output.resolve()
        if destination.is_symlink():
            raise InputError(f"The output {output} is a loop of symbolic links.")
        if not destination.parent.is_dir():
            raise InputError(f"The output {output} cannot be written: there is no directory {destination.parent}.")
        check_writable(output, destination.parent, destination)
        # Windows and macOS ignore case in file names, and macOS ignores the normalization form too.
        key = unicodedata.normalize("NFC", str(destination)).casefold()
        if key in outputs_by_key:
            raise InputError(
                f"The outputs {outputs_by_key[key]} and {output} have the same name. Give different names."
            )
        outputs_by_key[key] = output


def check_inputs_preserved(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Files are compared by device and inode, which covers links, `..`, letter case and redirected streams."""
    outputs_by_identity = {
        identity: output for output in outputs if (identity := _get_file_identity(output, descriptor=1))
    }
    for path in inputs if outputs_by_identity else ():
        if (identity := _get_file_identity(path, descriptor=0)) and (output := outputs_by_identity.get(identity)):
            output_name = "Standard output" if output == STANDARD_STREAM else f"The output {output}"
            input_name = "standard input" if path == STANDARD_STREAM else path
            raise InputError(f"{output_name} is one of the input files ({input_name}). Write to another file.")


def check_writable(output: Path, *paths: Path) -> None:
    """Reject `output` if one of the `paths` that writing it would change exists and is read-only."""
    for path in paths:
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"The output {output} cannot be written: {path} is read-only.")


def write_outputs(contents: Mapping[Path, Iterable[Buffer]]) -> None:
    """Write each output's chunks. Symbolic links are followed; pipes, devices and descriptors are written in place."""
    files = [output for output in contents if not _is_stream(output)]
    with stage_files([output.resolve() for output in files]) as staged_paths:
        for output, staged_path in zip(files, staged_paths, strict=True):
            write_staged_file(staged_path, contents[output], output)
        # Streams cannot be rolled back, so they follow the files.
        for output in contents:
            if output not in files:
                with _open_stream(output) as stream:
                    _write_chunks(stream, contents[output], output)


def write_staged_file(staged_path: Path, chunks: Iterable[Buffer], output: Path) -> None:
    """Fill a path from `stage_files`. Errors name `output`."""
    with _close_on_exit(staged_path.open("wb"), output) as stream:
        _write_chunks(stream, chunks, output)


@contextmanager
def stage_files(
    destinations: Sequence[Path], *, obsolete: Collection[Path] = (), mode: int = 0o666
) -> Iterator[list[Path]]:
    """Yield an empty temporary file beside each destination. If the block succeeds, rename them all, in order.

    The `obsolete` files are deleted in the same commit. A replaced file keeps its mode and, where permitted, its owner
    and group; a new file gets `mode` less the umask. A destination that is a symbolic link is itself replaced.
    """
    staged = {path: _build_temporary_path(path, _STAGED_PATTERN) for path in destinations}
    with ExitStack() as cleanup:
        for path, staged_path in staged.items():
            cleanup.callback(_delete_file, staged_path)
            with _label_os_errors(path):
                staged_path.touch(0o600 if path.exists() else mode, exist_ok=False)
        yield list(staged.values())
        for path, staged_path in staged.items():
            with _label_os_errors(path):
                with staged_path.open("r+b") as stream:
                    os.fsync(stream.fileno())
                _copy_permissions(path, staged_path)
        _commit_files(staged, obsolete)


def _commit_files(staged: Mapping[Path, Path], obsolete: Collection[Path]) -> None:
    """One rename is atomic. Several keep the old files until all have succeeded."""
    paths = [*staged, *obsolete]
    if len(staged) == 1 and not obsolete:
        with _label_os_errors(paths[0]):
            staged[paths[0]].replace(paths[0])
        return
    backups = {path: _build_temporary_path(path, BACKUP_PATTERN) for path in paths if os.path.lexists(path)}
    try:
        for path in paths:
            with _label_os_errors(path):
                if path in backups:
                    path.replace(backups[path])
                if path in staged:
                    staged[path].replace(path)
    except BaseException:
        # Roll back by inspecting the file system, since Ctrl-C can arrive between any two statements.
        for path in paths:
            if path in backups and os.path.lexists(backups[path]):
                backups[path].replace(path)
            elif path in staged and path not in backups and not staged[path].exists():
                path.unlink(missing_ok=True)
        raise
    with ExitStack() as cleanup:
        for backup in backups.values():
            cleanup.callback(_delete_file, backup)


def _copy_permissions(original: Path, staged_path: Path) -> None:
    if not original.exists():
        return
    status = original.stat()
    if sys.platform != "win32":
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(staged_path, owner, group)
    # FAT and some network file systems have no modes. The staged file is private until this succeeds.
    with suppress(OSError):
        staged_path.chmod(stat.S_IMODE(status.st_mode))


def _build_temporary_path(path: Path, pattern: str) -> Path:
    return path.with_name(pattern.replace("*", os.urandom(8).hex()))


def _delete_file(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _get_file_identity(path: Path, descriptor: int) -> tuple[int, int | str] | None:
    """None unless `path` is a regular file. `descriptor` is what `STANDARD_STREAM` stands for."""
    try:
        status = os.fstat(descriptor) if path == STANDARD_STREAM else path.stat()
    except OSError:
        return None
    # Some network drives on Windows report inode 0 for every file.
    return (status.st_dev, status.st_ino or str(path.resolve())) if stat.S_ISREG(status.st_mode) else None


def _is_stream(output: Path) -> bool:
    return _find_descriptor(output) is not None or (output.exists() and not output.is_file())


def _find_descriptor(path: Path) -> int | None:
    """The open descriptor that a path such as /dev/stdout names. Opening that path again would truncate its file."""
    if path == STANDARD_STREAM:
        return 1
    for _ in range(_MAX_SYMLINKS):
        if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _open_stream(output: Path) -> Iterator[BinaryIO]:
    descriptor = _find_descriptor(output)
    if descriptor == 1:
        yield sys.stdout.buffer
        return
    with _label_os_errors(output):
        stream = output.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")
    with _close_on_exit(stream, output):
        yield stream


@contextmanager
def _close_on_exit(stream: BinaryIO, output: Path) -> Iterator[BinaryIO]:
    """Closing repeats a flush that failed, and so raises its error again."""
    try:
        yield stream
    finally:
        with _label_os_errors(output):
            stream.close()


def _write_chunks(stream: BinaryIO, chunks: Iterable[Buffer], output: Path) -> None:
    """Each chunk is flushed, so that a terminal or a pipe gets it as soon as it is computed."""
    for chunk in chunks:
        with _label_os_errors(output):
            stream.write(chunk)
            stream.flush()


@contextmanager
def _label_os_errors(output: Path) -> Iterator[None]:
    """Make an `OSError` name the output rather than a temporary file."""
    try:
        yield
    except OSError as error:
        name = "standard output" if output == STANDARD_STREAM else str(output)
        raise OSError(error.errno, error.strerror or str(error), name) from error
