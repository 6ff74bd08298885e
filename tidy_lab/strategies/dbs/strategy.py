"""DBS: its parameters, and how it samples and fuses by group."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tidy_lab.checks import check_choice, check_count, check_number
from tidy_lab.framework.arrays import Ints
from tidy_lab.framework.diversity import LINKAGES
from tidy_lab.framework.evidence import group_means
from tidy_lab.framework.fusion import fuse_groups, group_estimates
from tidy_lab.framework.sampling import BUDGET_SLACK, allocate, best_first, optimum_weights, rank_by_quota
from tidy_lab.strategies.dbs.model import DiversityModel
from tidy_lab.strategies.protocol import Context, Reports, Strategy


@dataclass(repr=False, eq=False)
class DBS(Strategy):
    """Diversity-based sampling, the paper's TIDY₀ (section 3): spread the budget over groups, and fuse by group trust.

    docs/strategies.md explains each parameter. A threshold of None is learnt from the reports.
    """

    psi: float = 0.4
    interval: int = 30
    agreement_threshold: float | None = None
    trust_threshold: float | None = None
    # Points that the paper leaves open.
    newcomer_trust: str = "group"
    training_pairs: str = "observed"
    linkage: str = "average"
    pick: str = "random"
    # The paper's future work.
    revision: str = "interval"
    allocation: str = "proportional"
    per_query: bool = False
    # Bounds for large populations and long runs. None lifts them.
    max_clustered: int | None = 300
    max_training_rows: int | None = 15_000

    def __post_init__(self) -> None:
        check_number("psi", self.psi, 0, 1)
        check_count("interval", self.interval)
        for name in ("agreement_threshold", "trust_threshold"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name))
        for name in ("max_clustered", "max_training_rows"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), low=2)
        check_choice("newcomer_trust", self.newcomer_trust, ["group", "flat"])
        check_choice("training_pairs", self.training_pairs, ["observed", "all"])
        check_choice("linkage", self.linkage, LINKAGES)
        check_choice("pick", self.pick, ["random", "trusted"])
        check_choice("revision", self.revision, ["interval", "evidence"])
        check_choice("allocation", self.allocation, ["proportional", "optimum"])
        check_choice("per_query", self.per_query, [False, True])
        self.models: dict[Any, DiversityModel] = {}

    def model(self, query: Any = None) -> DiversityModel:
        """What has been learnt: one model or, with `per_query`, one for each type of query."""
        key = query if self.per_query else None
        if key not in self.models:
            self.models[key] = DiversityModel(self)
        return self.models[key]

    def begin_round(self, context: Context) -> None:
        current = self.model(context.query)
        for model in self.models.values():
            model.welcome(context)
        current.refresh_trust(context)

    def select(self, context: Context) -> Ints:
        model, available, rng = self.model(context.query), context.available, context.rng
        groups = model.groups[available]
        if self.pick == "trusted":
            candidates = best_first(model.records.trust[available], rng)
        else:
            candidates = rng.permutation(len(available))
        ranking = rank_by_quota(candidates, groups, self._quotas(context, groups), (-model.group_trust).argsort())
        return context.affordable(available[ranking])

    def fuse(self, context: Context, reports: Reports) -> float:
        model = self.model(context.query)
        groups = model.groups_of(context, reports.sources)
        return fuse_groups(group_estimates(reports.values, groups, model.n_groups), model.group_trust)

    def end_round(self, context: Context, reports: Reports) -> None:
        self.model(context.query).observe(context, reports)

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        self.model(context.query).learn(reports, truth)

    def _quotas(self, context: Context, groups: Ints) -> Ints:
        """Equation 6 counts sources, so money is turned into the number of them that it buys on average."""
        model, costs = self.model(context.query), context.costs[context.available]
        sizes = np.bincount(groups, minlength=model.n_groups)
        weights, mean_cost = None, costs.sum() / len(costs)
        if self.allocation == "optimum":
            group_costs = group_means(costs, groups, np.ones(model.n_groups))
            weights = optimum_weights(model.group_trust, model.group_spread(context), group_costs) * (sizes > 0)
            mean_cost = weights @ group_costs / weights.sum()
        count = int(min(max(context.budget * BUDGET_SLACK / mean_cost, 1), len(costs)))
        return allocate(sizes, model.group_trust, count, context.rng, weights)
