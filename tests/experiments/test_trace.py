import numpy as np
import pytest

import tidy_lab as tl
from tidy_lab.experiments.trace import trace

PANEL = tl.simulate(tl.Scenario.malicious(0.6, n_sources=20, rounds=25, settling_rounds=10))
DBS = tl.DBS(interval=10, agreement_threshold=0.1, trust_threshold=0.1)


def test_tracing_changes_nothing():
    rounds, run = trace(PANEL, DBS, 4, 10, seed=3), tl.replay(PANEL, DBS, 4, 10, seed=3)
    assert [played.estimate for played in rounds] == list(run.rounds["estimate"])
    assert [source for played in rounds for source in played.sources.dropna().index] == list(run.queries["source"])


def test_each_round_holds_the_beliefs_behind_its_estimate_even_when_a_revision_follows():
    rounds = trace(PANEL, DBS, 4, 10)
    assert rounds[9].structure is None and len(rounds[10].group_trust) > 1
    for played in rounds:
        voices = played.sources.dropna().groupby("group")["report"].mean()
        assert played.estimate == pytest.approx(np.average(voices, weights=played.group_trust[voices.index]))


def test_another_strategy_is_refused():
    with pytest.raises(TypeError, match="Only tl.DBS"):
        trace(PANEL, tl.OBS())
