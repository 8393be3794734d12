"""How a learner could set the parameters of a grammar from the sentences that it hears.

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import lazy_loader

from triggerlab.support.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
