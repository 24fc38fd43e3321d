"""What a reader needs to run a study again."""

import os
import platform
import re
import shlex
from importlib import metadata
from typing import Any

import yaml

from stopsum import __version__
from stopsum.core.schema import Study
from stopsum.core.toolchain import cmdstan_version

LIBRARIES = ("snakemake", "cmdstanpy", "arviz-stats", "numpy", "scipy", "pandas", "matplotlib")
_URL = re.compile(r"(https?://)(?:[^/\s]*@)?([^?#\s]*)\S*")


def _public(text: str) -> str:
    """A report is passed around, and an address may hold a password or a token."""
    return _URL.sub(r"\1\2", text)


def provenance(study: Study, summary: dict[str, Any]) -> dict[str, Any]:
    resolved = study.model_dump(mode="json", exclude_none=True, by_alias=True)
    for key, source in study.data.sources.items():
        if source.url:
            resolved["data"][key]["url"] = _public(source.url)
    versions = {"stopsum": __version__, "Python": platform.python_version()}
    versions["CmdStan"] = cmdstan_version()
    command = os.environ.get("STOPSUM_COMMAND") or shlex.join(["stopsum", "run", study.path.name])
    return {
        "study_file": yaml.safe_dump(resolved, sort_keys=False, allow_unicode=True, width=80),
        "sources": [s | {"file": _public(s["file"])} for s in summary["data"]["sources"]],
        "versions": versions | {name: metadata.version(name) for name in LIBRARIES},
        "command": command,
    }
