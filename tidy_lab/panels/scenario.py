"""Recipes for simulated worlds: the paper's two, and harder ones."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from tidy_lab.checks import check_choice, check_count, check_names, check_number, check_positive

MOST_REPORTS = 50_000_000

_NOISY = {"share": 0.0, "layout": "equal", "honest_reliability": 1.0, "conformity": 0.0, "churn": 0.0, "noise": 0.5}
_UNEVEN = _NOISY | {"noise_spread": 0.5, "bias": 0.3}
_DEPLOYED = _UNEVEN | {"n_sources": 30, "rounds": 150, "truth_until": 50}
_BREAKING = _DEPLOYED | {"faulty": 0.07, "fault_from": 61}

# Each named world, as its departures from the paper's malicious one. docs/worlds.md describes them.
WORLDS: dict[str, dict[str, Any]] = {
    "malicious": {},
    "dependent": {"layout": "dependent", "honest_reliability": 1.0, "conformity": 1.0, "noise": 0.5},
    "two_sided_lies": {"share": 0.7, "two_sided": True},
    "sleepers": {"share": 0.7, "sleep": 50, "rounds": 150, "churn": 0.02},
    "imitators": {"share": 0.7, "features": "imitated", "churn": 0.02},
    "useless_features": {"share": 0.7, "features": "useless", "churn": 0.02},
    "drifting_bias": _UNEVEN | {"drift": 0.08, "rounds": 200},
    "heavy_tails": _UNEVEN | {"tail": 1.5, "rounds": 200},
    "unequal_costs": _UNEVEN | {"cost_ratio": 16.0, "rounds": 200},
    "smooth_truth": _UNEVEN | {"smoothness": 0.998, "rounds": 200},
    "short_and_wide": _NOISY
    | {"n_sources": 150, "rounds": 80, "experts": 0.05, "noise": 1.0, "shared_noise": 0.1, "features": "useless"},
    "exact_or_wild": {"share": 0.4, "n_sources": 40, "rounds": 300, "churn": 0.0, "noise": 0.0, "features": "useless"}
    | {"honest_reliability": 0.92, "malicious_reliability": 0.55, "conformity": 0.5, "layout": "scattered"}
    | {"lie": 3.0, "lie_spread": 1.5, "two_sided": True, "truth_batch": 30},
    "seasonal_forecasts": _UNEVEN
    | {"n_sources": 40, "rounds": 300, "season": 4.0, "missing": 0.5, "shared_noise": 0.5, "features": "useless"}
    | {"truth_delay": 12, "truth_batch": 12},
    "no_truth": _UNEVEN | {"n_sources": 40, "tail": 3.0, "truth_delay": None},
    "shared_error": _NOISY
    | {"n_sources": 140, "rounds": 300, "missing": 0.92, "shared_noise": 0.5, "features": "useless"}
    | {"noise_spread": 0.1, "bias": 0.1, "truth_batch": 20},
    "unequal_groups": _NOISY
    | {"conformity": 0.0, "noise": 0.1, "noise_spread": 1.0, "bias": 0.1, "cost_ratio": 16.0, "churn": 0.02},
    "two_topics": {"share": 0.6, "topics": 2, "rounds": 200},
    "reference_ends": _DEPLOYED,
    "stuck_sources": _BREAKING | {"fault": "stuck"},
    "zeroed_sources": _BREAKING | {"fault": "zero"},
    "drifting_sources": _BREAKING | {"fault": "drift"},
    "proportional_errors": _UNEVEN
    | {"n_sources": 30, "rounds": 200, "noise": 1.5, "bias": 1.0}
    | {"proportional": True, "truth_sd": 20.0, "smoothness": 0.9},
    "many_items": _UNEVEN | {"n_sources": 30, "rounds": 70, "items": 4},
}


class _SuggestsNames:
    """Names the nearest parameter to a misspelt one. In `Scenario` itself, `__new__` would hide the signature."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        check_names("Scenario", kwargs, Scenario.parameter_names())
        return super().__new__(cls)


