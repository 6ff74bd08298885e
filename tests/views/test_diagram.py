import re
from itertools import combinations

from matplotlib.figure import Figure

from tidy_lab.views.diagram import plot_framework


def test_each_of_the_fifteen_definitions_has_one_box_and_no_boxes_overlap():
    ax = plot_framework(Figure(figsize=(7.5, 4.4), layout="constrained").subplots())
    ax.figure.draw_without_rendering()
    boxes = [text for text in ax.texts if text.get_text()]
    assert sorted(int(n) for box in boxes for n in re.findall(r"\d+", box.get_text())) == list(range(1, 16))
    frames = [box.get_bbox_patch().get_window_extent() for box in boxes]
    assert not any(one.overlaps(other) for one, other in combinations(frames, 2))
