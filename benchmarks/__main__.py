"""Runs stopsum beside its peers, and writes the results: ./run python -m benchmarks [NAME...]"""

import argparse
import importlib
import os
import sys

from stopsum.steps import ONE_THREAD

NAMES = ("sums", "detection", "totals", "power", "commands", "variety", "formats")


def main() -> None:
    os.environ.update(ONE_THREAD)  # as in the pipeline's own jobs, and before NumPy loads
    from benchmarks.harness import DISAGREE, Effort
    from benchmarks.page import write_section

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=NAMES, metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--repeats", type=int, default=4)
    parser.add_argument("--quick", action="store_true", help="tiny sizes; nothing is written")
    options = parser.parse_args()
    agreed = True
    for name in options.names or NAMES:
        module, rows = importlib.import_module(f"benchmarks.{name}"), []
        for row in module.run(Effort(options.repeats, options.quick)):
            print(*row.values(), sep=" | ", flush=True)
            agreed &= DISAGREE not in row.get("Answers", "")
            rows.append(row)
        if not options.quick:
            write_section(str(module.__doc__), rows, f"{name} --repeats {options.repeats}")
    if not agreed:
        sys.exit("Some answers disagree, so those speeds cannot be compared.")


if __name__ == "__main__":
    main()
