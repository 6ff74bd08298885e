"""One look for every figure, and one colour-blind-safe colour per strategy."""

from collections.abc import Iterable
from itertools import cycle

import matplotlib as mpl
import seaborn as sns

# Okabe and Ito's palette, then Tol's muted one.
STRATEGY_COLOURS = {
    "DBS": "#0072B2",
    "OBS": "#E69F00",
    "MBS": "#CC79A7",
    "RBS": "#7F7F7F",
    "Bandit": "#56B4E9",
    "Adaptive": "#009E73",
}
STRATEGY_MARKERS = dict(zip(STRATEGY_COLOURS, "osD^vP"))
OTHER_COLOURS = ["#D55E00", "#332288", "#882255", "#999933", "#44AA99", "#AA4499", "#117733", "#CC6677"]
GROUP_COLOURS = ["#4477AA", "#EE6677", "#228833", "#CCBB44", "#66CCEE", "#AA3377", "#EE7733", "#332288"]


def use_theme() -> None:
    """Apply the course's look to the figures that follow."""
    sns.set_theme(style="ticks", palette=GROUP_COLOURS, font_scale=0.9)
    mpl.rcParams.update(
        {
            "axes.spines.right": False,
            "axes.spines.top": False,
            "figure.constrained_layout.use": True,
            "figure.dpi": 90,
            "figure.figsize": (7.5, 3.6),
            "legend.frameon": False,
        }
    )


def strategy_colours(labels: Iterable[str]) -> dict[str, str]:
    """A seaborn palette: the built-in strategies keep their colours, and other labels take the spare ones."""
    spare = cycle(OTHER_COLOURS)
    return {label: STRATEGY_COLOURS.get(label) or next(spare) for label in dict.fromkeys(labels)}


def strategy_markers(labels: Iterable[str]) -> dict[str, str]:
    """Likewise for the markers, which tell the strategies apart in print."""
    spare = cycle("X<>*hp")
    return {label: STRATEGY_MARKERS.get(label) or next(spare) for label in dict.fromkeys(labels)}
