"""stopsum new, check and example."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from stopsum.cli import main
from stopsum.paths import EXAMPLES
from stopsum.study import load_study

FIXATIONS = pd.read_csv(EXAMPLES / "simulated_fixations.csv").query("duration > 0")
EVENTS = FIXATIONS.merge(pd.read_csv(EXAMPLES / "simulated_trials.csv"))
TRIALS = pd.read_csv(EXAMPLES / "simulated_recognition.csv")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drafted(*arguments, output="s.yaml"):
    """A draft, which has passed the check."""
    assert main(["new", *arguments, "--output", output]) == 0
    assert main(["check", output]) == 0, Path(output).read_text()
    return load_study(Path(output))


def test_an_eyelink_report(capsys):
    names = ["RECORDING_SESSION_LABEL", "TRIAL_INDEX", "CURRENT_FIX_DURATION", "Gamble frame"]
    report = EVENTS.set_axis(names, axis="columns").assign(group=EVENTS["participant"] > "p12")
    report.to_csv("report.xls", sep="\t", index=False, encoding="utf-16")
    assert main(["new", "report.xls"]) == 1
    assert "--encoding utf-16" in capsys.readouterr().err
    study = drafted("report.xls", "--encoding", "utf-16", output="studies/s.yaml")
    assert (study.data.unit, study.data.magnitude) == (names[:2], names[2])
    assert study.frequency.formula == f"`Gamble frame` + group + (1 + `Gamble frame` | {names[0]})"
    printed = " ".join(capsys.readouterr().out.split())
    assert "participants 24 units 281 empty units 0 events 1,290" in printed


def test_files_of_people_with_starts_and_ends_as_the_shell_expands_them():
    Path("raw").mkdir()
    for person, rows in EVENTS.groupby("participant"):
        timed = rows.assign(start=rows.index * 1000, end=rows.index * 1000 + rows["duration"])
        timed[["trial", "frame", "start", "end"]].to_csv(f"raw/sub-{person}.csv", index=False)
    study = drafted(*map(str, Path("raw").iterdir()))
    assert study.data.events.path == "raw/sub-{participant}.csv"
    assert study.data.spans["duration"].end == "end"


def test_claims_with_policies():
    policies = pd.DataFrame({"PolicyID": range(40), "Exposure": 0.5, "Fuel": ["a", "b"] * 20})
    policies.to_csv("policies.csv", index=False)
    pd.DataFrame({"PolicyID": [1, 1, 2, 5], "ClaimAmount": [9, 5, 7, 3]}).to_csv("claims.csv")
    study = drafted("claims.csv", "--units", "policies.csv")
    assert (study.data.exposure, study.frequency.formula) == ("Exposure", "Fuel")


def test_yes_no_trials_with_crossed_items():
    words = (TRIALS["trial"] + TRIALS.index // 48) % 48
    TRIALS.assign(word="w" + words.astype(str)).to_csv("t.csv", index=False)
    study = drafted("t.csv")
    assert (study.data.stimulus.noise, study.data.response.signal) == (["new"], ["old"])
    assert study.sensitivity.formula == "encoding + (1 + encoding | participant) + (1 | word)"
    assert study.criterion.formula == "1 + (1 | participant) + (1 | word)"


def test_ratings_with_an_unused_one_accuracy_and_counts(rng):
    ratings = rng.choice([1, 2, 4, 5, 6], len(TRIALS))
    TRIALS.assign(response=ratings).to_csv("r.csv", index=False)
    assert drafted("r.csv", output="r.yaml").data.response.scale == list("123456")
    correct = TRIALS.assign(ACC=(TRIALS["response"] == TRIALS["stimulus"]).astype(int))
    correct.drop(columns="response").to_csv("a.csv", index=False)
    assert drafted("a.csv", output="a.yaml").data.accuracy.correct == ["1"]
    TRIALS.value_counts(["participant", "stimulus", "response"]).to_csv("c.csv")
    assert drafted("c.csv", output="c.yaml").data.count == "count"
    wide = pd.DataFrame(rng.integers(5, 30, (12, 4)), columns=["Hits", "Misses", "FA", "CR"])
    wide.assign(subject=np.arange(12) // 2, load=["low", "high"] * 6).to_csv("w.csv", index=False)
    study = drafted("w.csv", output="w.yaml")
    assert (study.data.outcomes.false_alarms, study.factors) == ("FA", {"load": ["low", "high"]})


def test_unknown_roles_are_asked_for(capsys):
    EVENTS.set_axis(list("abcd"), axis="columns").to_csv("e.csv", index=False)
    assert main(["new", "e.csv"]) == 1
    assert "--participant" in capsys.readouterr().err
    assert drafted("e.csv", "--unit", "a", "b", "--magnitude", "C").data.magnitude == "c"


def test_nothing_is_overwritten(capsys):
    for name in ("simulated_trials.csv", "s.yaml"):
        Path(name).write_text("mine")
    assert main(["example"]) == 1
    assert main(["new", str(EXAMPLES / "simulated_fixations.csv"), "-o", "s.yaml"]) == 1
    assert capsys.readouterr().err.count("exists already") == 2
    assert [path.read_text() for path in Path().iterdir()] == ["mine", "mine"]


def test_check_goes_on_after_a_bad_study_and_writes_nothing(capsys):
    EVENTS.to_csv("e.csv", index=False)
    drafted("e.csv")
    capsys.readouterr()
    assert main(["check", "ss.yaml", "s.yaml"]) == 1
    printed = capsys.readouterr()
    assert "Did you mean 's.yaml'?" in printed.err and "s.yaml: ready to run" in printed.out
    assert sorted(path.name for path in Path().iterdir()) == ["e.csv", "s.yaml"]
