"""Exercises that check themselves, and the copies of the course that are handed out."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
