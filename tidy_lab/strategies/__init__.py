"""The strategy protocol, and one module per strategy."""

from importlib import import_module

from tidy_lab.checks import check_choice

__all__ = ["BUILT_IN", "built_in"]

BUILT_IN = ("DBS", "OBS", "MBS", "RBS", "Bandit", "Calibrated", "CRH", "CATD", "Adaptive")


def built_in(name: str) -> type:
    """The class of one of the package's own strategies.

    Parameters
    ----------
    name : str
        One of `BUILT_IN`.

    Examples
    --------
    >>> tl.strategies.built_in("OBS")(fusion="median")
    OBS(fusion='median')
    """
    check_choice("The strategy", name, BUILT_IN)
    return getattr(import_module(f"{__name__}.{name.lower()}"), name)
