"""The key to lesson 7, dependent sources."""

import numpy as np

from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "7.1": Value(
        4.545,
        tolerance=0.01,
        hint="Use the formula above. n counts all the reports, and k the identical ones.",
        mistakes=[
            (7, "There are seven distinct readings, but the plain mean gives one of them four times the weight."),
            (6, "The mean does not leave the copies out. Put n = 10 and the number of copies into the formula."),
            (2.5, "k is the number of identical reports, not of independent ones."),
            (6.25, "The independent reports add to the variance too: do not forget n − k."),
        ],
        why="That is less than the six independent reports alone: the copies made the mean worse.",
    ),
    "7.2": Choice(
        "c",
        options=["a", "b", "c"],
        hint="Work out the effective number of reports for n = 25 and n = 75, with k = 0.8 n.",
        mistakes=[
            ("a", "Even independent errors shrink only with the square root of n. And are these independent?"),
            ("b", "That is the law for independent reports. What share of the extra fifty are copies?"),
        ],
        why="However many you buy, 80% of them carry the same error, and it passes straight into the mean.",
    ),
    "7.3": Code(
        [(([20.6, 20.6, 20.6, 19.6, 20.1],), 20.1), (([1, 4, 1, 10, 4],), 5.0), (([7, 7],), 7.0)],
        hint="`np.unique` gives the distinct values. So does `set`, but `np.mean` cannot take a set.",
        mistakes=[
            (np.mean, "That is the plain mean, which counts every copy."),
            (np.median, "The median does not help: enough copies take it over. Remove the repeats first."),
            (lambda values: sum(set(values)) / len(values), "Divide by the number of distinct values."),
        ],
        why="But it spots only exact copies, and only after paying for them. DBS can avoid buying them.",
    ),
}
