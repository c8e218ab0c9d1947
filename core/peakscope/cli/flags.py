"""Flags made from the descriptions of reading choices and of a method's parameters."""

import argparse
import csv
from collections.abc import Iterable
from typing import Any

from peakscope.data.reading import CHOICES, Reading
from peakscope.methods.contract import Method
from peakscope.methods.parameters import Switch

_READING, _SETTING = "reading.", "setting."
_COMMAND_FLAGS = ("help", "plugin", "method", "out", "report", "labels", "save_scene")


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_reading_flags(parser: argparse.ArgumentParser, names: Iterable[str] = CHOICES) -> None:
    group = parser.add_argument_group(
        "reading the file",
        "Each is automatic unless given. A column is a name, or a number from 1 (-1 is the last).",
    )
    forms: dict[str, dict[str, Any]] = {
        "text": {"metavar": "TEXT"},
        "count": {"metavar": "N", "type": int},
        "switch": {"action": argparse.BooleanOptionalAction},
        "column": {"metavar": "COLUMN"},
        "columns": {"metavar": "A,B,C", "type": _cells, "action": "extend"},
        "per column": {"metavar": "A=X,B=Y", "type": _pairs, "action": "extend"},
    }
    for name in names:
        choice = CHOICES[name]
        form, effect = forms[choice.takes], choice.effect
        if choice.options and choice.takes == "per column":
            effect += f" One of: {', '.join(choice.options)}."
        elif choice.options:
            form = {"choices": ("auto", *choice.options)}
        group.add_argument(flag(name), dest=_READING + name, help=effect.replace("%", "%%"), **form)


def _cells(text: str) -> list[str]:
    return next(csv.reader([text]), [])


def _pairs(text: str) -> list[tuple[str, str]]:
    if not all("=" in cell for cell in _cells(text)):
        raise argparse.ArgumentTypeError("must be pairs such as year=feature,zip=describes")
    return [cell.rpartition("=")[::2] for cell in _cells(text)]


def add_method_flags(parser: argparse.ArgumentParser, method: Method[Any]) -> None:
    group = parser.add_argument_group(method.title, method.summary.replace("%", "%%"))
    for parameter in method.parameters:
        default = "automatic" if parameter.default is None else parameter.default
        legal = f"{parameter.legal[0].upper()}{parameter.legal[1:]}"
        text = f"{parameter.effect} {legal}. Default: {default if default != () else 'none'}."
        alone: dict[str, Any] = {"nargs": "?", "const": "true"}
        # The other flags are the same whatever the method, so a namesake takes a prefix.
        prefix = f"{method.key}_" if parameter.name in (*CHOICES, *_COMMAND_FLAGS) else ""
        group.add_argument(
            flag(prefix + parameter.name),
            dest=_SETTING + parameter.name,
            metavar=parameter.name.upper(),
            help=text.replace("%", "%%"),
            **(alone if isinstance(parameter, Switch) else {}),
        )


def reading_from(arguments: argparse.Namespace) -> Reading:
    return Reading.of(_given(arguments, _READING))


def settings_from(arguments: argparse.Namespace, method: Method[Any]) -> dict[str, Any]:
    given = _given(arguments, _SETTING)
    return {name: method.parameter(name).parse(text) for name, text in given.items()}


def _given(arguments: argparse.Namespace, prefix: str) -> dict[str, Any]:
    return {
        key.removeprefix(prefix): value
        for key, value in vars(arguments).items()
        if key.startswith(prefix) and value is not None
    }
