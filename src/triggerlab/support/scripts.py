"""Running a user's script, and finding the modules beside it, which must travel with it to other machines."""

import builtins
import sys
import sysconfig
import traceback
import uuid
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from triggerlab.support.errors import TriggerlabError

_PACKAGE = __name__.partition(".")[0]


def run_script(path: str) -> dict[str, Any]:
    """The names that a script defines. It can import the modules beside it, as under `python script.py`."""
    folder = _Folder(Path(path).resolve().parent)
    try:
        with folder:
            return vars(folder.run(path))
    except TriggerlabError:
        raise
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        place = f" at line {lines[-1]}" if lines else ""  # a SyntaxError names its own
        cause = str(error).replace(f"{folder.package}.", "")
        raise TriggerlabError(
            f"{path} failed{place} with {type(error).__name__}: {cause}. Run it with Python for the traceback."
        ) from error


class _Folder:
    """A script's folder, as a package with a new name that lasts while the script runs.

    So two scripts may each have their own `moves.py`, and an edit to one is seen the next time. Afterwards no import
    can find these modules, and therefore they are sent to other processes whole.
    """

    def __init__(self, folder: Path) -> None:
        self.package = f"script_{uuid.uuid4().hex}"
        self._path = [str(folder)]
        self._builtins = {**vars(builtins), "__import__": self._import}

    def __enter__(self) -> None:
        package = sys.modules[self.package] = ModuleType(self.package)
        vars(package).update(__path__=self._path, __builtins__=self._builtins)
        PathFinder.invalidate_caches()  # a module may have been added
        sys.meta_path.insert(0, self)

    def __exit__(self, *failure: object) -> None:
        sys.meta_path.remove(self)
        self._builtins["__import__"] = builtins.__import__
        for name in [name for name in list(sys.modules) if name.startswith(self.package)]:
            del sys.modules[name]

    def run(self, path: str) -> ModuleType:
        loader = _Loader(f"{self.package}.__script__", path)
        script = sys.modules[loader.name] = module_from_spec(ModuleSpec(loader.name, loader))
        script.__file__ = path
        loader.exec_module(script)
        return script

    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        """Python asks this of every import."""
        spec = PathFinder.find_spec(name, path) if name.startswith(self.package) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        """The `import` statement of the folder's modules."""
        if level == 0 and self._has(name.partition(".")[0]):
            return builtins.__import__(name, {"__package__": self.package}, None, fromlist, level=1)
        return builtins.__import__(name, globals, locals, fromlist, level)

    def _has(self, name: str) -> bool:
        """A folder with no `__init__.py` counts only if no other module has its name."""
        spec = PathFinder.find_spec(name, self._path) if name not in (_PACKAGE, *sys.builtin_module_names) else None
        return spec is not None and (spec.has_location or not getattr(find_spec(name), "has_location", False))


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        """From the source, since a .pyc file misses an edit that is made within a second and keeps the size."""
        package = sys.modules[self.name.partition(".")[0]]
        vars(module)["__builtins__"] = vars(package)["__builtins__"]
        exec(self.source_to_code(self.get_data(self.path), self.path), vars(module))


def modules_beside_main() -> list[ModuleType]:
    """Those that the running program or notebook has imported from its own folder, or from the current one."""
    main_file = getattr(sys.modules["__main__"], "__file__", None) or "notebook"
    folders = {Path(main_file).resolve().parent, Path.cwd().resolve()}
    libraries = [Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")]
    found = []
    for name, module in list(sys.modules.items()):
        if "." in name or name in ("__main__", _PACKAGE) or name in sys.stdlib_module_names:
            continue
        place = _place_of(module)
        if place and place.parent.resolve() in folders and not any(map(place.is_relative_to, libraries)):
            found.append(module)
    return found


def _place_of(module: ModuleType | None) -> Path | None:
    """A package's folder, or a module's Python file."""
    spec = getattr(module, "__spec__", None)
    if spec is None:
        return None
    for folder in spec.submodule_search_locations or ():
        return Path(folder)
    return Path(spec.origin) if str(spec.origin).endswith(".py") else None
