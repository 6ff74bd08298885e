"""The recommendation, in plain words and in code. Every claim is read from the study's tables."""

from textwrap import dedent

import numpy as np
import pandas as pd

from tidy_lab.workbench.contest import (
    FEWEST_TRUTHS,
    LAST_TRUTH,
    LIST,
    LIST_MEAN,
    LIST_RULES,
    MEAN,
    RELIABLE,
    STRATEGIES,
    Contest,
)
from tidy_lab.workbench.inventory import suspected_codes
from tidy_lab.workbench.study import MOSTLY_SHARED, Study
from tidy_lab.workbench.wording import MOST_NAMED, counted, listed, number, round_name


def advise(study: Study) -> dict[str, str]:
    """The engineer's questions, and their answers."""
    redundancy = {"Which sources are redundant?": _redundancy(study)}
    doubt = {"Are all the readings real?": _codes(codes)} if (codes := suspected_codes(study.panel)) else {}
    if (contest := study.contest) is None:
        return doubt | redundancy | {"What cannot be judged?": _without_truth(study)}
    return doubt | {
        "Which few should you keep?": _short_list(study, contest),
        **({"What does that cost in accuracy?": _accuracy(study, contest, contest.choice)} if study.keep else {}),
        **redundancy,
        "Does any method beat the plain mean?": _clever(contest),
    }


def live_code(study: Study) -> str:
    """Lines that run the recommended choice. With nothing to recommend, they ask everyone."""
    panel, contest = study.panel, study.contest
    lines = ["import tidy_lab as tl", "", f"panel = {study.origin}"]
    if contest and contest.choice is not None and study.keep:
        strategy, budget = LIST_RULES[LIST], contest.choice["budget"]
        lines += [
            f"keep = {study.keep!r}",
            'history = tl.Panel(panel.reports.query("source in @keep"), panel.truth, panel.sources)',
            f"monitor = tl.Monitor(keep, tl.{strategy!r}, budget={budget:.12g}, history=history)",
        ]
    else:
        strategy, costs = STRATEGIES["RBS" if contest else "RBS, median"], panel.sources.get("query_cost")
        budget = len(panel.sources) if costs is None else costs.fillna(1).sum()
        if contest and (best := _best_live(contest)) is not None:
            strategy, budget = STRATEGIES[best["strategy"]], best["budget"]
        else:
            lines.append(f"# With a budget for everyone, this is the plain {'mean' if contest else 'median'}.")
        lines.append(f"monitor = tl.Monitor(panel.sources, tl.{strategy!r}, budget={budget:.12g}, history=panel)")
    return "\n".join(lines) + dedent("""

        # In each new round, `now`, where read(source) is your own code:
        asked = monitor.ask(now)  # add available=[...] if you know who can answer
        estimate = monitor.tell(now, {source: read(source) for source in asked})  # .value, .low, .high
        # Whenever that round's reference value arrives:
        monitor.reveal(now, reference)""")


def _codes(codes: dict[float, int]) -> str:
    found = listed(f"{code:g} ({counted(count, 'time')})" for code, count in codes.items())
    return (
        f"Perhaps not. Far from the other values, the data hold {found}. A code for no reading would distort every "
        f"result here. To leave it out, give missing=[{', '.join(f'{code:g}' for code in codes)}]."
    )


def _short_list(study: Study, contest: Contest) -> str:
    if (choice := contest.choice) is None:
        return "No list can be chosen: by the middle round too few truths were known, or no source was in service."
    if not study.keep:
        best = _best_live(contest)
        instead = "Keep asking everyone" if best is None else f"Let {_name(best)} choose in each round"
        if choice["answered"] >= RELIABLE:
            return f"No fixed list is safe: no source within its budget is still in service. {instead}."
        return (
            "No fixed list is safe. The best list of the earlier rounds gave no answer in "
            f"{1 - choice['answered']:.0%} of the later ones. {instead}."
        )
    sources = study.sources
    cost, everyone = (sources["cost"][sources[column]].sum() for column in ("keep", "in_service"))
    words = (
        f"Keep {listed(study.keep, len(study.keep))}: {len(study.keep)} of {counted(len(sources), 'source')}, fused by "
        f"Adaptive. Asking them costs {number(cost)} a round instead of {number(everyone)}, and saves "
        f"{1 - cost / everyone:.0%}."
    )
    tight = study.groups["group"][study.groups["shared_error"] >= MOSTLY_SHARED]
    if (alike := sources["group"][sources["keep"] & sources["group"].isin(tight)].value_counts().max()) > 2:
        words += f" Of these, {alike} share most of their error, so a smaller budget may do nearly as well."
    if len(broken := sources["source"][~sources["in_service"]]):
        words += f" Not counted, for having left, gone silent or stuck at one value: {listed(sorted(broken))}."
    return words


