"""A method's parameters as controls, made from their one description."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.page import SettingsPage
from pages.parts.shell.page_plan import PagePlan
from peakscope.methods.parameters import Choice, Number, Parameter, Switch

_SLIDER_STEPS = 120


def method_controls(page: SettingsPage[Any], plan: PagePlan[Any]) -> list[Control]:
    hidden = (*plan.hidden, *["metric"] * (page.dataset.kind == "distances"))
    active = [
        p for p in page.method.parameters if p.applies(page.settings) and p.name not in hidden
    ]
    by_name = {parameter.name: parameter for parameter in active}
    main = [by_name[name] for name in plan.main if name in by_name]
    more = [parameter for parameter in active if parameter.name not in plan.main]
    effects = [controls.text(f"effect-{p.name}", p.effect, "faint", p.label) for p in main + more]
    sections = [controls.group("more", _controls(page, more), "More settings")] if more else []
    return [
        *plan.tools(page),
        *_controls(page, main),
        _history(page),
        *sections,
        controls.group("effects", effects, "What each setting changes"),
        controls.text("summary", page.method.summary, "faint"),
    ]


def _history(page: SettingsPage[Any]) -> Control:
    tuning = page.tuning
    return controls.group(
        "history",
        [
            controls.button("undo", "Undo", tuning.undo, disabled=not tuning.history),
            controls.button("reset", "Reset", lambda: tuning.set({}), disabled=not tuning.settings),
            controls.button(
                "pin",
                "Unpin" if tuning.pin or tuning.pinning else "Pin result",
                tuning.toggle_pin,
                help="Keep this result, then move the sliders to see which points change.",
            ),
        ],
    )


def _controls(page: SettingsPage[Any], parameters: Sequence[Parameter]) -> list[Control]:
    made = []
    for parameter in parameters:
        name, label, value = parameter.name, parameter.label, page.settings[parameter.name]
        change = partial(_change, page, parameter)
        if isinstance(parameter, Choice):
            # Whether the data is a matrix of distances is for the Data page to say.
            options = {option: option for option in parameter.options if option != "precomputed"}
            made.append(controls.select(name, label, options, value, change, parameter.effect))
        elif isinstance(parameter, Switch):
            made.append(controls.toggle(name, label, value, change, parameter.effect))
        elif isinstance(parameter, Number):
            steps = parameter.steps(page.dataset, page.settings, _SLIDER_STEPS)
            look: dict[str, Any] = {
                "optional": parameter.default is None,
                "automatic": page.is_automatic(name),
            }
            look |= {"help": parameter.effect, "placeholder": "local" if name == "sigma" else "–"}
            made.append(controls.slider(name, label, steps, value, change, **look))
    return made


def _change(page: SettingsPage[Any], parameter: Parameter, value: Any) -> None:
    page.change(**{parameter.name: parsed(parameter, value)})


def parsed(parameter: Parameter, value: Any) -> Any:
    """A control's report as a checked value. A slider's may be typed, with a decimal comma too."""
    if not (isinstance(parameter, Number) and isinstance(value, str)):
        return parameter.check(value)
    typed = value.strip().lower()
    if typed in ("", "auto"):
        return parameter.default
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", typed):  # Thousands, or else ambiguous and refused.
        return parameter.parse(typed.replace(",", "") if parameter.whole else typed)
    return parameter.parse(typed.replace(",", "."))
