"""Reports as a reader meets them: in a browser, in a spreadsheet and in LaTeX."""

import base64
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from playwright.sync_api import sync_playwright

import detection
from reporting import design, events, reported, sums_study
from stopsum.plan import Plan
from stopsum.report.index import write_index
from stopsum.report.provenance import provenance
from stopsum.study import load_study
from support import write_study

LEVELS = ("=1+1", "$x^$ <script>alert(1)</script>")
TITLE = "<script>alert(2)</script> & $x^$ " + "long" * 30


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("sums"), np.random.default_rng(1)
    units = design(20, 3, LEVELS)
    is_second = units["group"] == LEVELS[1]
    data = events(
        units, rng, np.where(is_second, 20, 10), np.where(is_second, 300, 200), person_sd=0.2
    )
    text = sums_study(
        "group + (1 | person)",
        LEVELS,
        title=TITLE,
        simulated=True,
        data={"measure": "<i>ms", "exclude": [{"column": "z", "below": 20}]},
        contrasts={"=SUM(A1)": {"of": {"group": LEVELS[0]}, "against": {"group": LEVELS[1]}}},
    )
    run = reported(folder, text, fits=2, events=data)
    fragment = folder / "fragment.html"
    fragment.write_text('<h2 id="further">Further &amp; more</h2>', encoding="utf-8")
    return run, run.write([fragment])


@pytest.fixture(scope="module")
def detected(tmp_path_factory):
    trials = detection.answered(detection.design(10, 80), np.random.default_rng(1), 1.5, 0.7)
    run = reported(tmp_path_factory.mktemp("sdt"), detection.study(), trials=trials)
    return run, run.write()


def opened(browser, path):
    """The page at a phone's width, once it has shown that it is sound and stands alone."""
    page, trouble = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on(
        "request",
        lambda r: r.url.startswith("data:") or r.url == path.as_uri() or trouble.append(r.url),
    )
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert trouble == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("[...document.images].every(i => i.naturalWidth > 0 && i.alt.length > 20)")
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
    assert len(ids) == len(set(ids))
    for link in page.evaluate("[...document.links].map(a => a.getAttribute('href'))"):
        if link.startswith("#"):
            assert link[1:] in ids
        elif link.startswith("data:"):
            assert base64.b64decode(link.partition(",")[2], validate=True)
        else:
            assert (path.parent / link).is_file()
    return page


@pytest.mark.parametrize("model", ["sums", "detected"])
def test_a_report_stands_alone_and_reads_on_a_phone(model, browser, request):
    _, files = request.getfixturevalue(model)
    page = opened(browser, files.report)
    assert page.locator("nav a").all_inner_texts() == page.locator("h2").all_inner_texts()
    assert page.locator("a[download$='.svg']").count() == page.locator("figure").count() >= 5
    assert not re.search(r"\b(nan|None|inf)\b", page.locator("main").inner_text())
    assert files.report.stat().st_size < 3e6

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})  # A4 within its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 700


def test_a_link_saves_the_file(sums, browser):
    _, files = sums
    page = opened(browser, files.report)
    for path in (
        files.figures / "effects.svg",
        files.figures / "effects.pdf",
        files.folder / "tables/ratios.tex",
    ):
        with page.expect_download() as download:
            page.click(f"a[download='{path.name}']")
        assert download.value.path().read_bytes() == path.read_bytes()


def test_the_index(sums, browser, monkeypatch):
    run, _ = sums
    monkeypatch.chdir(run.folder)
    absent = write_study(run.folder, sums_study(), name="absent")
    write_index(Plan([str(run.study.path), str(absent)]), {"absent": "No <b>data</b>."})
    text = opened(browser, run.folder / "reports/index.html").locator("main").inner_text()
    for shown in (
        TITLE,
        "Simulated data",
        run.verdict.headline,
        "times as large",
        "No <b>data</b>.",
    ):
        assert shown in text


