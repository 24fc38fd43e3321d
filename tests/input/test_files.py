"""Every way of saving a table gives the clean file's result, or a message with the cause."""

import bz2
import gzip
import lzma
import zipfile

import pandas as pd
import pyreadstat
import pytest

from stopsum.core import limits
from support import prepared_from, refusal

STUDY = """
model: sums
data:
  events: SOURCE
  unit: participant
  magnitude: duration
factors:
  frame: [gain, loss]
frequency: frame
"""
CLEAN = """participant,frame,duration
p1,gain,1200.5
p1,gain,310
p2,loss,250.25
p2,loss,1250
p3,loss,12500
"""
FRAME = pd.DataFrame(
    {
        "participant": ["p1", "p1", "p2", "p2", "p3"],
        "frame": ["gain", "gain", "loss", "loss", "loss"],
        "duration": [1200.5, 310, 250.25, 1250, 12500],
    }
)
TABS = CLEAN.replace(",", "\t")
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def study(source="e.csv"):
    return STUDY.replace("SOURCE", source)


def assert_clean(folder, source="e.csv"):
    long = prepared_from(folder, study(source)).long
    assert long.astype(object).to_dict("list") == FRAME.to_dict("list")


def with_column(text, header, cell):
    first, *rows = text.splitlines()
    return "\n".join([first + header, *(row + cell for row in rows)]) + "\n"


SAVINGS = {
    "tabs": TABS,
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200").replace("1250\n", "1.250\n"),
    "thousands spaces": GERMAN.replace("1200", "1\N{NO-BREAK SPACE}200"),
    "thousands commas": TABS.replace("1200", "1,200").replace("12500", "12,500"),
    "byte-order mark": "\ufeff" + CLEAN,
    "bare CR": CLEAN.replace("\n", "\r"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "title lines": "Export of 3 May, 2024\n\nDevice:\tTobii\n" + TABS,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "trailing tab on rows": with_column(TABS, "", "\t"),
    "trailing tab on the header": with_column(TABS, "\t", ""),
    "blank rows": CLEAN.replace("310\n", "310\n\n , ,\n") + ",,\n\n",
    "stray spaces": CLEAN.replace(",", " , "),
    "space before quotes": CLEAN.replace(",gain", ', "gain"'),
    "other letter case": CLEAN.replace("duration", "DURATION").replace("loss,1", "Loss,1"),
    "pasted together": CLEAN.replace("p3", "participant,frame,duration\np3"),
    "JSON in a cell": with_column(CLEAN, ",stimulus", ',"{""a"": [1, 2],\n""b"": 3}"'),
    "unused columns of one name": with_column(CLEAN, ",x,x", ",1,2"),
}


@pytest.mark.parametrize("text", SAVINGS.values(), ids=SAVINGS)
def test_a_saving_gives_the_clean_result(tmp_path, text):
    (tmp_path / "e.csv").write_bytes(text.encode())
    assert_clean(tmp_path)


PROBLEMS = {
    "empty": ("", "e.csv: the file is empty"),
    "header alone": ("participant,frame,duration\n", "no row below it"),
    "unquoted decimal comma": (CLEAN.replace("250.25", "250,25"), "e.csv, row 4: has 4 cells"),
    "repeated column": (with_column(CLEAN, ",frame", ",x"), "columns 2 and 4 are both named"),
    "row numbers count blank rows": (
        "T\n\n" + CLEAN.replace("310", "x"),
        "row 5, column 'duration'",
    ),
    "a point is missing, not 0": (CLEAN.replace("310", "."), "row 3, column 'duration': the value"),
    "totals row": (CLEAN + "Total,loss,15510.75\n", "row 7, column 'participant': 'Total' looks"),
    "misspelt column": (CLEAN.replace("duration", "durration"), "Did you mean 'durration'?"),
    "unclosed quote": (CLEAN.replace("p2,loss,250", 'p2,"loss,250'), "row 4: a quotation mark"),
    "NUL": (CLEAN.replace("310", "310\0"), "row 3: has a NUL byte"),
}


@pytest.mark.parametrize(("text", "message"), PROBLEMS.values(), ids=PROBLEMS)
def test_a_problem_is_named(tmp_path, text, message):
    (tmp_path / "e.csv").write_bytes(text.encode())
    assert message in refusal(tmp_path, study())


def test_quoted_words_in_a_reading_report_swallow_no_rows(tmp_path):
    words = ["word", '"Come', "here", 'now,"', "she", "said"]
    rows = [f"{row}\t{word}\n" for row, word in zip(TABS.splitlines(), words, strict=True)]
    (tmp_path / "e.csv").write_text("".join(rows))
    assert "row 2: a quotation mark" in refusal(tmp_path, study())
    assert_clean(tmp_path, "{path: e.csv, quotes: false}")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_needs_its_key(tmp_path, encoding):
    (tmp_path / "e.xls").write_bytes(with_column(TABS, "\tnote", "\tdéjà").encode(encoding))
    message = refusal(tmp_path, study("e.xls"))
    assert "not UTF-8 text" in message and f"encoding: {encoding}" in message
    assert_clean(tmp_path, f"{{path: e.xls, encoding: {encoding}}}")


@pytest.mark.parametrize(("mark", "values"), [(",", [1234, 1.234]), (".", [1.234, 1234])])
def test_an_ambiguous_number_needs_its_key(tmp_path, mark, values):
    events = f"participant;frame;duration\na;gain;1{mark}234\na;gain;80\nb;loss;95\n"
    message = refusal(tmp_path, study(), e=events)
    assert f"row 2, column 'duration': '1{mark}234'" in message and "decimal: comma" in message
    for key, value in zip(("point", "comma"), values, strict=True):
        long = prepared_from(tmp_path, study(f"{{path: e.csv, decimal: {key}}}")).long
        assert long["duration"][0] == value


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(tmp_path, suffix, module):
    path = tmp_path / f"e.tsv.{suffix}"
    path.write_bytes(module.compress(TABS.encode()))
    assert_clean(tmp_path, path.name)
    path.write_bytes(path.read_bytes()[:-12])
    assert "cannot be read" in refusal(tmp_path, study(path.name))


def test_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "e.zip", "w") as archive:
        archive.writestr("e.csv", CLEAN)
    assert_clean(tmp_path, "e.zip")


