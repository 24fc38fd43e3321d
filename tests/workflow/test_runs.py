"""Whole runs: failures, reruns, kills and races. Most share one finished run."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from stopsum import load_results
from stopsum.core.files import SCRATCH
from stopsum.core.programs import executable
from stopsum.errors import StopsumError
from stopsum.paths import EXAMPLES, ROOT
from support import stopsum

STUDY = """title: Memory
model: sdt
simulated: true
data:
  trials: trials.csv
  stimulus: {column: stimulus, noise: new}
  response: {column: response, signal: old}
factors: {encoding: [shallow, deep]}
sensitivity: encoding + (1 | participant)
criterion: 1 + (1 | participant)
sampler: {chains: 4, warmup: 100, draws: 100, adapt_delta: 0.8}
"""
NAME = "Zoë's study (1)"
FILE = f"{NAME}.yaml"
NO_MIRROR = {"STOPSUM_DATA_MIRROR": ""}


def write_inputs(folder, *names):
    folder.mkdir(exist_ok=True)
    lines = (EXAMPLES / "simulated_recognition.csv").read_text().splitlines(keepends=True)
    (folder / "trials.csv").write_text("".join(lines[: 1 + 6 * 48]))
    for name in names:
        (folder / f"{name}.yaml").write_text(STUDY)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def run(folder, *arguments, **environment):
    return stopsum("run", *arguments, "--cores", 1, cwd=folder, **environment)


def planned(folder, *studies, **environment):
    """How many jobs of each rule a run would start."""
    done = run(folder, *(studies or [FILE]), "--dry-run", **environment)
    assert done.returncode == 0, done.stdout
    jobs = {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", done.stdout, re.MULTILINE)}
    return {rule: n for rule, n in jobs.items() if rule not in ("all", "index", "total")}


def dates(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A run of a bad study, a good one, and a bundled one that is out of reach."""
    folder = tmp_path_factory.mktemp("first run")
    write_inputs(folder, NAME, "bad")
    edit(folder / "bad.yaml", "shallow", "shalow")
    program = executable("sdt")
    before = dates(folder) | {program: program.stat().st_mtime_ns}
    done = run(folder, "bad.yaml", FILE, "lexical_decision", **NO_MIRROR)
    return folder, done, before


@pytest.fixture
def finished(first, tmp_path):
    return Path(shutil.copytree(first[0], tmp_path / "moved"))


def test_a_bad_study_fails_the_run_but_the_others_finish(first):
    folder, done, before = first
    assert done.returncode == 1 and "Traceback" not in done.stdout
    cause = "is not among the declared levels"
    assert cause in done.stdout.partition("Study 'bad' failed")[2]
    assert cause in (folder / "reports/index.html").read_text()
    assert (folder / f"reports/{NAME}.html").exists()
    # No input was touched, and the new study compiled nothing.
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert "Compiling" not in done.stdout


def test_a_bundled_study_out_of_reach_is_named_and_picked_up_later(finished):
    done = run(finished, FILE, "lexical_decision", **NO_MIRROR)
    assert done.returncode == 0 and "Study 'lexical_decision' was not run" in done.stdout
    assert "wagenmakers2008.RData" in (finished / "reports/index.html").read_text()
    before = dates(finished / "results") | dates(finished / "reports")
    assert "Nothing to be done" in run(finished, FILE, "lexical_decision", **NO_MIRROR).stdout
    assert dates(finished / "results") | dates(finished / "reports") == before

    (finished / "wagenmakers2008.RData").write_text("not the pinned file")
    done = run(finished, FILE, "lexical_decision", STOPSUM_DATA_MIRROR=".")
    assert done.returncode == 1 and "Wrong checksum" in done.stdout