@dataclass(frozen=True, repr=False)
class Scenario(_SuggestsNames):
    """A world, from which each seed draws a panel.

    The defaults are the paper's malicious world (Tables 3 and 4, section 4.1). The parameters from `two_sided` on go
    beyond the paper, and are off by default. A bias, drift or noise level is half the profile's and half the source's.

    Parameters
    ----------
    share : float
        The share of malicious sources or, in the dependent layout, of dependent ones.
    n_sources, rounds : int
        How many sources there are at any time, and how many rounds.
    churn : float
        P_l: the chance, in each round, that a source leaves and a newcomer takes its place.
    settling_rounds : int
        The first rounds, in which nobody leaves.
    conformity : float
        P_c: the chance that a source repeats an earlier report of its profile.
    honest_reliability, malicious_reliability : float
        P_r: the chance that an honest source does not lie, and that a malicious one does not.
    lie, noise : float
        What a lie adds to the truth, and the standard deviation of every report.
    layout : {"profiles", "equal", "scattered", "dependent"}
        Three of the five profiles hold the malicious sources; or equal profiles fill with them one after another; or
        malice ignores profiles; or nobody is malicious, and the share is profile p3, which alone copies.
    feature_range : float
        A profile's mean features are uniform from 0 to this.
    informative_sd, uninformative_sd : float
        The spread within a profile of the features that Table 4 marks, and of the others.
    truth_mean, truth_sd : float
        The mean and the standard deviation of the truth.
    two_sided : bool
        Whether each lie takes a random sign.
    lie_spread : float
        The standard deviation of the logarithm of a lie's size.
    sleep : int
        The rounds before the malicious sources turn.
    topics : int
        The number of types of query. On each further one, the malicious profiles are drawn again.
    features : {"profile", "imitated", "useless"}
        Features show a source's profile; or the malicious show an honest profile; or all show a random one.
    bias, drift : float
        The standard deviation of the sources' offsets, and of the random step that an offset takes in each round.
    noise_spread : float
        The standard deviation of the logarithm of a source's noise.
    experts : float
        The share of sources with 0.15 times the noise.
    tail : float or None
        The degrees of freedom of Student's t for the noise. None is Gaussian.
    shared_noise : float
        The standard deviation of an error that all reports of a question share.
    season : float
        The noise swings between this factor and its inverse, every 52 rounds.
    missing : float
        The share of reports that never come.
    cost_ratio : float
        The dearest profile's cost over the cheapest's.
    smoothness : float
        The truth's correlation from one round to the next.
    truth_delay : int or None
        The further rounds that a truth takes to arrive. With None it never does, and serves only for scoring.
    truth_batch : int
        Truths arrive together, after this many rounds.
    truth_until : int or None
        The last round of the reference. Later truths serve only for scoring.
    faulty : float
        The share of sources that break. They are those that erred least until then, whom a strategy relies on.
    fault : {"stuck", "zero", "drift"}
        A broken source repeats one report, or reads 0, or drifts until the last round, to 20 times its former error.
    fault_from : int
        The round in which they break.
    proportional : bool
        Whether errors grow with the level, as those of counts do. The truth is then log-normal, with the median
        `truth_mean`, at which errors have their stated size. No report is negative.
    items : int
        The questions in each round. Each has its own truth.
    scale_ratio : float
        With several items, the largest one's scale over the smallest's.
    poor_share : float
        With several items, the chance that a source is poor at one: its errors there are five times as large.

    Examples
    --------
    >>> tl.Scenario(share=0.8, items=3)
    Scenario(share=0.8, items=3)
    """

    share: float = 0.5
    n_sources: int = 100
    rounds: int = 100
    churn: float = 0.1  # P_l
    settling_rounds: int = 30
    conformity: float = 0.8  # P_c
    honest_reliability: float = 0.9  # P_r
    malicious_reliability: float = 0.1
    lie: float = 1.0
    noise: float = 0.01
    layout: str = "profiles"
    feature_range: float = 10.0
    informative_sd: float = 0.01
    uninformative_sd: float = 1.0
    truth_mean: float = 15.0
    truth_sd: float = 5.0
    # Beyond the paper.
    two_sided: bool = False
    lie_spread: float = 0.0
    sleep: int = 0
    topics: int = 1
    features: str = "profile"
    bias: float = 0.0
    drift: float = 0.0
    noise_spread: float = 0.0
    experts: float = 0.0
    tail: float | None = None
    shared_noise: float = 0.0
    season: float = 1.0
    missing: float = 0.0
    cost_ratio: float = 1.0
    smoothness: float = 0.0
    truth_delay: int | None = 0
    truth_batch: int = 1
    truth_until: int | None = None
    faulty: float = 0.0
    fault: str = "stuck"
    fault_from: int = 51
    proportional: bool = False
    items: int = 1
    scale_ratio: float = 100.0
    poor_share: float = 0.3

    def __post_init__(self) -> None:
        for name in ("share", "churn", "conformity", "honest_reliability", "malicious_reliability"):
            check_number(name, getattr(self, name), 0, 1)
        for name in ("experts", "missing", "smoothness", "faulty", "poor_share"):
            check_number(name, getattr(self, name), 0, 1)
        for name in ("noise", "feature_range", "informative_sd", "uninformative_sd", "truth_sd", "lie_spread"):
            check_number(name, getattr(self, name))
        for name in ("bias", "drift", "noise_spread", "shared_noise"):
            check_number(name, getattr(self, name))
        for name in ("lie", "truth_mean"):
            check_number(name, getattr(self, name), -1e12, 1e12)
        for name in ("season", "cost_ratio", "scale_ratio"):
            check_number(name, getattr(self, name), low=1)
        for name in ("n_sources", "rounds", "topics", "truth_batch", "items"):
            check_count(name, getattr(self, name))
        for name in ("settling_rounds", "sleep"):
            check_count(name, getattr(self, name), low=0)
        if self.tail is not None:
            check_number("tail", self.tail, low=0.5)
        for name in ("truth_delay", "truth_until"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), low=0)
        check_count("fault_from", self.fault_from, low=2)
        check_choice("fault", self.fault, ["stuck", "zero", "drift"])
        check_choice("layout", self.layout, ["profiles", "equal", "scattered", "dependent"])
        check_choice("features", self.features, ["profile", "imitated", "useless"])
        check_choice("two_sided", self.two_sided, [False, True])
        check_choice("proportional", self.proportional, [False, True])
        if self.proportional:
            check_positive("With proportional errors, truth_mean", self.truth_mean)
        if (size := self.n_sources * self.rounds * self.items) > MOST_REPORTS:
            raise ValueError(f"n_sources × rounds × items must be at most {MOST_REPORTS:,}, not {size:,}.")

    @classmethod
    def malicious(cls, share: float, **changes: Any) -> Self:
        """Section 4.2.1: some of the sources usually report 1 too much.

        Parameters
        ----------
        share : float
            The share of malicious sources.
        **changes
            Other parameters of `Scenario`.

        Examples
        --------
        >>> tl.Scenario.malicious(0.8, rounds=200)
        Scenario(share=0.8, rounds=200)
        """
        return cls.named("malicious", share=share, **changes)

    @classmethod
    def dependent(cls, share: float, **changes: Any) -> Self:
        """Section 4.2.2: nobody lies and everyone is noisy, but some of the sources repeat one report.

        Parameters
        ----------
        share : float
            The share of dependent sources.
        **changes
            Other parameters of `Scenario`.

        Examples
        --------
        >>> tl.Scenario.dependent(0.8).conformity
        1.0
        """
        return cls.named("dependent", share=share, **changes)

    @classmethod
    def named(cls, name: str, **changes: Any) -> Self:
        """One of the named worlds.

        Parameters
        ----------
        name : str
            One of `Scenario.names()`.
        **changes
            Parameters to set otherwise.

        Examples
        --------
        >>> tl.Scenario.named("sleepers", sleep=80)
        Scenario(share=0.7, rounds=150, churn=0.02, sleep=80)
        """
        check_choice("The world's name", name, WORLDS)
        return cls(**(WORLDS[name] | changes))

    @staticmethod
    def names() -> list[str]:
        """The named worlds, the paper's two first.

        Examples
        --------
        >>> tl.Scenario.names()[:3]
        ['malicious', 'dependent', 'two_sided_lies']
        """
        return list(WORLDS)

    @classmethod
    def parameter_names(cls) -> list[str]:
        """What a `sweep` can vary.

        Examples
        --------
        >>> tl.Scenario.parameter_names()[:2]
        ['share', 'n_sources']
        """
        return [field.name for field in fields(cls)]

    def with_parameters(self, **changes: Any) -> Self:
        """A world like this one, but for some parameters.

        Parameters
        ----------
        **changes
            Their new values.

        Examples
        --------
        >>> tl.Scenario(share=0.8).with_parameters(rounds=50)
        Scenario(share=0.8, rounds=50)
        """
        return replace(self, **changes)

    @property
    def lowest_cost(self) -> float:
        """What a query of the cheapest profile costs.

        Examples
        --------
        >>> tl.Scenario.named("unequal_costs").lowest_cost
        0.25
        """
        return self.cost_ratio**-0.5

    @property
    def lies_one_way(self) -> bool:
        """Whether there are lies, and all have one sign.

        The lowest report, or the highest, then beats any honest method, so such a world belongs in no overall figure.

        Examples
        --------
        >>> [name for name in tl.Scenario.names() if tl.Scenario.named(name).lies_one_way]
        ['malicious', 'sleepers', 'imitators', 'useless_features', 'two_topics']
        """
        has_liars = self.share > 0 and self.layout != "dependent" and self.malicious_reliability < 1
        return (has_liars or self.honest_reliability < 1) and self.lie != 0 and not self.two_sided

    def __repr__(self) -> str:
        changed = [f"{f.name}={getattr(self, f.name)!r}" for f in fields(self) if getattr(self, f.name) != f.default]
        return f"Scenario({', '.join(changed)})"
