"""How DBS samples and fuses by group."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from tidy_lab.framework.arrays import Ints
from tidy_lab.framework.evidence import group_means
from tidy_lab.framework.fusion import fuse_groups, group_estimates
from tidy_lab.framework.sampling import BUDGET_SLACK, allocate, best_first, optimum_weights, rank_by_quota
from tidy_lab.strategies.dbs.model import DiversityModel
from tidy_lab.strategies.dbs.settings import Settings
from tidy_lab.strategies.protocol import Context, Reports, Strategy


@dataclass(repr=False, eq=False)
class DBS(Settings, Strategy):
    """Diversity-based sampling, the paper's TIDY₀ (section 3): spread the budget over groups, and fuse by group trust.

    Parameters
    ----------
    psi : float
        ψ: groups merge while their similarity is at least this.
    interval : int
        L: the rounds between revisions of the groups. Before the first, there is one group.
    agreement_threshold, trust_threshold : float, optional
        δ_agr and δ_tru. By default, the lower quartile of the item's differences, or errors, so far.
    newcomer_trust : {"group", "flat"}
        A source without a record takes its group's trust, or 0.5 as in Equation 4 as printed.
    training_pairs : {"observed", "all"}
        The tree trains on the pairs with evidence, or also on the others, at an agreement of 0.5.
    linkage : {"average", "single", "complete"}
        The similarity of two groups is the mean, the highest or the lowest between their members.
    pick : {"random", "trusted"}
        Who is asked within a group.
    revision : {"interval", "evidence"}
        With "evidence", it revises when the evidence has doubled or half of the clustered sources have left. It drops
        the old evidence when a CUSUM chart finds that the groups no longer fit, or that reliable reports are rarer.
    allocation : {"proportional", "optimum"}
        A group's share of the budget follows its size, or its trust × its spread / √cost.
    per_query : bool
        Keep a metric, groups and trust for each type of query. `interval` then counts the rounds of that type.
    max_clustered : int or None
        Above this many sources, cluster a random sample and place the rest as newcomers. It is also the most reports
        of one round that are compared. None lifts the bound.
    max_training_rows : int or None
        The tree trains on this many of the newest rows. None lifts the bound.

    Examples
    --------
    >>> run = tl.replay(tl.weather_station(), tl.DBS(psi=0.4, interval=20), budget=5)
    >>> run.strategy.model().revised_after
    [20, 40, 60]
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        self.models: dict[Any, DiversityModel] = {}

    def model(self, query: Any = None) -> DiversityModel:
        """What has been learnt: one model or, with `per_query`, one for each type of query.

        Parameters
        ----------
        query : optional
            The type of query.
        """
        key = query if self.per_query else None
        if key not in self.models:
            self.models[key] = DiversityModel(
                Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})
            )
        return self.models[key]

    def begin_round(self, context: Context) -> None:
        current = self.model(context.query)
        for model in self.models.values():
            model.welcome(context)
        current.refresh_trust(context)

    def select(self, context: Context) -> Ints:
        model = self.model(context.query)
        groups = model.groups[context.available]
        if self.pick == "trusted":
            candidates = best_first(model.records.trust[context.available], context.rng)
        else:
            candidates = context.rng.permutation(len(groups))
        ranking = rank_by_quota(candidates, groups, self._quotas(context, groups), model.group_trust)
        return context.affordable(context.available[ranking])

    def fuse(self, context: Context, reports: Reports) -> float:
        model = self.model(context.query)
        groups = model.groups_of(context, reports.sources)
        estimates = group_estimates(reports.values, groups, model.n_groups)
        return fuse_groups(estimates, model.group_trust)

    def end_round(self, context: Context, reports: Reports) -> None:
        self.model(context.query).observe(context, reports)

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        self.model(context.query).learn(context, reports, truth)

    def _quotas(self, context: Context, groups: Ints) -> Ints:
        """Equation 6 counts sources, so money is turned into the number of them that it buys on average."""
        model = self.model(context.query)
        costs = context.costs[context.available]
        sizes = np.bincount(groups, minlength=model.n_groups)
        weights = None
        mean_cost = costs.sum() / len(costs)
        if self.allocation == "optimum":
            group_costs = group_means(costs, groups, np.ones(model.n_groups))
            weights = optimum_weights(model.group_trust, model.group_spread(context), group_costs) * (sizes > 0)
            mean_cost = weights @ group_costs / weights.sum()
        count = int(min(max(context.budget * BUDGET_SLACK / mean_cost, 1), len(costs)))
        return allocate(sizes, model.group_trust, count, context.rng, weights)
