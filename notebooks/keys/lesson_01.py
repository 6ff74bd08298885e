from math import nan

from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "1.0": Value(
        3,
        hint="Set the university's slider to 3 and the others to 0. Then raise the club's, and watch the title.",
        mistakes=[
            (2, "With two the error is still below 0.45. We want the first number that takes it above."),
            (6, "Count only the club's thermometers, not the university's."),
        ],
        why="The club reads about a degree too warm, and each further member is one more vote for that same mistake.",
    ),
    "1.1": Value(
        [1, nan, 0, 1, nan],
        hint="Go column by column. First ask whether both reported, then whether the gap is at most the threshold.",
        mistakes=[
            ([1, 0, 0, 1, 0], "A missing report is not a disagreement. What is the verdict if either report is ⊥?"),
            ([1, None, 0, 1, None], "The verdicts are right. Write ⊥ as np.nan, not as None."),
            ([1, nan, 0, 1, 1], "Two silences do not agree: at t5 there is nothing to compare."),
            ([0, nan, 0, 1, nan], "Look at t1. The threshold is 0.2 here, and a gap equal to it counts as agreement."),
        ],
        why="Five times give only three verdicts. On a budget, evidence about a pair comes slowly.",
    ),
    "1.2": Code(
        [
            (([["a", "c"], ["b"]], ["a", "b", "c"]), True),
            (([["a"], ["b"]], ["a", "b", "c"]), False),
            (([["a", "b"], ["b", "c"]], ["a", "b", "c"]), False),
            (([["a", "b"], ["b"]], ["a", "b", "c"]), False),
            (([["a", "b"], ["z"]], ["a", "b"]), False),
            (([["c", "a", "b"]], ["b", "c", "a"]), True),
        ],
        hint="Pour all the groups into one list. How should that list compare with the sources?",
        mistakes=[
            (
                lambda groups, sources: {x for group in groups for x in group} == set(sources),
                "A set hides repeats, so a source in two groups slips through.",
            ),
            (
                lambda groups, sources: sum(map(len, groups)) == len(sources),
                "The count can be right when one source is there twice and another is missing.",
            ),
            (
                lambda groups, sources: [x for group in groups for x in group] == sources,
                "The order must not matter. Sort both lists first.",
            ),
        ],
        why="The paper's words for this are exhaustive (nobody is left out) and disjoint (nobody is in twice).",
    ),
    "1.3": Value(
        (6, 0.3),
        tolerance=0.01,
        hint="Add up the four prices. Then take the mean of the four reports, and its distance from the truth.",
        mistakes=[
            ((4, 0.3), "The error is right, but the sources no longer cost one each."),
            ((5.5, 0.3), "The error is right, but you pay for both club sensors, even if they say the same."),
            ((6, 0.6), "The cost is right. Fuse first, then take the error of that one estimate."),
            ((6, -0.3), "An absolute error has no sign."),
        ],
        why="U1 alone would have been cheaper and closer. Buying more can make an estimate worse.",
    ),
    "1.4": Value(
        {"agreement", "metric", "groups"},
        hint="In Figure 1, follow the arrows out of 'Reports'. Which boxes also need the truth?",
        mistakes=[
            ({"agreement"}, "Yes, and what is learnt from agreement? Follow the blue boxes."),
            ({"agreement", "metric"}, "If the metric changes, what else is made anew?"),
            ({"agreement", "metric", "groups", "trust"}, "To assess a report, what do you compare it with?"),
        ],
        why="Without the truth you can still learn which camps there are, but not which camp is right.",
    ),
    "1.5": Choice(
        "a",
        options=["a", "b", "c"],
        hint="Think of the limit. What was the error when we asked everyone?",
        mistakes=[
            ("c", "Even independent noise shrinks only with the square root of the sample. Is this error noise?"),
            ("b", "That would hold for independent errors with mean zero. Are the club's errors like that?"),
        ],
        why="Averaging removes noise but not bias. A larger sample only estimates the crowd's mistake more precisely.",
    ),
}
