"""From the raw files of the downloadable data sets to the tables `reports`, `truth` and `sources`."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

Tables = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]

SLOT_SECONDS = 10
MIN_RACES_PER_POLLSTER = 10
MIN_POLLSTERS_PER_RACE = 6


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
    import rdata

    with warnings.catch_warnings():
        # rdata leaves R's times as seconds, which is what is needed here.
        warnings.filterwarnings("ignore", 'Missing constructor for R class "POSIX')
        table = rdata.read_rds(path)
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
