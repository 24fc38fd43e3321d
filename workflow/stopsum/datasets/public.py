"""Adapters from public data sets' own files to tidy tables."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from stopsum.core.formats import library_errors, r_data
from stopsum.core.schema import Source

Tidy = dict[str, pd.DataFrame]


def read_r(path: Path) -> pd.DataFrame:
    with library_errors(path):
        return r_data(path, Source(path=str(path))).reset_index(drop=True).rename(columns=str)


def lexical_decision(trials: Path) -> Tidy:
    return {"trials": read_r(trials)}


def old_new_recognition(trials: Path) -> Tidy:
    raw, names = read_r(trials), {0: "new", 1: "old"}
    columns = {"item": raw["isold"].map(names), "said": raw["sayold"].map(names)}
    return {"trials": pd.DataFrame({"participant": raw["subno"]} | columns)}


def koen_ratings(experiments: Path) -> Tidy:
    """The file has a column for each kind of item and rating, from surest new to surest old."""
    raw = read_r(experiments).query("exp == 'Koen-2013_immediate'")
    raw["participant"] = raw["id"].astype(str).str.partition(":")[0]
    counts = raw.drop(columns=["exp", "id"]).melt("participant", var_name="cell", value_name="n")
    item, rating = (counts["cell"].str.split("_").str[at] for at in (0, 1))
    scale = {
        name: at + 1 for at, name in enumerate(["3new", "2new", "1new", "1old", "2old", "3old"])
    }
    counts = counts.assign(item=item.str.lower(), rating=rating.map(scale))
    return {"counts": counts[["participant", "item", "rating", "n"]]}


def people_and_items(trials: Path) -> Tidy:
    raw = pd.read_csv(trials, sep=" ", compression="gzip")
    raw["cond"] = raw["cond"].map({0: "new", 1: "studied"})
    names = {"sub": "participant", "item": "word", "cond": "status", "resp": "rating"}
    return {"trials": raw[list(names)].rename(columns=names)}


def reading(sample: Path) -> Tidy:
    rows = [
        (trial["participant_id"], trial["age_group"], trial["passage_id"], f["end"] - f["start"])
        for trial in json.loads(sample.read_text(encoding="utf-8")).values()
        for f in trial["fixations"]["__FixationSequence__"]
    ]
    return {"events": pd.DataFrame(rows, columns=["participant", "age", "passage", "duration"])}


def scene_recognition(test_phase: Path) -> Tidy:
    raw = read_r(test_phase)
    units = pd.DataFrame(
        {
            "participant": raw["Subject"],
            "trial": raw["Trial"],
            "image": raw["ImageNumber"],
            "probe": raw["probe_type"],
            "saliency": raw["Saliency"],
            "said": np.where((raw["probe_type"] == "old") == (raw["Accuracy"] == 1), "old", "new"),
        }
    )
    durations = [fixations["duration"].to_numpy(float) for fixations in raw["fixgroup"]]
    events = units.loc[units.index.repeat([len(d) for d in durations]), ["participant", "trial"]]
    events["fixation"] = events.groupby(level=0).cumcount() + 1
    return {"units": units, "events": events.assign(duration=np.concatenate(durations))}


def property_claims(policies: Path, claims: Path) -> Tidy:
    raw = pd.read_csv(policies)
    kinds = raw.filter(regex="^Type").idxmax(axis="columns").str.removeprefix("Type").str.lower()
    units = pd.DataFrame(
        {
            "holder": raw["PolicyNum"],
            "year": raw["Year"],
            "entity": kinds,
            "coverage": raw["BCcov"],
            "deductible": raw["Deduct"],
        }
    )
    names = {"PolicyNum": "holder", "Year": "year", "Claim": "claim"}
    events = pd.read_csv(claims, usecols=list(names), encoding="latin-1").rename(columns=names)
    return {"units": units, "events": events}


def motor_claims(policies: Path, claims: Path) -> Tidy:
    raw = read_r(policies)
    bands = ["18-22", "23-26", "27-42", "43-74", "75+"]
    units = pd.DataFrame(
        {
            "policy": raw["PolicyID"],
            "exposure": raw["Exposure"],
            "age": pd.cut(raw["DriverAge"], [17, 22, 26, 42, 74, np.inf], labels=bands),
            "fuel": raw["Gas"].str.lower(),
        }
    )
    events = read_r(claims).rename(columns={"PolicyID": "policy", "ClaimAmount": "claim"})
    return {"units": units, "events": events}


def cdnow(sample: Path) -> Tidy:
    """Repeat purchases to the end of September 1997. A day's purchases count as one."""
    end = pd.Timestamp("1997-09-30")
    raw = pd.read_csv(sample, sep=r"\s+", names=["master", "customer", "date", "cds", "dollars"])
    raw["date"] = pd.to_datetime(raw["date"], format="%Y%m%d")
    days = raw[raw["date"] <= end].groupby(["customer", "date"], as_index=False).sum()
    is_first = ~days["customer"].duplicated()
    first = days[is_first]
    units = pd.DataFrame(
        {
            "customer": first["customer"],
            "years": (end - first["date"]).dt.days / 365.25,
            "first_cds": first["cds"],
        }
    )
    return {"units": units, "events": days.loc[~is_first, ["customer", "dollars"]].round(2)}
