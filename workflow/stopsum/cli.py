"""The stopsum command. Imports are late, so that each subcommand starts quickly."""

import argparse
import io
import json
import os
import shlex
import shutil
import sys
from pathlib import Path

from stopsum import __version__
from stopsum.errors import StopsumError, explain
from stopsum.paths import EXAMPLES, PROFILES, SNAKEFILE


def run(options: argparse.Namespace) -> int:
    from importlib.util import find_spec

    from stopsum.study import study_names

    study_names(options.studies)
    # Relative paths keep the results current when the whole folder is moved.
    directory = options.directory.resolve()
    studies = [os.path.relpath(p.parent.resolve() / p.name, directory) for p in options.studies]
    for name in ("STOPSUM_DATA_MIRROR", "STOPSUM_CACHE"):
        if folder := os.environ.get(name):
            os.environ[name] = str(Path(folder).absolute())
    os.environ["STOPSUM_COMMAND"] = shlex.join(["stopsum", *sys.argv[1:]])
    if options.slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise StopsumError("--slurm needs a plugin: pip install snakemake-executor-plugin-slurm")
    others = ["--profile", str(PROFILES / "slurm")] * options.slurm + options.others
    if options.cores or not options.slurm:
        others += ["--cores", options.cores or "all"]
    # The steps say what they are doing. Whoever passes options to Snakemake wants to hear from it.
    if not options.others and not options.slurm:
        others += ["--quiet", "rules", "progress", "host"]
    command = [
        *(sys.executable, "-m", "snakemake", "--workflow-profile", str(PROFILES / "default")),
        *others,
        *("--snakefile", str(SNAKEFILE), "--directory", str(directory)),
        *("--config", f"studies={json.dumps(studies, ensure_ascii=False)}", *options.config),
    ]
    os.execv(sys.executable, command)


def check(options: argparse.Namespace) -> int:
    from stopsum.checking import describe_study

    failed = False
    for path in options.studies:
        try:
            print(describe_study(path), flush=True)
        except StopsumError as error:
            count = len(error.problems)
            print(f"{path}: {count} problem{'s' * (count > 1)}", file=sys.stderr)
            print(*(f"- {problem}" for problem in error.problems), sep="\n", file=sys.stderr)
            failed = True
    return int(failed)


def new(options: argparse.Namespace) -> int:
    from stopsum.drafting.command import write_draft

    path = shlex.quote(str(write_draft(options)))
    print(f"Wrote {path}. Its roles and formulas are guesses: read it, then run")
    print(f"  stopsum check {path}")
    return 0


def example(options: argparse.Namespace) -> int:
    copies = {options.folder / file.name: file for file in sorted(EXAMPLES.glob("*.csv"))}
    if taken := [copy for copy in copies if copy.exists()]:
        raise StopsumError(*(f"{copy} exists already, and is left as it is." for copy in taken))
    options.folder.mkdir(parents=True, exist_ok=True)
    for copy, file in copies.items():
        shutil.copyfile(file, copy)
        print(f"Wrote {copy}")
    return 0


def schema(options: argparse.Namespace) -> int:
    from stopsum.json_schema import schema_text

    print(schema_text(), end="")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="stopsum",
        description="Checked Bayesian analyses of randomly stopped sums and signal detection.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    of = {}
    for command, purpose in (
        (new, "draft a study file from a data file"),
        (check, "validate studies and their data, without fitting"),
        (run, "analyse studies and write their reports"),
        (example, "write small simulated data files to try the commands on"),
        (schema, "print the study file's JSON schema"),
    ):
        name = command.__name__
        of[name] = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        of[name].set_defaults(command=command)
    for name in ("check", "run"):
        of[name].add_argument("studies", nargs="+", type=Path, metavar="STUDY.yaml")
    of["example"].add_argument("folder", nargs="?", type=Path, default=Path(), help="default: here")

    of["run"].epilog = "Other options go to Snakemake. Put them after the study files."
    add = of["run"].add_argument
    add("--cores", "-c", help="how many to use (default: all)")
    add("--directory", "-d", type=Path, default=Path(), help="where outputs go (default: here)")
    add("--slurm", action="store_true", help="submit the steps to Slurm")
    add("--config", "-C", nargs="+", default=[], help=argparse.SUPPRESS)

    add = of["new"].add_argument
    add(
        "data",
        nargs="+",
        metavar="DATA",
        help="events or trials: a file, or 'raw/{participant}.csv'",
    )
    add("--output", "-o", type=Path, metavar="STUDY.yaml", help="default: named after the data")
    add("--units", metavar="FILE", help="sums: one row a unit, those with no event included")
    add = of["new"].add_argument_group("roles, which are otherwise guessed").add_argument
    add("--model", choices=["sums", "sdt"])
    add("--unit", nargs="+", metavar="COLUMN", help="the columns that identify one sum")
    for role in ("participant", "magnitude", "stimulus", "response"):
        add(f"--{role}", metavar="COLUMN")
    add = of["new"].add_argument_group("how to read the data").add_argument
    for key in ("table", "encoding", "separator", "decimal", "header-row", "quotes"):
        add(f"--{key}")
    return parser


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _parser()
    options, others = parser.parse_known_args(arguments)
    if others and options.command is not run:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    options.others = others
    try:
        return options.command(options)
    except (StopsumError, OSError, MemoryError) as error:
        print(explain(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
