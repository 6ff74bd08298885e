"""The course's running example: a made-up weather station, small enough to check by hand."""

import numpy as np
import pandas as pd

from tidy_lab.checks import check_count
from tidy_lab.panels.panel import Panel

# Owner, number of sensors, battery range in per cent, bias and noise in °C.
FLEETS = [
    ("university", 3, (75, 100), 0.0, 0.04),
    ("farm", 5, (75, 100), 0.0, 0.09),
    ("farm", 4, (5, 25), -0.6, 0.05),
    ("club", 8, (75, 100), 1.0, 0.03),
]
ROOFTOP_NOISE = 0.3
HEIGHTS = (1, 4)  # metres
# The weather, in °C: a daily wave that is coldest at 4 in the morning, and gusts.
MEAN_TEMPERATURE = 12
DAILY_SWING = 4
COLDEST_HOUR = 4
GUSTS = 0.3
HOURS_A_DAY = 24


def weather_station(hours: int = 60, seed: int = 0) -> Panel:
    """Twenty thermometers, read every hour.

    The university's are good. The farm's are fair, but read cold on a flat battery. The club's all pass on the reading
    of one warm rooftop. Height has no effect on any of them, and one height is unknown.

    Parameters
    ----------
    hours : int
        The number of rounds.
    seed : int
        It decides the sensors, the weather and the noise.

    Examples
    --------
    >>> tl.weather_station(hours=24)
    Panel(20 sources, 24 rounds, 480 reports, 24 truths, features ['owner', 'battery', 'height'])
    """
    check_count("hours", hours)
    for_sensors, for_noise, for_roof, for_weather = np.random.default_rng(seed).spawn(4)
    fleets = pd.DataFrame(FLEETS, columns=["owner", "count", "battery", "bias", "noise"])
    sensors = fleets.loc[fleets.index.repeat(fleets["count"])].reset_index(drop=True)
    sensors["source"] = sensors["owner"].str[0].str.upper() + (sensors.groupby("owner").cumcount() + 1).astype(str)
    sensors["battery"] = [for_sensors.integers(*span) for span in sensors["battery"]]
    sensors["height"] = for_sensors.uniform(*HEIGHTS, len(sensors)).round(1)
    sensors.loc[sensors["source"] == "C8", "height"] = np.nan

    rounds = pd.RangeIndex(1, hours + 1, name="round")
    wave = np.cos(2 * np.pi * (rounds.to_numpy() - COLDEST_HOUR) / HOURS_A_DAY)
    truth = (MEAN_TEMPERATURE - DAILY_SWING * wave + for_weather.normal(0, GUSTS, hours)).round(2)
    errors = for_noise.normal(sensors["bias"], sensors["noise"], (hours, len(sensors)))
    errors[:, sensors["owner"] == "club"] += for_roof.normal(0, ROOFTOP_NOISE, (hours, 1))
    readings = pd.DataFrame((truth[:, None] + errors).round(2), index=rounds, columns=sensors["source"])
    return Panel(
        readings.stack().reset_index(name="value"),
        pd.DataFrame({"round": rounds, "truth": truth}),
        sensors[["source", "owner", "battery", "height"]],
    )
