"""The one test for a stuck series, be it a source or the reference."""

from dataclasses import dataclass

LEAST_PATIENCE = 3  # contradictions that make a series stuck, if it has never stood still before
MOST_PATIENCE = 12  # for one that often does, such as a rain gauge
PATIENCE_GROWTH = 3
FAR_MOVE = 1.5  # a move of this many tolerances counts as this many contradictions
FORGIVENESS = 0.25  # taken off the count by a repeat that nothing contradicts, so that noise does not add up


@dataclass
class Repeats:
    """A series that has given the same value again. `anchor` is where its peers stood when it first did."""

    value: float
    anchor: float
    patience: float = LEAST_PATIENCE
    contradictions: float = 0
    count: int = 0  # of all its repeats
    is_first_spell: bool = True

    @property
    def is_stuck(self) -> bool:
        return self.contradictions >= self.patience

    @property
    def is_suspect(self) -> bool:
        """Whether the latest repeat calls for another look: it is contradicted, or the series seldom repeats."""
        return self.contradictions > 0 or self.count <= MOST_PATIENCE

    def see(self, value: float, peers: float, tolerance: float, is_right: bool = False) -> None:
        """A repeat is contradicted if the peers have moved by more than the tolerance, and away from it."""
        self.count += value == self.value
        if value != self.value:
            self.patience = min(max(self.patience, PATIENCE_GROWTH * self.contradictions), MOST_PATIENCE)
            self.value = value
            self.anchor = peers
            self.contradictions = 0
            self.is_first_spell = False
        elif (move := abs(peers - self.anchor)) > tolerance and not is_right:
            self.contradictions += FAR_MOVE if move > FAR_MOVE * tolerance else 1
        elif not self.is_stuck:
            self.contradictions = max(self.contradictions - FORGIVENESS, 0)
