"""Compiling each Stan program once, into the user's cache."""

import hashlib
import logging
import re
import shutil
import sys
import tempfile
from pathlib import Path

from stopsum.core.toolchain import cmdstan_home, cmdstan_version
from stopsum.errors import StopsumError, full_disk
from stopsum.paths import STAN, user_cache

STANC_OPTIONS = {"O1": True}
# The make variable STAN_NO_RANGE_CHECKS would rebuild CmdStan's main.o inside its install.
CPP_OPTIONS = {"CPPFLAGS_OPTIM": "-DSTAN_NO_RANGE_CHECKS"}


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
    parts = (code, STANC_OPTIONS, CPP_OPTIONS, cmdstan_version())
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def executable(name: str, source: str | None = None) -> Path:
    """The compiled program: one of stan/, or the given source. The first caller builds it."""
    source = source or program_source(name)
    # An executable links to the libraries of the install that built it.
    install = hashlib.sha256(str(cmdstan_home()).encode()).hexdigest()[:8]
    target = user_cache() / "programs" / f"{name}-{source_key(source)}-{install}" / name
    if not target.exists():
        from filelock import FileLock

        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                _compile(source, target)
    return target


def _compile(source: str, target: Path) -> None:
    import cmdstanpy

    cmdstanpy.utils.get_logger().setLevel(logging.ERROR)
    print(f"Compiling the Stan program '{target.name}' (a minute or two, once)", file=sys.stderr)
    # CmdStan's makefiles cannot build in a path with spaces, which a home folder may have.
    with tempfile.TemporaryDirectory() as scratch:
        stan_file = Path(scratch, f"{target.name}.stan")
        stan_file.write_text(source, encoding="utf-8")
        try:
            built = cmdstanpy.compile_stan_file(
                stan_file, stanc_options=dict(STANC_OPTIONS), cpp_options=dict(CPP_OPTIONS)
            )
        except (ValueError, RuntimeError) as error:
            raise StopsumError(
                full_disk()
                or f"'{target.name}' did not compile with the CmdStan in {cmdstan_home()}. That "
                f"needs a C++ compiler and about 3 GB of memory.\n{str(error).strip()[-3000:]}"
            ) from None
        Path(shutil.copy(built, target.with_suffix(".part"))).replace(target)
