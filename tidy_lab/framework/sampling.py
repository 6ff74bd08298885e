"""Section 3.5 and Definition 14: whom to ask, within a budget."""

import numpy as np
from numpy.typing import ArrayLike

from tidy_lab.framework.arrays import Floats, Ints

BUDGET_SLACK = 1 + 1e-9  # sums of costs such as 0.1 + 0.2 may pass the budget through rounding alone
TIE_BREAKER = 1e-9  # small enough to reorder nothing but ties


def affordable(ranked: Ints, costs: Floats, budget: float) -> Ints:
    """Definition 14: go down a ranking of sources, and take each one that still fits the budget.

    Parameters
    ----------
    ranked : ndarray of int
        Source numbers, the most wanted first.
    costs : ndarray
        The cost of a query, by source number.
    budget : float
        The most that may be spent.

    Examples
    --------
    >>> tl.framework.affordable(np.array([0, 1, 2]), costs=np.array([1, 5, 2]), budget=3)
    array([0, 2])
    """
    prices = costs[ranked]
    left = budget * BUDGET_SLACK
    spent = prices.cumsum()
    n_taken = spent.searchsorted(left, side="right")
    left -= spent[n_taken - 1] if n_taken else 0
    taken = ranked[:n_taken]
    still_fitting = ranked[n_taken:][prices[n_taken:] <= left]
    for source in still_fitting.tolist():
        if costs[source] <= left:
            left -= costs[source]
            taken = np.append(taken, source)
    return taken


def best_first(scores: Floats, rng: np.random.Generator) -> Ints:
    """Positions from the highest score to the lowest, with ties in random order."""
    shuffled = rng.permutation(len(scores))
    return shuffled[(-scores[shuffled]).argsort(kind="stable")]


def allocate(
    sizes: ArrayLike, trust: ArrayLike, budget: int, rng: np.random.Generator, weights: ArrayLike | None = None
) -> Ints:
    """Equation 6: how many sources to ask in each group.

    When the budget Φ covers every group (Strategy I), a group G gets ``|G| × Φ / |N|`` queries, rounded, and at least
    one. Otherwise (Strategy II), the most trusted groups get one query each.

    Parameters
    ----------
    sizes, trust : array_like
        Each group's number of members, and its trust.
    budget : int
        How many sources may be asked.
    rng : numpy.random.Generator
        Breaks ties.
    weights : array_like, optional
        Takes the place of the sizes in Equation 6, for optimum allocation.

    Examples
    --------
    >>> tl.framework.allocate([60, 30, 10], trust=[0.1, 0.9, 0.5], budget=10, rng=np.random.default_rng(0))
    array([6, 3, 1])
    """
    sizes = np.asarray(sizes, dtype=np.int64)
    luck = rng.random(len(sizes)) * TIE_BREAKER
    if budget < np.count_nonzero(sizes):
        return _one_from_the_most_trusted(sizes, np.asarray(trust) + luck, budget)
    if budget >= sizes.sum():
        return sizes.copy()
    weights = sizes if weights is None else np.asarray(weights) * (sizes > 0)
    shares = weights * budget / weights.sum()  # Equation 6
    return _largest_remainders(shares + luck, sizes, budget)


def optimum_weights(trust: Floats, spread: Floats, cost: Floats) -> Floats:
    """Neyman's allocation with costs. Equation 8 weighs a group by its trust, so trust takes the place of size."""
    return trust * spread / np.sqrt(cost)


def rank_by_quota(candidates: Ints, groups: Ints, quotas: Ints, trust: Floats) -> Ints:
    """Reorder candidates: one of each group with a quota, by group trust, then the rest of the quotas, then the others.

    With equal costs the budget ends exactly where the quotas do. With unequal ones, this order decides who is left out.
    """
    groups = groups[candidates]
    place = _place_in_group(groups)
    in_quota = place < quotas[groups]
    leads = in_quota & (place == 0)
    group_rank = (-trust).argsort().argsort()
    leaders = candidates[leads][group_rank[groups[leads]].argsort()]
    return np.concatenate([leaders, candidates[in_quota ^ leads], candidates[~in_quota]])


def _place_in_group(groups: Ints) -> Ints:
    """For each entry, how many of its group come before it."""
    order = groups.argsort(kind="stable")
    in_order = groups[order]
    place = np.empty_like(order)
    place[order] = np.arange(len(groups)) - in_order.searchsorted(in_order)
    return place


def _one_from_the_most_trusted(sizes: Ints, trust: Floats, budget: int) -> Ints:
    ranking = np.where(sizes > 0, -trust, np.inf).argsort(kind="stable")
    quotas = np.zeros_like(sizes)
    quotas[ranking[:budget]] = 1
    return quotas


def _largest_remainders(shares: Floats, sizes: Ints, budget: int) -> Ints:
    """Round shares to whole numbers that add up to the budget: at least one source, and at most the whole group."""
    quotas = np.minimum(np.maximum(shares.astype(np.int64), 1), sizes)
    spare = budget - quotas.sum()
    for _ in range(spare):
        quotas[np.where(quotas < sizes, shares - quotas, -np.inf).argmax()] += 1
    for _ in range(-spare):
        quotas[np.where(quotas > 1, shares - quotas, np.inf).argmin()] -= 1
    return quotas
