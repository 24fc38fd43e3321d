"""Runs stopsum beside its peers: ./run python -m benchmarks [NAME...] [--quick]"""

import argparse
import importlib
import os
import pkgutil
import sys
from pathlib import Path


def main() -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the pipeline's own jobs
    modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    known = [name for name in modules if name not in ("__main__", "harness")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=known, metavar="NAME", help=", ".join(known))
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to try the set-up")
    options = parser.parse_args()

    print("| work | peer | measure | stopsum | peer's | ratio | target | agreement |")
    print("|---|---|---|--:|--:|--:|--:|---|")
    agreed = True
    for name in options.names or known:
        for row in importlib.import_module(f"benchmarks.{name}").run(options.quick):
            ratio = row.ours / row.theirs
            cells = [row.work, row.peer, row.unit, f"{row.ours:,.4g}", f"{row.theirs:,.3g}"]
            cells += [f"{ratio:,.1f}", f"{row.target:g}" + " (missed)" * bool(ratio < row.target)]
            cells += [row.agreement + " (they disagree)" * (not row.agrees)]
            print(f"| {' | '.join(cells)} |", flush=True)
            agreed &= bool(row.agrees)
    return int(not agreed)


if __name__ == "__main__":
    sys.exit(main())
