"""The strategy protocol, and one module per strategy."""

from importlib import import_module

from tidy_lab.checks import check_choice

BUILT_IN = ("DBS", "OBS", "MBS", "RBS", "Bandit", "Calibrated", "CRH", "CATD", "Adaptive")


def built_in(name: str) -> type:
    """The package's own strategy of this name."""
    check_choice("The strategy", name, BUILT_IN)
    return getattr(import_module(f"{__name__}.{name.lower()}"), name)