def test_a_users_text_stays_text(sums, browser):
    _, files = sums
    page = opened(browser, files.report)
    assert page.locator("h1").inner_text() == f"{TITLE} (simulated data)"
    assert (
        f"With group {LEVELS[1]} rather than {LEVELS[0]}" in page.locator(".findings").inner_text()
    )
    assert (page.locator("script").count(), page.locator("i").count()) == (1, 0)

    figure = ElementTree.parse(files.figures / "data.svg").getroot()
    assert {"group =1+1", "<i>ms", "Simulated data"} <= set(figure.itertext())
    assert "$x^$" in "".join(figure.itertext())
    assert not figure.findall(".//{*}script")

    tables = files.folder / "tables"
    assert r"\$x\textasciicircum{}\$ \textless{}script" in (tables / "ratios.tex").read_text(
        "utf-8"
    )
    assert "'=SUM(A1)" in set(pd.read_csv(tables / "ratios.csv")["Term"])
    for path in tables.glob("*.csv"):
        table = pd.read_csv(path)
        cells = table.select_dtypes(exclude="number").stack().dropna()
        assert not cells.str.match(r"[-=+@]").any(), path.name
        assert set(table["Data"]) == {"simulated"}
        assert "Simulated data." in path.with_suffix(".tex").read_text("utf-8")


def test_a_sentence_adds_up_and_matches_the_data(sums):
    run, _ = sums
    sentence = run.summary["fits"]["joint_gamma"]["sentences"][0]
    pattern = r"is (\S+) \[.*change of (\S+) .*from (\S+)\. Of this, (\S+) .* and (\S+) "
    ratio, change, base, count, size = (
        float(x.replace(",", "")) for x in re.search(pattern, sentence).groups()
    )
    means = run.prepared.counts.groupby("group")["total"].mean()
    assert [base, base + change] == pytest.approx(list(means), rel=0.1)
    assert count + size == pytest.approx(change, abs=1.5)
    assert ratio == pytest.approx(1 + change / base, rel=0.02)
    assert count / change == pytest.approx(np.log(2) / np.log(3), abs=0.15)


def test_provenance_gives_the_study_back_and_keeps_a_token_out(sums, tmp_path):
    run, files = sums
    record = provenance(run.study, run.summary)
    again = load_study(write_study(tmp_path, record["study_file"]))
    assert again.model_dump() == run.study.model_dump()
    assert run.prepared.record["sources"][0]["sha256"] in files.report.read_text("utf-8")

    source = {"url": "https://me:secret@example.org/a.csv?token=secret", "sha256": "a" * 64}
    study = load_study(write_study(tmp_path, sums_study(data={"events": source})))
    record = provenance(study, {"data": {"sources": [{"file": source["url"]}]}})
    assert "https://example.org/a.csv" in record["study_file"]
    assert "secret" not in str(record)


ORDER = {"autocorrelation": {"order": "at"}}
OPTIONS = {
    "hurdle and exposure": (
        {"data": {"units": "units.csv", "exposure": "hours"}, "frequency": {"hurdle": "true"}},
        ["logit P(n > 0) = 1 + group + log(hours)", "chance of any event has a ratio"],
        ["at least one event"],
    ),
    "no predictors, one chain": (
        {"formula": "1", "dependence": False, "sampler": {"chains": 1, "draws": 3000}},
        ["The expected total is", "With one chain", "taken to be independent", "zero-truncated"],
        ["kappa", "no predictors (elpd", "group effects are zero"],
    ),
    "totals alone": (
        {
            "data": {
                "events": None,
                "magnitude": None,
                "units": "units.csv",
                "count": "k",
                "total": "s",
            }
        },
        ["count and total were observed"],
        ["largest 1%", "zero-truncated"],
    ),
    "published": (
        {"variant": "published"},
        ["scored as well as the events", "Mean deviance"],
        ["Leaving out", "kappa", "zero-truncated"],
    ),
    "interaction, event-level predictor and lag": (
        {
            "formula": "group * hours",
            "magnitude": {"formula": "group + at", "family": "lognormal"} | ORDER,
        },
        ["magnitudes were autocorrelated", "With at higher by 1", "for group b is multiplied by"],
        ["logit"],
    ),
}


@pytest.mark.parametrize(("options", "said", "unsaid"), OPTIONS.values(), ids=OPTIONS)
def test_the_text_is_true_of_the_model(options, said, unsaid, tmp_path, rng):
    units = design(50).assign(hours=rng.uniform(1, 2, 50))
    data = events(units, rng, mean_count=6 * units["hours"] * (rng.random(50) > 0.2))
    data["at"] = data.groupby("person").cumcount()
    totals = (
        data.groupby("person")["z"].agg(k="size", s="sum").reindex(units["person"], fill_value=0)
    )
    text = sums_study(**{"sampler": {"chains": 2}} | options)
    run = reported(tmp_path, text, events=data, units=units.join(totals))
    text = Markup(run.write().report.read_text("utf-8").partition("<main>")[2]).striptags()
    text = text[: text.rindex("Provenance")]
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []
    assert not re.search(r"\b(nan|None|inf)\b", text)
