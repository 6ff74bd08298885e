"""The key to lesson 10, real data."""

import numpy as np

from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "10.1": Code(
        [(([10, 12, 9, 15], 1), 3.667), (([10, 12, 9, 15], 2), 2.0), (([1, 2, 4, 8, 16], 3), 10.5)],
        hint="Make an array. Line up `truths[delay:]` with the same array without its last `delay` items.",
        mistakes=[
            (
                lambda truths, delay: np.mean(np.subtract(truths[delay:], truths[:-delay])),
                "Errors of opposite sign cancel. Take absolute values before the mean.",
            ),
            (
                lambda truths, delay: np.abs(np.subtract(truths[delay:], truths[:-delay])).sum() / len(truths),
                "The first rounds have no guess, so do not count them in the mean.",
            ),
            (lambda truths, delay: np.abs(np.diff(truths)).mean(), "That always looks one round back. Use `delay`."),
            (
                lambda truths, delay: np.abs(np.diff(truths, delay)).mean(),
                "np.diff(truths, 2) takes differences of differences. You need one difference, across `delay` rounds.",
            ),
        ],
        why="Try it on `truth.tolist()` with a delay of 7. The older the truth, the more a report is worth.",
    ),
    "10.2": Choice(
        "b",
        options=["a", "b", "c"],
        hint="Look at the picture above. Who are the other 55, and do their errors cancel?",
        mistakes=[
            ("a", "More reports cancel noise, but most of these stations read too high on the same days."),
            ("c", "A poor station gets a small weight, never none. What do dozens of small weights add up to?"),
        ],
        why="Trust weighs too gently to silence dozens of poor stations. Here, choosing well matters more.",
    ),
    "10.3": Value(
        [18.5, 41.5],
        hint="There are 24 past errors. Find the rank, round it up, and go that error's distance to each side of 30.",
        mistakes=[
            ([19, 41], "That is rank 22. Use n + 1, and round up."),
            ([18, 42], "Rank 1 is at index 0, so subtract one before you index."),
            ([24.25, 35.75], "The error is already the half-width. Do not halve it again."),
        ],
        why="If today is like the past, its error is equally likely to take any of 25 ranks, and 23 are inside.",
    ),
}
