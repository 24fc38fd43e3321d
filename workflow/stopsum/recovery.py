"""Keeping a working directory safe: from a killed run, a full disk, and a run's own outputs."""

import fcntl
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from stopsum.core.files import SCRATCH
from stopsum.errors import StopsumError
from stopsum.paths import DOWNLOADS, INDEX, REPORTS, RESULTS, StudyFiles

STATE = Path(".snakemake")
# An input of every study. Where Snakemake's records of what each result was made from are gone,
# this file is new, so results that may be out of date are made again.
RECORDS_SINCE = STATE / "stopsum.since"
RUNS, STEPS = STATE / "stopsum.runs", STATE / "stopsum.steps"


def _hold(path: Path, mode: int) -> int:
    """The system releases the lock when the process ends, however it ends."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    fcntl.flock(descriptor, mode)
    return descriptor


def register_step() -> None:
    with suppress(OSError):  # a file system without locks
        _hold(STEPS, fcntl.LOCK_SH)


def register_run() -> None:
    """Clears away what a killed run left, if no other run is at work here."""
    STATE.mkdir(exist_ok=True)
    if not RECORDS_SINCE.exists():
        RECORDS_SINCE.write_text(os.urandom(8).hex())
    with suppress(OSError):
        try:
            alone = _hold(RUNS, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _hold(RUNS, fcntl.LOCK_SH)
        else:
            _clear_killed_run()
            fcntl.flock(alone, fcntl.LOCK_SH)


def _clear_killed_run() -> None:
    # Another workflow in this folder has locks of its own, which are left alone.
    locks = (STATE / "locks").glob("*.input.lock")
    stale = [lock for lock in locks if os.fsencode(RECORDS_SINCE) in lock.read_bytes()]
    if not stale:
        return
    print("The last run was interrupted. Going on once its steps have ended.", file=sys.stderr)
    steps = _hold(STEPS, fcntl.LOCK_EX)
    for folder in (RESULTS, REPORTS, DOWNLOADS):
        for scratch in folder.rglob(f"{SCRATCH}*"):
            scratch.unlink()
    for lock in stale:
        lock.with_name(lock.name.replace("input", "output")).unlink(missing_ok=True)
        lock.unlink()
    os.close(steps)


def protect_own_files(names: Iterable[str], inputs: Iterable[Path]) -> None:
    """Snakemake deletes an output before it makes it, so no file of the user's may be one."""
    studies = [StudyFiles(name) for name in names]
    folders = {files.folder.resolve() for files in studies}
    taken = [path for path in inputs if folders.intersection(path.resolve().parents)]
    for files in studies:
        if not files.logs.exists():
            tables = (files.long, files.counts, files.effects, files.parameters, files.summary)
            taken += [path for path in (*tables, files.data_record, files.figures) if path.exists()]
    pages = [page for page in (INDEX, *(files.report for files in studies)) if page.is_file()]
    taken += [page for page in pages if b"stopsum" not in page.read_bytes()]
    if taken:
        raise StopsumError(
            *(
                f"{path} is where this run would write. Move it, or run in another --directory."
                for path in dict.fromkeys(taken)
            )
        )