def test_results_load_in_a_notebook(first):
    results = load_results(FILE, first[0])
    assert results.fits == ["stan"] and results.counts["n"].sum() == len(results.long) == 288
    assert list(results.long["encoding"].cat.categories) == ["shallow", "deep"]
    draws = results.posterior().posterior["coefficient"]
    mean = results.effects.set_index(["part", "term"])["mean"]["sensitivity", "encoding[deep]"]
    own = draws.sel(coefficient_name="sensitivity encoding[deep]").mean()
    assert mean == pytest.approx(float(own), rel=1e-4)
    with pytest.raises(StopsumError, match="no finished study 'bad'"):
        load_results("bad", first[0])


PRIOR = "priors: {sensitivity: {Intercept: 'normal(1, 1)'}}\n"
CONTRAST = "contrasts: {depth: {of: {encoding: deep}, against: {encoding: shallow}}}\n"


@pytest.mark.parametrize(
    ("added", "reruns", "spares"),
    [
        ("description: New\n", "study_report", {"prepare", "fit", "summarise", "figures"}),
        ("seed: 2\n", "fit", {"prepare"}),
        (CONTRAST, "summarise", {"fit"}),
    ],
    ids=["description", "seed", "contrast"],
)
def test_an_edit_reruns_what_it_touches(finished, added, reruns, spares):
    (finished / FILE).write_text(STUDY + added)
    jobs = planned(finished)
    assert reruns in jobs and not spares & set(jobs)


def test_a_prior_refits_without_compiling(finished):
    before = load_results(NAME, finished).posterior().posterior
    (finished / FILE).write_text(STUDY + PRIOR)
    done = run(finished, FILE, "--until", "fit")
    assert done.returncode == 0 and "Sampling" in done.stdout and "Compiling" not in done.stdout
    assert not load_results(NAME, finished).posterior().posterior.equals(before)


def test_a_comment_reruns_nothing_and_a_title_the_report(finished):
    edit(finished / FILE, "model: sdt", "# A comment\nmodel:   sdt")
    assert planned(finished) == {}
    edit(finished / FILE, "Memory", "Recognition")
    assert planned(finished) == {"study_report": 1}


