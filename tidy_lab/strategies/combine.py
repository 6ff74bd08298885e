"""One strategy's selection with another's fusion."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.checks import check_names
from tidy_lab.strategies.protocol import Context, Reports, Strategy


class Combine(Strategy):
    """One strategy asks and another fuses, so that selection and fusion can be judged apart.

    Both see every report that is bought, and both learn. Each keeps its own estimate and notes, so the selector asks
    whom it would ask alone. `sweep` can vary either part, or a parameter of the parts by its name.

    Parameters
    ----------
    selector : Strategy
        Chooses whom to ask.
    fuser : Strategy
        Gives the estimate.

    Examples
    --------
    >>> tl.Combine(tl.DBS(), tl.RBS(fusion="median")).with_parameters(psi=0.6)
    Combine(selector=DBS(psi=0.6), fuser=RBS(fusion='median'))
    """

    def __init__(self, selector: Strategy, fuser: Strategy):
        for part in (selector, fuser):
            if not isinstance(part, Strategy):
                raise TypeError(f"Combine takes two strategies, as in Combine(tl.DBS(), tl.CRH()), not {part!r}.")
        self.selector = selector.working_copy()
        self.fuser = fuser.working_copy()
        self.heeds_health = selector.heeds_health or fuser.heeds_health

    def begin_round(self, context: Context) -> None:
        for role, part in self._parts().items():
            context.notes[role] = {"notes": {}, "estimate": np.nan}
            part.begin_round(_seen_by(role, context))

    def select(self, context: Context) -> ArrayLike:
        return self.selector.select(_seen_by("selector", context))

    def fuse(self, context: Context, reports: Reports) -> float:
        for role, part in self._parts().items():
            context.notes[role]["estimate"] = part.fuse(_seen_by(role, context), reports.copy())
        return context.notes["fuser"]["estimate"]

    def end_round(self, context: Context, reports: Reports) -> None:
        for role, part in self._parts().items():
            part.end_round(_seen_by(role, context), reports.copy())

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        for role, part in self._parts().items():
            part.learn(_seen_by(role, context), reports.copy(), truth)

    def sweepable(self) -> list[str]:
        """The two parts, and their own parameters."""
        return [*self._parts(), *self.selector.sweepable(), *self.fuser.sweepable()]

    def with_parameters(self, **changes: Any) -> Self:
        """A new combination like this one, but for the changes.

        Parameters
        ----------
        **changes
            A new `selector` or `fuser`, or a parameter, which goes to every part that has it.
        """
        check_names("Combine", changes, dict.fromkeys(self.sweepable()))
        parts = {role: changes.pop(role, part) for role, part in self._parts().items()}
        for role, part in parts.items():
            parts[role] = part.with_parameters(**{name: changes[name] for name in part.sweepable() if name in changes})
        return type(self)(**parts)

    def _parts(self) -> dict[str, Strategy]:
        return {"selector": self.selector, "fuser": self.fuser}


def _seen_by(role: str, context: Context) -> Context:
    return replace(context, **context.notes[role])
