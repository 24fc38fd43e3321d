"""From events and units to the count table."""

import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stopsum.core.numerals import Notation, read_numbers
from stopsum.core.prepared import load_prepared, read_csv, save_prepared, write_csv
from stopsum.paths import StudyFiles
from support import prepared_from, refusal


def study(data="", rest="", units=False, unit="id"):
    sources = "events: e.csv" + ", units: u.csv" * units
    return f"model: sums\ndata: {{{sources}, unit: {unit}, magnitude: ms, {data}}}\n{rest}"


def counted(prepared):
    return dict(zip(prepared.counts["id"], prepared.counts["n"], strict=True))


def test_no_event_is_a_zero_and_an_excluded_unit_is_nothing(tmp_path):
    prepared = prepared_from(
        tmp_path,
        study("exclude: [{column: lost, values: yes}]", "factors: {g: [a, b]}", units=True),
        e="id,ms\na1,200\na1,100\nb1,300\nb2,900\n",
        u="id,g,lost\na1,a,no\na2,a,no\nb1,b,no\nb2,b,Yes\n",
    )
    assert counted(prepared) == {"a1": 2, "a2": 0, "b1": 1}
    assert prepared.counts["total"].mean() == 200
    assert prepared.record["exclusions"] == [
        {"rule": "lost is yes", "events": 1, "units": 1, "units left empty": 0}
    ]
    by_level = [list(row.values())[1:] for row in prepared.record["exclusions_by_condition"]]
    assert by_level == [["g a", 0, 0, 0], ["g b", 1, 1, 0.5]]


def test_one_message_lists_every_disagreement_and_its_rules_settle_them(tmp_path):
    tables = {
        "e": "id,x,ms\na,1,0\na,1,-50\nb,1,10\nb,2,20\nc,1,30\nd,1,40\n"
        "z,1,50\nf,1,60\nf,1,9\ng,2,7\n",
        "u": "id,t\na,1\nb,1\nc,0\nd,1\nd,1\nf,1\ng,1\n",
    }
    problems = refusal(tmp_path, study("exposure: t", "frequency: x", True), **tables).splitlines()
    assert sorted(problem.partition(": ")[0] for problem in problems) == [
        "e.csv, row 5, column 'x'",
        "e.csv, row 8, column 'id'",
        "e.csv, rows 2, 3, column 'ms'",
        "u.csv, row 4, column 't'",
        "u.csv, rows 5, 6, column 'id'",
    ]
    rules = ", ".join(problem.partition("data.exclude: ")[2] for problem in problems)
    settled = prepared_from(tmp_path, study(f"exposure: t, exclude: [{rules}]", units=True))
    assert counted(settled) == {"a": 0, "f": 2, "g": 1}


def test_ids_stay_as_typed_through_the_saved_tables(tmp_path):
    events = "id,ms\n007,1\n7,2\n010,3\nNA,4\nNA,5\n10,6\n=1+1,7\n"
    prepared = prepared_from(tmp_path, study("exclude: [{column: id, values: [010]}]"), e=events)
    files = StudyFiles("study", tmp_path)
    save_prepared(files, prepared)
    assert counted(load_prepared(files, {})) == {"7": 1, "10": 1, "NA": 2, "007": 1, "=1+1": 1}
    assert "\n'=1+1," in files.counts.read_text()


def test_an_id_is_no_numeric_predictor_and_trial_1_of_two_people_is_two_units(tmp_path):
    events = "id,trial,ms\n1,1,5\n1,1,6\n2,1,7\n"
    text = study(unit="[id, trial]")
    assert list(prepared_from(tmp_path, text, e=events).counts["n"]) == [2, 1]
    assert "'id' identifies units" in refusal(tmp_path, text + "frequency: id")


def test_signal_yes_matches_the_text_yes(tmp_path):
    text = """
        model: sdt
        data: {trials: t.csv, stimulus: {column: s, noise: 0}, response: {column: r, signal: yes}}
        sensitivity: 1
        criterion: 1
    """
    counts = prepared_from(tmp_path, text, t="S,R\n0.0,no\n0,YES\n1,yes\n1,Yes\n1,no\n").counts
    assert counts.set_index(["s", "r"])["n"].to_dict() == {
        ("0", "no"): 1,
        ("0", "yes"): 1,
        ("1", "no"): 1,
        ("1", "yes"): 2,
    }
    slip = refusal(tmp_path, text.replace("0", "new"), t="s,r\nnew,no\nold,yes\nNew.,no\n")
    assert "row 4, column 's': 'New.' may be a slip for 'new'" in slip


