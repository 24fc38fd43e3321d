"""Which studies a run has, and what each step of theirs depends on. Quick to import."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from stopsum.core.schema import Study
from stopsum.core.toolchain import cmdstan_version
from stopsum.datasets.download import Download
from stopsum.datasets.patterns import is_pattern
from stopsum.datasets.registry import datasets_of, downloads_of, local_files
from stopsum.errors import StopsumError
from stopsum.fingerprint import code_digest, digest, file_digest, folder_digest, step_digest
from stopsum.paths import BUNDLED_STUDIES, STAN, TEMPLATES, StudyFiles
from stopsum.study import load_study, study_names


def bundled_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUNDLED_STUDIES.glob("*.yaml"))}


class Plan:
    """A study file that cannot be read stays in the plan, so that its own job reports why."""

    def __init__(self, entries: Sequence[str] | str, is_module: bool = False) -> None:
        self.is_module = is_module  # so the caller's rules may be about to make the data
        self.entries = [entries] if isinstance(entries, str) else [str(e) for e in entries]
        bundled = bundled_studies()
        self.listed = study_names([bundled.get(entry, Path(entry)) for entry in self.entries])
        self.paths = bundled | self.listed
        self._studies: dict[str, Study | None] = {}

    def study(self, name: str) -> Study | None:
        if name not in self._studies:
            self._studies[name] = None
            with suppress(StopsumError):
                study = load_study(self.paths[name])
                downloads_of(study)  # refuses an unknown data set
                self._studies[name] = study
        return self._studies[name]

    def is_bundled(self, name: str) -> bool:
        return self.paths[name].resolve().parent == BUNDLED_STUDIES

    def fits(self, name: str) -> list[str]:
        return study.fits if (study := self.study(name)) else []

    def data_files(self, name: str) -> list[Path]:
        study = self.study(name)
        if study is None:
            return []
        paths = []
        for source in study.data.sources.values():
            paths += (found := local_files(study, source))
            if self.is_module and source.path and not found and not is_pattern(source.path):
                paths.append(Path(os.path.normpath(study.path.parent / source.path)))
        return paths

    def all_data_files(self) -> list[Path]:
        return [path for name in self.listed for path in self.data_files(name)]

    def downloads(self, name: str) -> list[Download]:
        return downloads_of(study) if (study := self.study(name)) else []

    def download(self, key: str) -> Download:
        return next(file for name in self.paths for file in self.downloads(name) if file.key == key)

    def why_out_of_reach(self, name: str) -> str:
        """Only a bundled study may be left out for want of a download."""
        files = self.downloads(name) if self.is_bundled(name) else []
        missing = [file.instructions for file in files if not file.is_within_reach()]
        return " ".join(["Its data could not be downloaded.", *missing]) if missing else ""

    @cached_property
    def out_of_reach(self) -> dict[str, str]:
        return {name: why for name in self.listed if (why := self.why_out_of_reach(name))}

    def failures(self, since: float) -> dict[str, str]:
        """What each study's steps have logged since then, or that it did not finish."""
        failed = {}
        for name in self.listed.keys() - self.out_of_reach.keys():
            files = StudyFiles(name)
            logs = [*sorted(files.logs.glob("*.log")), *(f.log for f in self.downloads(name))]
            fresh = [log for log in logs if log.exists() and log.stat().st_mtime >= since]
            if text := "\n".join(dict.fromkeys(log.read_text("utf-8") for log in fresh)).strip():
                failed[name] = text
            elif not (files.report.exists() and files.summary.exists()):
                failed[name] = "The run stopped before this study was finished."
        return dict(sorted(failed.items()))

    def fingerprint(self, name: str, step: str) -> str:
        """Changes when the step's code does, or a part of the study file or data that it reads."""
        study = self.study(name)
        if study is None:
            return "unreadable"
        ignored = {"prepare": study.NOT_FOR_DATA, "fit": study.NOT_FOR_FIT, "report": set()}
        content = study.model_dump_json(exclude=ignored.get(step, {"title", "description"}))
        also: list[object] = []
        if step == "prepare":
            # By content, since a replaced file may carry an older date than the results.
            also += [self._data_identity(name, study)]
        elif step == "fit":
            also += [programs_fingerprint(), sorted(study.sampler.model_fields_set)]
        elif step == "report":
            also += [folder_digest(TEMPLATES)]
        return digest(content, step_digest(step, study.model), also)

    def _data_identity(self, name: str, study: Study) -> object:
        entries = list(datasets_of(study).values())
        own = [] if self.is_module else self.data_files(name)
        paths = own + [path for entry in entries for path in entry.bundled_paths]
        names = [os.path.relpath(path, study.path.parent) for path in own]
        return names, [file_digest(path) for path in paths], entries

    def megabytes(self, name: str) -> float:
        """The size of a study's data, for the memory and time that its steps ask for."""
        downloads = [path for file in self.downloads(name) if (path := file.on_disk())]
        unpacked = (".csv", ".tsv", ".txt", ".json")
        return sum(
            path.stat().st_size / 1e6 * (1 if path.suffix.lower() in unpacked else 8)
            for path in self.data_files(name) + downloads
            if path.exists()
        )


def programs_fingerprint() -> str:
    return digest(folder_digest(STAN), code_digest("stopsum.core.programs"), cmdstan_version())
