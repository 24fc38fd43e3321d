"""Digests of what a step depends on, since Snakemake does not follow imports."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from stopsum.paths import PACKAGE

_IMPORT = re.compile(r"^ *from (stopsum[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def digest(*things: Any) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]


@cache
def folder_digest(folder: Path) -> str:
    return digest(*(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()))


@cache
def code_digest(*modules: str) -> str:
    """Of the modules, and of every module of the package that they import."""
    seen: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen[module], imported = _source(module)
            waiting += imported
    return digest(*(source for _, source in sorted(seen.items())))


@cache
def _source(module: str) -> tuple[str, list[str]]:
    """A name that is not a module, such as an imported function's, has no source."""
    base = PACKAGE.joinpath(*module.split(".")[1:])
    path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
    source = path.read_text(encoding="utf-8") if path.is_file() else ""
    imported = []
    for parent, names in _IMPORT.findall(source):
        imported += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return source, imported
