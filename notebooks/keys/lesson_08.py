"""The key to lesson 8, sensitivity."""

import numpy as np

from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "8.1": Value(
        [0.82, 0.52, 0.42],
        tolerance=0.005,
        hint="Use the formula three times: with p = q = 0.9, with p = q = 0.4, and with one of each.",
        mistakes=[
            ([0.81, 0.16, 0.36], "Two sources also agree when both lie, since all lies are the same."),
            ([0.82, 0.82, 0.42], "Two malicious sources no longer agree as often as two honest ones. Use p = q = 0.4."),
            (
                [0.82, 0.42, 0.52],
                "The numbers are right. Put the two malicious sources second, and the mixed pair last.",
            ),
        ],
        why="The gap now runs only from 0.42 to 0.52: ψ = 0.4 would merge everyone, and 0.6 would split the liars.",
    ),
    "8.2": Code(
        [(([1, 5, 9], [0, 3, 6]), 0.577), (([2, 7, 4, 9], [1, 6, 3, 8]), 0.0), (([3, 1], [0, 2]), 2.0)],
        hint="Subtract the lists item by item, with `np.subtract`. From there on you have a single sample.",
        mistakes=[
            (
                lambda first, second: np.std(np.subtract(first, second)) / np.sqrt(len(first)),
                "NumPy divides by n unless you pass ddof=1.",
            ),
            (
                lambda first, second: np.std(np.subtract(first, second), ddof=1),
                "That is the spread of one difference. The mean of n of them is more precise.",
            ),
            (
                lambda first, second: np.sqrt((np.var(first, ddof=1) + np.var(second, ddof=1)) / len(first)),
                "That treats the two lists as unrelated. Subtract first, so that a hard world cancels.",
            ),
        ],
        why="Whatever makes a world hard for both settings cancels, so a few seeds can show a small difference.",
    ),
    "8.3": Choice(
        "b",
        options=["a", "b", "c"],
        hint="Only 20 sources are honest. Who fills the other places, and how many voices do they get?",
        mistakes=[
            ("a", "With five queries it could avoid the liars. Can it with 75, when only 20 sources are honest?"),
            ("c", "At ψ = 0.4 all the liars share one voice. How many do they have when each is a group?"),
        ],
        why="At least 55 liars must be asked, and each now has a voice of its own. Their small weights add up.",
    ),
}
