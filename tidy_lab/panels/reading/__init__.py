"""Panels from the user's own tables."""

from tidy_lab.panels.reading.read import read_panel, read_sources

__all__ = ["read_panel", "read_sources"]
