"""Writing a file so that it is either whole or untouched."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from triggerlab.support.errors import TriggerlabError


def check_writable(path: str | Path) -> None:
    """Refuse a hopeless destination, before any long work."""
    path = Path(path)
    if path.is_dir():
        raise TriggerlabError(f"{path} is a folder. Give a file name.")
    if not path.parent.is_dir():
        raise TriggerlabError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Give a draft path with the same ending, which takes the place of `path` if the block finishes."""
    check_writable(path)
    final = Path(path).resolve()
    draft = final.with_name(f".{secrets.token_hex(4)}.draft{final.suffix}")
    try:
        yield draft
        draft.replace(final)
    except OSError as error:
        raise TriggerlabError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if draft.exists():
            draft.unlink()
