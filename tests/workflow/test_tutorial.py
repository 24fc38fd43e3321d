"""The tutorial's commands, as written, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

from stopsum.paths import ROOT


def test_the_tutorial_works_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    text = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    failures, printed, names = [], "", {}
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if kind == "python":
            exec(block, names)
        elif kind == "sh":
            done = subprocess.run(["bash", "-ec", block], capture_output=True, text=True)
            printed = done.stdout + done.stderr
            failures += [printed] * bool(done.returncode)
        else:
            shown = printed if kind == "text" else Path("gaze.yaml").read_text()
            assert all(line in shown for line in block.splitlines()), shown
    assert len(failures) == 1 and failures[0].startswith("gaze.yaml: 1 problem"), failures
    for part, truth in {"frequency": 1.3, "magnitude": 1.1, "total": 1.43}.items():
        assert names["ratios"]["lower"][part] < truth < names["ratios"]["upper"][part]
    for name in ("gaze", "memory"):
        assert "imulated" in Path(f"reports/{name}.html").read_text(encoding="utf-8")
