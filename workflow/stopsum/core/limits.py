"""The largest inputs that are accepted. docs/data-files.md lists them."""

from stopsum.errors import StopsumError

STUDY_BYTES = 1_000_000
STUDY_ENTRIES = 50_000
NESTING = 20
FILE_BYTES = 1_000_000_000
ROWS = 10_000_000
TRIALS = 20_000_000  # that rows of counts stand for
COLUMNS = 20_000
LEVELS = 1_000
COEFFICIENTS = 1_000
GROUP_TERMS = 50
GROUP_EFFECTS = 1_000_000


def enforce(found: float, limit: int, where: object, what: str, advice: str = "") -> None:
    if found > limit:
        problem = f"{where}: more than {limit:,} {what}, which is the limit. {advice}"
        raise StopsumError(problem.strip())
