from tidy_lab.course import Value

EXERCISES = {
    "0.1": Value(
        14.6,
        tolerance=0.006,
        hint="`reports[:2].mean()` is the first group's voice. Find the club's, then average the two.",
        mistakes=[
            (14.7, "That is the mean of all five, in which the club still has three votes."),
            (14.433, "The club now counts once, but the first two should also share one voice."),
            (14.1, "That is the first group alone. Average it with the club's voice."),
        ],
        why="Better than the mean, but diversity only takes you halfway. The rest is trust.",
    ),
}
