"""Groups of sources that stray together. They need no threshold, no features and no truth."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import squareform
from scipy.special import betaln

from tidy_lab.framework.arrays import Floats, Ints
from tidy_lab.framework.diversity import link_sources
from tidy_lab.workbench.agreement import Agreement, correlate, deviations_from, deviations_from_consensus
from tidy_lab.workbench.explanation import Explanation, explain_agreement
from tidy_lab.workbench.readings import Readings, mean_of_known

ALONE = 0
FALSE_ALARM = 0.01
MOST_OUTSIDERS = 60
ENOUGH_ROUNDS = 20
MOST_QUESTIONS = 5_000
CLEAR_CUT = 0.95  # a share of the variance in agreement that a grouping describes
USEFUL = 0.2


@dataclass(frozen=True)
class Grouping:
    """Arrays are by source number."""

    groups: Ints  # from 1, the largest first, or ALONE
    merges: Floats
    agreement: Agreement
    errors: Agreement | None  # the same against the truth, if there is enough of it
    explanation: Explanation | None
    by_features: bool  # whether the merges follow the similarity that the features predict

    def shared_error(self, group: int) -> float:
        """The mean correlation within a group: of the errors if they are known, or else of the deviations."""
        members = np.flatnonzero(self.groups == group)
        against_truth, evidence = self.errors.between(members, members) if self.errors else (0, 0)
        return against_truth if evidence >= ENOUGH_ROUNDS else self.agreement.between(members, members)[0]


def find_groups(readings: Readings) -> Grouping:
    """Cluster the sources by the correlation of their deviations, and keep the clusters that chance cannot explain.

    Where those clusters are blurred and the features explain agreement, cluster what the features predict instead,
    as the paper does: such groups have a cause, and a new source can be placed in one.
    """
    features = readings.panel.features
    judged = readings.judged[-MOST_QUESTIONS:]
    readings = readings[-MOST_QUESTIONS:]
    errors = None
    if len(judged) >= ENOUGH_ROUNDS:
        errors = _correlate_items(judged, lambda item: deviations_from(item.truths, item.values))
    _, _, groups = _observed_groups(readings, np.ones(len(features)), errors)
    # A large group pulls the consensus toward itself, so look again with one vote for each group.
    votes = np.where(groups == ALONE, 1, 1 / np.bincount(groups)[groups])
    agreement, merges, groups = _observed_groups(readings, votes, errors)
    explanation = explain_agreement(features, agreement)
    if explanation and explanation.leading and _share_described(groups, agreement) < CLEAR_CUT:
        predicted = _link(explanation.predicted_similarity(features))
        # Sources with equal features merge in no telling order, so the test takes alternate ones.
        caused = _lasting_groups(predicted, lambda *halves: _share_an_error(_dealt(halves), agreement, errors))
        if _share_described(caused, agreement) >= USEFUL:
            return Grouping(caused, predicted, agreement, errors, explanation, by_features=True)
    return Grouping(groups, merges, agreement, errors, explanation, by_features=False)


def _correlate_items(readings: Readings, deviations_of: Callable[[Readings], Floats]) -> Agreement:
    """Each item's deviations are found on their own, and brought to one size."""
    deviations = np.empty(readings.values.shape)
    for _, rows in readings.by_item():
        found = deviations_of(readings[rows])
        deviations[rows] = found / (mean_of_known(np.abs(found).ravel()) or 1)
    return correlate(deviations)


def _observed_groups(readings: Readings, votes: Floats, errors: Agreement | None) -> tuple[Agreement, Floats, Ints]:
    agreement = _correlate_items(readings, lambda item: deviations_from_consensus(item.values, votes))
    merges = _link(squareform(agreement.correlation, checks=False))
    return agreement, merges, _lasting_groups(merges, lambda *halves: _share_an_error(halves, agreement, errors))


def _link(similarity: Floats) -> Floats:
    merges = link_sources(similarity.round(9))
    merges[:, 2] = np.minimum(merges[:, 2], 1)  # a negative correlation is no similarity
    return merges


def _dealt(halves: tuple[Ints, ...]) -> tuple[Ints, Ints]:
    members = np.concatenate(halves)
    return members[::2], members[1::2]


def _share_described(groups: Ints, agreement: Agreement) -> float:
    """The share of the variance in agreement that one level within each group, and one for other pairs, describes."""
    first, second = np.nonzero(np.triu(agreement.evidence))
    similarity, kinds = np.maximum(agreement.correlation[first, second], 0), groups[first]
    kinds = np.where(kinds == groups[second], kinds, ALONE)
    levels = np.bincount(kinds, similarity) / np.maximum(np.bincount(kinds), 1)
    return float(levels[kinds].var() / similarity.var())


def _lasting_groups(merges: Floats, is_real: Callable[[Ints, Ints], bool]) -> Ints:
    """The real clusters that would survive the widest range of thresholds, counted once for each member."""
    count, similarity = len(merges) + 1, 1 - merges[:, 2]
    swallowed_at = np.zeros(2 * count)
    swallowed_at[merges[:, :2].astype(int)] = similarity[:, None]
    members = {source: np.array([source]) for source in range(count)}
    best: dict[int, tuple[float, list[Ints]]] = {source: (0.0, []) for source in range(count)}
    for step, (left, right) in enumerate(merges[:, :2].astype(int)):
        node, halves = count + step, (members.pop(left), members.pop(right))
        members[node] = np.concatenate(halves)
        best[node] = best[left][0] + best[right][0], best[left][1] + best[right][1]
        lifetime = len(members[node]) * (similarity[step] - swallowed_at[node])
        if lifetime > best[node][0] + 1e-6 and is_real(*halves):
            best[node] = lifetime, [members[node]]
    groups = np.full(count, ALONE)
    for number, cluster in enumerate(sorted(best[2 * count - 2][1], key=lambda c: (-len(c), c.min())), start=1):
        groups[cluster] = number
    return groups


def _share_an_error(halves: tuple[Ints, ...], agreement: Agreement, errors: Agreement | None) -> bool:
    """Whether two clusters have more in common than the luckiest two of their sizes would have by chance."""
    (some, others), count = halves, len(agreement.scales)
    correlation, evidence = agreement.between(some, others)
    if correlation > 1 - 1e-9 and evidence >= ENOUGH_ROUNDS * len(some) * len(others):
        return True  # copies
    confirmed = False
    if errors is not None:
        # Independent sources seem to stray together from a majority that copies. The truth tells which side errs.
        against_truth, truths = errors.between(some, others)
        if truths >= ENOUGH_ROUNDS / 2 and against_truth < correlation / 2:
            return False
        confirmed = truths >= ENOUGH_ROUNDS and _beyond_the_truth(some, others, errors) > against_truth / 2
    if correlation <= 0 or not (confirmed or _beyond_outsiders(some, others, agreement) >= correlation / 2):
        return False
    log_choices = sum(-betaln(len(half) + 1, count - len(half) + 1) - np.log(count + 1) for half in halves)
    return -np.log(1 - min(correlation, 0.95) ** 2) * evidence > 2 * (log_choices - np.log(FALSE_ALARM))


def _beyond_outsiders(some: Ints, others: Ints, agreement: Agreement) -> float:
    """A lower bound on the correlation that is left when the consensus cancels: cov(a − k, b − l), for outsiders k, l.

    Without this, precise sources would seem a group merely because they share the consensus's own noise.
    """
    scales, outside = agreement.scales, _outsiders(np.append(some, others), agreement)
    evidence = agreement.evidence[np.ix_(outside, outside)]
    if not (known := evidence > 0).any():
        return 0.0
    scale = scales[some].mean() * scales[others].mean()
    with_some, with_others = (agreement.covariance(half, outside).mean(axis=0) for half in (some, others))
    left = agreement.covariance(outside, outside) - with_some - with_others[:, None]
    left = agreement.between(some, others)[0] + left[known] / scale
    noise = np.median(np.outer(scales[outside], scales[outside])[known] / np.sqrt(evidence[known])) / scale
    # Independent errors leave zero. A group that lies between others leaves values of both signs.
    return max(np.median(left), np.median(np.abs(left)) - noise) - 3 * noise / np.sqrt(len(outside) - 1)


def _beyond_the_truth(some: Ints, others: Ints, errors: Agreement) -> float:
    """The same with the truth as one outsider, which is sharper: cov(a − truth, b − l)."""
    members, scales = np.append(some, others), errors.scales
    if not len(outside := _outsiders(members, errors)):
        return 0.0
    scale = scales[some].mean() * scales[others].mean()
    common = np.median(errors.covariance(members, outside).mean(axis=0))
    noise = scales[members].mean() * np.median(scales[outside] / np.sqrt(errors.evidence[members].max(axis=0)[outside]))
    independent = len(outside) / (1 + (len(outside) - 1) * max(errors.between(outside, outside)[0], 0))
    return errors.between(some, others)[0] - (common + 3 * noise / np.sqrt(independent)) / scale


def _outsiders(members: Ints, agreement: Agreement) -> Ints:
    outside = np.setdiff1d(np.flatnonzero(agreement.evidence[members].any(axis=0)), members)
    return outside[:: len(outside) // MOST_OUTSIDERS + 1]
