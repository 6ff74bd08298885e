"""The recommended strategy. Start reading at `strategy`."""

from tidy_lab.strategies.adaptive.strategy import PARTS, Adaptive

__all__ = ["PARTS", "Adaptive"]
