import numpy as np
import pytest

from tidy_lab.panels.station import weather_station


@pytest.mark.parametrize("seed", range(3))
def test_the_sensors_behave_as_the_lessons_say(seed):
    station = weather_station(hours=400, seed=seed)
    readings = station.reports.pivot(index="round", columns="source", values="value")
    errors = readings.sub(station.truths, axis="index")
    assert np.allclose(errors[["U1", "F5", "F6", "C8"]].mean(), [0, 0, -0.6, 1], atol=0.05)
    assert errors["C1"].corr(errors["C2"]) > 0.95 and abs(errors["F1"].corr(errors["F2"])) < 0.2
    assert list(station.sources.query("battery < 50")["source"]) == ["F6", "F7", "F8", "F9"]


def test_a_longer_run_begins_with_the_shorter_one():
    short, long = weather_station(hours=5), weather_station(hours=9)
    assert short.sources.equals(long.sources) and short.reports.equals(long.reports.head(100))
