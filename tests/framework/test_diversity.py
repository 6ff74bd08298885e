import numpy as np
import pandas as pd
import pytest

from tidy_lab.framework.diversity import cut_groups, form_structure, link_sources
from tidy_lab.framework.features import Features
from tidy_lab.framework.similarity import feature_distances, learn_metric


def test_distances_of_numbers_categories_and_missing_values():
    # The three sensors under Definition 5, and one more.
    table = pd.DataFrame({"owner": [None, "UOA", "UOE", "UOA"], "battery": [80, 80.5, 12, np.nan]})
    distances = feature_distances(Features.from_table(table), np.array([0, 1, 1]), np.array([1, 2, 3]))
    np.testing.assert_array_equal(distances, [[np.nan, 0.5], [1, 68.5], [0, np.nan]])


@pytest.mark.parametrize(("psi", "n_groups"), [(0, 1), (0.4, 1), (0.41, 2), (0.99, 2), (1, 3)])
def test_groups_merge_while_their_mean_similarity_reaches_psi(psi, n_groups):
    assert len(set(cut_groups(link_sources([1.0, 0.2, 0.6]), psi))) == n_groups


def test_the_metric_is_clipped():
    distances = np.linspace(0, 1, 50)[:, None]
    assert learn_metric(distances, 1 - distances[:, 0])(np.array([[-3.0], [4.0]])).tolist() == [1, 0]


def test_newcomers_join_the_most_similar_group():
    features = Features.from_table(pd.DataFrame({"x": [0, 0.1, 0.2, 5, 5.1, 5.2, 5.3] + [0.15, 5.05] * 200}))
    distances = feature_distances(features, *np.triu_indices(7, k=1))
    metric = learn_metric(distances, np.where(distances[:, 0] < 1, 0.9, 0.1))
    structure = form_structure(metric, features, np.arange(7), psi=0.4)
    near, far = structure.groups[[0, 3]]
    assert near != far and structure.groups.tolist() == [near] * 3 + [far] * 4
    assert structure.place(features[7:]).tolist() == [near, far] * 200
