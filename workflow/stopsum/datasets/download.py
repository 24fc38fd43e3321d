"""Pinned downloads: the mirror first, then earlier downloads, then the network."""

import os
import shutil
import sys
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

from stopsum.core.files import atomic, sha256_of
from stopsum.errors import StopsumError
from stopsum.paths import DOWNLOADS

PROBE_SECONDS = 5
STALL_SECONDS = 60


def download_receipt(key: str) -> Path:
    """The workflow's output. The file itself is not one, or a rerun would delete it."""
    return DOWNLOADS / key / ".verified"


def download_log(key: str) -> Path:
    return DOWNLOADS / key / ".log"


def is_offline() -> bool:
    return os.environ.get("STOPSUM_OFFLINE", "") not in ("", "0")


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return PurePosixPath(unquote(urlsplit(self.url).path)).name.lstrip(".") or "data"

    @property
    def key(self) -> str:
        return self.sha256.lower()[:12]

    @property
    def destination(self) -> Path:
        return DOWNLOADS / self.key / self.name

    @property
    def log(self) -> Path:
        return download_log(self.key)

    @property
    def instructions(self) -> str:
        return f"Save {self.url} as {self.destination}, or in the folder STOPSUM_DATA_MIRROR names."

    def on_disk(self) -> Path | None:
        mirror = os.environ.get("STOPSUM_DATA_MIRROR")
        places = [Path(mirror, self.name), self.destination] if mirror else [self.destination]
        return next((place for place in places if place.is_file()), None)

    def is_within_reach(self) -> bool:
        if self.on_disk():
            return True
        if is_offline():
            return False
        try:
            with urlopen(self.url, timeout=PROBE_SECONDS):
                return True
        except (OSError, HTTPException):
            return False

    def fetch(self) -> Path:
        """The verified file."""
        if found := self.on_disk():
            self._verify(found, f"{found} is not the pinned file. Replace it or move it away.")
            return found
        if is_offline():
            raise StopsumError(
                f"{self.name} is not here, and STOPSUM_OFFLINE forbids downloading it. "
                + self.instructions
            )
        print(f"Downloading {self.url}", file=sys.stderr)
        with atomic(self.destination) as scratch:
            try:
                with urlopen(self.url, timeout=STALL_SECONDS) as reply, scratch.open("wb") as file:
                    shutil.copyfileobj(reply, file)
            except (OSError, HTTPException, ValueError) as error:
                raise StopsumError(
                    f"{self.name} could not be downloaded ({error}). {self.instructions}"
                ) from None
            self._verify(scratch, f"{self.url} was cut short, or is not the pinned file.")
        return self.destination

    def _verify(self, path: Path, cause: str) -> None:
        if (found := sha256_of(path)) != self.sha256.lower():
            raise StopsumError(f"Wrong checksum: {cause} Expected {self.sha256}, found {found}.")
