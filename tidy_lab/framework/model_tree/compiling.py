"""How the tree's loops are compiled."""

from numba import njit

# The loops allocate nothing: their callers pass in the room they need. So numba's reference counting (`_nrt`) can be
# off, which would otherwise cost more than the arithmetic in small nodes. numba's cache watches one file per function,
# so compiled functions call only those in their own file.
compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"}, forceinline=True, _nrt=False)
