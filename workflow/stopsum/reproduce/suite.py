"""A named group of checks. Quick to import, since the workflow reads it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suite:
    """The checks that the function `results` of the module of the same name makes."""

    title: str
    studies: tuple[str, ...] = ()  # bundled studies whose results it reads
    files: tuple[str, ...] = ()  # other outputs that it reads; HTML joins the page
    quick: bool = False  # part of reproduce_quick
