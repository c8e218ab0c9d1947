"""Sliders, menus, buttons and plain text. The browser sets all of it as text, never as markup."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pages.parts.bridge.channel import mount
from pages.parts.state.session import Download, Gesture

OnChange = Callable[[Any], Download | None]


@dataclass(frozen=True)
class Control:
    spec: dict[str, Any]
    on_change: OnChange | None = None
    children: Sequence["Control"] = ()


def _control(type: str, name: str, on_change: OnChange | None, **spec: Any) -> Control:
    return Control({"type": type, "name": name, **spec}, on_change)


def slider(
    name: str,
    label: str,
    steps: Sequence[float],
    value: float | None,
    on_change: OnChange,
    **spec: Any,
) -> Control:
    """`on_change` gets a step, the text that the user typed, or None for automatic."""
    return _control("slider", name, on_change, label=label, steps=steps, value=value, **spec)


def _one_of(options: Mapping[str, str], on_change: OnChange) -> OnChange:
    return lambda value: on_change(value) if value in options else None


def select(
    name: str,
    label: str,
    options: Mapping[str, str],
    value: str,
    on_change: OnChange,
    help: str = "",
) -> Control:
    spec = {"label": label, "options": list(options.items()), "value": value, "help": help}
    return _control("select", name, _one_of(options, on_change), **spec)


def tabs(
    name: str,
    options: Mapping[str, str],
    value: str | tuple[str, ...] | None,
    on_change: OnChange,
    look: Literal["views", "chips", "swatches"] = "chips",
    colours: Sequence[str] = (),
) -> Control:
    chosen = value if isinstance(value, tuple) else (value,)
    spec = {"options": list(options.items()), "chosen": chosen, "look": look, "colours": colours}
    return _control("tabs", name, _one_of(options, on_change), **spec)


def toggle(name: str, label: str, value: bool, on_change: OnChange, help: str = "") -> Control:
    return _control("toggle", name, on_change, label=label, value=value, help=help)


def entry(
    name: str,
    label: str,
    value: str,
    on_change: OnChange,
    placeholder: str = "",
    longest: int = 200,
) -> Control:
    spec = {"label": label, "value": value, "placeholder": placeholder, "longest": longest}
    return _control("entry", name, on_change, **spec)


def button(
    name: str,
    label: str,
    on_click: Callable[[], object],
    *,
    disabled: bool = False,
    primary: bool = False,
    help: str = "",
) -> Control:
    def clicked(_: object) -> None:
        on_click()

    spec = {"label": label, "disabled": disabled, "primary": primary, "help": help}
    return _control("button", name, clicked, **spec)


def download(
    label: str,
    make: Callable[[], bytes | str],
    file_name: str,
    refusal: str = "",
    notes: Callable[[], list[str]] = list,
) -> Control:
    """`make` runs inside `work` after a click, once this control is drawn for the choices then.

    With a `refusal`, the button is disabled and says why. `notes` are shown with the file.
    """
    spec = {"label": label, "disabled": bool(refusal), "primary": False, "help": refusal}
    return _control("download", label, lambda _: Download(file_name, make, notes), **spec)


def card(name: str, title: str, words: str, picture: str, on_click: Callable[[], None]) -> Control:
    """`picture` is the name of one of the server's assets."""
    return _control("card", name, lambda _: on_click(), label=title, value=words, picture=picture)


def presenter(presenting: bool, on_change: OnChange) -> Control:
    """`on_change` gets whether to present or, from the arrow keys, "forward" or "back"."""
    label = "Leave presenter view" if presenting else "Presenter view"
    words = "Large type and points. The arrow keys step, and Esc leaves."
    return _control("presenter", "presenter", on_change, label=label, value=presenting, help=words)


def player(position: int, seconds: Sequence[float], start: bool, on_change: OnChange) -> Control:
    return _control("player", "play", on_change, value=position, seconds=seconds, start=start)


def text(
    name: str,
    value: str,
    look: Literal[
        "plain", "faint", "lead", "score", "beside", "note", "error", "caption", "task", "solved"
    ] = "plain",
    label: str = "",
    help: str = "",
) -> Control:
    return _control("text", name, None, value=value, look=look, label=label, help=help)


def table(
    name: str, header: Sequence[str], rows: Sequence[Sequence[str | tuple[str, bool]]]
) -> Control:
    """A cell is its text, or its text and whether that is bold."""
    return _control("table", name, None, header=header, rows=rows)


def group(name: str, children: Sequence[Control], label: str = "") -> Control:
    """A row of controls or, with a label, a section that opens on a click."""
    items = [child.spec for child in children]
    return Control({"type": "group", "name": name, "label": label, "items": items}, None, children)


def _flattened(controls: Sequence[Control]) -> Iterator[Control]:
    for control in controls:
        yield control
        yield from _flattened(control.children)


def panel(key: str, controls: Sequence[Control], row: bool = False) -> None:
    handlers = {c.spec["name"]: c.on_change for c in _flattened(controls) if c.on_change}

    def changed(gesture: Gesture) -> Download | None:
        handler = handlers.get(gesture["name"])
        return handler(gesture["value"]) if handler else None

    content = {"part": "controls", "items": [control.spec for control in controls], "row": row}
    mount(key, content, changed)
