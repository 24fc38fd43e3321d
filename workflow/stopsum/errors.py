"""Failures that a user can act on. They are printed without a traceback."""

import difflib
import errno
import shutil
import tempfile
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path

LEAST_FREE_BYTES = 2_000_000


class StopsumError(Exception):
    """One or more problems, each saying where it is and what to do."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


def full_disk() -> str:
    """A sentence on the working or the temporary folder, if its disk is full."""
    for folder in (str(Path.cwd()), tempfile.gettempdir()):
        if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
            return f"The disk that holds {folder} is full. Make room and run again."
    return ""


def explain(error: BaseException) -> str:
    """What to tell the user. Only a fault of the package itself gets a traceback."""
    if isinstance(error, StopsumError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory. Run with fewer cores, or keep fewer draws."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"The disk is full ({error.strerror}). Make room and run again."
    if isinstance(error, OSError) and error.filename and not isinstance(error, FileNotFoundError):
        return f"{error.filename}: {error.strerror}."
    # CmdStan and HDF5 report a full disk in their own ways.
    return full_disk() or "".join(traceback.format_exception(error)).strip()


def collect[Key, Value](attempt: Callable[[Key], Value], keys: Iterable[Key]) -> dict[Key, Value]:
    """Each key's result, or else one error with the problems of them all."""
    results = {}
    problems: list[str] = []
    for key in keys:
        try:
            results[key] = attempt(key)
        except StopsumError as error:
            problems += error.problems
    if problems:
        raise StopsumError(*dict.fromkeys(problems))
    return results


def did_you_mean(word: str, options: Iterable[str]) -> str:
    """A sentence that suggests the nearest option, or nothing."""
    folded = {option.casefold(): option for option in options}
    close = difflib.get_close_matches(word.casefold(), folded, n=1)
    return f" Did you mean '{folded[close[0]]}'?" if close else ""
