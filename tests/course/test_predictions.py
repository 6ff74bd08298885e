"""Predict-then-run exercises: the key agrees with what the run shows, and the page does not give it away."""

import re
from collections import Counter

import nbformat
import pytest

from tidy_lab.bundle import NOTEBOOKS
from tidy_lab.course.checking import find_exercise


def predictions():
    """For each exercise number, its options by letter and the cell that reveals the outcome."""
    found = {}
    for path in sorted(NOTEBOOKS.glob("[0-9]*.ipynb")):
        cells = nbformat.read(path, as_version=4).cells
        for question, reveal in zip(cells, cells[3:]):
            options = dict(re.findall(r'^- `"(\w)"`: (.*)', question.source, re.MULTILINE))
            if options and "reveal" in reveal.metadata.get("tags", []):
                found[re.search(r"Exercise ([\d.]+):", question.source)[1]] = options, reveal
    return found


PREDICTIONS = predictions()
# The words of the right option, and what they claim of the decimal numbers in the stored output.
CLAIMS = {
    "1.5": ("more than two thirds", lambda four, sixteen: 2 / 3 < sixteen / four < 1),
    "3.6": ("mean agreement of all pairs", lambda mean, low, high: mean - 0.05 < low <= high < mean + 0.05),
    "5.6": ("does not move", lambda mean, flooded_mean, dbs, flooded_dbs: dbs == flooded_dbs and mean != flooded_mean),
    "6.3": ("OBS wins", lambda still, dbs, obs, *churned: still == 0 and obs < dbs),
    "7.2": ("hardly moves", lambda few, many: 0.9 < many / few < 1.1),
    "8.3": ("clearly worse", lambda *numbers: numbers[-1] > 1.3 * numbers[-2]),
    "10.2": ("error rises", lambda few, many: many > few),
}


@pytest.mark.parametrize("number", CLAIMS)
def test_the_key_names_the_option_that_the_stored_run_shows(number):
    (options, reveal), (words, holds) = PREDICTIONS[number], CLAIMS[number]
    assert words in options[find_exercise(number).expected]
    shown = "".join(output.get("text") or output.data["text/plain"] for output in reveal.outputs)
    assert holds(*map(float, re.findall(r"\d+\.\d+", shown))), shown


@pytest.mark.parametrize("number", CLAIMS)
def test_no_assert_in_the_next_cell_states_the_outcome(number):
    assert "assert" not in PREDICTIONS[number][1].source


def test_always_guessing_one_letter_earns_at_most_half():
    letters = Counter(find_exercise(number).expected for number in PREDICTIONS)
    assert max(letters.values()) <= letters.total() / 2
