"""A copy of the project that a test may edit, with the compiled kernels that it has so far."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


class ProjectCopy:
    def __init__(self, folder):
        self.folder = folder
        for name in ("core", "pages", "sample_data", ".streamlit"):
            # The other test process may be writing a kernel under a temporary name.
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.tmp.*"))
        shutil.copy(ROOT / "app.py", folder)
        self.environment = {"PYTHONPATH": str(folder / "core")}

    def edit(self, name, old, new):
        text = (self.folder / name).read_text("utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1), "utf-8")

    def python(self, *arguments):
        """What Python prints, run in the copy."""
        ran = subprocess.run(
            [sys.executable, *arguments],
            cwd=self.folder,
            env=os.environ | self.environment,
            capture_output=True,
            text=True,
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout
