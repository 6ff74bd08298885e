"""What DBS has learnt: who agrees with whom, the groups that follow, and how far each group is trusted."""

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints, grown
from tidy_lab.framework.diversity import DiversityStructure, form_structure
from tidy_lab.framework.evidence import FLAT_PRIOR, PRIOR_WEIGHT, group_means, group_trust, within
from tidy_lab.framework.pairs import PairEvidence, every_pair, pair_keys
from tidy_lab.framework.revision import ROUNDS_TO_JUDGE, ChangeDetector, misfit
from tidy_lab.framework.similarity import feature_distances, learn_metric
from tidy_lab.framework.thresholds import Threshold
from tidy_lab.strategies.dbs.settings import Settings
from tidy_lab.strategies.protocol import Context, Reports
from tidy_lab.strategies.trust import TrustRecords

UNPLACED = -1
REVISIONS_LISTED = 1000
RENEWED_SHARE = 0.5


class DiversityModel:
    """`groups` and `records.trust` are indexed by source number, and `group_trust` by group.

    `structure` is None, and all sources form one group, until the first revision. `revised_after` lists the latest.
    """

    def __init__(self, settings: Settings):
        self.settings = settings
        self.records = TrustRecords(settings.trust_threshold)
        self.agreement_threshold = Threshold(settings.agreement_threshold)
        self.structure: DiversityStructure | None = None
        self.groups: Ints = np.empty(0, dtype=np.int64)
        self.group_trust = np.array([FLAT_PRIOR])
        self.revised_after: list[int] = []
        self._scatter = np.zeros((0, 2))  # by source: squared distances from its group's mean, and degrees of freedom
        self._latest_round = -1
        self._forget_agreement()

    def _forget_agreement(self) -> None:
        self._evidence = PairEvidence()
        self._misfit: ChangeDetector = ChangeDetector()
        self._misses = ChangeDetector()
        self._distances: Floats = np.empty((0, 0))
        self._agreement: Floats = np.empty(0)
        self._rounds = 0
        self._comparisons = 0
        self._comparisons_at_revision = 0

    @property
    def n_groups(self) -> int:
        return len(self.group_trust)

    def welcome(self, context: Context) -> None:
        self.records.make_room(context.n_sources)
        self.groups = grown(self.groups, context.n_sources, UNPLACED)
        self._scatter = grown(self._scatter, context.n_sources)
        self.groups[context.arrivals] = UNPLACED
        self._present = context.present
        self._features = context.features

    def groups_of(self, context: Context, sources: Ints) -> Ints:
        """The sources' groups, after placing those that have none by their features."""
        groups = self.groups[sources]
        newcomers = sources[groups == UNPLACED]
        if not len(newcomers):
            return groups
        if self.structure is None or self.n_groups == 1:
            self.groups[newcomers] = 0
        else:
            self.groups[newcomers] = self.structure.place(self._features[newcomers], context.rng.random())
        return self.groups[sources]

    def refresh_trust(self, context: Context) -> None:
        """Equation 5, after each source without a record has taken the trust of its group's other members."""
        groups = self.groups_of(context, self._present)
        if self.settings.newcomer_trust == "group":
            known = self.records.has_record(self._present)
            strangers = self._present[~known]
            if len(strangers):
                inherited = group_trust(self.records.trust[self._present[known]], groups[known], self.group_trust)
                self.records.presume(strangers, inherited[self.groups[strangers]])
        self.group_trust = group_trust(self.records.trust[self._present], groups, self.group_trust)

    def group_spread(self, context: Context) -> Floats:
        """How far each group's reports scatter within a round, relative to all groups and shrunk toward them."""
        groups = self.groups[context.present]
        squares, counts = (np.bincount(groups, column, self.n_groups) for column in self._scatter[context.present].T)
        if not squares.any():
            return np.ones(self.n_groups)
        pooled_variance = squares.sum() / counts.sum()
        return np.sqrt((squares / pooled_variance + PRIOR_WEIGHT) / (counts + PRIOR_WEIGHT))

    def observe(self, context: Context, reports: Reports) -> None:
        """Note who agreed, and revise the structure if it is due. A round is counted at its first item."""
        if self.settings.allocation == "optimum":
            self._note_scatter(context, reports)
        compared = _at_most(self.settings.max_clustered, len(reports), context)
        sample = Reports(reports.sources[compared], reports.values[compared])
        threshold = self.agreement_threshold.for_differences(sample.values, context.item)
        self._evidence.add(sample.sources, sample.values, threshold)
        is_new_round = context.item is None or context.index > self._latest_round
        self._latest_round = max(self._latest_round, context.index)
        self._rounds += is_new_round
        if self.settings.revision == "evidence":
            self._revise_on_evidence(context, sample, threshold)
        elif is_new_round and self._rounds % self.settings.interval == 0:
            self.revise(context)

    def learn(self, context: Context, reports: Reports, truth: float) -> None:
        """Update trust. Reports that turn out unreliable more often than they used to also date the evidence."""
        reliable = self.records.judge(reports, truth, context.item)
        if self.settings.revision == "evidence" and self._misses.sounds(1 - reliable.mean()):
            self._forget_agreement()

    def revise(self, context: Context) -> None:
        """Section 3.4: add a training row for each pair, learn the metric again, and cluster again."""
        self._add_training_rows(context)
        if not (len(self._agreement) and len(self._present)):
            return
        metric = learn_metric(self._distances, self._agreement)
        members = self._sample_of_present(context)
        self.structure = form_structure(metric, self._features, members, self.settings.psi, self.settings.linkage)
        if self.structure.groups.max() + 1 != self.n_groups:
            self._scatter[:] = 0  # it was measured about other groups' means
        self.groups[:] = UNPLACED
        self.groups[members] = self.structure.groups
        self.group_trust = group_trust(self.records.trust[members], self.structure.groups)
        self.refresh_trust(context)
        self.revised_after = [*self.revised_after, context.index + 1][-REVISIONS_LISTED:]

    def _sample_of_present(self, context: Context) -> Ints:
        return self._present[_at_most(self.settings.max_clustered, len(self._present), context)]

    def _add_training_rows(self, context: Context) -> None:
        first, second, agreement = self._training_pairs(context)
        rows = _at_most(self.settings.max_training_rows, len(agreement), context)
        distances = feature_distances(self._features, first[rows], second[rows])
        newest = slice(-(self.settings.max_training_rows or 0), None)
        self._distances = np.concatenate([self._distances, distances])[newest] if len(self._agreement) else distances
        self._agreement = np.append(self._agreement, agreement[rows])[newest]

    def _training_pairs(self, context: Context) -> tuple[Ints, Ints, Floats]:
        pairs = self._evidence.among(self._present)
        if self.settings.training_pairs == "observed":
            return pairs.first, pairs.second, pairs.agreement
        some = self._sample_of_present(context)
        first, second = (some[positions] for positions in every_pair(len(some)))
        unseen = ~np.isin(pair_keys(first, second), pair_keys(pairs.first, pairs.second))
        return (
            np.append(pairs.first, first[unseen]),
            np.append(pairs.second, second[unseen]),
            np.append(pairs.agreement, np.full(unseen.sum(), FLAT_PRIOR)),
        )

    def _revise_on_evidence(self, context: Context, reports: Reports, threshold: float) -> None:
        """Revise when the evidence has doubled, or half of the clustered sources have left.

        When the groups stop fitting the reports, the evidence is out of date: drop it and start again.
        """
        if len(reports) <= 1:
            return
        if self._misfit.sounds(misfit(reports.values, self.groups_of(context, reports.sources), threshold)):
            self._forget_agreement()
            return
        self._comparisons += len(reports) * (len(reports) - 1) // 2
        doubled = self._comparisons >= 2 * self._comparisons_at_revision
        renewed = self.structure is not None and np.isin(self.structure.members, self._present).mean() < RENEWED_SHARE
        if self._rounds >= ROUNDS_TO_JUDGE and (doubled or renewed):
            groups_before = self.n_groups
            self._comparisons_at_revision = self._comparisons
            self.revise(context)
            if self.n_groups != groups_before:
                self._misfit = ChangeDetector()

    def _note_scatter(self, context: Context, reports: Reports) -> None:
        groups = self.groups_of(context, reports.sources)
        centres = group_means(reports.values, groups, np.zeros(self.n_groups))[groups]
        squares = np.where(within(reports.values, centres, 0.0), 0, (reports.values - centres) ** 2)
        freedom = 1 - 1 / np.bincount(groups)[groups]
        self._scatter[reports.sources] += np.column_stack([squares, freedom])


def _at_most(limit: int | None, count: int, context: Context) -> slice | Ints:
    """An index of everything or, above the limit, of a random sample in its original order."""
    if limit is None or count <= limit:
        return slice(None)
    return np.sort(context.rng.choice(count, limit, replace=False))
