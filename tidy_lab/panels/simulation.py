"""Section 4.1: draws a panel from a scenario.

The population is a row of seats. A seat keeps its profile and its honesty; churn changes who sits in it.
Arrays have a row per round and a column per seat.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from tidy_lab.checks import check_count
from tidy_lab.framework.arrays import Bools, Floats, Ints
from tidy_lab.panels.panel import Panel
from tidy_lab.panels.scenario import Scenario

# Table 4: which of the three features are informative for each of the five profiles.
INFORMATIVE = np.array([[1, 0, 1], [0, 1, 1], [1, 1, 1], [0, 0, 1], [1, 1, 0]], dtype=bool)
N_PROFILES = len(INFORMATIVE)
DEPENDENT_PROFILE = 2
N_MALICIOUS_PROFILES = 3
SEASON_LENGTH = 52
EXPERT_NOISE = 0.15


class _Cast(NamedTuple):
    """`profile` and `malicious` are by seat, `occupant` by round and seat, and `seat` and `left` by source."""

    profile: Ints
    malicious: Bools
    occupant: Ints
    seat: Ints
    left: Floats
    ids: pd.Index


def simulate(scenario: Scenario, seed: int = 0) -> Panel:
    """Draw a panel. Every source reports whether or not it will be asked, so all strategies face the same world."""
    rng = _generator(scenario, seed)
    cast = _cast(scenario, rng)
    sources = _sources(scenario, cast, rng)
    truth, topics = _truth(scenario, rng)
    values = _noise(scenario, cast, rng)
    values += _lies(scenario, cast, topics, rng)
    values += truth["truth"].to_numpy()[:, None]
    _copy_within_profiles(values, scenario, cast, rng)
    reports = pd.DataFrame(
        {
            "round": np.repeat(truth["round"].to_numpy(), scenario.n_sources),
            "source": pd.Categorical.from_codes(cast.occupant.ravel(), cast.ids),
            "value": values.ravel(),
        },
        copy=False,
    )
    if scenario.missing:
        reports = reports[rng.random(len(reports)) >= scenario.missing]
    return Panel(reports, truth, sources)


def hidden_roles(scenario: Scenario, seed: int = 0) -> pd.DataFrame:
    """What no strategy is told about `simulate(scenario, seed)`: each source's profile and whether it is malicious."""
    cast = _cast(scenario, _generator(scenario, seed))
    profiles = [f"p{profile + 1}" for profile in cast.profile[cast.seat]]
    return pd.DataFrame({"source": cast.ids, "profile": profiles, "malicious": cast.malicious[cast.seat]})


def _generator(scenario: Scenario, seed: int) -> Generator:
    if not isinstance(scenario, Scenario):
        raise TypeError(f"Give a Scenario, such as tl.Scenario.malicious(0.8), not {scenario!r}.")
    check_count("seed", seed, low=0)
    return np.random.default_rng(seed)


def _cast(scenario: Scenario, rng: Generator) -> _Cast:
    size = scenario.n_sources
    profile, malicious = _roles(scenario, rng)
    shuffled = rng.permutation(size)  # so that an id gives nothing away
    replaced = rng.random((scenario.rounds, size)) < scenario.churn
    replaced[: scenario.settling_rounds] = False
    replaced[0] = True
    rounds, seat = np.nonzero(replaced)
    occupant = np.zeros(replaced.shape, dtype=np.int32)
    occupant[rounds, seat] = np.arange(len(seat))
    np.maximum.accumulate(occupant, axis=0, out=occupant)
    left = np.full(len(seat), np.nan)
    left[occupant[rounds[size:] - 1, seat[size:]]] = rounds[size:] + 1
    width = len(str(len(seat)))
    ids = pd.Index([f"s{number:0{width}}" for number in range(1, len(seat) + 1)])
    return _Cast(profile[shuffled], malicious[shuffled], occupant, seat, left, ids)