def test_a_data_value_refits_even_under_the_old_date_and_size(finished):
    data = finished / "trials.csv"
    status = data.stat()
    edit(data, ",new\n", ",old\n")
    os.utime(data, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert {"prepare", "fit"} <= set(planned(finished))


def test_results_without_their_records_are_not_trusted(finished):
    shutil.rmtree(finished / ".snakemake")
    edit(finished / FILE, "encoding + ", "1 + ")
    assert {"prepare", "fit"} <= set(planned(finished))


def test_a_change_to_the_code_reruns_the_steps_that_it_touches(finished, tmp_path):
    for name in ("workflow", "stan", "config", "data/cdnow"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "data/sources.yaml", tmp_path / "data")

    def after_changing(module):
        with (tmp_path / "workflow/stopsum" / module).open("a") as file:
            file.write("CHANGED = True\n")
        return set(planned(finished, PYTHONPATH=str(tmp_path / "workflow")))

    assert after_changing("drafting/sdt.py") == set()
    assert after_changing("sdt/figures.py") == {"figures", "study_report"}
    assert {"fit", "prepare", "programs"} & after_changing("sdt/fit.py") == {"fit"}
    edit(tmp_path / "workflow/stopsum/sdt/fit.py", "CHANGED = True\n", "")
    assert {"programs", "fit"} <= after_changing("../../stan/sdt.stan")


def test_a_run_killed_at_each_step_recovers_with_the_same_draws_on_four_cores(first, tmp_path):
    write_inputs(tmp_path, NAME)
    command = [Path(sys.executable).with_name("stopsum"), "run", FILE, "--cores", "4"]
    # The last leaves the step itself running.
    points = {": prepare": os.killpg, "Sampling": os.killpg, ": figures": os.killpg}
    for sign, kill in (points | {": report": os.kill}).items():
        with subprocess.Popen(
            command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True
        ) as process:
            assert any(sign in line for line in process.stderr)
            kill(process.pid, signal.SIGKILL)
        assert process.returncode == -signal.SIGKILL
    (tmp_path / "results" / f"{SCRATCH}0.effects.csv").write_text("half")
    done = run(tmp_path, FILE)
    assert done.returncode == 0 and ": report" in done.stdout, done.stdout
    assert not list(tmp_path.rglob(f"{SCRATCH}*"))
    here, there = (load_results(NAME, folder) for folder in (tmp_path, first[0]))
    assert here.posterior().posterior.equals(there.posterior().posterior)
    assert here.effects.equals(there.effects)


def test_a_write_that_fails_for_want_of_room_is_explained_and_leaves_nothing(tmp_path):
    write_inputs(tmp_path, "a")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "stopsum.job", "log", "prepare", "a.yaml"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert done.returncode == 1 and done.stderr.startswith("The disk is full")
    assert not dates(tmp_path / "results")


@pytest.mark.parametrize("name", ["results/a/counts.csv", "reports/index.html"])
def test_a_users_file_where_an_output_goes_is_left_alone(tmp_path, name):
    write_inputs(tmp_path, "a")
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_text("mine")
    done = run(tmp_path, "a.yaml")
    assert done.returncode and f"{name} is where this run would write" in done.stdout
    assert (tmp_path / name).read_text() == "mine"


@pytest.fixture
def stand_in(tmp_path):
    """An empty cache, and a CmdStan whose compiler only counts its calls."""
    home = tmp_path / "cmdstan"
    home.mkdir()
    recipe = "\techo $(@F) >> calls; sleep 2; touch $@\n"
    rules = f"%.hpp: %.stan\n\ttouch $@\n%: %.hpp\n{recipe}"
    (home / "makefile").write_text(f"CMDSTAN_VERSION := 2.39.0\n{rules}")
    return {"CMDSTAN": str(home), "STOPSUM_CACHE": str(tmp_path / "cache")}


def test_bad_input_stops_a_study_before_any_compile(tmp_path, stand_in):
    write_inputs(tmp_path, "column", "key", "absent")
    edit(tmp_path / "column.yaml", "column: response", "column: answer")
    edit(tmp_path / "key.yaml", "sampler", "samplr")
    edit(tmp_path / "absent.yaml", "trials.csv", "trails.csv")
    done = run(tmp_path, "column.yaml", "key.yaml", "absent.yaml", **stand_in)
    assert done.returncode == 1 and not (tmp_path / "cache").exists()
    for cause in ("no column 'answer'", "line 11: unknown key", "no file matches 'trails.csv'"):
        assert cause in done.stdout.partition("' failed:")[2]


def test_three_studies_and_a_second_folder_compile_once(tmp_path, stand_in):
    def compile_in(folder, names):
        write_inputs(folder, *names)
        files = [f"{name}.yaml" for name in names]
        return stopsum("run", *files, "-c", 3, "--until", "programs", cwd=folder, **stand_in)

    with ThreadPoolExecutor() as pool:
        for done in pool.map(compile_in, [tmp_path / "one", tmp_path / "two"], ["abc", "d"]):
            assert done.returncode == 0, done.stdout
    assert len(list(tmp_path.glob("*/results/*/programs.txt"))) == 4
    assert (tmp_path / "cmdstan" / "calls").read_text() == "sdt\n"


def test_another_workflow_makes_the_data_and_uses_this_one_as_a_module(tmp_path):
    write_inputs(tmp_path, "gaze")
    (tmp_path / "trials.csv").rename(tmp_path / "raw.csv")
    manual = (ROOT / "docs" / "install.md").read_text(encoding="utf-8")
    (tmp_path / "Snakefile").write_text(
        re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0]
        + "rule export:\n    output: 'trials.csv'\n    shell: 'cp raw.csv {output}'\n"
    )
    command = [sys.executable, "-m", "snakemake", "--cores", "1"]
    for expected in ("stopsum_study_report", "Nothing to be done"):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0 and expected in done.stderr, done.stderr
    assert (tmp_path / "reports/gaze.html").exists()
