"""Nothing that was cached or stored outlives an edit to the code that made it."""

from tests.project_copy import ProjectCopy

INNER = """
from peakscope.runtime.compiling import kernel

@kernel(inline="always")
def inner():
    return 1
"""
OUTER = """
from peakscope.runtime.compiling import kernel
from peakscope.runtime.inner import inner

@kernel()
def outer():
    return inner()
"""
PROBE = """
from peakscope.data.samples import load_sample
from peakscope.evaluation.experiments.store import key_of
from peakscope.runtime.outer import outer

print(outer(), len(outer.stats.cache_hits), key_of(load_sample("iris"), "dp", {}))
"""


def test_an_edit_to_a_called_kernel_renews_its_callers_and_saved_runs(tmp_path):
    project = ProjectCopy(tmp_path)
    (tmp_path / "core/peakscope/runtime/inner.py").write_text(INNER)
    (tmp_path / "core/peakscope/runtime/outer.py").write_text(OUTER)
    first, again = (project.python("-c", PROBE).split() for _ in range(2))
    project.edit("core/peakscope/runtime/inner.py", "return 1", "return 22")
    edited = project.python("-c", PROBE).split()

    assert [run[:2] for run in (first, again, edited)] == [["1", "0"], ["1", "1"], ["22", "0"]]
    assert first[2] == again[2] != edited[2]
