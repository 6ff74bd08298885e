from math import nan
from statistics import fmean

from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "5.1": Value(
        [7, 4, 1],
        hint="Equation 6 gives three shares. Round down, but not below one, then see who lost most by it.",
        mistakes=[
            ([7, 3, 1], "That spends only 11. Which group lost most by rounding down?"),
            ([8, 3, 1], "The spare one goes to the largest remainder, not to the largest group."),
            ([8, 4, 0], "Every group gets at least one."),
            ([7.44, 3.96, 0.6], "Those are the exact shares. Now make them whole numbers that add up to 12."),
            ([2, 6, 4], "Strategy I does not use trust. Share by size."),
            ([1, 6, 5], "Strategy I does not use trust. Share by size."),
        ],
        why="The least trusted group gets most of the budget, because Equation 6 looks only at size.",
    ),
    "5.2": Value(
        [0, 1, 0, 1, 1],
        hint="Compare the budget with the number of groups. Which strategy applies?",
        mistakes=[
            ([1, 1, 1, 0, 0], "Those are the largest groups. Strategy II ranks them by something else."),
            ([0, 0, 0, 0, 3], "Strategy II takes only one source from a group, then moves to the next."),
            ([1, 1, 1, 1, 1], "That costs 5. With a budget of 3, some groups go unheard."),
        ],
        why="Size no longer matters, and 60 of the 100 sources have no voice at all.",
    ),
    "5.3": Code(
        [
            (([[10, 12], [20]], [0.9, 0.1]), 11.9),
            (([[10], [20, 20, 20]], [0.6, 0.2]), 12.5),
            (([[10], [], [16]], [0.5, 0.9, 0.25]), 12.0),
        ],
        hint="Average each group that has reports. Weight those means by trust, and divide by the trust that you used.",
        mistakes=[
            (
                lambda reports, trust: sum(fmean(g) * tau for g, tau in zip(reports, trust) if g) / sum(trust),
                "A group that was not asked must be left out of the denominator too.",
            ),
            (
                lambda reports, trust: fmean([fmean(g) if g else nan for g in reports], trust),
                "The mean of an empty list is NaN. Leave out the groups that were not asked.",
            ),
            (
                lambda reports, trust: sum(fmean(g) * tau for g, tau in zip(reports, trust) if g),
                "Trusts need not add up to 1. Divide by their sum.",
            ),
            (
                lambda reports, trust: (
                    sum(sum(g) * tau for g, tau in zip(reports, trust))
                    / sum(len(g) * tau for g, tau in zip(reports, trust))
                ),
                "You weight every report, so a group with more reports gets more say. Average each group first.",
            ),
        ],
        why="Only the ratios of the trusts matter. If every group is distrusted, DBS still follows them.",
    ),
    "5.4": Value(
        0.25,
        tolerance=0.006,
        hint="Let the truth be 0. The four voices are then 0, 1, 1 and 1. Put them into Equation 8.",
        mistakes=[
            (0.1, "That would be right for one lying group. Here there are three, each with its own weight."),
            (0.3, "Divide by the sum of all four trusts, which is not 1."),
            (0.75, "That is the plain mean of the voices. Weight them by trust."),
        ],
        why="No budget removes this error. Liars gain weight by being split into more groups, so a high ψ can hurt.",
    ),
    "5.5": Value(
        {0, 1, 3, 5},
        hint="Keep track of the money left. If a source does not fit, skip it and try the next.",
        mistakes=[
            ({0, 1}, "Do not stop at the first source that is too dear. A later one may still fit."),
            ({0, 1, 3}, "There is still 0.5 left, and spending the budget exactly is allowed."),
            ({0, 1, 4}, "Keep to the order of preference: position 3 comes before position 4."),
            ({1, 2, 3, 4, 5}, "That buys the most sources, but the rule starts with the one that you want most."),
            ({1, 2, 4, 6}, "The right sources, but count positions from 0."),
        ],
        why="4 + 2 + 0.5 + 0.5 spends exactly 7. The rule is quick, though it need not find the best basket.",
    ),
    "5.6": Choice(
        "a",
        options=["a", "b", "c"],
        hint="Follow the copies through Equation 7, and then Equation 8. Where does their number appear?",
        mistakes=[
            ("c", "That is what happens to the plain mean. What does Equation 7 do to the copies first?"),
            ("b", "That would be so if each report had a weight. In Equation 8, what has a weight?"),
        ],
        why="A group has one voice, however large. To gain weight, the copies would have to pass for other groups.",
    ),
}
