"""Reading a study file, and finding the code of the model that it names."""

import importlib
import re
import typing
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from stopsum.core.schema import Study
from stopsum.errors import StopsumError, did_you_mean
from stopsum.sdt.schema import SdtStudy
from stopsum.sums.schema import SumsStudy

MODELS: dict[str, type[Study]] = {"sums": SumsStudy, "sdt": SdtStudy}
RESERVED_NAMES = ("index", "reproduction", "calibration")

Location = tuple[str | int, ...]


def stage(study: Study, name: str) -> ModuleType:
    """The model's module for one stage: tables, check, fit, summary or figures."""
    return importlib.import_module(f"stopsum.{study.model}.{name}")


def load_study(path: Path) -> Study:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise StopsumError(f"{path}: cannot be read as UTF-8 text ({error}).") from None
    return parse_study(text, path)


def parse_study(text: str, path: Path = Path("study.yaml")) -> Study:
    lines: dict[Location, int] = {}
    try:
        # Every scalar stays text, so that 007 and yes are labels. The schema converts numbers.
        content = _plain(yaml.compose(text, yaml.BaseLoader), (), lines, path)
    except yaml.YAMLError as error:
        detail = str(error).replace('in "<unicode string>", ', "")
        raise StopsumError(f"{path} is not valid YAML: {detail}") from None
    model = content.get("model") if isinstance(content, dict) else None
    if not isinstance(model, str) or model not in MODELS:
        raise StopsumError(f"{path}: needs the line 'model: sums' or 'model: sdt'.")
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
    if isinstance(node, yaml.SequenceNode):
        lines.update({(*at, i): item.start_mark.line + 1 for i, item in enumerate(node.value)})
        return [_plain(item, (*at, i), lines, path) for i, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return node and node.value
    mapping = {}
    for key, value in node.value:
        here, line = (*at, str(key.value)), key.start_mark.line + 1
        if here in lines:
            raise StopsumError(
                f"{path}, line {line}: '{key.value}' is already set on line {lines[here]}."
            )
        lines[here] = line
        mapping[str(key.value)] = _plain(value, here, lines, path)
    return mapping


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
    given = f" (found '{error['input']}')" if isinstance(error["input"], str) else ""
    return f"{where}: {key}: {cause[0].lower()}{cause[1:]}{given}."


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
