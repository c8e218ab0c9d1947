"""Digests of Peakscope's own source, for caches that must not outlive a change to it."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_IMPORT = re.compile(rb"^from peakscope\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)


@cache
def package_digest() -> str:
    """Changes with any module of the library."""
    return _digest(path for path in _PACKAGE.rglob("*.py") if "_app" not in path.parts)


@cache
def digest_with_imports(module: Path) -> str:
    """Changes with this module, and with any of ours that it imports, however indirectly."""
    reached, waiting = {module}, [module]
    while waiting:
        new = _imported_by(waiting.pop()) - reached
        reached |= new
        waiting += new
    return _digest(reached)


@cache
def _imported_by(module: Path) -> frozenset[Path]:
    found = []
    for home, names in _IMPORT.findall(module.read_bytes()):
        path = _PACKAGE.joinpath(*home.decode().split("."))
        if path.is_dir():
            found += [path / f"{name}.py" for name in re.findall(r"\w+", names.decode())]
        else:
            found.append(path.with_suffix(".py"))
    return frozenset(filter(Path.is_file, found))


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(files)))).hexdigest()[:12]
