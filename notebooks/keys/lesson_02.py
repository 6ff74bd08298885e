from math import isnan, nan

from tidy_lab.course import Choice, Code, Value


def _gaps(first: list[float], second: list[float]) -> list[float]:
    return [abs(x - y) for x, y in zip(first, second) if not isnan(x - y)]


def _faded(outcomes: list[int], weights: list[float]) -> float:
    return (sum(outcome * weight for outcome, weight in zip(outcomes, weights)) + 1) / (sum(weights) + 2)


EXERCISES = {
    "2.1": Value(
        0.714,
        hint="Mark each report good, bad or missing. Then put the counts of good and bad into Equation 4.",
        mistakes=[
            (0.8, "That is the plain share. Add the imaginary good report and the imaginary bad one."),
            (0.625, "The missing report is no evidence, so it must not count as a bad one."),
            (0.833, "Two imaginary reports go into the denominator, not one."),
        ],
        why="Four good and one bad give 5/7.",
    ),
    "2.2": Code(
        [
            (([1.0, 2.0, 3.0], [1.2, 2.0, 5.0], 0.25), 0.6),
            (([1.0, nan, 3.0, 4.0], [1.0, 2.0, nan, 4.0], 0.25), 0.75),
            (([1.0, 2.0], [3.0, 2.5], 0.5), 0.5),
            (([nan], [1.0], 0.25), 0.5),
        ],
        hint="Count r and s, as `evidence` does above. Then use Equation 3.",
        mistakes=[
            (
                lambda x, y, threshold: (sum(gap <= threshold for gap in _gaps(x, y)) + 1) / (len(x) + 2),
                "A round with a missing report must add to neither count.",
            ),
            (
                lambda x, y, threshold: (sum(gap < threshold for gap in _gaps(x, y)) + 1) / (len(_gaps(x, y)) + 2),
                "A gap equal to the threshold is an agreement.",
            ),
            (
                lambda x, y, threshold: (sum(gap <= 0.1001 for gap in _gaps(x, y)) + 1) / (len(_gaps(x, y)) + 2),
                "Use the threshold that is passed in, not 0.1.",
            ),
        ],
        why="A pair with no shared rounds gets ½, with no special case in the code.",
    ),
    "2.3": Value(
        18,
        hint="With no bad reports, Equation 4 is (n + 1)/(n + 2). Solve for n, or try values in a loop.",
        mistakes=[
            (19, "Nearly. Exactly 0.95 is enough, and the imaginary good report is not one that the source makes."),
            (17, "That gives 18/19, which is just under 0.95."),
            (20, "Twenty is the denominator, which includes the two imaginary reports."),
            (1, "That gives a plain share of 1, but a trust of only 2/3."),
        ],
        why="Trust is slow to earn. Where sources come and go, many leave before they have earned it.",
    ),
    "2.4": Value(
        0.575,
        hint="Find each member's own trust first, then average the two.",
        mistakes=[
            (0.818, "You pooled the counts. Equation 5 averages the members' trust, however long their records."),
            (0.472, "You averaged the plain shares. Use Equation 4 for each member."),
            (1.15, "That is the sum. Divide by the size of the group."),
        ],
        why="The novice's two reports count as much as the veteran's eighteen. Pooling them would give 0.818.",
    ),
    "2.5": Choice(
        "c",
        options=["a", "b", "c"],
        hint="Write down r and s. Does Equation 4 know in which order they came?",
        mistakes=[
            ("a", "You can see that the bad reports are the recent ones. Can Equation 4?"),
            ("b", "Trust is ½ when r and s are equal. Are they?"),
        ],
        why="It is 51/62, or 0.82, and needs 40 more bad reports to reach ½. A patient liar could exploit that.",
    ),
    "2.6": Code(
        [(([1, 1, 0], 1), 0.6), (([1, 1, 0], 0.5), 0.4667), (([0, 1, 1], 0.5), 0.6667), (([], 0.9), 0.5)],
        hint="In a loop, r becomes memory * r + outcome, and s likewise. Add the imaginary reports only at the end.",
        mistakes=[
            (lambda outcomes, memory: _faded(outcomes, [1] * len(outcomes)), "Nothing fades yet. Use `memory`."),
            (
                lambda outcomes, memory: _faded(outcomes, [memory**age for age in range(len(outcomes), 0, -1)]),
                "Fade first and add afterwards, so that the newest outcome counts in full.",
            ),
            (
                lambda outcomes, memory: _faded(outcomes, [memory**age for age in range(len(outcomes))]),
                "The oldest outcome comes first in the list, and should fade most.",
            ),
        ],
        why="With memory 0.9, the broken sensor falls to 0.37. The price: even a perfect one never passes 11/12.",
    ),
}
