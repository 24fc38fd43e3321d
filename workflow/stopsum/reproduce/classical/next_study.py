"""Whether the test that stands in for the Bayesian fit agrees with it, on simulated studies."""

from collections.abc import Iterator

from stopsum.classical.files import ClassicalFiles
from stopsum.core.files import read_json
from stopsum.reproduce.result import Result, judged


def results() -> Iterator[Result]:
    check = read_json(ClassicalFiles("next_study").record("power"))["check"]
    yield judged("Bayesian fits that failed", "0", str(check["failed"]), not check["failed"])
    for row in check["agreement"]:
        yield judged(
            f"{row['term']} on {row['part']}",
            "width 0.8 to 1.25, distance up to 0.3",
            f"{row['width']:.2f}, {row['apart']:.2f}; the same decision in {row['same_decision']} "
            f"of {row['compared']}",
            row["agrees"],
        )
