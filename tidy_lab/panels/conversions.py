"""From the raw files of the downloadable data sets to the tables `reports`, `truth` and `sources`."""

import warnings
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Tables = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]

SLOT_SECONDS = 10
MIN_RACES_PER_POLLSTER = 10
MIN_POLLSTERS_PER_RACE = 6
OBSERVATION_DELAY = pd.Timedelta(hours=30)  # The forecasts for Innsbruck look this far ahead.


def convert_chamber(sensors_file: Path, reference_file: Path) -> Tables:
    """A round is a 10-second slot of an experiment, and a report is a sensor's mean in it."""
    readings, reference = _read_slots(sensors_file), _read_slots(reference_file)
    slots = reference[reference["exp"] != ""].groupby("slot").agg(truth=("pm2.5", "mean"), query=("source", "first"))
    rounds = pd.Series(np.arange(1, len(slots) + 1), slots.index)
    truth = pd.DataFrame(
        {"round": rounds, "truth": (slots["truth"] * 1000).round(2), "known_from": rounds + 1, "query": slots["query"]}
    )

    readings = readings[readings["sensor"] != "SHT35"].astype({"sensor": str, "site": str})
    box = readings.groupby("sensor")["site"].first()
    model = box.index.to_series().str.split("-").str[0]
    names = model + "-" + (model.groupby(model).cumcount() + 1).astype(str)
    sources = pd.DataFrame({"source": names, "model": model, "box": box})

    means = readings[readings["slot"].isin(slots.index)].groupby(["slot", "sensor"], as_index=False)["PM25"].mean()
    reports = pd.DataFrame(
        {"round": means["slot"].map(rounds), "source": means["sensor"].map(names), "value": means["PM25"].round(2)}
    )
    return reports, truth.reset_index(drop=True), sources.reset_index(drop=True)


def _read_slots(path: Path) -> pd.DataFrame:
    table = _read_r(path)
    return table.assign(slot=np.floor(table["date"] / SLOT_SECONDS + 0.5))


def convert_pollsters(polls_file: Path, ratings_file: Path) -> Tables:
    """A round is a race, and a report is a pollster's last Democratic margin in it."""
    general = _general_polls(polls_file)
    polls = general.sort_values(["polldate", "question_id"]).drop_duplicates(["race_id", "pollster"], keep="last")
    polls = polls[polls.groupby("pollster")["race_id"].transform("size") >= MIN_RACES_PER_POLLSTER]
    polls = polls[polls.groupby("race_id")["pollster"].transform("size") >= MIN_POLLSTERS_PER_RACE]
    polls = polls.assign(race=polls["race"] + "#" + polls["race_id"].astype(str))
    polls = polls.assign(round=polls.groupby(["electiondate", "race"]).ngroup() + 1)
    reports = pd.DataFrame({"round": polls["round"], "source": polls["pollster"], "value": polls["margin_poll"]})

    truth = polls.groupby("round", as_index=False).agg(truth=("margin_actual", "first"), day=("electiondate", "first"))
    truth["known_from"] = truth.groupby("day")["round"].transform("max") + 1
    sources = _pollsters(general[general["pollster"].isin(polls["pollster"])], pd.read_csv(ratings_file))
    return reports.reset_index(drop=True), truth.drop(columns="day"), sources


def _general_polls(path: Path) -> pd.DataFrame:
    """The polls of general elections between a Democrat and a Republican that have a single result."""
    polls = pd.read_csv(path, parse_dates=["polldate", "electiondate"], date_format="%m/%d/%Y")
    polls = polls[polls["type_simple"].str.endswith("-G")]
    polls = polls[(polls["cand1_party"] == "DEM") & (polls["cand2_party"] == "REP")]
    return polls[polls.groupby("race_id")["margin_actual"].transform("nunique") == 1]


