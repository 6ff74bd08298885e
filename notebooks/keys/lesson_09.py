"""The key to lesson 9, what replicates."""

from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "9.1": Value(
        27,
        hint='The fan is right whenever the published gain is positive. Count those in claimed["paper_gain"].',
        mistakes=[
            (28, "The paper reports a significant loss too. Look for a negative gain."),
            (14, "The fan does not toss a coin. How many of the published gains are positive?"),
        ],
        why="The fan scores about as well as all our runs, so a count of signs is a weak test.",
    ),
    "9.2": Choice(
        "a",
        options=["a", "b", "c"],
        hint="In Tukey's q, what happens to the standard error √(s²/n) as n grows?",
        mistakes=[
            ("b", "s² does grow a little, but n is multiplied by the number of repeats. Which matters more?"),
            ("c", "The gains are the same, but a p-value also depends on the number of observations."),
        ],
        why="The same runs give different verdicts, so a paper should say what it counted.",
    ),
    "9.3": Code(
        [
            (([0.2, -0.1, -0.1], [0.01, 0.01, 0.5]), 2),
            (([-0.3, -0.2], [0.2, 0.06]), 2),
            (([0.1, 0.3, 0.2, -0.4], [0.9, 0.001, 0.02, 0.04]), 3),
        ],
        hint="Count the cases in which the gain is negative and p is below 0.05. All the others pass.",
        mistakes=[
            (lambda gains, p_values: sum(gain >= 0 for gain in gains), "A loss that is not significant passes too."),
            (lambda gains, p_values: sum(p >= 0.05 for p in p_values), "A significant win passes too."),
            (
                lambda gains, p_values: sum(gain < 0 and p < 0.05 for gain, p in zip(gains, p_values)),
                "You counted the cases that fail. Return those that pass.",
            ),
        ],
        why="Notice how lenient this rule is: the noisier the experiment, the more cases pass.",
    ),
    "9.4": Value(
        0.436,
        hint="First find each group's trust, as a mean over its members. Then weigh the two errors by those trusts.",
        mistakes=[
            (0.18, "That is the error with trusts of 0.9 and 0.1. The members without a record pull both towards 0.5."),
            (0.244, "It is 80% of the members that have no record, and 20% that have one."),
            (0.5, "The trusts are close to 0.5, but not equal: a fifth of the members still have a record."),
        ],
        why='Trusts of 0.58 and 0.42 barely tell the groups apart. Compare "Equation 4 as printed" in the table above.',
    ),
}
