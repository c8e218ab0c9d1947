"""A method's parameters as controls, made from their one description."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.course.moving import lesson_in_use
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.shell.works_on import is_worth_choosing, space_choice, space_statement
from pages.parts.state.choices import Pin
from peakscope.evaluation.scores import headline
from peakscope.methods.contract import Method
from peakscope.methods.parameters import Choice, Number, Parameter, Switch
from peakscope.methods.spaces import SPACE

_SLIDER_STEPS = 120
_COUNTS_IN_CLASS = 24  # Few enough that a hand hits the one that it aims at.


def method_controls(page: SettingsPage[Any], plan: PagePlan[Any]) -> list[Control]:
    method = page.method
    hidden = (*plan.hidden, "metric") if page.dataset.kind == "distances" else plan.hidden
    active = [
        p for p in page.method.parameters if p.applies(page.settings) and p.name not in hidden
    ]
    by_name = {parameter.name: parameter for parameter in active}
    for_task = _task_settings(page)
    in_front = [name for name in dict.fromkeys([*plan.main, *for_task]) if name != SPACE.name]
    main = [by_name[name] for name in in_front if name in by_name]
    if page.session.workspace.choices.presenting:
        few = _controls(page, [p for p in main if p.name in (*plan.presented, *for_task)])
        space = space_choice(page) if is_worth_choosing(page) else []
        if space:
            space = [controls.text("works-on", SPACE.label, "faint"), *space]
        name = controls.text("use-when", "", "plain", page.method.title)
        return [name, *space, *plan.tools(page), *few, reset_button(page, plan)]
    more = [parameter for parameter in active if parameter.name not in in_front]
    effects = [controls.text(f"effect-{p.name}", p.effect, "faint", p.label) for p in main + more]
    tucked, space = _controls(page, [p for p in more if p is not SPACE]), space_choice(page)
    if space and not is_worth_choosing(page):
        tucked, space = [*tucked, controls.text("space-label", "", label=SPACE.label), *space], []
    sections = [controls.group("more", tucked, "More settings")] if tucked else []
    summary = controls.text("summary", method.summary, "faint")
    return [
        controls.text("use-when", method.use_when, "faint", _spelled_out(method)),
        space_statement(page),
        *space,
        *plan.tools(page),
        *_controls(page, main),
        _reset_and_pin(page, plan),
        *sections,
        controls.group("effects", [summary, *effects], "How it works, and each setting"),
    ]


def _spelled_out(method: Method[Any]) -> str:
    """The top bar does not name a method under More."""
    name = method.full_name or method.title
    return name if method.title in name else f"{method.title}: {name}"


def _task_settings(page: SettingsPage[Any]) -> list[str]:
    """Those that a lesson's task needs are never tucked away."""
    lesson = lesson_in_use(page.session.workspace.choices)
    return lesson.task_settings if lesson and lesson.sets_task_on(page) else []


def reset_button(page: SettingsPage[Any], plan: PagePlan[Any]) -> Control:
    def reset() -> None:
        settings = page.latest_choices.settings
        kept = {name: value for name, value in settings.items() if name in plan.kept_by_reset}
        page.change_choices(settings=kept, picked_under=None, by_true_labels={}, as_segments=False)

    untouched = page.choices.settings.keys() <= set(plan.kept_by_reset)
    return controls.button("reset", "Reset", reset, disabled=untouched)


def _reset_and_pin(page: SettingsPage[Any], plan: PagePlan[Any]) -> Control:
    def pin() -> None:
        now = plan.compute(SettingsPage.of(page.method, page.session))
        score = headline(now.dataset, now.result)
        now.change_choices(pin=Pin(now.result.labels, score, bool(now.choices.peeked)))

    def toggle() -> None:
        if page.latest_choices.pin:
            page.change_choices(pin=None)
        else:
            page.session.ask("Pinning the result", pin)

    words = "Keep this result, then move the sliders to see which points change."
    label = "Unpin" if page.choices.pin else "Pin to compare"
    buttons = [reset_button(page, plan), controls.button("pin", label, toggle, help=words)]
    return controls.group("result-tools", buttons)


def _controls(page: SettingsPage[Any], parameters: Sequence[Parameter]) -> list[Control]:
    made = []
    for parameter in parameters:
        name, label, value = parameter.name, parameter.label, page.settings[parameter.name]
        change = partial(_change, page, parameter)
        if isinstance(parameter, Choice):
            # Whether the data is a matrix of distances is for the Data page to say.
            options = {
                each: parameter.title_of(each)
                for each in parameter.options
                if each != "precomputed"
            }
            made.append(controls.select(name, label, options, value, change, parameter.effect))
        elif isinstance(parameter, Switch):
            made.append(controls.toggle(name, label, value, change, parameter.effect))
        elif isinstance(parameter, Number):
            steps = _slider_steps(page, parameter)
            look: dict[str, Any] = {
                "optional": parameter.default is None,
                "automatic": page.is_automatic(name),
            }
            look |= {"help": parameter.effect, "placeholder": parameter.unset_title}
            made.append(controls.slider(name, label, steps, value, change, **look))
    return made


def _slider_steps(page: SettingsPage[Any], number: Number) -> list[float]:
    """No small count of clusters is skipped, however many there can be."""
    if number.name != "n_clusters":
        return number.steps(page.dataset, page.settings, _SLIDER_STEPS)
    choices = page.session.workspace.choices
    count = _COUNTS_IN_CLASS if choices.presenting or lesson_in_use(choices) else _SLIDER_STEPS
    steps = number.steps(page.dataset, page.settings, count)
    return sorted({*steps, *range(int(steps[0]), min(int(steps[-1]), count))})


def _change(page: SettingsPage[Any], parameter: Parameter, value: Any) -> None:
    page.change(**{parameter.name: parsed(parameter, value)})


def parsed(parameter: Parameter, value: Any) -> Any:
    """A control's report as a checked value. A slider's may be typed, with a decimal comma too."""
    if not (isinstance(parameter, Number) and isinstance(value, str)):
        return parameter.check(value, by_label=True)
    typed = value.strip().lower()
    if typed in ("", "auto"):
        return parameter.default
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", typed):  # Thousands, or else ambiguous and refused.
        return parameter.parse(typed.replace(",", "") if parameter.whole else typed, by_label=True)
    return parameter.parse(typed.replace(",", "."), by_label=True)
