"""Failures that a user can act on. They are printed without a traceback."""

import difflib
from collections.abc import Callable, Iterable


class StopsumError(Exception):
    """One or more problems, each saying where it is and what to do."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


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
