"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest

import peakscope
from peakscope.cli.main import main
from peakscope.methods.registry import METHODS

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(
    r"^peakscope ((?:cluster|experiment) (?:sample_data/|\w+\.toml).*)", re.MULTILINE
)
PROMPT = re.compile(r"^ *>>> ", re.MULTILINE)
WITH_EXAMPLES = [
    path for path in sorted((ROOT / "core").rglob("*.py")) if PROMPT.search(path.read_text("utf-8"))
]


@pytest.fixture(autouse=True)
def registered_methods_are_forgotten():
    with mock.patch.dict(METHODS):
        yield


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run_and_links_resolve(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", text)):
        assert (page.parent / target).exists(), target

    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in BLOCK.findall(text):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        if named := re.match(r"# (\w+\.(?:toml|py))\n", code):
            Path(named[1]).write_text(code, "utf-8")
        for arguments in COMMAND.findall(code.replace("\\\n", "")):
            if "--scheduler" not in arguments:
                assert main(shlex.split(arguments, comments=True)) == 0, arguments


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: "/".join(path.parts[-2:]))
def test_every_docstring_example_runs(path):
    module = import_module(".".join(path.relative_to(ROOT / "core").with_suffix("").parts))
    outcome = doctest.testmod(module)
    assert outcome.failed == 0
    assert outcome.attempted == len(PROMPT.findall(path.read_text("utf-8")))


def test_every_public_estimator_has_an_example():
    public = (getattr(peakscope, name) for name in peakscope.__all__)
    estimators = [found for found in public if hasattr(found, "fit")]
    assert estimators
    for estimator in estimators:
        assert PROMPT.search(estimator.__doc__), estimator.__name__


def test_the_manual_has_examples_of_each_kind_that_is_run():
    blocks = [block for page in PAGES for block in BLOCK.findall(page.read_text("utf-8"))]
    assert {language for language, _ in blocks} == {"python", "sh", "toml"}
    commands = [found for _, code in blocks for found in COMMAND.findall(code)]
    assert {command.split()[0] for command in commands} >= {"cluster", "experiment"}
