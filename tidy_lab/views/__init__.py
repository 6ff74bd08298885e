"""Plots and widgets. Show a widget by leaving it as the last line of a cell."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
