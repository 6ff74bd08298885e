from tidy_lab.course import Choice, Code, Value

EXERCISES = {
    "4.1": Value(
        0.225,
        hint="List the pairs that have one source from each group, and look each one up in the table.",
        mistakes=[
            (0.4, "That is the most similar pair, which is single linkage. Average over all four pairs."),
            (0.1, "That is the least similar pair, which is complete linkage. Average over all four pairs."),
            (0.367, "Leave out BC and DE: only pairs across the two groups count."),
            (0.9, "That is the sum. We want the mean."),
            (0.775, "That is the distance, 1 − similarity. We want the similarity."),
        ],
        why="BD, BE, CD and CE are 0.3, 0.1, 0.4 and 0.1.",
    ),
    "4.2": Code(
        [
            (([0.9, 0.8, 0.6, 0.2], 0.4), 2),
            (([0.9, 0.8, 0.6, 0.2], 0.85), 4),
            (([0.9, 0.8, 0.6, 0.2], 0.6), 2),
            (([0.7, 0.3], 0.0), 1),
            (([], 0.5), 1),
        ],
        hint="If every merge happens, there is one group. What does each merge that does not happen add?",
        mistakes=[
            (
                lambda levels, psi: 1 + sum(level <= psi for level in levels),
                "A merge at exactly ψ does happen.",
            ),
            (
                lambda levels, psi: sum(level < psi for level in levels),
                "One short: even when every merge happens, there is a group.",
            ),
            (
                lambda levels, psi: 1 + sum(level >= psi for level in levels),
                "You are counting the merges that happen. It is the refused ones that leave extra groups.",
            ),
        ],
        why="Each refused merge leaves one more group, so a larger ψ can never give fewer.",
    ),
    "4.3": Choice(
        "b",
        options=["a", "b", "c"],
        hint="Give each group one score, in the same way as average linkage does.",
        mistakes=[
            ("a", "That group has the closest single member, but the rule looks at the whole group."),
            ("c", "That group has the largest sum, because it has the most members. Take the mean."),
        ],
        why="The means are 0.40, 0.55 and 0.40.",
    ),
    "4.4": Value(
        [1, 20],
        hint="Every possible merge has a similarity of 0.5. Is that enough at each ψ?",
        mistakes=[
            ([20, 1], "The other way round: ψ is the least similarity that a merge needs."),
            ([1, 1], "At ψ = 0.6, is even the first merge allowed?"),
            ([1, 2], "At ψ = 0.6, is even the first merge allowed?"),
        ],
        why="So with the paper's ψ = 0.4, a DBS that knows too little forms one group, and is just random sampling.",
    ),
    "4.5": Choice(
        "a",
        options=["a", "b", "c"],
        hint="Merge sensors 1 and 2. By this rule, how similar is that group to sensor 3?",
        mistakes=[
            ("b", "Average linkage would stop there. What is the most similar pair between {1, 2} and {3, 4}?"),
            ("c", "Neighbours are more similar than ψ, so some merges must happen."),
        ],
        why="One close pair is enough, so the chain joins its two ends, which have nothing in common.",
    ),
}
