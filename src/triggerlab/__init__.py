"""How a learner could set the parameters of a grammar from the sentences that it hears.

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import typing

import lazy_loader

from triggerlab.support.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def load_ipython_extension(shell: typing.Any) -> None:
    """IPython calls this for `%load_ext triggerlab`."""
    from triggerlab.cli.notebook import TheoryMagics

    shell.register_magics(TheoryMagics)
