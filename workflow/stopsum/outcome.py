"""The last lines of a run."""

import sys

from stopsum.errors import explain
from stopsum.paths import INDEX, INDEX_RECORD, StudyFiles
from stopsum.plan import Plan


def announce(not_run: dict[str, str], what: str = "was not run") -> None:
    for name, reason in not_run.items():
        print(f"\nStudy '{name}' {what}:\n{reason}", file=sys.stderr)


def close_run(plan: Plan, started: float) -> None:
    """Says where the new reports are."""
    pages = [StudyFiles(name).report for name in plan.listed]
    fresh = [page for page in pages if page.exists() and page.stat().st_mtime >= started]
    if len(fresh) == 1:
        print(f"\nThe report is {fresh[0].absolute()}", file=sys.stderr)
    elif fresh and INDEX.exists():
        print(f"\nThe reports are listed in {INDEX.absolute()}", file=sys.stderr)


def close_failed_run(plan: Plan, started: float) -> None:
    """Repeats each failure where it will be seen, and lists the studies that did finish."""
    from stopsum.report.index import write_index

    if not (failures := plan.failures(started)):
        return
    announce(failures, "failed")
    try:
        INDEX_RECORD.unlink(missing_ok=True)  # so that the next run writes the index anew
        write_index(plan, plan.out_of_reach | failures)
    except OSError as error:
        print(f"\n{explain(error)}", file=sys.stderr)
    else:
        if plan.listed.keys() - failures.keys() - plan.out_of_reach.keys():
            print(f"\nThe studies that finished are in {INDEX}.", file=sys.stderr)
