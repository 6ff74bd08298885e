"""The paper's conclusions, each turned into cases that the runs can bear out or not."""

from typing import NamedTuple

import pandas as pd

from tidy_lab.experiments.paper import OTHER_PSI
from tidy_lab.experiments.significance import BANDS, BASELINES, LEVEL, band_tests, in_band, observations, published
from tidy_lab.experiments.statistics import anova

_AHEAD = "gain > 0"
_WINS = "significant & gain > 0"
_NEVER_LOSES = "~(significant & gain < 0)"
_RULES = {_AHEAD: "DBS is ahead", _WINS: "DBS wins significantly", _NEVER_LOSES: "DBS does not lose significantly"}

# Section, conclusion, the comparisons that it speaks of, and what must be true of each.
_ON_COMPARISONS = [
    ("4.2.1", "Better when most sources lie", "experiment == 'malicious' & band == 'high'", _WINS),
    ("4.2.1", "Somewhat better when about half lie", "experiment == 'malicious' & band == 'medium'", _AHEAD),
    ("4.2.1", "No worse when few lie", "experiment == 'malicious' & band == 'low'", _NEVER_LOSES),
    ("4.2.2", "Better when most sources copy", "experiment == 'dependent' & band == 'high'", _WINS),
    ("4.2.2", "Copes much better with copying at budget 5", "experiment == 'dependent' & budget == 5", _WINS),
    ("4.2.2", "No worse when few copy", "experiment == 'dependent' & band == 'low'", _NEVER_LOSES),
    ("Abstract", "Better when the budget is limited (5)", "budget == 5", _WINS),
    ("Abstract", "As good when it is unlimited (here 75)", "budget == 75", _NEVER_LOSES),
]


class _Finding(NamedTuple):
    section: str
    conclusion: str
    rule: str
    cases: list[bool]
    in_paper: str = ""


def verdicts(evaluation: pd.DataFrame, unit: str = "share") -> pd.DataFrame:
    """Each conclusion of the paper "holds" in all its cases, holds "partly" in some, or "fails" in all.

    `in_paper` applies the same rule to the paper's own tables, where they print enough.

    Parameters
    ----------
    evaluation : DataFrame
        From `run_evaluation`.
    unit : {"share", "run"}
        As for `band_tests`.

    Examples
    --------
    >>> list(tl.experiments.verdicts(tl.experiments.run_evaluation(seeds=1)))
    ['section', 'conclusion', 'rule', 'in_paper', 'ours', 'verdict']
    """
    findings = [*_on_comparisons(band_tests(evaluation, unit)), *_on_curves(evaluation), *_on_psi(evaluation, unit)]
    table = pd.DataFrame(findings).sort_values("section", kind="stable", ignore_index=True)
    cases = table.pop("cases")
    verdict = ["holds" if all(met) else "partly" if any(met) else "fails" for met in cases]
    return table.assign(ours=cases.map(_tally), verdict=verdict)


def _on_comparisons(tests: pd.DataFrame) -> list[_Finding]:
    paper = published()
    findings = []
    for section, conclusion, scope, rule in _ON_COMPARISONS:
        ours, theirs = (list(table.query(scope).eval(rule)) for table in (tests, paper))
        findings.append(_Finding(section, conclusion, _RULES[rule], ours, "" if rule == _AHEAD else _tally(theirs)))
    return findings


def _on_curves(evaluation: pd.DataFrame) -> list[_Finding]:
    flattest = {}
    for experiment in ("malicious", "dependent"):
        swings = _swings(evaluation[evaluation["experiment"] == experiment])
        flattest[experiment] = list(swings["DBS"] < swings[BASELINES].min(axis="columns"))
    rule = "DBS has the flattest curve, per budget"
    return [
        _Finding("4.2.1", "Stable as more sources lie", rule, flattest["malicious"]),
        _Finding("Abstract", "Robust to dependence", rule, flattest["dependent"]),
    ]


def _on_psi(evaluation: pd.DataFrame, unit: str) -> list[_Finding]:
    runs = evaluation.query("experiment == 'malicious'")
    small = [observations(in_band(runs.query("budget == 5"), band)).mean() for band in BANDS]
    edge = [means[OTHER_PSI] < means["DBS"] for means in small]
    swings = _swings(runs).loc[[5, 75]]
    steadier = list(swings["DBS"] < swings[OTHER_PSI])
    large = observations(runs.query("budget == 75 & share > 0.6"), unit)[["DBS", OTHER_PSI]]
    degrades = large[OTHER_PSI].mean() > large["DBS"].mean() and anova(dict(large.items())) < LEVEL
    return [
        _Finding("4.2.3", "ψ = 0.6 has a slight edge at budget 5", "Its error is lower, per band", edge),
        _Finding("4.2.3", "ψ = 0.4 is more stable", "Its curve is flatter, at budgets 5 and 75", steadier),
        _Finding("4.2.3", "ψ = 0.6 degrades at budget 75", "It loses significantly above share 0.6", [degrades]),
    ]


def _swings(runs: pd.DataFrame) -> pd.DataFrame:
    """By budget and strategy: the distance from the lowest point of the curve to its highest."""
    curves = runs.pivot_table("mae", ["budget", "share"], "strategy").groupby("budget")
    return curves.max() - curves.min()


def _tally(cases: list[bool]) -> str:
    return f"{sum(cases)} of {len(cases)}"
