"""Recipes for simulated worlds: the paper's two, and harder ones."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from tidy_lab.checks import check_choice, check_count, check_names, check_number

MOST_REPORTS = 50_000_000

_NOISY = {"share": 0.0, "layout": "equal", "honest_reliability": 1.0, "conformity": 0.0, "churn": 0.0, "noise": 0.5}
_UNEVEN = _NOISY | {"noise_spread": 0.5, "bias": 0.3}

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
}


@dataclass(frozen=True, repr=False)
class Scenario:
    """A world, from which each seed draws a panel. The defaults are the paper's (Tables 3 and 4, section 4.1)."""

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

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        check_names("Scenario", kwargs, cls.parameter_names())
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for name in ("share", "churn", "conformity", "honest_reliability", "malicious_reliability"):
            check_number(name, getattr(self, name), 0, 1)
        for name in ("experts", "missing", "smoothness"):
            check_number(name, getattr(self, name), 0, 1)
        for name in ("noise", "feature_range", "informative_sd", "uninformative_sd", "truth_sd", "lie_spread"):
            check_number(name, getattr(self, name))
        for name in ("bias", "drift", "noise_spread", "shared_noise"):
            check_number(name, getattr(self, name))
        for name in ("lie", "truth_mean"):
            check_number(name, getattr(self, name), -1e12, 1e12)
        for name in ("season", "cost_ratio"):
            check_number(name, getattr(self, name), low=1)
        for name in ("n_sources", "rounds", "topics", "truth_batch"):
            check_count(name, getattr(self, name))
        for name in ("settling_rounds", "sleep"):
            check_count(name, getattr(self, name), low=0)
        if self.tail is not None:
            check_number("tail", self.tail, low=0.5)
        if self.truth_delay is not None:
            check_count("truth_delay", self.truth_delay, low=0)
        check_choice("layout", self.layout, ["profiles", "equal", "scattered", "dependent"])
        check_choice("features", self.features, ["profile", "imitated", "useless"])
        check_choice("two_sided", self.two_sided, [False, True])
        if self.n_sources * self.rounds > MOST_REPORTS:
            raise ValueError(
                f"n_sources × rounds must be at most {MOST_REPORTS:,}, not {self.n_sources * self.rounds:,}."
            )

    @classmethod
    def malicious(cls, share: float, **changes: Any) -> Self:
        """Section 4.2.1: this share of the sources usually reports one unit too much."""
        return cls.named("malicious", share=share, **changes)

    @classmethod
    def dependent(cls, share: float, **changes: Any) -> Self:
        """Section 4.2.2: nobody lies and everyone is noisy, but this share of the sources repeats one report."""
        return cls.named("dependent", share=share, **changes)

    @classmethod
    def named(cls, name: str, **changes: Any) -> Self:
        """One of the worlds in `Scenario.names()`."""
        check_choice("The world's name", name, WORLDS)
        return cls(**(WORLDS[name] | changes))

    @staticmethod
    def names() -> list[str]:
        return list(WORLDS)

    @classmethod
    def parameter_names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    def with_parameters(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def __repr__(self) -> str:
        changed = [f"{f.name}={getattr(self, f.name)!r}" for f in fields(self) if getattr(self, f.name) != f.default]
        return f"Scenario({', '.join(changed)})"
