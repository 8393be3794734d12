"""Running a user's script, and finding the modules beside it, which must travel with it to other machines."""

import runpy
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from triggerlab.support.errors import TriggerlabError


def run_script(path: str) -> dict[str, Any]:
    """The names that a script defines. It can import the modules beside it, as under `python script.py`."""
    try:
        with _importing_from(Path(path).resolve().parent):
            return runpy.run_path(path)
    except TriggerlabError:
        raise
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        place = f" at line {lines[-1]}" if lines else ""  # a SyntaxError names its own
        raise TriggerlabError(
            f"{path} failed{place} with {type(error).__name__}: {error}. Run it with Python for the traceback."
        ) from error


def modules_beside_main() -> list[ModuleType]:
    """Those that the running program or notebook has imported from its own folder, or from the current one."""
    main_file = getattr(sys.modules["__main__"], "__file__", None) or "notebook"
    folders = {Path(main_file).resolve().parent, Path.cwd().resolve()}
    return [sys.modules[name] for name, folder in _users_modules().items() if folder in folders]


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """What is imported from the folder belongs to this script alone: another may have its own of the same name."""
    import cloudpickle

    before = _users_modules()
    namesakes = [name for name in before if before[name] != folder and _is_in(folder, name)]
    hidden = _unload(namesakes)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        siblings = [name for name, home in _users_modules().items() if home == folder]
        for name in siblings:
            cloudpickle.register_pickle_by_value(sys.modules[name])
        _unload([name for name in siblings if before.get(name) != folder])
        sys.modules.update(hidden)
        sys.path.remove(str(folder))


def _is_in(folder: Path, name: str) -> bool:
    """Whether importing it would find the folder's. A mere subfolder of that name does not count."""
    spec = PathFinder.find_spec(name, [str(folder)])
    return spec is not None and spec.has_location


def _users_modules() -> dict[str, Path]:
    """Each top-level module that is not part of Python or an installed package, with the folder it was found in."""
    libraries = [Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")]
    found = {}
    for name, module in list(sys.modules.items()):
        if "." in name or name in ("__main__", "triggerlab") or name in sys.stdlib_module_names:
            continue
        place = _place_of(module)
        if place and not any(place.is_relative_to(library) for library in libraries):
            found[name] = place.parent.resolve()
    return found


def _place_of(module: ModuleType | None) -> Path | None:
    """A package's folder, or a module's Python file."""
    spec = getattr(module, "__spec__", None)
    if spec is None:
        return None
    for folder in spec.submodule_search_locations or ():
        return Path(folder)
    return Path(spec.origin) if str(spec.origin).endswith(".py") else None


def _unload(names: list[str]) -> dict[str, ModuleType]:
    """Take these modules and their submodules out of `sys.modules`."""
    loaded = [name for name in list(sys.modules) if name.partition(".")[0] in names]
    return {name: sys.modules.pop(name) for name in loaded}
