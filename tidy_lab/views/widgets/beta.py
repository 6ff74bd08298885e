"""Equations 3 and 4: how evidence shapes a Beta opinion."""

import numpy as np
from scipy.special import betaincinv

from tidy_lab.framework.evidence import beta_mean
from tidy_lab.views.theme import GROUP_COLOURS
from tidy_lab.views.widgets.base import FigureWidget, row, slider

CHANCES = np.linspace(0.001, 0.999, 400)
MOST_REPORTS = 60
PRIOR_WEIGHT = 2
MIDDLE_90 = [0.05, 0.95]


class BetaEvidence(FigureWidget):
    """Sliders for the good and bad reports and for the prior's mean, over the opinion that they give.

    Parameters
    ----------
    good, bad : int
        The numbers of reports at which the sliders start.
    prior : float, default 0.5
        The trust in a source of which nothing is known.

    Examples
    --------
    >>> tl.views.BetaEvidence(good=1, bad=0).caption.get_text()
    'trust 0.667; 90% sure of 0.22 to 0.97'
    """

    def __init__(self, good: int = 3, bad: int = 1, prior: float = 0.5):
        super().__init__((7.5, 3.2))
        self.good = slider("good reports", good, 0, max(good, MOST_REPORTS))
        self.bad = slider("bad reports", bad, 0, max(bad, MOST_REPORTS))
        self.prior = slider("prior mean", prior, 0.05, 0.95, 0.05)
        ax = self.figure.subplots()
        colour = GROUP_COLOURS[0]
        ax.set(xlim=(0, 1), ylim=(0, 1.05), xlabel="chance that a report is good", ylabel="belief (peak = 1)")
        (self._band,) = ax.fill([0], [0], color=colour, alpha=0.25, linewidth=0, label="middle 90%")
        (self._curve,) = ax.plot([], [], color=colour)
        self._mean = ax.axvline(0, color="black", label="trust: the mean")
        self._share = ax.axvline(0, color=GROUP_COLOURS[1], linestyle=":", linewidth=2, label="plain share")
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
        self.caption = ax.set_title(" ", loc="left")
        self._move_only(self._band, self._curve, self._mean, self._share, self.caption)
        controls = (self.good, self.bad, self.prior)
        self._assemble(row(*controls), watch=controls)

    def _draw(self) -> None:
        good = self.good.value
        bad = self.bad.value
        prior = self.prior.value
        alpha = good + PRIOR_WEIGHT * prior
        beta = bad + PRIOR_WEIGHT * (1 - prior)
        log_belief = (alpha - 1) * np.log(CHANCES) + (beta - 1) * np.log(1 - CHANCES)
        belief = np.exp(log_belief - log_belief.max())
        low, high = betaincinv(alpha, beta, MIDDLE_90)
        inside = np.linspace(low, high, len(CHANCES))
        self._band.set_xy([(low, 0), *zip(inside, np.interp(inside, CHANCES, belief)), (high, 0)])
        self._curve.set_data(CHANCES, belief)
        trust = beta_mean(good, bad, prior)
        self._mean.set_xdata([trust, trust])
        self._share.set_xdata([good / (good + bad) if good + bad else np.nan] * 2)
        self.caption.set_text(f"trust {trust:.3f}; 90% sure of {low:.2f} to {high:.2f}")
