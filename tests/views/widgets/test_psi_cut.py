import numpy as np
import pytest

import tidy_lab as tl
from tidy_lab.panels.station import weather_station
from tidy_lab.views.widgets.psi_cut import PsiCut

STATION = weather_station(hours=40)
DBS = tl.DBS(agreement_threshold=0.1, trust_threshold=0.1)


@pytest.fixture(scope="module")
def widget():
    return PsiCut(STATION, DBS, budget=6, seeds=2)


@pytest.mark.parametrize(
    ("psi", "sizes_and_quotas", "rule"),
    [
        (0, [(20, 6)], "(Strategy I)"),
        (0.4, [(3, 1), (4, 1), (5, 2), (8, 2)], "(Strategy I)"),
        (1, [(1, 0)] * 14 + [(1, 1)] * 6, "(Strategy II)"),
    ],
)
def test_the_cut_sets_the_groups_and_their_shares(widget, psi, sizes_and_quotas, rule):
    widget.psi.value = 0.7  # wherever another test left it
    before = widget.image.value
    widget.psi.value = psi
    assert sorted(zip(np.bincount(widget.groups), widget.quotas)) == sizes_and_quotas
    assert rule in widget.caption.get_text() and widget.image.value != before


def test_the_error_is_that_of_replays_at_the_chosen_psi(widget):
    widget.psi.value = 0.1 + 0.05  # A slider's steps carry rounding errors.
    errors = [tl.replay(STATION, DBS.with_parameters(psi=0.15), 6, 30, seed).mae(skip=30) for seed in (0, 1)]
    assert widget.caption.get_text().endswith(f"error: {np.mean(errors):.3f}")


def test_a_scenario_is_drawn_with_the_sources_that_leave_straight_after_the_revision():
    widget = PsiCut(tl.Scenario.malicious(0.6, n_sources=15, rounds=33, churn=0.5), DBS, seeds=1)
    widget.psi.value = 1
    assert len(widget.groups) == 15 and widget.quotas.sum() == 5


def test_a_panel_that_ends_before_the_first_revision_is_refused():
    with pytest.raises(ValueError, match="more rounds than DBS's interval, 30, not 20"):
        PsiCut(weather_station(hours=20))
