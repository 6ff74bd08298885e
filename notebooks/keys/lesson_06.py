"""The key to lesson 6, malicious sources."""

from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "6.1": Value(
        13.375,
        hint="Give each source the trust (good + 1) / (good + bad + 2), then take the weighted mean of six reports.",
        mistakes=[
            (13.667, "That is the plain mean, as RBS would take it. OBS weighs each report by its source's trust."),
            (13.231, "You left out the newcomer. With no record its trust is not 0: put two zeros into Equation 4."),
            (13.407, "Those are the trusts after three truths. There have now been four."),
        ],
        why="The stranger's 1/2 weighs as much as the three known liars together. That is why churn hurts OBS.",
    ),
    "6.2": Code(
        [((0.9, 0.1), 0.18), ((1.0, 0.0), 0.0), ((0.9, 0.5), 0.243), ((0.6, 0.2), 0.5)],
        hint="A group's mean error is its chance of being wrong. Weigh the two errors by the two trusts.",
        mistakes=[
            (
                lambda honest, malicious: honest * (1 - honest) + malicious * (1 - malicious),
                "The two trusts need not add up to 1. Equation 8 divides by their sum.",
            ),
            (
                lambda honest, malicious: (2 - honest - malicious) / 2,
                "That gives both groups the same say. Weigh each by its trust.",
            ),
            (
                lambda honest, malicious: (honest**2 + malicious**2) / (honest + malicious),
                "That is the chance of being right. The error comes from the chance of being wrong.",
            ),
        ],
        why="Liars that are right half the time do more harm than liars that never are, because they keep some trust.",
    ),
    "6.3": Choice(
        "b",
        options=["a", "b", "c"],
        hint="After the warm-up, what does OBS know about each source, and for how long does that stay useful?",
        mistakes=[
            ("a", "The groups do stay intact, but DBS still gives the liars a tenth of the say. Does OBS?"),
            ("c", "Little changes for DBS. But what does OBS lose each time a source that it trusts leaves?"),
        ],
        why="OBS keeps five honest sources for good. The advantage of DBS is that it can judge newcomers.",
    ),
    "6.4": Value(
        0.21,
        tolerance=0.005,
        hint="In Tukey's formula you know q, s² and n. Rearrange it to find the gap between the two means.",
        mistakes=[
            (0.42, "You used the standard deviation of one observation. A mean of n = 4 is more precise."),
            (0.021, "0.01 is the variance s², not the standard deviation. Take its square root."),
            (0.0105, "The standard error is the square root of s² / n."),
            (0.105, "Divide the variance by n first, and take the square root afterwards."),
        ],
        why="With only four observations, a gain must be large. Not significant does not mean no difference.",
    ),
}
