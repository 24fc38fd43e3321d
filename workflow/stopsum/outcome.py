"""The last lines of a run."""

import sys

from stopsum.paths import INDEX, INDEX_RECORD
from stopsum.plan import Plan


def announce(not_run: dict[str, str]) -> None:
    for name, reason in not_run.items():
        print(f"\nStudy '{name}' was not run:\n{reason}", file=sys.stderr)


def close_failed_run(plan: Plan, started: float) -> None:
    """Repeats each failure where it will be seen, and lists the studies that did finish."""
    from stopsum.report.index import write_index

    if failures := plan.failures(started):
        announce(failures)
        write_index(plan, plan.out_of_reach | failures)
        INDEX_RECORD.unlink(missing_ok=True)  # so that the next run writes the index anew
        print(f"\nThe studies that finished are in {INDEX}.", file=sys.stderr)
