"""One look for every figure, and one colour-blind-safe colour per strategy."""

from collections.abc import Iterable
from itertools import cycle

from matplotlib import rcsetup, style

# Okabe and Ito's palette, then Tol's muted one.
STRATEGY_COLOURS = {
    "DBS": "#0072B2",
    "OBS": "#E69F00",
    "MBS": "#CC79A7",
    "RBS": "#7F7F7F",
    "Bandit": "#56B4E9",
    "Adaptive": "#009E73",
    "Calibrated": "#332288",
    "CRH": "#882255",
    "CATD": "#999933",
}
STRATEGY_MARKERS = dict(zip(STRATEGY_COLOURS, "osD^vPd<>"))
OTHER_COLOURS = ["#D55E00", "#44AA99", "#AA4499", "#117733", "#CC6677", "#000000", "#DDCC77", "#661100"]
GROUP_COLOURS = ["#4477AA", "#EE6677", "#228833", "#CCBB44", "#66CCEE", "#AA3377", "#EE7733", "#332288"]
STYLE = {
    "axes.axisbelow": True,
    "axes.prop_cycle": rcsetup.cycler(color=GROUP_COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "figure.constrained_layout.use": True,
    "figure.dpi": 90,
    "figure.figsize": (7.5, 3.6),
    "font.size": 10.5,
    "legend.fontsize": 10,
    "legend.frameon": False,
    "patch.edgecolor": "white",
    "patch.force_edgecolor": True,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
}


def use_theme() -> None:
    """Apply the course's look to the figures that follow.

    Examples
    --------
    >>> tl.views.use_theme()
    """
    style.use(STYLE)


def strategy_colours(labels: Iterable[str]) -> dict[str, str]:
    """A colour for each label: the built-in strategies keep their own, and other labels take the spare ones.

    Parameters
    ----------
    labels : iterable of str
        The strategies' labels. They may repeat, as in a column of results.

    Examples
    --------
    >>> tl.views.strategy_colours(["DBS", "Mine"])
    {'DBS': '#0072B2', 'Mine': '#D55E00'}
    """
    spare = cycle(OTHER_COLOURS)
    return {label: STRATEGY_COLOURS.get(label) or next(spare) for label in dict.fromkeys(labels)}


def strategy_markers(labels: Iterable[str]) -> dict[str, str]:
    """Likewise for the markers, which tell the strategies apart in print."""
    spare = cycle("X*hp8H")
    return {label: STRATEGY_MARKERS.get(label) or next(spare) for label in dict.fromkeys(labels)}
