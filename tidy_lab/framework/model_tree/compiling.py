"""How the tree's loops are compiled.

A compiled loop takes plain arrays and numbers, so no Python code runs where an interrupt could break it. It calls only
functions of its own file, because numba's cache would not notice an edit to another.
"""

from collections.abc import Callable
from inspect import signature
from typing import Annotated, Any

from numba import boolean, float64, int64, njit, uint32
from numba.extending import register_jitable

from tidy_lab.framework.arrays import Bools, Floats, Ints

Count = Annotated[int, int64]
Number = Annotated[float, float64]
Flags = Annotated[Bools, boolean[::1]]
FlagTable = Annotated[Bools, boolean[:, ::1]]
Counts = Annotated[Ints, int64[::1]]
Places = Annotated[Ints, uint32[::1]]  # An unsigned index spares numba the test for a negative one.
PlaceTable = Annotated[Ints, uint32[:, ::1]]
Vector = Annotated[Floats, float64[::1]]
Table = Annotated[Floats, float64[:, ::1]]
Tables = Annotated[Floats, float64[:, :, ::1]]
# What a loop only reads may be read-only, as the arrays of a DataFrame or of a saved tree can be.
GivenPlaces = Annotated[Ints, uint32[::1].copy(readonly=True)]
GivenVector = Annotated[Floats, float64[::1].copy(readonly=True)]
GivenTable = Annotated[Floats, float64[:, ::1].copy(readonly=True)]

# The loops allocate nothing: their callers pass in the room they need. So numba's reference counting (`_nrt`) can be
# off, which would otherwise cost more than the arithmetic in small nodes.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

helper = register_jitable(fastmath=False, forceinline=True, **_OPTIONS)
helper_with_fma = register_jitable(fastmath={"contract"}, forceinline=True, **_OPTIONS)  # a·b + c is rounded once.


def compiled(loop: Callable[..., Any]) -> Callable[..., Any]:
    """Compile the loop now, for the types that it is annotated with, and keep the result on disk if there is room."""
    types = tuple(parameter.annotation.__metadata__[0] for parameter in signature(loop).parameters.values())
    try:
        dispatcher = njit(loop, cache=True, nogil=True, **_OPTIONS)
    except RuntimeError:  # No folder can be written.
        dispatcher = njit(loop, nogil=True, **_OPTIONS)
    dispatcher.compile(types)
    dispatcher.disable_compile()
    return dispatcher
