"""Where the classical route writes, and what it has to do for a study. Quick to import."""

from pathlib import Path

from stopsum.core.schema import Study
from stopsum.fingerprint import code_digest, digest, file_digest, folder_digest
from stopsum.paths import TEMPLATES, StudyFiles
from stopsum.sums.schema import SumsStudy


class ClassicalFiles(StudyFiles):
    def table(self, name: str) -> Path:
        return self.folder / f"{name}.csv"

    def section(self, name: str) -> Path:
        return self.folder / "classical" / f"{name}.html"

    def record(self, name: str) -> Path:
        return self.folder / "classical" / f"{name}.json"

    def design(self, people: int | str, trials: int | str) -> Path:
        return self.record(f"power_{people}_by_{trials}")


def sections_of(study: Study | None) -> list[str]:
    if not isinstance(study, SumsStudy):
        return []
    grouped = "|" in study.frequency.formula + study.magnitude.formula
    wanted = {
        "simulation": not grouped if study.simulation is None else study.simulation,
        "totals": "joint" in study.variant or study.prediction.rows,
        "power": study.power,
    }
    return [name for name, is_wanted in wanted.items() if is_wanted]


def is_planned(study: Study | None) -> bool:
    return isinstance(study, SumsStudy) and study.is_planned


def new_rows(study: Study | None) -> Path | None:
    if isinstance(study, SumsStudy) and study.prediction.rows:
        return study.path.parent / Path(study.prediction.rows).expanduser()
    return None


def step_fingerprint(study: Study, key: str, module: str, renders: bool = True) -> str:
    """Changes with the module, the study's model, and the one classical section that it reads."""
    ignored = {"title", "description", "simulation", "prediction", "power"} - {key}
    rows = new_rows(study) if key == "prediction" else None
    return digest(
        study.model_dump_json(exclude=ignored),
        code_digest(f"stopsum.classical.{module}"),
        renders and folder_digest(TEMPLATES),
        rows and file_digest(rows),
    )
