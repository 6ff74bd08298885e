import numpy as np
import pandas as pd
import pytest

import tidy_lab as tl
from tests.support import PANELS
from tests.workbench.invented import drifting, grouped_errors, panel_of, tables, with_items
from tidy_lab.workbench.groups import ALONE
from tidy_lab.workbench.study import Study

pytestmark = pytest.mark.filterwarnings("error")


def partition(names, labels):
    members = pd.Series(list(names)).groupby(np.asarray(labels)).agg(frozenset)
    return {group for group in members if len(group) > 1}


def found(panel):
    grouping = Study(panel).grouping
    grouped = grouping.groups != ALONE
    return partition(panel.ids[grouped], grouping.groups[grouped])


def with_features(errors, **features):
    names = [f"s{number:04}" for number in range(errors.shape[1])]
    return panel_of(errors, sources=pd.DataFrame({"source": names, **features}))


@pytest.mark.parametrize("truth", [True, False])
@pytest.mark.parametrize(
    "sizes", [[8] * 5, [20, 20], [30, 6, 4], [20, 8, 3, 2, 1, 1, 1, 1], [2] + [1] * 20, [3, 3], [4] * 12], ids=str
)
def test_planted_groups_are_found_and_loners_stay_alone(sizes, truth):
    errors, groups = grouped_errors(np.random.default_rng(0), sizes)
    panel = panel_of(errors, truth=truth)
    assert found(panel) == partition(sorted(panel.ids), groups)


@pytest.mark.parametrize(("scale", "offset"), [(1000, 0), (1, 273.15), (1e-9, 0), (1, 1e6)])
def test_groups_are_found_in_any_units_despite_gaps_spikes_offsets_and_gains(scale, offset):
    rng = np.random.default_rng(1)
    errors, groups = grouped_errors(rng, [8] * 5)
    errors += rng.normal(0, 3, 40) + 100 * (rng.random(errors.shape) < 0.005)
    reports, _ = tables(np.where(rng.random(errors.shape) < 0.7, errors, np.nan), gains=rng.normal(1, 0.1, 40))
    panel = tl.Panel(reports.assign(value=reports["value"] * scale + offset))
    assert found(panel) == partition(sorted(panel.ids), groups)


def test_the_truth_confirms_a_precise_group_among_noisy_ones():
    for seed in range(5):
        errors, groups = grouped_errors(np.random.default_rng(seed), [14, 12, 9, 1, 1, 1, 1, 1], rounds=300, shared=0.7)
        panel = panel_of(errors * np.array([3, 2.5, 1, 4, 4, 4, 4, 4])[groups])
        assert found(panel) == partition(sorted(panel.ids), groups)


def test_groups_are_found_across_items_of_different_sizes():
    errors, groups = grouped_errors(np.random.default_rng(0), [4, 4, 4])
    panel = with_items({"small": panel_of(errors[:100]), "large": panel_of(errors[100:] * 1000, gains=500)})
    assert found(panel) == partition(sorted(panel.ids), groups)


INDEPENDENT = {
    "alike": lambda rng: rng.normal(size=(200, 40)),
    "of unequal precision": lambda rng: rng.normal(size=(200, 40)) * rng.lognormal(size=40),
    "around a common error": lambda rng: (
        rng.normal(size=(200, 40)) * rng.lognormal(size=40) + rng.normal(size=(200, 1))
    ),
    "drifting": lambda rng: drifting(rng, (200, 40), memory=0.99),
    "heavy-tailed": lambda rng: rng.standard_t(1.5, (200, 40)),
    "with wild rounds": lambda rng: rng.normal(size=(200, 40)) * rng.lognormal(size=(200, 1)),
    "sparse": lambda rng: np.where(rng.random((200, 40)) < 0.2, rng.normal(size=(200, 40)), np.nan),
    "short": lambda rng: rng.normal(size=(20, 40)),
}


@pytest.mark.parametrize("draw", INDEPENDENT.values(), ids=INDEPENDENT)
def test_independent_sources_form_no_group(draw):
    panels = [panel_of(draw(np.random.default_rng(seed)), truth=seed % 2, seed=seed) for seed in range(10)]
    assert [found(panel) for panel in panels] == [set()] * 10


def test_a_feature_that_only_marks_precise_sources_makes_no_group():
    precise = np.arange(30) < 10
    errors = np.random.default_rng(0).normal(size=(300, 30)) * np.where(precise, 0.1, 1)
    panel = with_features(errors, precise=precise)
    assert found(panel) == found(tl.Panel(panel.reports, None, panel.sources)) == set()


def test_the_feature_behind_many_small_groups_is_told_from_decoys():
    rng = np.random.default_rng(0)
    errors, groups = grouped_errors(rng, [4] * 10)
    decoys = {"site": rng.permutation(groups).astype(str), "age": rng.random(40)}
    explanation = Study(with_features(errors, model=groups.astype(str), **decoys)).grouping.explanation
    assert explanation.leading == ["model"] and explanation.explained > 0.9
    assert Study(with_features(errors, **decoys)).grouping.explanation.leading == []


def test_clear_groups_overrule_a_feature_with_wrong_labels():
    errors, groups = grouped_errors(np.random.default_rng(0), [8] * 5)
    panel = with_features(errors, model=np.roll(groups, 1).astype(str))
    assert found(panel) == partition(sorted(panel.ids), groups)


def test_all_but_one_of_a_tight_group_are_redundant_and_none_of_a_loose_one():
    rng = np.random.default_rng(0)
    tight, loose = (grouped_errors(rng, sizes, 1000, shared)[0] for sizes, shared in [([6], 0.9), ([5], 0.3)])
    study = Study(panel_of(np.hstack([tight, loose, rng.normal(size=(1000, 20))]), truth=False))
    assert study.sources.groupby("group")["redundant"].sum().to_dict() == {ALONE: 0, 1: 5, 2: 0}
    assert study.groups["worth"].tolist() == pytest.approx([6 / (1 + 5 * 0.9), 5 / (1 + 4 * 0.3)], rel=0.2)


@pytest.mark.parametrize("name", PANELS[1:])
@pytest.mark.parametrize("truth", [True, False])
def test_the_chamber_has_its_five_models_and_the_pollsters_have_no_group(name, truth):
    panel = tl.load_dataset(name)
    sources = panel.sources
    expected = partition(sources["source"], sources["model"]) if name == "pm25_chamber" else set()
    assert found(panel if truth else tl.Panel(panel.reports, None, sources)) == expected
