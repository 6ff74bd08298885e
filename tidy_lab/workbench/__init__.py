"""A study of the user's own sources: which to keep, how to combine them, and how far off that will be."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