def test_workbook_with_a_title_and_two_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "e.xlsx") as book:
        pd.DataFrame({"note": ["see the next sheet"]}).to_excel(book, sheet_name="Notes")
        FRAME.to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)
        book.sheets["Data"]["A1"] = "Fixations"
    assert "has the sheets 'Notes', 'Data'" in refusal(tmp_path, study("e.xlsx"))
    assert_clean(tmp_path, "{path: e.xlsx, table: data}")
    assert_clean(tmp_path, "{path: e.xlsx, table: Data, decimal: comma}")


def test_a_workbooks_error_cell_is_not_a_missing_value(tmp_path):
    FRAME.assign(duration=[1, 2, "#DIV/0!", 3, 4]).to_excel(tmp_path / "e.xlsx", index=False)
    assert "row 4, column 'duration': '#DIV/0!' is not a number" in refusal(
        tmp_path, study("e.xlsx")
    )


def test_parquet(tmp_path):
    import polars

    frame = polars.DataFrame(FRAME.to_dict("list") | {"samples": [[1, 2]] * 5})
    frame.cast({"frame": polars.Categorical}).write_parquet(tmp_path / "e [1].parquet")
    assert_clean(tmp_path, '"e [1].parquet"')


def test_r_data(tmp_path):
    import rdata

    frame = FRAME.astype({"participant": object, "frame": object})
    frame.columns = frame.columns.astype(object)
    rdata.write_rds(tmp_path / "e.rds", frame)
    rdata.write_rda(tmp_path / "e.RData", {"fixations": frame, "other": frame})
    assert_clean(tmp_path, "e.rds")
    assert "table: NAME" in refusal(tmp_path, study("e.RData"))
    assert_clean(tmp_path, "{path: e.RData, table: fixations}")


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_spss_and_stata_use_value_labels(tmp_path, kind):
    getattr(pyreadstat, f"write_{kind}")(
        FRAME.assign(frame=[1, 1, 2, 2, 2]),
        str(tmp_path / f"e.{kind}"),
        variable_value_labels={"frame": {1: "gain", 2: "loss"}, "duration": {310: "usual"}},
    )
    assert_clean(tmp_path, f"e.{kind}")
    coded = study(f"{{path: e.{kind}, value_labels: false}}").replace("gain, loss", "2, 1")
    assert list(prepared_from(tmp_path, coded).counts["frame"]) == ["1", "2", "2"]


@pytest.mark.parametrize("name", ["e.xlsx", "e.parquet", "e.rds", "e.sav", "e.zip", "e.gz"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"PK\x03\x04" + bytes(range(200)))
    assert refusal(tmp_path, study(name)).startswith(f"{name}: cannot be read")


def write_people(folder, name):
    for person, rows in FRAME.groupby("participant"):
        # Each computer has its own locale.
        style = {"sep": ";", "decimal": ","} if person == "p2" else {}
        path = folder / name.format(person)
        path.parent.mkdir(exist_ok=True, parents=True)
        rows.drop(columns="participant").to_csv(path, index=False, **style)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("raw/{}.csv", "raw/{participant}.csv"),
        ("{}_task_2024-05-01.csv", '"{participant}_*.csv"'),
        ("raw/sub-{}/beh/events.tsv", "raw/sub-{participant}/**/events.tsv"),
    ],
)
def test_the_person_comes_from_the_file_name(tmp_path, name, pattern):
    write_people(tmp_path, name)
    assert_clean(tmp_path, pattern)


def test_globs_that_would_mislead_are_refused(tmp_path):
    write_people(tmp_path, "s_{}_task.csv")
    assert 'write "{participant}.csv"' in refusal(tmp_path, study('"*.csv"'))
    assert "all 3 files give participant 's'" in refusal(tmp_path, study('"{participant}_*.csv"'))
    assert "are copies" in refusal(tmp_path, study("e*.csv"), e=CLEAN, e2=CLEAN)
    assert "its column 'participant' has 'p1'" in refusal(tmp_path, study("e{participant}.csv"))
    assert "Did you mean 'e2.csv'?" in refusal(tmp_path, study("e2.cvs"))


@pytest.mark.parametrize(
    ("limit", "value", "name", "what"),
    [
        ("ROWS", 4, "e.csv", "rows"),
        ("COLUMNS", 2, "e.csv", "columns"),
        ("FILE_BYTES", 999, "e.gz", "bytes"),
    ],
)
def test_limits(tmp_path, monkeypatch, limit, value, name, what):
    monkeypatch.setattr(limits, limit, value)
    (tmp_path / "e.gz").write_bytes(gzip.compress(CLEAN.encode() * 100))
    assert f"more than {value} {what}" in refusal(tmp_path, study(name), e=CLEAN)
