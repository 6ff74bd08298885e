"""All that the workbench computes for one panel. Each part is computed when it is first needed."""

from functools import cached_property
from itertools import product
from typing import Any

import pandas as pd

from tidy_lab.checks import as_seeds, parse_value
from tidy_lab.framework.arrays import Bools
from tidy_lab.loop.faults import check_panel
from tidy_lab.panels.panel import Panel
from tidy_lab.workbench.advice import Advice
from tidy_lab.workbench.clock import find_shift
from tidy_lab.workbench.contest import Entry, Replays, error_table, fixed_entries
from tidy_lab.workbench.formula import RELIABLE, Formula
from tidy_lab.workbench.groups import Grouping, find_groups
from tidy_lab.workbench.inputs import as_list, checked_budgets, checked_strategies
from tidy_lab.workbench.inventory import bias_and_spread, what_was_read
from tidy_lab.workbench.readings import FEWEST_TRUTHS, Readings, within_limits
from tidy_lab.workbench.suspects import without_suspects

MOSTLY_SHARED = 0.5
REGULAR = 0.9  # a stand-in reports at least this share as often as its group's busiest member


class Study:
    """Which of a panel's sources to keep, how to combine them, and how far off that will be.

    Parameters
    ----------
    panel : Panel
    origin : str
        The code that opens the panel, from `open_panel`. The report's code begins with it.
    budgets : float or list of float, optional
        Money per round. The advice stays within the largest. By default it has no limit.
    seeds : int or list of int, default 1
        The runs of each strategy.
    strategies : list of str, optional
        The built-in strategies to replay, or "all". The default is Adaptive and DBS.
    trust_clock : bool, default False
        Advise even if the reports match the reference better at another time.

    Examples
    --------
    >>> truth = np.random.default_rng(0).normal(20, 5, 30)
    >>> table = pd.DataFrame({"round": range(30), "double": 2 * truth, "coarse": truth.round(-1), "truth": truth})
    >>> tl.workbench.Study(tl.read_panel(table)).tables()["formula"][["source", "slope", "weight"]].round(2)
       source  slope  weight
    0  double    0.5     1.0
    """

    def __init__(
        self,
        panel: Panel,
        origin: str = "tl.read_panel(...)",
        *,
        budgets: Any = None,
        seeds: Any = 1,
        strategies: Any = None,
        trust_clock: bool = False,
    ):
        self.given = panel
        self.origin = origin
        self.panel = within_limits(panel)
        self.budgets = checked_budgets(budgets, self.panel)
        # Replays take most of the time, so of the usual budgets they get every other one, short of asking everyone.
        self._replayed_budgets = self.budgets if as_list(budgets) else self.budgets[1:-1:2] or self.budgets[:1]
        self.seeds = as_seeds(parse_value(seeds) if isinstance(seeds, str) else seeds)
        self.strategies = checked_strategies(strategies)
        self.as_read = Readings.of(self.panel)
        self.readings, self.suspects = without_suspects(self.as_read)
        self.has_truth = self.readings.judged.n_rounds >= FEWEST_TRUTHS
        self.shift = find_shift(self.readings) if self.has_truth and not trust_clock else None

    @cached_property
    def faults(self) -> pd.DataFrame:
        """The spells in which a source was stuck, silent or drifting. One that lasts to the end has no `until`."""
        return check_panel(self.panel)

    @cached_property
    def usable(self) -> Bools:
        """By item and source: whether it reports, has not left, and has no fault at the end but a brief silence."""
        usable = self.readings.heard() & (self.panel.left >= len(self.panel.rounds))
        lasting = self.faults[self.faults["until"].isna()]
        brief = self.panel.rounds.get_indexer(lasting["since"]) > RELIABLE * len(self.panel.rounds)
        lasting = lasting[~(brief & (lasting["state"] == "silent"))]
        items = self.panel.items.get_indexer(lasting["item"]) if len(self.panel.items) else 0
        usable[items, self.panel.ids.get_indexer(lasting["source"])] = False
        return usable

    @cached_property
    def advice(self) -> Advice | None:
        """None without enough truth, or if the reference's clock is wrong."""
        if not self.has_truth or (self.shift and self.shift.is_a_fault):
            return None
        return Advice(self.readings, self.usable, self.budgets[-1])

    @cached_property
    def formulas(self) -> dict[float, Formula]:
        """For each budget that buys any source, the formula that the advised split chooses."""
        formulas = {budget: self.advice.split.chooser.formula(budget) for budget in self.budgets} if self.advice else {}
        return {budget: formula for budget, formula in formulas.items() if len(formula.sources)}

    @cached_property
    def entries(self) -> list[Entry]:
        """Each method's estimates of the later rounds. The first is Adaptive's, with the sources to keep."""
        if self.advice is None:
            return []
        replays = Replays(self.advice)
        live = [replays.of_strategy(*pair, self.seeds) for pair in product(self.strategies, self._replayed_budgets)]
        return [replays.of_the_kept(), *fixed_entries(self.advice.split.later, self.formulas), *live]

    @cached_property
    def errors(self) -> pd.DataFrame:
        """A row for each of the entries."""
        return error_table(self.entries)

    @cached_property
    def grouping(self) -> Grouping:
        """Which sources stray together."""
        return find_groups(self.readings)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """`worth` is the number of independent sources whose mean would be as steady as the whole group's."""
        rows = []
        for group in range(1, self.grouping.groups.max() + 1):
            names = sorted(self.panel.ids[self.grouping.groups == group])
            shared = max(self.grouping.shared_error(group), 0)
            worth = len(names) / (1 + (len(names) - 1) * shared)
            rows.append((group, len(names), shared, worth, ", ".join(names)))
        return pd.DataFrame(rows, columns=["group", "sources", "shared_error", "worth", "members"])

    @cached_property
    def sources(self) -> pd.DataFrame:
        """The kept first. In a group that shares most of its error, all are redundant but the kept or one stand-in."""
        agreement = self.grouping.agreement
        similarity = pd.DataFrame(agreement.correlation, columns=self.panel.ids).where(agreement.evidence > 0)
        table = bias_and_spread(self.readings, self.has_truth)
        table["in_service"] = self.usable.any(axis=0)
        table["group"] = self.grouping.groups
        table["closest"] = similarity.dropna(how="all").idxmax(axis="columns")
        table["similarity"] = similarity.max(axis="columns")
        table["keep"] = self.advice.keep if self.advice else False
        if self.advice:
            table["picked"] = sum(split.formula.weight.any(axis=0).astype(int) for split in self.advice.splits)
        tight = table["group"].isin(self.groups["group"][self.groups["shared_error"] >= MOSTLY_SHARED])
        regular = table["reports"] >= REGULAR * table.groupby("group")["reports"].transform("max")
        ranked = table.assign(regular=regular).sort_values(
            ["keep", "in_service", "regular", "cost", "spread"], ascending=[False, False, False, True, True]
        )
        table["redundant"] = tight & ranked.duplicated("group") & table["in_service"] & ~table["keep"]
        return table.sort_values(["keep", "relative_gap", "source"], ascending=[False, True, True])

    def tables(self) -> dict[str, pd.DataFrame]:
        """The results by name, as they are exported. Those that need a truth or features are left out without them.

        Examples
        --------
        >>> list(tl.workbench.Study(tl.Panel(tl.weather_station().reports)).tables())
        ['overview', 'sources', 'groups', 'faults', 'suspects']
        """
        tables = {"overview": what_was_read(self.given), "sources": self.sources.reset_index(drop=True)}
        tables |= {"groups": self.groups, "faults": self.faults, "suspects": self.suspects}
        if explanation := self.grouping.explanation:
            tables["features"] = explanation.importance.reset_index()
        if self.advice:
            tables["errors"] = self.errors
        if self.advice and self.advice.formula:
            tables["formula"] = self.advice.formula.table(self.panel)
        if self.formulas:
            terms = {budget: formula.table(self.panel) for budget, formula in self.formulas.items()}
            lists = pd.concat(dict.fromkeys(["advised", "tested"], pd.concat(terms)), names=["list", "budget", None])
            tables["short_lists"] = lists.reset_index(["list", "budget"]).reset_index(drop=True)
        return tables
