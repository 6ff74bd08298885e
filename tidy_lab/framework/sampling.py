"""Section 3.5 and Definition 14: whom to ask, within a budget."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from tidy_lab.framework.arrays import Floats, Ints

# Sums of costs such as 0.1 + 0.2 may pass the budget by this share, through rounding alone.
BUDGET_SLACK = 1 + 1e-9


@njit(cache=True)
def affordable(ranked: Ints, costs: Floats, budget: float) -> Ints:
    """Go down a ranking of sources and take each one that still fits the budget. `costs` is by source number."""
    chosen, n_chosen, left = np.empty(len(ranked), dtype=np.int64), 0, budget * BUDGET_SLACK
    for source in ranked:
        if costs[source] <= left:
            left -= costs[source]
            chosen[n_chosen] = source
            n_chosen += 1
    return chosen[:n_chosen].copy()


def best_first(scores: Floats, rng: np.random.Generator) -> Ints:
    """Positions from the highest score to the lowest, with ties in random order."""
    shuffled = rng.permutation(len(scores))
    return shuffled[(-scores[shuffled]).argsort(kind="stable")]


def allocate(
    sizes: ArrayLike, trust: ArrayLike, budget: int, rng: np.random.Generator, weights: ArrayLike | None = None
) -> Ints:
    """How many sources to ask in each group.

    Strategy I, when the budget covers every group: Equation 6, rounded by largest remainders to at least one source
    and at most the whole group. Strategy II, otherwise: one from each of the most trusted groups.
    `weights` replaces the sizes in Equation 6, for optimum allocation.
    """
    sizes = np.asarray(sizes, dtype=np.int64)
    weights = np.asarray(sizes if weights is None else weights, dtype=float)
    return _allocate(sizes, weights, np.asarray(trust, dtype=float), budget, rng.random(len(sizes)))


def optimum_weights(trust: Floats, spread: Floats, cost: Floats) -> Floats:
    """Neyman's allocation with costs. Equation 8 weighs a group by its trust, so trust takes the place of size."""
    return trust * spread / np.sqrt(cost)


def sample_groups(groups: ArrayLike, quotas: ArrayLike, rng: np.random.Generator) -> Ints:
    """The positions of a random sample with `quotas[g]` members of each group g."""
    groups, quotas = np.asarray(groups, dtype=np.int64), np.asarray(quotas, dtype=np.int64)
    if groups.min() < 0 or groups.max() >= len(quotas):
        raise ValueError("Give one quota for each group, and number the groups from 0.")
    ranking = rank_by_quota(rng.permutation(len(groups)), groups, quotas, np.arange(len(quotas)))
    return ranking[: np.minimum(quotas, np.bincount(groups, minlength=len(quotas))).sum()]


@njit(cache=True)
def rank_by_quota(candidates: Ints, groups: Ints, quotas: Ints, group_order: Ints) -> Ints:
    """Reorder candidates: one of each group that has a quota, then the rest of the quotas, then everyone else.

    With equal costs the budget ends exactly where the quotas do. With unequal ones, this order decides who is left out.
    """
    seen = np.zeros(len(quotas), dtype=np.int64)
    leaders = np.full(len(quotas), -1)
    tiers = np.empty(len(candidates), dtype=np.int64)
    for index, candidate in enumerate(candidates):
        group = groups[candidate]
        tiers[index] = 2 if seen[group] >= quotas[group] else min(seen[group], 1)
        if tiers[index] == 0:
            leaders[group] = candidate
        seen[group] += 1
    leaders = leaders[group_order]
    return np.concatenate((leaders[leaders >= 0], candidates[tiers == 1], candidates[tiers == 2]))


@njit(cache=True)
def _allocate(sizes: Ints, weights: Floats, trust: Floats, budget: int, luck: Floats) -> Ints:
    occupied = sizes > 0
    tie_breakers = luck * 1e-9
    if budget < occupied.sum():
        quotas = np.zeros(len(sizes), dtype=np.int64)
        for _ in range(budget):
            quotas[np.where(occupied & (quotas == 0), trust + tie_breakers, -np.inf).argmax()] = 1
        return quotas
    if budget >= sizes.sum():
        return sizes.copy()
    shares = weights * occupied * budget / (weights * occupied).sum() + tie_breakers
    quotas = np.minimum(np.maximum(shares.astype(np.int64), 1), sizes)
    while quotas.sum() < budget:
        quotas[np.where(quotas < sizes, shares - quotas, -np.inf).argmax()] += 1
    while quotas.sum() > budget:
        quotas[np.where(quotas > 1, shares - quotas, np.inf).argmin()] -= 1
    return quotas
