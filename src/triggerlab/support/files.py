"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from triggerlab.support.errors import TriggerlabError


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which can be written to but must not be replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def check_writable(path: str | Path) -> None:
    """Refuse a hopeless destination, before any long work."""
    path = Path(path)
    with _explained(path):
        if path.is_dir():
            raise TriggerlabError(f"{path} is a folder. Give a file name.")
        if path.exists() and not os.access(path, os.W_OK):
            raise TriggerlabError(f"{path} is read-only. Write to another file, or allow writing to this one.")
        if is_stream(path):
            return
        folder = _followed(path).parent
        if not folder.is_dir():
            raise TriggerlabError(f"Cannot write {path}: there is no folder {folder}. Make it first.")
        if not os.access(folder, os.W_OK):
            raise TriggerlabError(f"Cannot write {path}: the folder {folder} is read-only. Write elsewhere.")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Give a draft path with the same ending, which takes the place of `path` if the block finishes."""
    path = Path(path)
    check_writable(path)
    with _explained(path), nullcontext(path) if is_stream(path) else _drafting(_followed(path)) as draft:
        yield draft


def _followed(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TriggerlabError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def _drafting(final: Path) -> Iterator[Path]:
    draft = final.with_name(f".{secrets.token_hex(4)}.draft{final.suffix}")
    try:
        draft.touch()
        if final.exists():
            shutil.copymode(final, draft)  # a private file stays private
        yield draft
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)
