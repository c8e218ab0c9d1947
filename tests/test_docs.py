"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import peakscope
from peakscope.cli.main import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(
    r"^peakscope ((?:cluster|experiment) (?:sample_data/|\w+\.toml).*)", re.MULTILINE
)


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
        elif language == "toml" and (named := re.match(r"# (\w+\.toml)", code)):
            Path(named[1]).write_text(code, "utf-8")
        for arguments in COMMAND.findall(code.replace("\\\n", "")):
            if "--scheduler" not in arguments:
                assert main(shlex.split(arguments, comments=True)) == 0, arguments


@pytest.mark.parametrize("name", peakscope.__all__)
def test_docstring_examples_run(name):
    module = import_module(getattr(peakscope, name).__module__)
    assert doctest.testmod(module).failed == 0
