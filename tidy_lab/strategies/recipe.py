"""A strategy remembers how it was made, so that a sweep can vary it and a monitor can save it."""

import copy
import inspect
from typing import Any, Self

from tidy_lab.checks import check_names


class Recipe:
    _arguments: tuple[tuple[Any, ...], dict[str, Any]]
    _has_played = False

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        if kwargs and not any(p.kind is p.VAR_KEYWORD for p in _signature(cls).parameters.values()):
            check_names(cls.__name__, kwargs, cls.parameter_names())
        strategy = super().__new__(cls)
        strategy._arguments = (args, kwargs)
        return strategy

    @classmethod
    def parameter_names(cls) -> list[str]:
        """The names of the constructor's parameters."""
        return [p.name for p in _signature(cls).parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]

    def sweepable(self) -> list[str]:
        """The names that `with_parameters` takes, and that `sweep` can therefore vary."""
        return self.parameter_names()

    def parameters(self) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        positional, named = self._arguments
        bound = _signature(type(self)).bind(*positional, **named)
        bound.apply_defaults()
        given = {name: bound.arguments[name] for name in self.parameter_names()} | named
        return {name: vars(self).get(name, value) for name, value in given.items()}

    def with_parameters(self, **changes: Any) -> Self:
        """A new strategy like this one, but for the changes.

        Parameters
        ----------
        **changes
            Arguments of the constructor.
        """
        return type(self)(**(self.parameters() | changes))

    def working_copy(self) -> Self:
        """The copy for one run. What a strategy learnt in another run, about other source numbers, is left behind."""
        working = copy.deepcopy(self.with_parameters() if self._has_played else self)
        working._has_played = True
        return working

    def __repr__(self) -> str:
        defaults = {name: p.default for name, p in _signature(type(self)).parameters.items()}
        changed = [f"{name}={v!r}" for name, v in self.parameters().items() if repr(v) != repr(defaults.get(name))]
        return f"{type(self).__name__}({', '.join(changed)})"


def _signature(cls: type[Recipe]) -> inspect.Signature:
    """The constructor's, without `self`."""
    return inspect.Signature(list(inspect.signature(cls.__init__).parameters.values())[1:])
