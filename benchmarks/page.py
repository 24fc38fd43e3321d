"""The page of results. A run replaces the sections that it has measured."""

import datetime
import os
import platform
import re
from pathlib import Path

from benchmarks.harness import Cells
from benchmarks.installs import versions

from stopsum import __version__
from stopsum.core.files import write_text
from stopsum.core.toolchain import cmdstan_version
from stopsum.paths import ROOT

PAGE = ROOT / "docs" / "benchmark-results.md"
OPENING = """# Benchmark results

`./run python -m benchmarks` writes this page, and [Benchmarks](benchmarks.md) explains it. A figure
is the median of the repeats, with their range in brackets."""


def _machine() -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    return f"{os.cpu_count()} cores of {named[1] if named else platform.machine()}"


def write_section(title: str, rows: list[Cells], arguments: str) -> None:
    lines = [" | ".join(cells) for cells in (rows[0], ["---"] * len(rows[0]))]
    lines += [" | ".join(row.values()) for row in rows]
    table = "\n".join(f"| {line} |" for line in lines)
    peers = f", {versions()}" if "Peer" in rows[0] else ""
    setting = (
        f"`{arguments}`, {datetime.date.today()}, on {_machine()}. stopsum {__version__}, "
        f"Python {platform.python_version()}, CmdStan {cmdstan_version()}{peers}."
    )
    earlier = PAGE.read_text(encoding="utf-8").strip().split("\n\n## ")[1:] if PAGE.exists() else []
    sections = {section.partition("\n")[0]: section for section in earlier}
    sections[title] = f"{title}\n\n{table}\n\n{setting}"
    write_text(PAGE, "\n\n## ".join([OPENING, *sections.values()]) + "\n")
