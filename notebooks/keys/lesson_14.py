"""The key to lesson 14, "When the reference goes away"."""

import numpy as np
import pandas as pd

import tidy_lab as tl
from tidy_lab.course import Choice, Code, Value


def _two_hours(tick, first, second):
    """What `tick` returns for two hours' readings, on a monitor that can afford only the two cheap sensors."""
    monitor = tl.Monitor(pd.DataFrame({"source": list("ABC"), "query_cost": [1, 1, 9]}), tl.RBS(), budget=2)
    return [tick(monitor, 1, first), tick(monitor, 2, second), len(monitor.rounds)]


def _on_arrays(answer, *lists):
    return answer(*map(np.array, lists))


EXERCISES = {
    "14.1": Value(
        15.0,
        hint="Find the slope from the two pairs, as the change in the truth for each degree of the reading.",
        mistakes=[
            (16.0, "That takes off the error seen at 10 °C. But the error grows with the temperature."),
            (14.0, "That takes off the error seen at 20 °C. But the error shrinks with the temperature."),
            (19.4, "That line leads from the truth to the reading. You need the other direction."),
        ],
        why="The slope is 10 / 12, and a reading of 17 lies half-way between 11 and 23.",
    ),
    "14.2": Code(
        [
            (([1, 2, 3, 4], [0, 0, 0, 5], [2, 1, 4, 6]), 0.5),
            (([5, 5], [5, 4], [6, 5]), 1.0),
            (([0, 9, 5], [1, 1, 1], [8, 8, 8]), 1 / 3),
        ],
        call=_on_arrays,
        hint="A truth is inside if it is at least its low end and at most its high end. Take the mean of that.",
        mistakes=[
            (lambda truths, lows, highs: np.mean(np.less_equal(truths, highs)), "A truth can also lie too low."),
            (
                lambda truths, lows, highs: np.mean(np.less(lows, truths) & np.less(truths, highs)),
                "A truth that lies on an end counts as inside.",
            ),
        ],
        why="Coverage alone can be bought with width, so always report the two together.",
    ),
    "14.3": Code(
        [
            (([7, 7, 7, 7], [7, 8, 9, 10]), True),
            (([0, 0, 0, 0], [0, 0, 0.5, 0]), False),
            (([7, 8, 9, 7], [7, 8, 9, 10]), False),
            (([3, 3, 3], [3, 6, 3]), True),
        ],
        call=_on_arrays,
        hint="Two things must both hold. `np.ptp` gives the highest value of an array less its lowest.",
        mistakes=[
            (lambda own, peers: np.ptp(own) == 0, "That accuses every rain gauge in a dry week. Look at the peers."),
            (
                lambda own, peers: np.ptp(own) == 0 and abs(peers[-1] - peers[0]) > 1,
                "The peers may move and come back. Compare their highest value with their lowest.",
            ),
        ],
        why="Standing still is a fault only when the world has moved, and the peers are the only witnesses of that.",
    ),
    "14.4": Choice(
        "c",
        options=["a", "b", "c"],
        hint="What does each thermometer's residual, its distance from the median, look like now?",
        mistakes=[
            ("a", "An alarm compares a thermometer with its peers. Do they disagree?"),
            ("b", "The interval can react to what it sees. How does a shared drift differ from warmer weather?"),
        ],
        why="To the peers, a shared drift is a change in the weather. Only a new visit of the reference can show it.",
    ),
    "14.5": Code(
        [(({"A": 10, "B": 12, "C": 50}, {"A": 20, "B": 21, "C": 50}), [11.0, 20.5, 2])],
        call=_two_hours,
        hint="Ask first. Then tell the monitor the readings of just those sensors, and take `.value` of its answer.",
        mistakes=[
            (
                lambda monitor, hour, readings: np.mean([readings[source] for source in monitor.ask(hour)]),
                "Let the monitor fuse the readings: `tell` corrects them, checks their health and keeps the record.",
            )
        ],
        why="Inside `with tl.Monitor.open(path) as monitor:`, these lines are a whole scheduled job.",
    ),
}
