"""Finding CmdStan, and installing it with its compiler where there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from stopsum.errors import StopsumError
from stopsum.paths import user_cache

CMDSTAN_VERSION = "2.39.0"
ACTIVATE = """
export CONDA_PREFIX=$1 PATH=$1/bin:$PATH
for script in "$1"/etc/conda/activate.d/*.sh; do . "$script" >/dev/null; done
env -0
"""


def _own_prefix() -> Path:
    return user_cache() / f"cmdstan-{CMDSTAN_VERSION}"


def _prefix() -> Path:
    """The conda prefix to use when CMDSTAN is not set: Python's own, or else the cache's."""
    has_it = Path(sys.prefix, "bin", "cmdstan", "makefile").is_file()
    return Path(sys.prefix) if has_it else _own_prefix()


def cmdstan_version() -> str:
    """Of the CmdStan that is used, or that will be installed."""
    makefile = Path(os.environ.get("CMDSTAN") or _prefix() / "bin" / "cmdstan", "makefile")
    text = makefile.read_text(encoding="utf-8") if makefile.is_file() else ""
    return (text.partition("CMDSTAN_VERSION := ")[2].split() or [CMDSTAN_VERSION])[0]


def cmdstan_home() -> Path:
    """CmdStan's folder. Afterwards this process's environment names it and its compiler."""
    if not os.environ.get("CMDSTAN"):
        prefix = _prefix()
        if prefix == _own_prefix():
            _install(prefix)
        listing = subprocess.check_output(["bash", "-c", ACTIVATE, "bash", prefix])
        for entry in filter(None, os.fsdecode(listing).split("\0")):
            name, _, value = entry.partition("=")
            os.environ[name] = value
    home = Path(os.environ["CMDSTAN"])
    if not (home / "makefile").is_file():
        raise StopsumError(
            f"CMDSTAN is set to {home}, which is not a CmdStan folder. Correct it, or unset it "
            "to have CmdStan installed."
        )
    return home


def _install(prefix: Path) -> None:
    finished = prefix / ".finished"
    if finished.exists():
        return
    if " " in str(prefix):
        raise StopsumError(
            f"CmdStan cannot work in {prefix}, which has a space. Set STOPSUM_CACHE to a folder "
            "whose path has none."
        )
    import asyncio

    from filelock import FileLock

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if finished.exists():
            return
        print(
            f"CmdStan was not found. Installing {CMDSTAN_VERSION} and its compiler from "
            f"conda-forge into {prefix} (once)",
            file=sys.stderr,
        )
        shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted install left
        try:
            asyncio.run(_fetch(prefix))
        except Exception as error:
            raise StopsumError(
                f"CmdStan could not be installed from conda-forge ({error}). Run again with a "
                "network and 2 GB of free space, or set CMDSTAN to an existing install."
            ) from None
        finished.touch()


async def _fetch(prefix: Path) -> None:
    import tempfile

    import rattler

    with tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
        packages = await rattler.solve(
            ["conda-forge"],
            [f"cmdstan={CMDSTAN_VERSION}"],
            gateway=rattler.Gateway(cache_dir=Path(downloads)),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            packages, prefix, cache_dir=Path(downloads), show_progress=sys.stderr.isatty()
        )
