"""Adaptive: learn how the sources err, ask the few that together say most, and hedge every bet."""

from tidy_lab.strategies.adaptive.strategy import Adaptive

__all__ = ["Adaptive"]
