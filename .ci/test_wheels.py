"""Installing needs no compiler, on any platform or Python that the project declares."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

PROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
DECLARED = SpecifierSet(tomllib.loads(PROJECT.read_text("utf-8"))["project"]["requires-python"])
PYTHONS = list(DECLARED.filter(f"3.{minor}" for minor in range(30)))
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)


def resolved(platform, python, *options):
    target = ["--python-platform", platform, "--python-version", python]
    plain = ["--quiet", "--no-header", "--no-annotate", "--no-python-downloads"]
    command = [sys.executable, "-m", "uv", "pip", "compile", *plain, *target, *options, PROJECT]
    return subprocess.check_output(command, text=True).splitlines()


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_newest_versions_allowed_have_wheels(platform, python):
    wheels = resolved(platform, python, "--only-binary", ":all:")
    assert any(line.startswith("numba==") for line in wheels)
    # pip takes the newest version even if it must be compiled, so an older wheel is not enough.
    assert resolved(platform, python) == wheels
