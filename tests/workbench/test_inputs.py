import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.workbench.invented import panel_of
from tidy_lab.workbench.inputs import checked_budgets, checked_strategies, open_panel


def priced(*costs):
    sources = pd.DataFrame({"source": [f"s{number:04}" for number in range(len(costs))], "query_cost": costs})
    return panel_of(np.zeros((2, len(costs))), sources=sources)


@pytest.mark.parametrize(
    ("costs", "expected"),
    [
        ([1] * 40, [1, 2, 3, 5, 10, 40]),
        ([1] * 3, [1, 2, 3]),
        ([1], [1]),
        ([0.1, 0.1, 0.1, 5], [0.1, 0.2, 0.3, 0.5, 1, 5, 5.3]),
    ],
)
def test_default_budgets_follow_the_costs(costs, expected):
    assert checked_budgets(None, priced(*costs)) == expected


@pytest.mark.parametrize("typed", ["[5, 2]", "2,5", (5, 2, 2)])
def test_lists_may_come_as_text(typed):
    assert checked_budgets(typed, priced(1, 1)) == [2, 5]


@pytest.mark.parametrize(("budgets", "cause"), [(0.5, "buys nothing"), (-1, "above 0"), ("a few", "must be a number")])
def test_a_bad_budget_is_refused(budgets, cause):
    with pytest.raises(ValueError, match=cause):
        checked_budgets(budgets, priced(1, 1))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"truth": "truth.csv"}, "Give the reports"),
        ({"reports": "reports.csv", "dataset": "pollsters_538"}, "not both"),
        ({"reports": "reports.csv", "columns": "{round: Day}"}, "columns must be a dict"),
    ],
)
def test_files_that_would_be_passed_over_are_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        open_panel(**given)


def test_strategies_are_named_as_typed():
    assert checked_strategies("DBS, OBS") == ["DBS", "OBS"]
    with pytest.raises(ValueError, match="must be one of 'DBS'"):
        checked_strategies("dbs")


@pytest.mark.parametrize(
    ("name", "prices", "columns", "costs"),
    [
        ("price", [900, 8], {"source": "sensor"}, [900, 8]),
        ("Cost", [900, 8], {"sensor": "source"}, [900, 8]),
        ("Unit cost (EUR)", [900, 8], {"sources": {"source": "sensor"}}, [900, 8]),
        ("price", ["high", "low"], {"source": "sensor"}, [1, 1]),
        ("costume", [900, 8], {"source": "sensor"}, [1, 1]),
    ],
)
def test_a_price_list_gives_the_costs_also_in_the_printed_code(name, prices, columns, costs):
    tables = {
        "reports": pd.DataFrame({"round": [1, 2], "a": [3.0, 4.5], "b": [3.5, 4.0]}),
        "sources": pd.DataFrame({"sensor": ["a", "b"], name: prices}),
    }
    panel, origin = open_panel(**tables, columns=columns)
    assert panel.costs.tolist() == eval(origin, {"tl": tl} | tables).costs.tolist() == costs
