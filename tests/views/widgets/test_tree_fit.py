from tidy_lab.views.widgets.tree_fit import TreeFit


def test_the_first_split_finds_the_ridge():
    tree = TreeFit().tree
    assert tree.n_leaves == 2 and abs(tree.threshold[0] - 4) < 0.3


def test_depth_overfits_and_both_smoothing_and_pruning_mend_it():
    widget = TreeFit()
    widget.depth.value = 2
    shallow = (widget.training_error, widget.new_error, widget.image.value)
    widget.depth.value = 10
    assert widget.training_error < shallow[0] and widget.new_error > shallow[1] and widget.image.value != shallow[2]
    overfitted, leaves = widget.new_error, widget.tree.n_leaves
    widget.smoothing.value = 15
    assert widget.new_error < overfitted and widget.tree.n_leaves == leaves
    widget.smoothing.value, widget.prune.value = 0, True
    assert widget.new_error < overfitted and widget.tree.n_leaves < leaves / 4
