"""Paths that stand for many files: raw/*.csv, or raw/{participant}.csv to make a column too."""

import glob
import re
from pathlib import Path

PLACEHOLDER = re.compile(r"\{([^{}/]+)\}")


def is_pattern(path: str) -> bool:
    return "*" in path or bool(PLACEHOLDER.search(path))


def matching_files(folder: Path, pattern: str) -> dict[Path, dict[str, str]]:
    """Each file, with the part of its path that each placeholder stands for."""
    path = Path(pattern).expanduser() if pattern.startswith("~/") else Path(pattern)
    if (folder / path).is_file():
        return {folder / path: {}}
    pieces = PLACEHOLDER.split(path.as_posix())
    names = pieces[1::2]
    expression = "".join(
        "([^/]+?)" if at % 2 else _expression(piece) for at, piece in enumerate(pieces)
    )
    files = {}
    for match in sorted(glob.glob("?*".join(pieces[::2]), root_dir=folder, recursive=True)):  # noqa: PTH207
        # Excel keeps a ~$ file beside each open workbook.
        if (folder / match).is_file() and not Path(match).name.startswith("~$"):
            parts = re.fullmatch(expression, match) if names else None
            files[folder / match] = dict(zip(names, parts.groups(), strict=True)) if parts else {}
    return files


def _expression(piece: str) -> str:
    wildcards = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]"}
    return "".join(
        wildcards.get(token, "[^/]" if token[0] == "[" and token[-1] == "]" else re.escape(token))
        for token in re.findall(r"\*\*/|\[[^\]]+\]|.", piece)
    )
