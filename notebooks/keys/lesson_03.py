from math import nan
from statistics import pstdev, pvariance, stdev

from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "3.1": Value(
        [1, 45, nan],
        hint="Take the features in order. One is a category, one is a number, and one cannot be compared.",
        mistakes=[
            ([0, 45, nan], "These are distances, not similarities: 0 means that the owners are the same."),
            ([1, -45, nan], "A distance has no sign, so that (x, y) and (y, x) give the same row."),
            ([1, 45, 2.5], "An unknown height is not a height of zero. The distance is unknown too."),
            ([1, 45, 0], "A distance of 0 would claim that the heights are equal, and we do not know that."),
        ],
        why="The row no longer says who the owners are, or whose battery is the fuller one.",
    ),
    "3.2": Value(
        19900,
        hint="Each source pairs with every other one. How often does that count each pair?",
        mistakes=[
            (200, "A row describes a pair of sources, not one source."),
            (39800, "You have counted (x, y) and (y, x), which are the same row."),
            (40000, "Leave out a source paired with itself, and count each pair once."),
            (20100, "A source is not paired with itself."),
        ],
        why="Ten times the sources make a hundred times the rows, which is why DBS samples pairs in large populations.",
    ),
    "3.3": Code(
        [(([1, 1], [3, 3]), 1.0), (([0, 2], [0, 2]), 0.0), (([0, 0, 0, 0], [2, 4]), 1.1942)],
        hint="Join the two lists for the first term. Each side's weight is its length over the total length.",
        mistakes=[
            (
                lambda left, right: pstdev(left + right) - (pstdev(left) + pstdev(right)) / 2,
                "The two sides need not be the same size. Weight each by its share of the rows.",
            ),
            (
                lambda left, right: pstdev(left + right) - pstdev(left) - pstdev(right),
                "Weight each side by its share of the rows before you subtract it.",
            ),
            (
                lambda a, b: pvariance(a + b) - (len(a) * pvariance(a) + len(b) * pvariance(b)) / len(a + b),
                "That is the fall in variance. Use the standard deviation.",
            ),
            (
                lambda a, b: stdev(a + b) - (len(a) * stdev(a) + len(b) * stdev(b)) / len(a + b),
                "Use the population's standard deviation, as `np.std` does. pandas divides by n − 1.",
            ),
        ],
        why="Weka's fifth root is steeper near zero, so it is keener than this on a side with almost no spread.",
    ),
    "3.4": Value(
        0.6,
        tolerance=0.006,
        hint="Take a weighted mean. The leaf weighs as much as its rows, and the parent weighs k.",
        mistakes=[
            (0.8, "The weights are the wrong way round: the 15 belongs to the parent."),
            (0.7, "That is the plain mean. The leaf and the parent do not weigh the same."),
        ],
        why="Five rows earn the leaf only a quarter of the say. It is the same caution as the Beta prior's.",
    ),
    "3.5": Value(
        (0.189, 0.160),
        hint="Multiply each training error by (n + 2v)/(n − v), with n = 12 and its own v.",
        mistakes=[
            ((0.146, 0.14), "The numerator has 2v, not v."),
            ((0.160, 0.189), "Right numbers, but the subtree's comes first."),
            ((3.143, 1.6), "Those are the factors. Multiply each by its training error."),
        ],
        why="The subtree fits the training rows better, but the line is expected to do better on new ones. M5 prunes.",
    ),
    "3.6": Choice(
        "b",
        options=["a", "b", "c"],
        hint="If no split helps, pruning leaves a single leaf. What does that leaf predict?",
        mistakes=[
            ("a", "There is plenty of evidence, and the targets are far from ½. It is the input that is useless."),
            ("c", "The tree is never told which pair a row is, and pruning stops it from memorising the heights."),
        ],
        why="Every pair then looks about equally similar, so any groups made from this metric are arbitrary.",
    ),
}
