"""The range in which an item's values can lie, as far as its reports and truths have shown."""

import math

YES_AND_NO = frozenset([0, 1])


class Bounds:
    """From 0 to 1 while every value has been 0 or 1, and from 0 upward while none has been negative."""

    def __init__(self) -> None:
        self.lowest = 0.0
        self.highest = 1.0

    @property
    def is_yes_or_no(self) -> bool:
        return self.highest == 1

    def see(self, *values: float) -> None:
        if self.is_yes_or_no and not YES_AND_NO.issuperset(values):
            self.highest = math.inf
        if self.lowest == 0 and min(values, default=0) < 0:
            self.lowest = -math.inf

    def clip(self, value: float) -> float:
        return min(max(value, self.lowest), self.highest)
