"""How the tree's loops are compiled."""

from typing import Any

from numba import njit

# The loops allocate nothing: their callers pass in the room they need. So numba's reference counting (`_nrt`) can be
# off, which would otherwise cost more than the arithmetic in small nodes. numba's cache watches one file per function,
# so compiled functions call only those in their own file.
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "forceinline": True, "_nrt": False}
compiled = njit(fastmath=False, **_OPTIONS)
compiled_with_fma = njit(fastmath={"contract"}, **_OPTIONS)  # a·b + c may be one instruction, rounded once.
