"""Installs, a cluster and many studies. These are slow, and run with STOPSUM_SLOW_TESTS=1."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from stopsum.paths import EXAMPLES, ROOT
from support import stopsum

pytestmark = pytest.mark.skipif(
    not os.environ.get("STOPSUM_SLOW_TESTS"), reason="STOPSUM_SLOW_TESTS is not set"
)
DATA = EXAMPLES / "simulated_recognition.csv"
QUICK = "sampler: {chains: 2, warmup: 100, draws: 100, adapt_delta: 0.8}\n"


def shell(*command, **options):
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path: path.stat().st_mtime_ns for path in files}


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_runs_a_study_from_an_empty_folder(tmp_path, kind):
    """The wheel's run starts with no CmdStan. The git URL installs the last commit."""
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    tools, work = tmp_path / "venv" / "bin", tmp_path / "empty"
    shell(sys.executable, "-m", "venv", tools.parent, env=environment)
    install = (tools / "pip", "install", "--no-compile")
    if kind == "git":
        commit = shell("git", "rev-parse", "HEAD", cwd=ROOT).strip()
        package = f"git+{ROOT.as_uri()}@{commit}"
    else:
        shell(*install, "build", env=environment)
        shell(
            tools / "pyproject-build", f"--{kind}", "-o", tmp_path / "dist", ROOT, env=environment
        )
        (package,) = (tmp_path / "dist").iterdir()
    shell(*install, package, env=environment)
    (installed,) = tools.parent.glob("lib/*/site-packages/stopsum")
    shell("chmod", "-R", "a-w", installed)
    before = contents(installed)
    if kind == "wheel":
        kept = ("HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "https_proxy", "HTTPS_PROXY")
        environment = {key: os.environ[key] for key in kept if key in os.environ}
        environment |= {"PATH": os.defpath, "STOPSUM_CACHE": str(tmp_path / "cache")}

    work.mkdir()
    for command in ("example", f"new {DATA.name} -o memory.yaml", "run memory.yaml --cores 1"):
        printed = shell(tools / "stopsum", *command.split(), cwd=work, env=environment)
    assert ("CmdStan was not found. Installing" in printed) == (kind == "wheel")
    assert "encoding" in (work / "reports" / "memory.html").read_text()
    assert "Nothing to be done" in shell(
        tools / "stopsum", *command.split(), cwd=work, env=environment
    )
    assert contents(installed) == before
    shell("chmod", "-R", "u+w", installed)


def draft(folder):
    assert stopsum("new", DATA, "-o", "memory.yaml", cwd=folder).returncode == 0
    return (folder / "memory.yaml").read_text() + QUICK


@pytest.mark.skipif(
    not shutil.which("sbatch") or not find_spec("snakemake_executor_plugin_slurm"),
    reason="needs Slurm, its Snakemake plugin, and a --basetemp that the nodes share",
)
def test_slurm(tmp_path):
    (tmp_path / "memory.yaml").write_text(draft(tmp_path))
    status = "squeue" if subprocess.run("sacct", capture_output=True).returncode else "sacct"
    done = stopsum("run", "memory.yaml", "--slurm", "--slurm-status-command", status, cwd=tmp_path)
    assert done.returncode == 0 and "SLURM jobid" in done.stdout, done.stdout
    assert (tmp_path / "reports" / "memory.html").exists()


def test_fifty_studies_of_which_one_fails(tmp_path):
    text, names = draft(tmp_path), [f"s{number}" for number in range(50)]
    for number, name in enumerate(names):
        (tmp_path / f"{name}.yaml").write_text(f"{text}seed: {-1 if number == 7 else number}\n")
    done = stopsum("run", *(f"{name}.yaml" for name in names), "--cores", 2, cwd=tmp_path)
    assert done.returncode == 1 and "Study 's7' failed" in done.stdout
    reports = {path.stem for path in (tmp_path / "reports").glob("*.html")}
    assert reports == {*names, "index"} - {"s7"}