def _roles(scenario: Scenario, rng: Generator) -> tuple[Ints, Bools]:
    seats = np.arange(scenario.n_sources)
    marked = seats < round(scenario.share * scenario.n_sources)
    if scenario.layout == "dependent":
        others = np.delete(np.arange(N_PROFILES), DEPENDENT_PROFILE)
        return np.where(marked, DEPENDENT_PROFILE, others[seats % len(others)]), np.zeros_like(marked)
    drawn = rng.permutation(N_PROFILES)
    if scenario.layout == "profiles":
        bad, good = np.split(drawn, [N_MALICIOUS_PROFILES])
        return np.where(marked, bad[seats % len(bad)], good[seats % len(good)]), marked
    profile = drawn[seats * N_PROFILES // len(seats)]
    return profile, rng.permutation(marked) if scenario.layout == "scattered" else marked


def _sources(scenario: Scenario, cast: _Cast, rng: Generator) -> pd.DataFrame:
    looks = cast.profile[cast.seat]
    if scenario.features == "useless":
        looks = rng.integers(N_PROFILES, size=len(looks))
    elif scenario.features == "imitated" and not cast.malicious.all():
        looks = np.where(cast.malicious[cast.seat], rng.choice(cast.profile[~cast.malicious], len(looks)), looks)
    means = rng.uniform(0, scenario.feature_range, INFORMATIVE.shape)
    deviations = np.where(INFORMATIVE, scenario.informative_sd, scenario.uninformative_sd)
    sources = pd.DataFrame(rng.normal(means[looks], deviations[looks]), columns=["f1", "f2", "f3"])
    sources.insert(0, "source", cast.ids)
    if scenario.cost_ratio > 1:
        steps = rng.permutation(np.linspace(-0.5, 0.5, N_PROFILES))
        sources["query_cost"] = scenario.cost_ratio ** steps[cast.profile[cast.seat]]
    return sources.assign(left=cast.left)


def _truth(scenario: Scenario, rng: Generator) -> tuple[pd.DataFrame, Ints]:
    steps = rng.standard_normal(scenario.rounds)
    for index in range(1, scenario.rounds if scenario.smoothness else 0):
        steps[index] = scenario.smoothness * steps[index - 1] + np.sqrt(1 - scenario.smoothness**2) * steps[index]
    rounds = np.arange(1, scenario.rounds + 1)
    batch_ends = -(-rounds // scenario.truth_batch) * scenario.truth_batch
    delay = scenario.rounds if scenario.truth_delay is None else scenario.truth_delay
    values = scenario.truth_mean + scenario.truth_sd * steps
    truth = pd.DataFrame({"round": rounds, "truth": values, "known_from": batch_ends + delay + 1})
    topics = rng.integers(scenario.topics, size=scenario.rounds)
    if scenario.topics > 1:
        truth["query"] = [f"topic {topic + 1}" for topic in topics]
    return truth, topics


def _noise(scenario: Scenario, cast: _Cast, rng: Generator) -> Floats:
    """Every error but the lies. A trait, such as a bias, is half its profile's and half the source's own."""

    def trait() -> Floats:
        shared = rng.standard_normal(N_PROFILES)[cast.profile[cast.seat]]
        return (shared + rng.standard_normal(len(cast.seat))) / np.sqrt(2)

    shape = cast.occupant.shape
    errors = rng.standard_normal(shape) if scenario.tail is None else rng.standard_t(scenario.tail, shape)
    errors *= scenario.noise
    if scenario.noise_spread:
        errors *= np.exp(scenario.noise_spread * trait())[cast.occupant]
    if scenario.experts:
        errors[:, rng.permutation(shape[1]) < round(scenario.experts * shape[1])] *= EXPERT_NOISE
    if scenario.bias:
        errors += scenario.bias * trait()[cast.occupant]
    if scenario.drift:
        steps = rng.standard_normal((shape[0], N_PROFILES))[:, cast.profile] + rng.standard_normal(shape)
        errors += scenario.drift * steps.cumsum(axis=0) / np.sqrt(2)
    if scenario.shared_noise:
        errors += rng.normal(0, scenario.shared_noise, (shape[0], 1))
    if scenario.season > 1:
        errors *= scenario.season ** np.sin(2 * np.pi * np.arange(shape[0]) / SEASON_LENGTH)[:, None]
    return errors


def _lies(scenario: Scenario, cast: _Cast, topics: Ints, rng: Generator) -> Floats:
    # On each further topic, the profiles swap roles at random.
    malicious = [cast.malicious]
    for _ in range(1, scenario.topics):
        malicious.append(rng.permutation(N_PROFILES)[cast.profile] < round(scenario.share * N_PROFILES))
    awake = np.array(malicious)[topics]
    awake[: scenario.sleep] = False
    lying = rng.random(awake.shape) >= np.where(awake, scenario.malicious_reliability, scenario.honest_reliability)
    lies = np.where(lying, scenario.lie, 0.0)
    if scenario.two_sided:
        lies = lies * rng.choice([-1, 1], lies.shape)
    if scenario.lie_spread:
        lies = lies * rng.lognormal(0, scenario.lie_spread, lies.shape)
    return lies


def _copy_within_profiles(values: Floats, scenario: Scenario, cast: _Cast, rng: Generator) -> None:
    """Members report in random order; with probability P_c, one repeats a random earlier report of its profile."""
    copying = [DEPENDENT_PROFILE] if scenario.layout == "dependent" else range(N_PROFILES)
    for profile in copying if scenario.conformity else ():
        seats = np.flatnonzero(cast.profile == profile)
        order = rng.permuted(np.tile(seats, (scenario.rounds, 1)), axis=1)
        turn = np.arange(len(seats))
        copies = rng.random(order.shape) < scenario.conformity
        origin = np.where(copies, (rng.random(order.shape) * turn).astype(int), turn)
        while not np.array_equal(earlier := np.take_along_axis(origin, origin, axis=1), origin):
            origin = earlier
        originals = np.take_along_axis(values, np.take_along_axis(order, origin, axis=1), axis=1)
        np.put_along_axis(values, order, originals, axis=1)
