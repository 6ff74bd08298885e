from itertools import combinations

import numpy as np
import pytest

from tidy_lab.framework.evidence import beta_mean, group_trust, report_agreement, source_agreement, source_trust
from tidy_lab.framework.pairs import PairEvidence
from tidy_lab.framework.revision import ChangeDetector, misfit
from tidy_lab.framework.thresholds import Threshold

X1, X2 = [-0.9, 0.9, np.nan, 4.6], [-1.0, 3.0, 0.7, 4.7]


def test_table_2():
    np.testing.assert_array_equal(report_agreement(X1, X2, 0.1), [1, 0, np.nan, 1])
    assert source_agreement(X1, X2, 0.1) == pytest.approx(0.6)


def test_the_allowance_for_rounding_is_small():
    assert report_agreement([4.6, 1e6], [4.70001, 1e6 + 0.1001], 0.1).tolist() == [0, 0]


def test_trust_and_its_prior():
    assert source_trust([1, 2, 3], [1, 2, 4], 0.1) == pytest.approx(3 / 5)
    assert beta_mean(0, 0, prior=0.9) == pytest.approx(0.9)
    assert beta_mean(1, 1, prior=0.9) == pytest.approx(0.7)
    assert group_trust([0.2, 0.9, 0.4], [0, 1, 0]) == pytest.approx([0.3, 0.9])


@pytest.mark.parametrize("seed", range(5))
def test_pair_evidence_equals_a_plain_count(seed):
    rng, evidence, counts, present = np.random.default_rng(seed), PairEvidence(), {}, np.arange(12)
    for _ in range(4):
        for _ in range(rng.integers(6)):
            sources = np.sort(rng.choice(present, rng.integers(7), replace=False))
            values, threshold = rng.normal(size=len(sources)), rng.random()
            evidence.add(sources, values, threshold)
            for (a, x), (b, y) in combinations(zip(sources, values), 2):
                counts.setdefault((a, b), [0, 0])[int(abs(x - y) > threshold)] += 1
        present = np.append(np.delete(present, rng.integers(12)), present.max() + 1)
        found = {(a, b): [r, s] for a, b, r, s in zip(*evidence.among(present))}
        assert found == {pair: count for pair, count in counts.items() if set(pair) <= set(present)}


def test_a_learnt_threshold_is_the_lower_quartile():
    threshold = Threshold()
    assert threshold.for_differences(np.array([0.0, 1, 3])) == 1.5  # of 1, 2, 3
    assert threshold.for_differences(np.array([0.0, 700]), item="another") == 700
    assert threshold.for_errors(np.array([10.0, 10.5]), 10.0) == 0.5  # of 0, 0.5, 1, 2, 3


def test_a_learnt_threshold_stays_close_on_a_long_changing_stream():
    errors = np.random.default_rng(0).exponential(np.linspace(1, 5, 2000)[:, None], (2000, 40))
    threshold = Threshold()
    for row in errors:
        value = threshold.for_errors(row, 0.0)
    assert value == pytest.approx(np.quantile(errors, 0.25), rel=0.05)


def test_misfit_counts_contradictions():
    # The first two agree across groups, and the last two disagree within one.
    assert misfit(np.array([0.0, 0, 5]), np.array([0, 1, 1]), 0.1) == pytest.approx(2 / 3)


def test_the_detector_sounds_after_a_change_and_not_before():
    detector, rng = ChangeDetector(), np.random.default_rng(0)
    sounds = [detector.sounds(value) for value in np.append(rng.uniform(0.1, 0.3, 100), rng.uniform(0.5, 0.7, 5))]
    assert not any(sounds[:100]) and sounds[-1]
