"""What the rules run. A step is a function of this module, or MODULE:FUNCTION of the package.

Imports are late, because a job on a cluster pays for its own.
"""

import os
import pkgutil
import sys
from contextlib import suppress
from pathlib import Path

from stopsum.core.files import read_json, write_json, write_text
from stopsum.core.schema import Study
from stopsum.errors import explain
from stopsum.paths import INDEX_RECORD, StudyFiles
from stopsum.recovery import register_step
from stopsum.study import load_study, stage

STOPPED = "If you did not stop it, it may have run out of memory or time. Run again to go on."
# Threaded linear algebra rounds differently, and draws must not depend on the cores.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def _open(path: str) -> tuple[Study, StudyFiles]:
    study = load_study(Path(path))
    return study, StudyFiles(study.name)


def download(url: str, sha256: str) -> None:
    from stopsum.datasets.download import Download, download_receipt

    file = Download(url, sha256)
    file.fetch()
    write_text(download_receipt(file.key), f"{sha256}  {file.name}\n")


def prepare(path: str) -> None:
    from stopsum import analysis
    from stopsum.core.prepared import save_prepared

    study, files = _open(path)
    save_prepared(files, analysis.prepare(study))


def compile_programs(path: str) -> None:
    from stopsum.core.programs import executable

    _, files = _open(path)
    names = read_json(files.data_record)["programs"]
    write_text(files.programs, "".join(f"{executable(name).parent.name}\n" for name in names))


def fit(path: str, name: str, cores: str) -> None:
    from stopsum.core.posterior import save_posterior
    from stopsum.core.prepared import load_prepared

    study, files = _open(path)
    prepared = load_prepared(files, study.factors)
    posterior, hierarchy = stage(study, "fit").fit(study, prepared, name, int(cores), progress=True)
    posterior.record["simulated_data"] = prepared.record["simulated"]
    save_posterior(files.posterior(name), posterior, hierarchy)


def summarise(path: str, cores: str = "1") -> None:
    from stopsum.core.posterior import load_posterior
    from stopsum.core.prepared import load_prepared, write_csv
    from stopsum.summarise import summarise

    study, files = _open(path)
    posteriors = {name: load_posterior(files.posterior(name)) for name in study.fits}
    prepared = load_prepared(files, study.factors)
    if study.contrasts:  # they may have changed since the tables were checked
        stage(study, "check").check(study, prepared)
    summary = summarise(study, prepared, posteriors, cores=int(cores))
    write_csv(files.effects, summary.effects, "%.6g")
    write_csv(files.parameters, summary.parameters, "%.6g")
    write_json(files.summary, summary.record)


def figures(path: str) -> None:
    from stopsum.report.drawing import save_plots
    from stopsum.report.figures import shared_plots

    study, files = _open(path)
    summary = read_json(files.summary)
    plots = [*shared_plots(summary), *stage(study, "figures").plots(summary)]
    save_plots(files.figures, plots, simulated=summary["data"]["simulated"])


def report(path: str, *sections: str) -> None:
    from stopsum.report.pages import write_report

    write_report(*_open(path), [Path(section) for section in sections])


def index(*entries: str) -> None:
    from stopsum.plan import Plan
    from stopsum.report.index import write_index

    plan = Plan(entries)
    write_index(plan, plan.out_of_reach)
    write_json(INDEX_RECORD, {"studies": list(plan.listed), "not_run": plan.out_of_reach})


def run_step(log: str, name: str, *arguments: str) -> int:
    """A failure is printed, and is kept in the log for the index and the run's last lines."""
    os.environ.update(ONE_THREAD)
    register_step()
    if (logs := Path(log).parent).name == "logs":
        print(f"{logs.parent.name}: {Path(log).stem.replace('_', ' ', 1)}", file=sys.stderr)
    failure = ""
    try:
        write_text(Path(log), f"The step '{Path(log).stem}' was stopped. {STOPPED}\n")
        step = pkgutil.resolve_name(f"stopsum.{name}") if ":" in name else globals()[name]
        step(*arguments)
    except Exception as error:
        failure = f"{explain(error)}\n"
    except KeyboardInterrupt:
        return 130
    print(failure, end="", file=sys.stderr)
    with suppress(OSError):  # a full disk
        write_text(Path(log), failure)
    return int(bool(failure))
