"""Compiling each Stan program once, into the user's cache."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from stopsum.core.toolchain import cmdstan_home, cmdstan_version
from stopsum.errors import StopsumError, full_disk
from stopsum.paths import STAN, user_cache

# The make variable STAN_NO_RANGE_CHECKS would rebuild CmdStan's main.o inside its install.
FLAGS = ("STANCFLAGS+=--O1", "CPPFLAGS_OPTIM=-DSTAN_NO_RANGE_CHECKS")
# stanc's C++ has the density compiled with and without constants, and with and without Jacobians.
# Our programs drop no constant and constrain no parameter, so one of the four serves for all.
ONE_DENSITY = ("return log_prob_impl<propto__, jacobian__>", "return log_prob_impl<false, false>")


def flatten(source: str) -> str:
    """A program's text with its includes in place."""
    return re.sub(
        r"^ *#include (\S+)$",
        lambda match: flatten((STAN / match[1]).read_text(encoding="utf-8")),
        source,
        flags=re.MULTILINE,
    )


def program_source(name: str) -> str:
    return flatten(f"#include {name}.stan")


def source_key(source: str) -> str:
    """Changes with the code, the flags or CmdStan's version, but not with comments or layout."""
    code = re.sub(r"//[^\n]*|/\*.*?\*/", "", source, flags=re.DOTALL).split()
    parts = (code, FLAGS, cmdstan_version())
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def executable(name: str, source: str | None = None) -> Path:
    """The compiled program: one of stan/, or the given source. The first caller builds it."""
    is_ours, source = source is None, source or program_source(name)
    # An executable links to the libraries of the install that built it.
    install = hashlib.sha256(str(cmdstan_home()).encode()).hexdigest()[:8]
    target = user_cache() / "programs" / f"{name}-{source_key(source)}-{install}" / name
    if not target.exists():
        from filelock import FileLock

        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                _compile(source, target, is_ours)
    return target


def _compile(source: str, target: Path, is_ours: bool) -> None:
    print(f"Compiling the Stan program '{target.name}' (a minute or two, once)", file=sys.stderr)
    # CmdStan's makefiles cannot build in a path with spaces, which a home folder may have.
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, target.name)
        built.with_suffix(".stan").write_text(source, encoding="utf-8")
        _make(translated := built.with_suffix(".hpp"))
        if is_ours:
            code = translated.read_text(encoding="utf-8")
            translated.write_text(code.replace(*ONE_DENSITY), encoding="utf-8")
        _make(built)
        Path(shutil.copy(built, target.with_suffix(".part"))).replace(target)


def _make(file: Path) -> None:
    command = [
        os.environ.get("MAKE", "make"),
        "--directory",
        str(cmdstan_home()),
        *FLAGS,
        str(file),
    ]
    try:
        subprocess.run(command, capture_output=True, text=True, errors="replace", check=True)
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        raise StopsumError(
            full_disk()
            or f"'{file.stem}' did not compile with the CmdStan in {cmdstan_home()}. That needs "
            "make, a C++ compiler and about 3 GB of memory.\n"
            + getattr(error, "stderr", str(error)).strip()[-3000:]
        ) from None
