"""How a learner could set the parameters of a grammar from the sentences that it hears.

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import sys
import types

import lazy_loader

from triggerlab.support.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


class _Package(types.ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing the folders `spaces` and `learners` would otherwise hide the functions with those names.
        if not (name in __all__ and isinstance(value, types.ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
