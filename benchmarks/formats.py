"""Reading each file format, in seconds"""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
import polars
import pyreadstat
import rdata
from benchmarks.harness import Cells, Effort, spread
from benchmarks.processes import watched
from benchmarks.simulated import three_level

WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "txt": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: polars.DataFrame(frame.to_dict("list")).write_parquet(path),
    "rds": lambda frame, path: rdata.write_rds(path, frame),
    "sav": lambda frame, path: pyreadstat.write_sav(frame, str(path)),
    "dta": lambda frame, path: pyreadstat.write_dta(frame, str(path)),
}


def run(effort: Effort) -> Iterator[Cells]:
    """Each format must give the design that the first does."""
    with tempfile.TemporaryDirectory() as scratch:
        studies = [three_level(Path(scratch, f"a{n}"), n) for n in effort.size((134, 1340), (12,))]
        frames = [pd.read_csv(study.with_name("events.csv")) for study in studies]
        designs: dict[Path, list[str]] = {}
        for suffix, write in WRITERS.items():
            cells = {"Format": f"`.{suffix}`" + " with decimal commas" * (suffix == "txt")}
            for study, frame in zip(studies, frames, strict=True):
                write(frame, file := study.with_name(f"saved.{suffix}"))
                text = study.read_text().replace("events.csv", file.name)
                study.with_name("saved.yaml").write_text(text)
                checks = [
                    watched(study.parent, "stopsum", "check", "saved.yaml")
                    for _ in range(effort.repeats)
                ]
                printed = [line for _, line in checks[0].lines]
                if designs.setdefault(study, printed) != printed:
                    raise RuntimeError(f"{file.name} was read as:\n{''.join(printed)}")
                cells[f"`check`, {len(frame):,} rows"] = spread([run.seconds for run in checks])
            drafted = watched(study.parent, "stopsum", "new", file.name, "-o", f"{suffix}.yaml")
            yield cells | {f"`new`, {len(frame):,} rows": spread([drafted.seconds])}
