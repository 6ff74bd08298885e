"""The key to lesson 13, many questions at once."""

import numpy as np

from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "13.1": Value(
        1.75,
        hint="Divide the strategy's error by the median's in each row, and then take the mean of the two ratios.",
        mistakes=[
            (0.506, "That is the ratio of the summed errors, in which the pressure drowns the temperature."),
            (1.167, "Your ratios are upside down: the strategy's error goes on top."),
            (1.225, "That is the geometric mean, which lesson 12 took over worlds. Over items, take the plain mean."),
            (3.5, "That is the sum of the ratios. Divide by the number of items."),
        ],
        why="Worse than the median of all, although the plain mean of the errors would have called it twice as good.",
        tolerance=0.006,
    ),
    "13.2": Code(
        [(([0.8, 0.2, 0.6, 0.4], [1, 0, 0, 0]), 0.25), (([0.1, 0.9, 0.3, 1.0, 0.0], [1, 0, 1, 1, 0]), 0.6)],
        call=lambda answer, chances, truths: answer(np.array(chances), np.array(truths)),
        hint="`np.round` turns the chances into decisions. The mean of an array of True and False is a share.",
        mistakes=[
            (lambda chances, truths: np.mean(abs(chances - truths)), "That is the mean absolute error. Round first."),
            (lambda chances, truths: np.mean(chances != truths), "A chance of 0.8 is a decision for yes. Round first."),
            (lambda chances, truths: np.mean(chances.round() == truths), "That is the share of right decisions."),
            (lambda chances, truths: np.sum(chances.round() != truths), "That is their number. Give their share."),
        ],
        why="The error rate judges only the decision: a chance of 0.6 counts like one of 1.",
    ),
    "13.3": Value(
        [2.303, 1.204, 0.511],
        hint="Divide each mean loss by the sum of all three, take `np.log`, and change the sign.",
        mistakes=[
            ([-2.303, -1.204, -0.511], "Mind the minus sign: a small loss should give a large weight."),
            ([1.609, 0.511, -0.182], "Divide by the sum of the losses first. That keeps every weight positive."),
            ([1, 0.523, 0.222], "That is the logarithm to base 10. Use the natural one, `np.log`."),
        ],
        why="The first source outweighs the other two together, so the weighted median would always be its report.",
        tolerance=0.006,
    ),
    "13.4": Choice(
        "c",
        options=["a", "b", "c"],
        hint="Go through steps 1 and 2. Among twelve reports, eight of them alike, where does the median lie?",
        mistakes=[
            ("a", "CRH never sees the truth. What does it measure the reports against?"),
            ("b", "It does take sides. Who lies close to the first estimate, the median?"),
        ],
        why="The median starts among the copies, so their losses are tiny. Agreement is all that CRH can see.",
    ),
    "13.5": Value(
        8,
        hint="Compute 6 × 2 × 0.5**n for n = 1, 2, 3 and so on, until it falls below 0.05.",
        mistakes=[
            (6, "That is enough for one pair. Multiply the chance by 6 first."),
            (7, "Either method could make the sweep, so keep the factor 2, and see that the result is below 0.05."),
            (5, "Keep both the factor 2 and Holm's factor 6."),
        ],
        why="With fewer than eight data sets, even a method that wins every time is not significantly better.",
    ),
}
