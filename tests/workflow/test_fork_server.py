"""Jobs as forks of one process, and without it."""

import os
import subprocess
import sys

import psutil
import pytest

from stopsum.job import ADDRESS

RUN = """
import os, sys
from stopsum import fork_server
fork_server.start()
print(os.environ[fork_server.ADDRESS], flush=True)
sys.stdin.read()
"""


@pytest.fixture
def run(tmp_path):
    """A stand-in for Snakemake's process, its server, and the server's address."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", RUN], cwd=tmp_path, text=True, **pipes) as process:
        address = process.stdout.readline().strip()
        yield process, process.children()[0], address


def start_job(folder, address):
    """It waits inside its step, for the study file is a pipe."""
    os.mkfifo(folder / "a.yaml")
    command = [sys.executable, "-m", "stopsum.job", "log", "prepare", "a.yaml"]
    return subprocess.Popen(command, cwd=folder, env=os.environ | {ADDRESS: address})


def has_ended(process):
    """An orphan stays a zombie where the machine's first process collects none."""
    for _ in range(300):
        if psutil.wait_procs([process], 0.1)[0] or process.status() == psutil.STATUS_ZOMBIE:
            return True
    return False


@pytest.mark.parametrize("is_served", [True, False])
def test_a_job_fails_alike_as_a_fork_and_by_itself(run, tmp_path, is_served):
    _, server, address = run
    job = start_job(tmp_path, address if is_served else f"{address}.gone")
    with (tmp_path / "a.yaml").open("w") as study:
        assert len(server.children()) == is_served
        study.write("model: sum")
    assert job.wait() == 1 and "sums" in (tmp_path / "log").read_text()


def test_a_fork_ends_with_its_job_and_the_server_with_its_run(run, tmp_path):
    process, server, address = run
    job = start_job(tmp_path, address)
    with (tmp_path / "a.yaml").open("w"):
        (fork,) = server.children()
        job.kill()
        assert job.wait() and has_ended(fork) and server.is_running()
    process.kill()
    assert has_ended(server)


def test_a_job_whose_fork_is_killed_fails(run, tmp_path):
    _, server, address = run
    job = start_job(tmp_path, address)
    with (tmp_path / "a.yaml").open("w"):
        server.children()[0].kill()
        assert job.wait() == 1 and "was stopped" in (tmp_path / "log").read_text()
