"""The key to lesson 11, beyond the paper."""

import numpy as np

from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "11.1": Value(
        22.0,
        hint="Subtract each source's bias from its report. Then take the mean with the weights 1 / spread².",
        mistakes=[
            (23.4, "The weights are right, but the reports still carry their biases."),
            (24.8, "A bias of +2 means that the source reads too high. Subtract it."),
            (22.67, "Weigh by 1 / spread², not by 1 / spread."),
            (23.5, "That is a plain mean. The steadier source deserves more weight."),
            (27.5, "Divide by the sum of the weights."),
        ],
        why="The corrected reports are 21 and 26, and half the spread earns four times the weight.",
        tolerance=0.04,
    ),
    "11.2": Code(
        [(([8], 2, 3), 3.5), (([4, 6, 8, 10], 1, 2), 5.0), (([-3, 1], 2, 2), 0.5), (([], 2, 3), 2.0)],
        call=lambda answer, errors, usual, k: answer(np.array(errors, dtype=float), usual, k),
        hint="Imagine k more errors, each equal to `usual`, and average them all. A sum copes with an empty array.",
        mistakes=[
            (lambda errors, usual, k: errors.sum() / (len(errors) + k), "That shrinks toward 0, not toward `usual`."),
            (lambda errors, usual, k: (errors.sum() + usual) / (len(errors) + 1), "`usual` counts k times, not once."),
            (
                lambda errors, usual, k: (abs(errors).sum() + k * usual) / (len(errors) + k),
                "A bias has a sign. Leave out `abs`.",
            ),
            (
                lambda errors, usual, k: (errors.mean() + k * usual) / (len(errors) + k) if len(errors) else np.nan,
                "The formula takes the sum of the errors, not their mean.",
            ),
            (
                lambda errors, usual, k: (errors.sum() + k * usual) / (len(errors) + k) if len(errors) else np.nan,
                "Nearly. The mean of an empty array is NaN, but its sum is 0.",
            ),
        ],
        why="With no errors it returns the usual bias, so even a source that was never asked can be corrected.",
    ),
    "11.3": Value(
        [3.8, 2.65],
        hint="Put each pair's two spreads and its correlation into the formula. Give the variances, B's first.",
        mistakes=[
            ([2.0, 3.25], "That holds for independent errors. Add the term with the correlation."),
            ([2.9, 2.95], "The term with the correlation has a factor of 2."),
            ([7.6, 5.3], "Halving a sum divides its variance by 4."),
            ([1.95, 1.63], "Those are the spreads. The question asks for their squares."),
            ([3.8, 3.85], "C's correlation is negative."),
        ],
        why="C is the worse source and the better partner. A ranking of single sources cannot see that.",
        tolerance=0.006,
    ),
    "11.4": Value(
        17.5,
        hint="Yesterday's error is yesterday's estimate minus yesterday's truth. Take half of it off today's estimate.",
        mistakes=[
            (22.5, "The team read too high yesterday, so today's estimate must come down."),
            (15, "That removes all of yesterday's error. Only half of it is expected to last."),
            (14.5, "That is halfway to yesterday's truth. Carry over the error, not the truth."),
        ],
        why="It costs no query. A part of yesterday's error was mere noise, which is why we do not remove it all.",
    ),
    "11.5": Choice(
        "b",
        options=["a", "b", "c"],
        hint="Where do the weights come from? What would you stack beside the minimum?",
        mistakes=[
            ("a", "Nobody told Adaptive to like the minimum. What would the minimum's past errors be here?"),
            ("c", "The lies still all point one way. Is there a report that is nearly always safe?"),
        ],
        why="The maximum is among the seven estimates too, and takes the minimum's place. Any one direction will do.",
    ),
    "11.6": Value(
        0.091,
        hint="Work out both weights, 1 / (spread² + lean²), and divide the second by their sum.",
        mistakes=[
            (0.1, "That is its weight. Divide it by the sum of both weights."),
            (0.2, "Square the lean."),
            (0.909, "That is the first source's share."),
        ],
        why="The weights are 1 and 1/10. The lean is squared, so reading low costs as much as reading high.",
    ),
}
