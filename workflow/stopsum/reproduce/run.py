"""Running the suites, and reporting them."""

import importlib
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from stopsum.core.files import read_json, write_json
from stopsum.errors import StopsumError
from stopsum.paths import REPRODUCTION, REPRODUCTION_RESULTS
from stopsum.report.pages import write_page
from stopsum.reproduce import SUITES


def run_suite(name: str) -> None:
    from stopsum.reproduce.result import converged

    results = list(importlib.import_module(f"stopsum.reproduce.{name}").results())
    results += [result for study in SUITES[name].studies for result in converged(study)]
    write_json(REPRODUCTION_RESULTS / f"{name}.json", [asdict(result) for result in results])


def _results(name: str) -> list[dict[str, Any]]:
    return read_json(REPRODUCTION_RESULTS / f"{name}.json")


def write_reproduction(*names: str) -> None:
    suites = {SUITES[name].title: _results(name) for name in names}
    fragments = [Path(file) for name in names for file in SUITES[name].files]
    sections = [file.read_text(encoding="utf-8") for file in fragments if file.suffix == ".html"]
    write_page(REPRODUCTION, "reproduction.html", suites=suites, sections=sections)


def require_passes(*names: str) -> None:
    failures = []
    for name, suite in SUITES.items():
        if name in names:
            results = _results(name)
            failed = [result for result in results if result["status"] == "failed"]
            failures += [
                f"{r['quantity']}: expected {r['expected']}, got {r['ours']}" for r in failed
            ]
            passed = sum(result["status"] == "passed" for result in results)
            others = Counter(
                r["status"] for r in results if r["status"] not in ("passed", "failed")
            )
            rest = "".join(f", {count} {status}" for status, count in others.items())
            print(f"{suite.title}: {passed} passed, {len(failed)} failed{rest}")
        else:
            print(f"{suite.title}: SKIPPED ({'no data' if suite.quick else 'not a quick check'})")
    if failures:
        raise StopsumError("Reproduction failed:", *failures)
