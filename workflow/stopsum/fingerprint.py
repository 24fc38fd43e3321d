"""Digests of what a step depends on, since Snakemake does not follow imports."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from stopsum.core.files import sha256_of
from stopsum.paths import PACKAGE

_IMPORT = re.compile(r"^ *from (stopsum[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_STAGE = re.compile(r'stage\(study, "(\w+)"\)')


def digest(*things: Any) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]


@cache
def folder_digest(folder: Path) -> str:
    return digest(*(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()))


@cache
def file_digest(path: Path) -> str:
    try:
        return sha256_of(path)
    except OSError:
        return "unreadable"


@cache
def step_digest(step: str, model: str) -> str:
    """Of one function of the steps module, and of all that it reaches for that model."""
    found = re.search(rf"^def {step}\(.*?\n\n\n", _source("stopsum.steps"), re.M | re.S)
    if not found:
        raise KeyError(step)
    return digest(found[0], code_digest(*_reached(found[0], model), model=model))


@cache
def code_digest(*modules: str, model: str = "") -> str:
    """Of the modules, and of every module of the package that they import."""
    seen: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen[module] = _source(module)
            waiting += _reached(seen[module], model)
    return digest(*(source for _, source in sorted(seen.items()) if source))


@cache
def _source(module: str) -> str:
    """A name that is not a module, such as an imported function's, has no source."""
    base = PACKAGE.joinpath(*module.split(".")[1:])
    path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def _reached(source: str, model: str) -> list[str]:
    modules = [f"stopsum.{model}.{name}" for name in _STAGE.findall(source) if model]
    for parent, names in _IMPORT.findall(source):
        modules += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return modules
