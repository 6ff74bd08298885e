"""Diversity-based sampling: the paper's own method."""

from tidy_lab.strategies.dbs.strategy import DBS

__all__ = ["DBS"]
