"""The committed project installs into clean environments, and works from another folder."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

from tests.browser.caller import Caller
from tests.browser.server import serving

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "sample_data"
PLUGIN = """
from sklearn.cluster import Birch
from peakscope import register

register(Birch(n_clusters=4), "birch", {"n_clusters": (2, 9)})
"""
NOTEBOOK = """
import pandas, peakscope
from peakscope.data.samples import sample_path

with peakscope.explore(pandas.read_csv(sample_path("peaks"))) as page:
    assert page.frame()["cluster"].nunique() == 6
"""


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def installed(folder, *requirements):
    uv("venv", "--python", sys.executable, folder / "env")
    uv("pip", "install", "--python", folder / "env", *requirements)
    return folder / "env" / "bin" / "peakscope"


def clusters(command, folder, file, *options, out="out.csv", **environment):
    arguments = [command, "cluster", file, "--out", out, *options]
    subprocess.run(arguments, cwd=folder, check=True, env={**os.environ, **environment})
    if not out.endswith(".csv"):
        return None
    return pd.read_csv(folder / out).filter(regex=r"^cluster(_\d)?$").iloc[:, -1].nunique()


def test_the_wheel_works_with_the_lowest_versions_allowed(tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    lowest = tmp_path / "lowest.txt"
    uv("pip", "compile", "--resolution", "lowest-direct", "-o", lowest, ROOT / "pyproject.toml")
    command = installed(tmp_path, wheel, "--constraint", lowest)

    clusters(command, tmp_path, SAMPLES / "peaks.mat", "--method", "dp", out="peaks.xlsx")
    assert clusters(command, tmp_path, "peaks.xlsx", "--method", "smmp") == 6
    (tmp_path / "own.py").write_text(PLUGIN)
    customers, outputs = SAMPLES / "customers.csv", ("--report", "r.html", "--save-scene", "s.json")
    own = ("--plugin", "own.py")
    assert clusters(command, tmp_path, customers, *own, "--method", "birch", *outputs) == 4
    assert "churned" in (tmp_path / "r.html").read_text("utf-8")
    assigning = [command, "assign", "s.json", customers, *own, "--out", "new.parquet"]
    subprocess.run(assigning, cwd=tmp_path, check=True)
    assert pd.read_parquet(tmp_path / "new.parquet")["cluster"].nunique() == 4
    subprocess.run(
        [command.with_name("python"), "-c", NOTEBOOK],
        cwd=tmp_path,
        check=True,
        env=os.environ | {"BROWSER": "true"},
    )
    with serving(command=(command,)) as server:
        for address, count in (
            ("", 6),
            ("spectral?sample=rings", 3),
            ("lgc?sample=moons", 2),
            ("smdp?sample=point_bags", 2),
        ):
            with Caller(server.url, address) as caller:
                assert len(set(caller.labels)) == count
                caller.send(
                    "pictures",
                    figure="scatter",
                    gesture="export",
                    format="png",
                    ranges=None,
                    eye=None,
                    download=True,
                ).wait()
                assert caller.saved_file()[1:4] == b"PNG"
        with Caller(server.url, "lessons") as caller:
            assert not caller.problem
        assert "Traceback" not in server.output


def test_the_git_address_works_where_nothing_can_be_cached(tmp_path):
    command = installed(tmp_path, f"git+{ROOT.as_uri()}")
    # Root may write anywhere, so each place for a cache is taken by a plain file instead.
    (package,) = tmp_path.glob("env/lib/*/site-packages/peakscope")
    for folder in {path.parent for path in package.rglob("*.py")}:
        (folder / "__pycache__").touch()
    (blocked := tmp_path / ".cache").touch()
    read_only = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(blocked), "NUMBA_CACHE_DIR": ""}

    assert clusters(command, tmp_path, SAMPLES / "peaks.csv", "--method", "dp", **read_only) == 6
    with serving(SAMPLES / "moons.mat", command=(command,), **read_only) as server:
        with Caller(server.url, "?n_clusters=3") as caller:
            assert len(set(caller.labels)) == 3
        assert "Traceback" not in server.output