@pytest.mark.parametrize(("one", "other"), [("p1", "P1"), ("1", "1.0")])
def test_lookalike_ids_need_a_decision(tmp_path, one, other):
    events = f"id,ms\n{one},1\n{other},2\nq,3\nq,4\n"
    assert "id_case: ignore" in refusal(tmp_path, study(), e=events)
    assert counted(prepared_from(tmp_path, study("id_case: ignore"))) == {one: 2, "q": 2}
    without = study(f"id_case: distinct, exclude: [{{column: id, values: {one}}}]")
    assert counted(prepared_from(tmp_path, without)) == {other: 1, "q": 2}


@pytest.mark.parametrize("rule", ["", "exclude: [{unmatched: true}]"])
def test_lookalike_ids_across_tables_are_never_dropped_as_unmatched(tmp_path, rule):
    tables = {"e": "id,ms\nP1,1\nq,3\nq,4\n", "u": "id\np1\nq\n"}
    assert "id_case: ignore" in refusal(tmp_path, study(rule, units=True), **tables)
    merged = prepared_from(tmp_path, study(f"id_case: ignore, {rule}", units=True))
    assert counted(merged) == {"p1": 1, "q": 2}


def test_a_limit_does_not_pass_over_what_it_cannot_read(tmp_path):
    text = study("exclude: [{column: rt, below: 200}]")
    events = "id,rt,ms\na,150 ms,1\na,300,2\na,NA,5\nb,100,3\nb,400,4\n"
    assert "row 2, column 'rt': '150 ms' is not a number" in refusal(tmp_path, text, e=events)
    assert counted(prepared_from(tmp_path, text, e=events.replace(" ms", ""))) == {"a": 2, "b": 1}


def test_a_magnitude_from_start_and_end(tmp_path):
    text = study("spans: {ms: {start: on, end: off}}, exclude: [{column: ms, below: 0.2}]")
    events = "id;On;Off\na;0,1;0,3\na;1,5;2,625\nb;3;3,1\nb;4;5\n"
    assert list(prepared_from(tmp_path, text, e=events).long["ms"]) == [0.2, 1.125, 1]
    assert "row 6, column 'ms': 'on' or 'off' is missing" in refusal(
        tmp_path, text, e=events + "b;6;."
    )
    assert "no column 'off'" in refusal(tmp_path, text, e="id,on\na,1\n")


def test_a_psychopy_export(tmp_path):
    header = "Key Resp.rt,trials.thisN,Âge,note,\n"
    for person, age in (("01", 20), ("02", 31), ("03", 44)):
        rows = f",,{age},welcome,\n0.5,0,{age},,\n0.7,0,{age},,\n,,{age},rest,\n0.9,1,{age},,\n"
        text = unicodedata.normalize("NFD", header + rows)
        (tmp_path / f"{person}_task_2024.csv").write_text(text, encoding="utf-8-sig")
    text = """
        model: sums
        data:
          events: "{person id}_task_*.csv"
          unit: [person id, trials.thisN]
          magnitude: key resp.rt
          exclude: [{column: trials.thisN, missing: true}]
        frequency: âge + (1 | `person id`)
        magnitude: log(âge) + (1 | `person id`)
    """
    counts = prepared_from(tmp_path, text).counts
    assert counts.iloc[2].to_list() == ["02", "0", 31, 2, 1.2]
    assert len(counts) == 6


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=8),
    st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), (" ", ","), ("'", ".")]),
    st.integers(0, 4),
)
def test_a_number_is_read_rightly_or_doubted(numbers, marks, decimals):
    values = np.array(numbers) / 10**decimals
    style = str.maketrans({",": marks[0], ".": marks[1]})
    texts = np.array([f"{value:,.{decimals}f}".translate(style) for value in values], object)
    found, in_doubt = read_numbers(texts, Notation(hints_at_commas=marks[1] == ","))
    assert (found[~in_doubt] == values[~in_doubt]).all() and np.isnan(found[in_doubt]).all()
    stated = Notation("point" if marks[1] == "." else "comma")
    assert (read_numbers(texts, stated)[0] == values).all()


@given(st.lists(st.text("=+-@'\",a1. é\n", min_size=1).filter(str.strip), min_size=1, max_size=6))
def test_saved_labels_come_back(tmp_path_factory, labels):
    path = tmp_path_factory.getbasetemp() / "labels.csv"
    write_csv(path, pd.DataFrame({"label": pd.Categorical(labels), "n": 1}))
    assert list(read_csv(path, ["label"])["label"]) == labels


def test_saved_numbers_come_back_to_the_last_digit(tmp_path, rng):
    values = rng.lognormal(0, 20, 5000)
    write_csv(tmp_path / "x.csv", pd.DataFrame({"x": values}))
    assert (read_csv(tmp_path / "x.csv", [])["x"] == values).all()