def _pollsters(polls: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """Features from a pollster's first year alone, so that they say nothing of its later record."""
    early = polls[polls["year"] == polls.groupby("pollster")["year"].transform("min")]
    sources = early.groupby("pollster").agg(
        method=("methodology", lambda methods: methods.mode().min()),
        partisan=("partisan", lambda sides: sides.astype(object).fillna("none").mode().min()),
        sample_size=("samplesize", "median"),
        first_year=("year", "first"),
        aapor_roper=("pollster_rating_id", "first"),
    )
    sources["sample_size"] = sources["sample_size"].round().astype("Int64")
    sources["aapor_roper"] = sources["aapor_roper"].map(ratings.set_index("Pollster Rating ID")["AAPOR/Roper"])
    return sources.rename_axis("source").reset_index()


def convert_barriers(energies_file: Path, datasets_file: Path) -> Tables:
    """A round is a reaction, and a report is a method's height of its barrier."""
    datasets = pd.read_excel(datasets_file)
    energies = pd.read_excel(energies_file, index_col="Reaction")
    is_barrier = energies.pop("Dataset").isin(datasets["Name"][datasets["Datatype_Short"] == "BH"])
    barriers = energies[is_barrier].round(3)
    return _unordered(barriers.drop(columns="Reference"), barriers["Reference"])


def convert_m3(series_file: Path, forecasts_file: Path) -> Tables:
    """A round is a series, and a report is a forecast one step ahead, in percent of the last known value."""
    series = _read_r(series_file)["M3"]
    last = pd.Series({name: np.asarray(parts["x"])[-1] for name, parts in series.items()})
    following = pd.Series({name: np.asarray(parts["xx"])[0] for name, parts in series.items()})
    methods = _read_r(forecasts_file)["M3Forecast"]
    forecasts = pd.DataFrame({method: steps["V1"] for method, steps in methods.items()})
    return _unordered((forecasts.div(last, axis=0) * 100).round(2), (100 * following / last).round(2))


def convert_ensemble(*files: Path) -> Tables:
    """A round is a day, an item is a file's quantity, and a report is one member's forecast."""
    parts = []
    for file in files:
        table = _read_r(file)[file.stem].round(2)
        table.columns = ["truth", *(f"member{number:02}" for number in range(1, table.shape[1]))]
        parts.append(table.assign(item=file.stem, time=pd.to_datetime(table.index)))
    wide = pd.concat(parts, ignore_index=True)
    times = pd.Index(wide["time"]).unique().sort_values()
    wide["round"] = times.get_indexer(wide["time"]) + 1
    wide["known_from"] = times.searchsorted(wide.pop("time") + OBSERVATION_DELAY) + 1
    reports = wide.drop(columns=["truth", "known_from"]).melt(["round", "item"], var_name="source")
    return reports, wide[["round", "item", "truth", "known_from"]], reports[["source"]].drop_duplicates()


def convert_bluebirds(labels_file: Path, truth_file: Path) -> Tables:
    """A round is a photograph, and a report is one person's yes or no."""
    import yaml

    labels = pd.DataFrame(yaml.safe_load(labels_file.read_text()), dtype=float)
    labels = labels[sorted(labels, key=_digest)]
    labels.columns = [f"w{number + 1:03}" for number in range(labels.shape[1])]
    return _unordered(labels, pd.Series(yaml.safe_load(truth_file.read_text()), dtype=float))


def _unordered(wide: pd.DataFrame, truths: pd.Series) -> Tables:
    """Questions that have no order in time are put in that of their keys' hashes, which favours no method."""
    keys = sorted(truths.dropna().index.intersection(wide.dropna(how="all").index), key=_digest)
    rounds = np.arange(1, len(keys) + 1)
    reports = wide.loc[keys].assign(round=rounds).melt("round", var_name="source").dropna()
    truth = pd.DataFrame({"round": rounds, "truth": truths.loc[keys].to_numpy(), "known_from": rounds + 1})
    return reports, truth, reports[["source"]].drop_duplicates()


def _digest(key: Any) -> str:
    return sha256(str(key).encode()).hexdigest()


def _read_r(path: Path) -> Any:
    import rdata

    with warnings.catch_warnings():
        # rdata leaves R's times as seconds and its other classes as dicts, which is what is needed here.
        warnings.simplefilter("ignore", UserWarning)
        return rdata.read_rds(path) if path.suffix == ".rds" else rdata.read_rda(path)
