"""What DBS has learnt: who agrees with whom, the groups that follow, and how far each group is trusted."""

from typing import TYPE_CHECKING

import numpy as np

from tidy_lab.framework.arrays import Floats, Ints, grown
from tidy_lab.framework.diversity import DiversityStructure, form_structure
from tidy_lab.framework.evidence import group_means, group_trust, within
from tidy_lab.framework.pairs import PairEvidence
from tidy_lab.framework.revision import ROUNDS_TO_JUDGE, ChangeDetector, misfit
from tidy_lab.framework.similarity import feature_distances, learn_metric
from tidy_lab.framework.thresholds import Threshold
from tidy_lab.strategies.protocol import Context, Reports
from tidy_lab.strategies.trust import TrustRecords

if TYPE_CHECKING:
    from tidy_lab.strategies.dbs.strategy import DBS

UNPLACED = -1


class DiversityModel:
    """`groups` and `records.trust` are indexed by source number, and `group_trust` by group.

    `structure` is None, and all sources form one group, until the first revision.
    """

    _distances: Floats
    _agreement: Floats
    _misfit: ChangeDetector
    _rounds: int
    _comparisons: int
    _comparisons_at_revision: int

    def __init__(self, settings: "DBS"):
        self.settings = settings
        self.records = TrustRecords(settings.trust_threshold)
        self.agreement_threshold = Threshold(settings.agreement_threshold)
        self.structure: DiversityStructure | None = None
        self.groups: Ints = np.empty(0, dtype=np.int64)
        self.group_trust = np.array([0.5])
        self.revised_after: list[int] = []
        self._scatter = np.zeros((0, 2))
        self._forget_agreement()

    @property
    def n_groups(self) -> int:
        return len(self.group_trust)

    def welcome(self, context: Context) -> None:
        self.records.make_room(context.n_sources)
        self.groups = grown(self.groups, context.n_sources, UNPLACED)
        self._scatter = grown(self._scatter, context.n_sources)
        self.groups[context.arrivals] = UNPLACED
        self._present, self._features = context.present, context.features

    def groups_of(self, context: Context, sources: Ints) -> Ints:
        """The sources' groups, after placing those that have none by their features."""
        newcomers = sources[self.groups[sources] == UNPLACED]
        if self.structure is None or self.n_groups == 1:
            self.groups[newcomers] = 0
        elif len(newcomers):
            self.groups[newcomers] = self.structure.place(self._features[newcomers], context.rng.random())
        return self.groups[sources]

    def refresh_trust(self, context: Context) -> None:
        """Equation 5, after each source without a record has taken the mean trust of its group's other members."""
        present, records = self._present, self.records
        groups = self.groups_of(context, present)
        if self.settings.newcomer_trust == "group":
            known = records.has_record(present)
            inherited = group_means(records.trust[present[known]], groups[known], self.group_trust)
            records.presume(present[~known], inherited[groups[~known]])
        self.group_trust = group_means(records.trust[present], groups, self.group_trust)

    def group_spread(self, context: Context) -> Floats:
        """How far each group's reports scatter within a round, relative to all groups and shrunk toward them."""
        groups = self.groups[context.present]
        squares, counts = (np.bincount(groups, column, self.n_groups) for column in self._scatter[context.present].T)
        if not squares.any():
            return np.ones(self.n_groups)
        return np.sqrt((squares * counts.sum() / squares.sum() + 2) / (counts + 2))

    def observe(self, context: Context, reports: Reports) -> None:
        """Note who agreed in this round, and revise the structure if it is due."""
        if self.settings.allocation == "optimum":
            self._note_scatter(context, reports)
        compared = _at_most(self.settings.max_clustered, len(reports), context)
        sources, values = reports.sources[compared], reports.values[compared]
        self.agreement_threshold.see_differences(values)
        self._evidence.add(sources, values, self.agreement_threshold.value)
        self._rounds += 1
        if self.settings.revision == "interval":
            if self._rounds % self.settings.interval == 0:
                self.revise(context)
        elif len(sources) > 1:
            self._revise_on_evidence(context, sources, values)

    def learn(self, reports: Reports, truth: float) -> None:
        """Update trust. Reports that turn out unreliable more often than they used to also date the evidence."""
        reliable = self.records.judge(reports, truth)
        if self.settings.revision == "evidence" and self._misses.sounds(1 - reliable.mean()):
            self._forget_agreement()

    def revise(self, context: Context) -> None:
        """Section 3.4: add a training row for each pair, learn the metric again, and cluster again."""
        self._add_training_rows(context)
        if not (len(self._agreement) and len(self._present)):
            return
        metric = learn_metric(self._distances, self._agreement)
        members = self._present[_at_most(self.settings.max_clustered, len(self._present), context)]
        self.structure = form_structure(metric, self._features, members, self.settings.psi, self.settings.linkage)
        if self.structure.groups.max() + 1 != self.n_groups:
            self._scatter[:] = 0  # it was measured about other groups' means
        self.groups[:] = UNPLACED
        self.groups[members] = self.structure.groups
        self.group_trust = group_trust(self.records.trust[members], self.structure.groups)
        self.refresh_trust(context)
        self.revised_after.append(context.index + 1)

    def _add_training_rows(self, context: Context) -> None:
        pairs = self._evidence.among(self._present)
        first, second, agreement = pairs.first, pairs.second, pairs.agreement
        if self.settings.training_pairs == "all":
            some = self._present[_at_most(self.settings.max_clustered, len(self._present), context)]
            lower, upper = (some[index] for index in np.triu_indices(len(some), k=1))
            unseen = ~np.isin(lower << 32 | upper, first << 32 | second)
            first, second = np.append(first, lower[unseen]), np.append(second, upper[unseen])
            agreement = np.append(agreement, np.full(unseen.sum(), 0.5))
        rows = _at_most(self.settings.max_training_rows, len(agreement), context)
        distances = feature_distances(self._features, first[rows], second[rows])
        newest = slice(-(self.settings.max_training_rows or 0), None)
        self._distances = np.concatenate([self._distances, distances])[newest] if len(self._agreement) else distances
        self._agreement = np.append(self._agreement, agreement[rows])[newest]

    def _revise_on_evidence(self, context: Context, sources: Ints, values: Floats) -> None:
        """Revise when the evidence has doubled, or half of the clustered sources have left.

        When the groups stop fitting the reports, the evidence is out of date: drop it and start again.
        """
        if self._misfit.sounds(misfit(values, self.groups_of(context, sources), self.agreement_threshold.value)):
            self._forget_agreement()
            return
        self._comparisons += len(sources) * (len(sources) - 1) // 2
        doubled = self._comparisons >= 2 * self._comparisons_at_revision
        renewed = self.structure is not None and np.isin(self.structure.members, self._present).mean() < 0.5
        if self._rounds >= ROUNDS_TO_JUDGE and (doubled or renewed):
            n_groups, self._comparisons_at_revision = self.n_groups, self._comparisons
            self.revise(context)
            if self.n_groups != n_groups:
                self._misfit = ChangeDetector()

    def _forget_agreement(self) -> None:
        self._evidence, self._misfit, self._misses = PairEvidence(), ChangeDetector(), ChangeDetector()
        self._distances, self._agreement = np.empty((0, 0)), np.empty(0)
        self._rounds = self._comparisons = self._comparisons_at_revision = 0

    def _note_scatter(self, context: Context, reports: Reports) -> None:
        groups = self.groups_of(context, reports.sources)
        centres = group_means(reports.values, groups, np.zeros(self.n_groups))[groups]
        squares = np.where(within(reports.values, centres, 0.0), 0, (reports.values - centres) ** 2)
        self._scatter[reports.sources] += np.column_stack([squares, 1 - 1 / np.bincount(groups)[groups]])


def _at_most(limit: int | None, count: int, context: Context) -> slice | Ints:
    """An index of everything or, above the limit, of a random sample in its original order."""
    if limit is None or count <= limit:
        return slice(None)
    return np.sort(context.rng.choice(count, limit, replace=False))
