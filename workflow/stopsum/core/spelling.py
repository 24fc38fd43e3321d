"""When two spellings are one name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


def cleaned(text: str) -> str:
    """Without the space around it, and with each accent in its composed form."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text).strip("\ufeff\u200b").strip()


def folded(text: str) -> str:
    """The same for spellings that differ in letter case or spacing, and for 1 and 1.0."""
    if text.isdigit():
        return text
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text


def by_fold(names: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in dict.fromkeys(names):
        groups[folded(name)].append(name)
    return dict(groups)


def respelt(names: Iterable[str], declared: Iterable[str]) -> list[str]:
    """Each name as it was declared, where exactly one declared spelling fits it."""
    spellings = by_fold(declared)
    fits = ((name, spellings.get(folded(name), ())) for name in names)
    return [found[0] if len(found) == 1 else name for name, found in fits]
