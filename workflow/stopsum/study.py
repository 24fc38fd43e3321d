"""Reading a study file, and finding the code of the model that it names."""

import importlib
import re
import typing
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from stopsum.core import limits
from stopsum.core.schema import Study
from stopsum.errors import StopsumError, did_you_mean
from stopsum.sdt.schema import SdtStudy
from stopsum.sums.schema import SumsStudy

MODELS: dict[str, type[Study]] = {"sums": SumsStudy, "sdt": SdtStudy}
RESERVED_NAMES = ("index", "reproduction", "calibration")
# Their entries may all be commented out. Any other key with nothing after it is a slip.
MAY_BE_EMPTY = ("title", "description", "exclude", "factors", "contrasts", "priors", "sampler")

Location = tuple[str | int, ...]


def stage(study: Study, name: str) -> ModuleType:
    """The model's module for one stage: tables, check, fit, summary or figures."""
    return importlib.import_module(f"stopsum.{study.model}.{name}")


def load_study(path: Path) -> Study:
    try:
        limits.enforce(path.stat().st_size, limits.STUDY_BYTES, path, "bytes in a study file")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        beside = [file.name for file in path.parent.glob("*.y*ml")]
        hint = did_you_mean(path.name, beside) if not path.exists() else ""
        raise StopsumError(f"{path}: cannot be read ({error.strerror}).{hint}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise StopsumError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from None
    return parse_study(text, path)


def parse_study(text: str, path: Path = Path("study.yaml")) -> Study:
    lines: dict[Location, int] = {}
    # Text copied from a web page brings no-break spaces, which YAML does not take for spaces.
    text = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            limits.enforce(depth, limits.NESTING, path, "levels of nesting")
        # Every scalar stays text, so that 007 and yes are labels. The schema converts numbers.
        content = _plain(yaml.compose(text, yaml.BaseLoader), (), lines, path)
    except yaml.YAMLError as error:
        raise StopsumError(_describe_syntax(error, text, path)) from None
    if content is None:
        raise StopsumError(f"{path}: the file is empty. 'stopsum new DATA' drafts a study file.")
    model = content.get("model") if isinstance(content, dict) else None
    if not isinstance(model, str) or model not in MODELS:
        found = f", not '{model}' (line {lines['model',]})" if isinstance(model, str) else ""
        raise StopsumError(f"{path}: needs the line 'model: sums' or 'model: sdt'{found}.")
    try:
        study = MODELS[model].model_validate(content)
    except ValidationError as error:
        problems = (_describe(found, MODELS[model], lines, path) for found in error.errors())
        raise StopsumError(*dict.fromkeys(problems)) from None
    study._path = path
    return study


def study_names(paths: list[Path]) -> dict[str, Path]:
    """Each study file by its name, which is its stem."""
    named: dict[str, Path] = {}
    for path in paths:
        if path.stem.casefold() in RESERVED_NAMES:
            raise StopsumError(f"{path}: the name '{path.stem}' is reserved. Rename the file.")
        if not re.fullmatch(r"\w[\w .,()+&'-]*", path.stem):
            raise StopsumError(
                f"{path}: a study's name can hold letters, digits, spaces and _ . , ( ) + & ' - "
                "only, and starts with a letter or a digit. Rename the file."
            )
        for name, other in named.items():
            if name.casefold() == path.stem.casefold():
                raise StopsumError(f"{other} and {path} would share their results. Rename one.")
        named[path.stem] = path
    return named


def _plain(node: yaml.Node | None, at: Location, lines: dict[Location, int], path: Path) -> Any:
    # Aliases can make a short file deep, or vast.
    limits.enforce(len(at), limits.NESTING, path, "levels of nesting")
    limits.enforce(len(lines), limits.STUDY_ENTRIES, path, "entries")
    if isinstance(node, yaml.SequenceNode):
        lines.update({(*at, i): item.start_mark.line + 1 for i, item in enumerate(node.value)})
        return [_plain(item, (*at, i), lines, path) for i, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return node and node.value
    mapping = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise StopsumError(f"{path}, line {line}: a key cannot be a list or a mapping.")
        here = (*at, key.value)
        if here in lines:
            raise StopsumError(
                f"{path}, line {line}: '{key.value}' is already set on line {lines[here]}."
            )
        lines[here] = line
        if not (isinstance(value, yaml.ScalarNode) and value.value == "" and not value.style):
            mapping[key.value] = _plain(value, here, lines, path)
        elif key.value not in MAY_BE_EMPTY:
            raise StopsumError(f"{path}, line {line}: '{key.value}' has no value.")
    return mapping


def _describe_syntax(error: yaml.YAMLError, text: str, path: Path) -> str:
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        return f"{path} is not valid YAML: {str(error).splitlines()[0]}. Save it as plain UTF-8."
    unclosed = error.context_mark and "block" not in str(error.context)
    at = (error.context_mark if unclosed else None) or error.problem_mark
    line = [*text.splitlines(), ""][min(at.line, len(text.splitlines()))]
    if line.startswith("```"):
        advice = "Remove the code fence."
    elif "\t" in line:
        advice = "Use spaces, not tabs."
    else:
        advice = (
            "Check the indentation and the brackets, and put in quotes a value that has ': ' in "
            "it or starts with one of ` * { [."
        )
    where = f"{path}, line {at.line + 1}"
    return f"{where}: not valid YAML at '{line.strip()[:60]}' ({error.problem}). {advice}"


def _describe(
    error: ErrorDetails, schema: type[Study], lines: dict[Location, int], path: Path
) -> str:
    # Pydantic also names the members of a union, which are not places in the file.
    at: Location = ()
    for step in error["loc"]:
        at = (*at, step) if (*at, step) in lines else at
    where = f"{path}, line {lines[at]}" if at else str(path)
    key = ".".join(str(step) for step in at if isinstance(step, str))
    if error["type"] == "extra_forbidden":
        known = list(_keys(schema, [step for step in at[:-1] if isinstance(step, str)]))
        hint = did_you_mean(str(at[-1]), known) or f" Known keys: {', '.join(known)}."
        return f"{where}: unknown key '{key}'.{hint}"
    if error["type"] == "missing":
        return f"{where}: '{error['loc'][-1]}' is missing{f' under {key}' if key else ''}."
    cause = error["msg"].removeprefix("Value error, ")
    if error["type"] in ("model_type", "dict_type"):
        cause = "expected keys with their values, indented below it or in { }"
    elif error["type"] == "string_type":
        cause = "expected one value. Put it in quotes if it starts with { or ["
    given = f" (found '{error['input']}')" if isinstance(error["input"], str) else ""
    options = re.findall(r"'([^']+)'", cause) if error["type"] == "literal_error" else []
    hint = did_you_mean(str(error["input"]), options)
    return f"{where}: {key + ': ' if key else ''}{cause[0].lower()}{cause[1:]}{given}.{hint}"


def _keys(annotation: Any, path: list[str]) -> Iterator[str]:
    """The keys that the schema allows at a place in the file."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if not path:
            yield from annotation.model_fields
        elif path[0] in annotation.model_fields:
            yield from _keys(annotation.model_fields[path[0]].annotation, path[1:])
    else:
        for inner in typing.get_args(annotation):
            yield from _keys(inner, path[1:] if typing.get_origin(annotation) is dict else path)
