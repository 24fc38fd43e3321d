"""The stopsum command."""

import argparse
import json
import os
import sys
from pathlib import Path

from stopsum import __version__
from stopsum.errors import StopsumError
from stopsum.paths import ROOT
from stopsum.study import study_names


def run(options: argparse.Namespace, others: list[str]) -> None:
    paths = [path.absolute() for path in options.studies]
    study_names(paths)
    # Relative paths keep the results current when the whole folder is moved.
    studies = [os.path.relpath(path, options.directory) for path in paths]
    if mirror := os.environ.get("STOPSUM_DATA_MIRROR"):
        os.environ["STOPSUM_DATA_MIRROR"] = str(Path(mirror).absolute())
    command = [
        *(sys.executable, "-m", "snakemake", *others),
        *("--snakefile", str(ROOT / "workflow" / "Snakefile")),
        *("--directory", str(options.directory), "--cores", options.cores),
        *("--config", f"studies={json.dumps(studies, ensure_ascii=False)}"),
    ]
    os.execv(sys.executable, command)


def main() -> int:
    parser = argparse.ArgumentParser(prog="stopsum", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    runner = commands.add_parser(
        "run",
        help="analyse studies and write their reports",
        epilog="Other options go to Snakemake. Put them after the study files.",
        allow_abbrev=False,
    )
    runner.add_argument("studies", nargs="+", type=Path, metavar="STUDY.yaml")
    runner.add_argument("--cores", "-c", default="all", help="how many to use (default: all)")
    runner.add_argument("--directory", "-d", type=Path, default=Path(), help="where outputs go")
    runner.set_defaults(command=run)
    options, others = parser.parse_known_args()
    try:
        options.command(options, others)
    except StopsumError as error:
        print(error, file=sys.stderr)
        return 1
    return 0
