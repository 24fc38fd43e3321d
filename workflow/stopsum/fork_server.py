"""The process that a local run's jobs are forked from. It ends when the run does.

It shares the run's folder, output and process group, so a fork behaves as the job would.
"""

import atexit
import gc
import importlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from stopsum.job import ADDRESS
from stopsum.steps import ONE_THREAD, run_step

# In the order that a run needs them. None starts a thread, which a fork would lose.
PRELOADED = (
    *("pandas", "formulae", "stopsum.analysis", "stopsum.sums.check", "stopsum.sdt.check"),
    *("cmdstanpy", "scipy.stats", "stopsum.core.sampling", "h5netcdf", "stopsum.summarise"),
    *("stopsum.report.figures", "stopsum.report.pages"),
    *("matplotlib.backends.backend_svg", "matplotlib.backends.backend_pdf"),
)


def start() -> None:
    """Jobs that start from now on find the server in their environment."""
    folder = tempfile.mkdtemp(prefix="stopsum")  # which only this user can enter
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    address = str(Path(folder, "jobs"))
    # Where the path is too long for a socket, say, jobs do their own importing.
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, "-m", "stopsum.fork_server", str(listener.fileno())],
            stdin=subprocess.PIPE,  # closed when the run ends, however it ends
            pass_fds=[listener.fileno()],
            env=os.environ | ONE_THREAD,
        )
        atexit.register(server.terminate)
        os.environ[ADDRESS] = address


def _serve(listener: socket.socket) -> None:
    """Imports go on between jobs, so that the first job does not wait for all of them."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()  # imports make no garbage, only work for the collector
    waiting = list(PRELOADED)
    while True:
        ready, _, _ = select.select([listener, sys.stdin], [], [], 0 if waiting else None)
        if sys.stdin in ready:
            return
        if not ready:
            importlib.import_module(waiting.pop(0))
            continue
        with listener.accept()[0] as job:
            if not os.fork():
                listener.close()
                _work(job)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:  # the forks that have ended
                pass


def _work(job: socket.socket) -> NoReturn:
    def end_with_the_job() -> None:
        job.recv(1)
        os._exit(1)

    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        gc.freeze()
        gc.enable()
        arguments, environment = json.loads(job.makefile("rb").readline())
        os.environ.update(environment)
        tempfile.tempdir = None  # the job may have its own
        threading.Thread(target=end_with_the_job, daemon=True).start()
        code = run_step(*arguments)
        sys.stdout.flush()
        job.sendall(str(code).encode())
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
