"""Reading the data, choosing the model, and writing the draft."""

import os
import re
from argparse import Namespace
from pathlib import Path

from pydantic import ValidationError

from stopsum.core.schema import Source
from stopsum.core.table import Table, yaml_text
from stopsum.datasets.patterns import is_pattern, matching_files
from stopsum.datasets.tidy import read_table
from stopsum.drafting import sdt, sums
from stopsum.drafting.columns import chosen, line, named
from stopsum.errors import StopsumError
from stopsum.paths import JSON_SCHEMA
from stopsum.study import RESERVED_NAMES, study_names

READING = ("table", "encoding", "separator", "decimal", "header_row", "quotes")


def write_draft(options: Namespace) -> Path:
    pattern = _one_pattern(options.data)
    output: Path = options.output or Path(f"{_name(pattern)}.yaml")
    study_names([output])
    if output.exists():
        raise StopsumError(f"{output} exists already. Choose another name with --output.")
    keys: dict[str, str] = {key: value for key in READING if (value := getattr(options, key))}
    table = _read(pattern, keys)
    if not _person(table, options) and table.pattern and len(table.files) > 1:
        pattern = "{participant}".join(pattern.rsplit("*", 1))
        table = _read(pattern, keys)
    if not (person := _person(table, options)):
        raise StopsumError(
            f"{table.name}: which column identifies a person? Name it with --participant. "
            f"There are: {', '.join(table.frame)}."
        )

    def source(key: str, path: str, keys: dict[str, str], comment: str) -> str:
        # A path starts from the study file's folder.
        path = os.path.relpath(Path(path).expanduser(), output.parent.resolve())
        return line(f"  {key}: {yaml_text({'path': path} | keys if keys else path)}", comment)

    if (model := options.model or _model(table, options)) == "sdt":
        body = [source("trials", pattern, keys, ""), *sdt.draft(table, person, options)]
    else:
        body, units = [source("events", pattern, keys, "one row an event")], None
        if options.units:
            shared: dict[str, str] = {
                k: value for k, value in keys.items() if k in ("encoding", "decimal")
            }
            units = _read(options.units, shared)
            body.append(source("units", options.units, shared, "one row a unit, empty ones too"))
        body += sums.draft(table, units, person, options)
    title = output.stem.replace("_", " ")
    lines = [
        f"# yaml-language-server: $schema={JSON_SCHEMA.as_uri()}",
        "# A draft: the roles and the formulas are guesses from the columns.",
        f"title: {yaml_text(title[0].upper() + title[1:])}",
        f"model: {model}",
        *["simulated: true"] * Path(pattern).name.startswith("simulated"),
        "data:",
        *body,
    ]
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("x", encoding="utf-8", errors="surrogateescape") as file:
        file.write("\n".join(lines) + "\n")
    return output


def _one_pattern(paths: list[str]) -> str:
    """The glob that the shell has already expanded, if it has."""
    if len(paths) == 1:
        return paths[0]
    start = re.sub(r"[^\W_]+$", "", _shared_start(paths))
    end = re.sub(r"[^\W_]+$", "", _shared_start([path[::-1] for path in paths]))[::-1]
    pattern = f"{start}*{end}"
    if set(matching_files(Path(), pattern)) != set(map(Path, paths)):
        raise StopsumError(
            "Give one data file, or one pattern in quotes, such as 'raw/{participant}.csv'. "
            "A table of units goes after --units."
        )
    return pattern


def _shared_start(texts: list[str]) -> str:
    return os.path.commonprefix(texts)  # noqa: RUF071 (by character is what is wanted)


def _name(pattern: str) -> str:
    name = re.sub(r"\W+", "_", Path(pattern).name.partition(".")[0]).strip("_")
    return "study" if is_pattern(pattern) or not name or name.casefold() in RESERVED_NAMES else name


def _read(pattern: str, keys: dict[str, str]) -> Table:
    try:
        source = Source.model_validate({"path": pattern} | keys)
    except ValidationError as error:
        raise StopsumError(
            *(f"--{e['loc'][0] if e['loc'] else 'data'}: {e['msg']}." for e in error.errors())
        ) from None
    try:
        return read_table(source, Path(), [], "data")
    except StopsumError as error:
        if "{path:" not in str(error):
            raise
        hint = "To stopsum new, give such a key as an option, as in --encoding utf-16."
        raise StopsumError(*error.problems, hint) from None


def _person(table: Table, options: Namespace) -> str | None:
    found = chosen(table, options.participant) or named("participant", table.frame)
    return next(iter(found or chosen(table, (options.unit or [None])[0])), None)


def _model(table: Table, options: Namespace) -> str:
    if options.stimulus or options.response:
        return "sdt"
    if options.magnitude or options.unit or options.units or named("magnitude", table.frame):
        return "sums"
    return "sdt" if sdt.roles(table, options) else "sums"
