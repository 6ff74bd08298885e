"""Rows step down a fitted tree to their leaves, whose linear models predict."""

from tidy_lab.framework.model_tree.compiling import GivenPlaces, GivenTable, GivenVector, Places, Vector, compiled


@compiled
def predict(
    X: GivenTable,
    feature: GivenPlaces,
    threshold: GivenVector,
    left: GivenPlaces,
    models: GivenTable,
    nodes: Places,
    predictions: Vector,
) -> None:
    """A block of rows steps down together, so the processor overlaps their steps and has no branch to guess."""
    d = X.shape[1]
    for start in range(0, len(X), len(nodes)):
        rows = X[start : start + len(nodes)]
        for i in range(len(rows)):
            nodes[i] = 0
        moved = True
        while moved:
            moved = False
            for i in range(len(rows)):
                node = nodes[i]
                nodes[i] = left[node] + (rows[i, feature[node]] > threshold[node])
                moved |= nodes[i] != node
        for i in range(len(rows)):
            prediction = models[nodes[i], d]
            for j in range(d):
                prediction += models[nodes[i], j] * rows[i, j]
            predictions[start + i] = prediction