def _accuracy(study: Study, contest: Contest, choice: pd.Series) -> str:
    tested = contest.tested[choice["budget"]]
    which = "the same list" if tested == study.keep else listed(tested, len(tested))
    words = (
        "To test the choice fairly, it was made again from the rounds up to "
        f"{round_name(study.panel.rounds[contest.earlier[-1]])} alone, which gave {which}. "
        f"In the {counted(len(contest.later), 'later round')}, that list was off by {number(choice['mae'])} on "
        f"average, and the plain mean of all sources by {number(_row(contest, MEAN)['mae'])}. {_verdict(choice)}"
    )
    if len(tested) > 1:
        averaged = contest.results[contest.results["budget"] == choice["budget"]].set_index("strategy")["mae"]
        words += f" Simply averaging it, with no reference to learn from, was off by {number(averaged[LIST_MEAN])}."
    if choice["answered"] < 1:
        words += f" It gave no answer in {1 - choice['answered']:.1%} of those rounds."
    return words


def _verdict(row: pd.Series) -> str:
    if not np.isfinite(row["low"]):
        return "These rounds are too few, or their truths came in too few batches, to say how sure that is."
    low, high = number(abs(row["low"])), number(abs(row["high"]))
    return {
        "better": f"So it is more accurate, by {high} to {low} with 95% confidence.",
        "worse": f"So it is less accurate, by {low} to {high} with 95% confidence.",
        "unclear": f"The difference could be chance: with 95% confidence it is between {low} better and {high} worse.",
    }[row["against_mean"]]


def _clever(contest: Contest) -> str:
    rows, plain = _reliable(contest), number(_row(contest, MEAN)["mae"])
    rows = rows[rows["strategy"] != MEAN]
    winners = rows[rows["against_mean"] == "better"]
    best = (winners if len(winners) else rows).iloc[0]
    words = (
        f"{'Yes. The best clear winner' if len(winners) else 'Not on this evidence. The best rival'} was "
        f"{_name(best)}, off by {number(best['mae'])} against {plain} for the mean of all. {_verdict(best)} "
        f"This allows for having tried {len(contest.results) - 1} methods and budgets."
    )
    if len(winners) and best["strategy"] in STRATEGIES:
        words += " It chooses anew in each round, among the sources that can answer, so all must stay within reach."
    if len(winners) and (lowest := rows.iloc[0])["mae"] < best["mae"]:
        words += f" The lowest error, {number(lowest['mae'])} from {_name(lowest)}, was less certain."
    if (last := _row(contest, LAST_TRUTH))["mae"] < min(rows["mae"].min(), _row(contest, MEAN)["mae"]):
        words += f" Asking no one did better still: the last known truth was off by {number(last['mae'])}."
    return words


def _redundancy(study: Study) -> str:
    sources, groups = study.sources, study.groups
    redundant = sources[sources["redundant"]]
    if not len(groups):
        return "None that these rounds can show: no sources stray together by more than chance would explain."
    found = f"{groups['sources'].sum():,} of {len(sources):,} sources fall into {counted(len(groups), 'group')}"
    if not len(redundant):
        return f"None outright. {found}, but each member adds something of its own."
    tight = f"{count} of these" if (count := redundant["group"].nunique()) < len(groups) else "each"
    spending = sources["cost"] * sources["in_service"]
    stand_ins = sources["source"][sources["group"].isin(redundant["group"]) & sources.eval("in_service & ~redundant")]
    return (
        f"{found}. In {tight}, the members share most of their error, so one tells most of what all do. "
        f"Given {listed(stand_ins, MOST_NAMED)}, these add little: "
        f"{listed(redundant['source'], MOST_NAMED)}. That is "
        f"{counted(len(redundant), 'source')} and {spending[redundant.index].sum() / spending.sum():.0%} of the cost."
    )


def _without_truth(study: Study) -> str:
    return (
        f"Accuracy. That takes a truth in at least {FEWEST_TRUTHS} rounds, and this panel has {study.n_truths}. So the "
        "workbench cannot say which sources are right, which few to keep, or whether any method beats the plain mean. "
        "Sources that agree can be wrong together. Until a reference is at hand, the median resists a wild minority. "
        "If one of the columns is the reference, name it: columns={'truth': 'Reference'}."
    )


def _reliable(contest: Contest) -> pd.DataFrame:
    """The methods that ask someone and nearly always answer, the lowest error first."""
    results = contest.results
    return results[(results["answered"] >= RELIABLE) & (results["strategy"] != LAST_TRUTH)].sort_values("mae")


def _best_live(contest: Contest) -> pd.Series | None:
    rows = _reliable(contest)
    rows = rows[rows["strategy"].isin(STRATEGIES) & (rows["against_mean"] == "better")]
    return rows.iloc[0] if len(rows) else None


def _row(contest: Contest, label: str) -> pd.Series:
    return contest.results[contest.results["strategy"] == label].iloc[0]


def _name(row: pd.Series) -> str:
    return f"“{row['strategy']}”" + ("" if np.isnan(row["budget"]) else f" at budget {row['budget']:g}")
