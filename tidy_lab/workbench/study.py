"""All that the workbench computes for one panel. Each part is computed when it is first needed."""

import sys
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from tidy_lab.panels.panel import Panel
from tidy_lab.workbench.contest import FEWEST_TRUTHS, RELIABLE, Contest, Progress, hold_contest
from tidy_lab.workbench.groups import ALONE, Grouping, find_groups
from tidy_lab.workbench.inputs import checked_budgets, checked_seeds
from tidy_lab.workbench.inventory import bias_and_spread, in_service, what_was_read
from tidy_lab.workbench.wording import MOST_NAMED, listed

MOSTLY_SHARED = 0.5


class Study:
    """`origin` is the code that opens the panel. `progress` is a function of the steps done and the steps in all."""

    def __init__(
        self,
        panel: Panel,
        origin: str = "tl.read_panel(...)",
        *,
        budgets: Any = None,
        seeds: Any = 3,
        progress: Progress | None = None,
    ):
        self.panel, self.origin, self._progress = panel, origin, progress
        self.budgets, self.seeds = checked_budgets(budgets, panel), checked_seeds(seeds)
        self.n_truths = int(np.isfinite(panel.truths[np.diff(panel.offsets) > 0]).sum())
        self.has_truth = self.n_truths >= FEWEST_TRUTHS

    @cached_property
    def grouping(self) -> Grouping:
        return find_groups(self.panel)

    @cached_property
    def contest(self) -> Contest | None:
        """None without enough truth."""
        with tqdm(desc="Replaying", delay=1, leave=False, disable=bool(self._progress), file=sys.stderr) as bar:

            def advance(_done: int, total: int) -> None:
                bar.total = total
                bar.update()

            return hold_contest(self.panel, self.budgets, self.seeds, self._progress or advance)

    @property
    def keep(self) -> list[str]:
        """The recommended short list. It is empty if there is none, or if the tested one was too often silent."""
        contest = self.contest
        if contest is None or contest.choice is None or contest.choice["answered"] < RELIABLE:
            return []
        return contest.advised.get(contest.choice["budget"], [])

    @cached_property
    def behaviour(self) -> pd.DataFrame:
        """By source number: bias and spread, whether it is in service, the group, and the most similar other source."""
        grouping, table = self.grouping, bias_and_spread(self.panel, self.has_truth)
        table["in_service"] = in_service(self.panel, len(self.panel.rounds))
        similarity = np.where(grouping.agreement.evidence > 0, grouping.agreement.correlation, -np.inf)
        closest = {"closest": self.panel.ids[grouping.sources[similarity.argmax(axis=1)]]}
        nearest = pd.DataFrame(closest | {"similarity": similarity.max(axis=1)}, grouping.sources)
        table["group"] = pd.Series(grouping.groups, grouping.sources).reindex(table.index, fill_value=ALONE)
        return table.join(nearest[np.isfinite(nearest["similarity"])])

    @cached_property
    def groups(self) -> pd.DataFrame:
        """`worth` is the number of independent sources whose mean would be as steady as the whole group's."""
        rows = []
        for group in range(1, self.grouping.groups.max() + 1):
            names = sorted(self.behaviour["source"][self.behaviour["group"] == group])
            shared = max(self.grouping.shared_error(group), 0)
            worth = len(names) / (1 + (len(names) - 1) * shared)
            rows.append((group, len(names), shared, worth, listed(names, MOST_NAMED)))
        return pd.DataFrame(rows, columns=["group", "sources", "shared_error", "worth", "members"])

    @cached_property
    def sources(self) -> pd.DataFrame:
        """`behaviour`, with `keep` and `redundant`.

        In a group that shares most of its error, the sources in service are redundant, except those kept or, failing
        them, one stand-in.
        """
        table = self.behaviour.assign(keep=self.behaviour["source"].isin(self.keep))
        tight = table["group"].isin(self.groups["group"][self.groups["shared_error"] >= MOSTLY_SHARED])
        regular = table["reports"] >= 0.9 * table.groupby("group")["reports"].transform("max")
        ranked = table.assign(regular=regular).sort_values(
            ["keep", "in_service", "regular", "cost", "spread"], ascending=[False, False, False, True, True]
        )
        table["redundant"] = tight & ranked.duplicated("group") & table["in_service"] & ~table["keep"]
        return table.sort_values(["keep", "group", "source"], ascending=[False, True, True], ignore_index=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        """By name. Those that need truth or features are left out without them."""
        tables = {"overview": what_was_read(self.panel), "sources": self.sources, "groups": self.groups}
        if explanation := self.grouping.explanation:
            tables["features"] = explanation.importance.reset_index()
        if contest := self.contest:
            lists = {"advised": contest.advised, "tested": contest.tested}
            rows = [(kind, budget, name) for kind in lists for budget, keep in lists[kind].items() for name in keep]
            tables["errors"] = contest.results
            tables["short_lists"] = pd.DataFrame(rows, columns=["list", "budget", "source"])
        return tables
