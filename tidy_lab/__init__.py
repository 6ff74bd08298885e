"""Whom do you ask among many sources, and how do you combine their answers?"""

from importlib.metadata import version

import lazy_loader

# Each name in __init__.pyi loads on first use, so that a program pays only for the libraries that it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = version("tidy-lab")
