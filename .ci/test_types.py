"""A type checker sees through the lazy loading of the public names."""

import re
import subprocess
import sys
from pathlib import Path

import peakscope


def test_every_public_name_has_its_real_type(tmp_path):
    lines = [f"from peakscope import {name}\nreveal_type({name})" for name in peakscope.__all__]
    (program := tmp_path / "program.py").write_text("\n".join(lines), "utf-8")
    # From the project's folder, mypy reuses the cache that `make check` has filled.
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", program],
        cwd=Path(__file__).resolve().parents[1],
        capture_output=True,
        text=True,
        check=False,
    )
    revealed = re.findall(r'Revealed type is "(.*)"', checked.stdout)
    assert len(revealed) == len(peakscope.__all__), checked.stdout + checked.stderr
    types = dict(zip(peakscope.__all__, revealed, strict=True))
    assert "Any" not in types.values()
    assert types["DensityPeaks"].endswith("-> peakscope.methods.dp.estimator.DensityPeaks")
