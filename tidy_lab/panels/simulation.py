"""Section 4.1: draws a panel from a scenario.

The population is a row of seats. A seat keeps its profile and its honesty; churn changes who sits in it.
Reports and errors are arrays of rounds × items × seats, and truths of rounds × items × 1.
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
POOR_ERROR = 5
FINAL_DRIFT = 20  # times the source's former error


class _Cast(NamedTuple):
    """`profile` and `malicious` are by seat, `occupant` is rounds × 1 × seats, and the rest by source."""

    profile: Ints
    malicious: Bools
    occupant: Ints
    seat: Ints
    left: Floats
    ids: pd.Index


def simulate(scenario: Scenario, seed: int = 0) -> Panel:
    """Draw a panel. Every source reports whether or not it will be asked, so all strategies face the same world.

    Parameters
    ----------
    scenario : Scenario
        The world to draw from.
    seed : int
        The same seed draws the same panel.

    Examples
    --------
    >>> tl.simulate(tl.Scenario(n_sources=10, rounds=20, items=3)).reports.shape
    (600, 4)
    """
    reports, truth, sources, _ = _draw(scenario, seed)
    return Panel(reports, truth, sources)


def hidden_roles(scenario: Scenario, seed: int = 0) -> pd.DataFrame:
    """What no strategy is told: each source's `profile`, and whether it is `malicious` or becomes `faulty`.

    Parameters
    ----------
    scenario, seed
        As given to `simulate`.

    Examples
    --------
    >>> int(tl.hidden_roles(tl.Scenario.named("stuck_sources"))["faulty"].sum())
    2
    """
    *_, roles = _draw(scenario, seed)
    return roles


def _draw(scenario: Scenario, seed: int) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The tables of reports, truths, sources and hidden roles."""
    if not isinstance(scenario, Scenario):
        raise TypeError(f"Give a Scenario, such as tl.Scenario.malicious(0.8), not {scenario!r}.")
    check_count("seed", seed, low=0)
    rng = np.random.default_rng(seed)
    cast = _cast(scenario, rng)
    sources = _sources(scenario, cast, rng)
    truths = _truths(scenario, rng)
    topics = rng.integers(scenario.topics, size=scenario.rounds)
    errors = _noise(scenario, cast, rng)
    errors += _lies(scenario, cast, topics, rng)
    _copy_within_profiles(errors.reshape(-1, scenario.n_sources), scenario, cast, rng)
    if scenario.items > 1:
        poor = rng.random(errors.shape[1:]) < scenario.poor_share
        errors[:, poor] *= POOR_ERROR
    values = truths * np.maximum(1 + errors / scenario.truth_mean, 0) if scenario.proportional else truths + errors
    faulty = _break_the_best(values, truths, scenario, cast)
    scales = np.geomspace(1, scenario.scale_ratio, scenario.items)[:, None]
    values *= scales

    truth = _truth_table(scenario, truths * scales, topics)
    reports = _report_table(truth, values, cast)
    if scenario.missing:
        reports = reports[rng.random(len(reports)) >= scenario.missing]
    profiles = np.array([f"p{number + 1}" for number in range(N_PROFILES)])[cast.profile]
    roles = {"profile": profiles[cast.seat], "malicious": cast.malicious[cast.seat], "faulty": faulty}
    return reports, truth, sources, pd.DataFrame({"source": cast.ids} | roles)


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
    return _Cast(profile[shuffled], malicious[shuffled], occupant[:, None], seat, left, _numbered("s", len(seat)))


def _numbered(prefix: str, count: int) -> pd.Index:
    width = len(str(count))
    return pd.Index([f"{prefix}{number:0{width}}" for number in range(1, count + 1)])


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


def _truths(scenario: Scenario, rng: Generator) -> Floats:
    steps = rng.standard_normal((scenario.rounds, scenario.items, 1))
    for index in range(1, scenario.rounds if scenario.smoothness else 0):
        steps[index] = scenario.smoothness * steps[index - 1] + np.sqrt(1 - scenario.smoothness**2) * steps[index]
    if scenario.proportional:
        return scenario.truth_mean * np.exp(scenario.truth_sd / scenario.truth_mean * steps)
    return scenario.truth_mean + scenario.truth_sd * steps


def _noise(scenario: Scenario, cast: _Cast, rng: Generator) -> Floats:
    """Every error but the lies. A trait, such as a bias, is half its profile's and half the source's own."""

    def trait() -> Floats:
        shared = rng.standard_normal(N_PROFILES)[cast.profile[cast.seat]]
        return (shared + rng.standard_normal(len(cast.seat))) / np.sqrt(2)

    shape = (scenario.rounds, scenario.items, scenario.n_sources)
    errors = rng.standard_normal(shape) if scenario.tail is None else rng.standard_t(scenario.tail, shape)
    errors *= scenario.noise
    if scenario.noise_spread:
        errors *= np.exp(scenario.noise_spread * trait())[cast.occupant]
    if scenario.experts:
        experts = rng.permutation(scenario.n_sources) < round(scenario.experts * scenario.n_sources)
        errors[..., experts] *= EXPERT_NOISE
    if scenario.bias:
        errors += scenario.bias * trait()[cast.occupant]
    if scenario.drift:
        steps = rng.standard_normal((*shape[:2], N_PROFILES))[..., cast.profile] + rng.standard_normal(shape)
        errors += scenario.drift * steps.cumsum(axis=0) / np.sqrt(2)
    if scenario.shared_noise:
        errors += rng.normal(0, scenario.shared_noise, (*shape[:2], 1))
    if scenario.season > 1:
        errors *= scenario.season ** np.sin(2 * np.pi * np.arange(scenario.rounds) / SEASON_LENGTH)[:, None, None]
    return errors


def _lies(scenario: Scenario, cast: _Cast, topics: Ints, rng: Generator) -> Floats:
    # On each further topic, the profiles swap roles at random.
    malicious = [cast.malicious]
    for _ in range(1, scenario.topics):
        malicious.append(rng.permutation(N_PROFILES)[cast.profile] < round(scenario.share * N_PROFILES))
    awake = np.array(malicious)[topics]
    awake[: scenario.sleep] = False
    reliability = np.where(awake, scenario.malicious_reliability, scenario.honest_reliability)
    lying = rng.random((scenario.rounds, scenario.items, scenario.n_sources)) >= reliability[:, None]
    lies = np.where(lying, scenario.lie, 0.0)
    if scenario.two_sided:
        lies = lies * rng.choice([-1, 1], lies.shape)
    if scenario.lie_spread:
        lies = lies * rng.lognormal(0, scenario.lie_spread, lies.shape)
    return lies


def _copy_within_profiles(errors: Floats, scenario: Scenario, cast: _Cast, rng: Generator) -> None:
    """Members report in random order; with probability P_c, one repeats a random earlier report of its profile."""
    copying = [DEPENDENT_PROFILE] if scenario.layout == "dependent" else range(N_PROFILES)
    for profile in copying if scenario.conformity else ():
        seats = np.flatnonzero(cast.profile == profile)
        order = rng.permuted(np.tile(seats, (len(errors), 1)), axis=1)
        turn = np.arange(len(seats))
        copies = rng.random(order.shape) < scenario.conformity
        origin = np.where(copies, (rng.random(order.shape) * turn).astype(int), turn)
        while not np.array_equal(earlier := np.take_along_axis(origin, origin, axis=1), origin):
            origin = earlier
        originals = np.take_along_axis(errors, np.take_along_axis(order, origin, axis=1), axis=1)
        np.put_along_axis(errors, order, originals, axis=1)


def _break_the_best(values: Floats, truths: Floats, scenario: Scenario, cast: _Cast) -> Bools:
    """Spoil the reports of the best sources from `fault_from` on, and tell for each source whether it broke."""
    faulty = np.zeros(len(cast.ids), dtype=bool)
    start = scenario.fault_from - 1
    if not scenario.faulty or start >= scenario.rounds:
        return faulty
    former_error = np.abs(values[:start] - truths[:start]).mean(axis=0)
    seats = former_error.mean(axis=0).argsort()[: round(scenario.faulty * scenario.n_sources)]
    faulty[cast.occupant[start, 0, seats]] = True
    growth = np.linspace(0, FINAL_DRIFT, scenario.rounds - start)[:, None, None]
    broken = {"stuck": values[start - 1], "zero": 0.0, "drift": values[start:] + growth * former_error}
    values[start:] = np.where(faulty[cast.occupant[start:]], broken[scenario.fault], values[start:])
    return faulty


def _truth_table(scenario: Scenario, truths: Floats, topics: Ints) -> pd.DataFrame:
    rounds = np.repeat(np.arange(1, scenario.rounds + 1), scenario.items)
    never = scenario.rounds
    delay = np.full(len(rounds), never if scenario.truth_delay is None else scenario.truth_delay)
    if scenario.truth_until is not None:
        delay[rounds > scenario.truth_until] = never
    batch_ends = -(-rounds // scenario.truth_batch) * scenario.truth_batch
    truth = pd.DataFrame({"round": rounds, "truth": truths.ravel(), "known_from": batch_ends + delay + 1})
    if scenario.items > 1:
        truth.insert(1, "item", np.tile(_numbered("item ", scenario.items), scenario.rounds))
    if scenario.topics > 1:
        truth["query"] = [f"topic {topic + 1}" for topic in topics[rounds - 1]]
    return truth


def _report_table(truth: pd.DataFrame, values: Floats, cast: _Cast) -> pd.DataFrame:
    columns = {name: truth[name].array.repeat(values.shape[-1]) for name in ("round", "item") if name in truth}
    columns["source"] = pd.Categorical.from_codes(np.broadcast_to(cast.occupant, values.shape).ravel(), cast.ids)
    return pd.DataFrame(columns | {"value": values.ravel()}, copy=False)
