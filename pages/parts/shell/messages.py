"""Errors and notices, in the words that are on the screen."""

import re

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.server.internals import incompatibility
from pages.parts.state.session import Session
from peakscope.data.reading import CHOICES
from peakscope.methods.registry import method_named, methods_on

# Quoted text is the user's own. A plain word is a control's name only after "set".
_QUOTED_OR_NAME = re.compile(r"“[^”]*”|'[^']*'|\b[a-z]+(?:_[a-z]+)+\b|(?<=\b[Ss]et )[a-z]+\b")


def in_screen_words(message: str, page: str) -> str:
    """The library names a setting by its keyword, and a page by its control's label."""
    labels = {name: choice.label for name, choice in CHOICES.items()}
    for key in methods_on(page):
        labels |= {parameter.name: parameter.label for parameter in method_named(key).parameters}
    message = message.replace("set label to none", "give the label's column another role")
    return _QUOTED_OR_NAME.sub(lambda found: labels.get(found[0], found[0]), message)


def failure(state: Session, error: ValueError, *ways_out: Control) -> None:
    words = controls.text("failure", in_screen_words(str(error), state.page), "error")
    controls.panel("failure", [words, *ways_out], row=True)


def show_messages(state: Session) -> None:
    """The next gesture clears them, so the button that dismisses them has nothing more to do."""
    lines = []
    if problem := state.problem or incompatibility():
        lines.append(controls.text("problem", in_screen_words(problem, state.page), "error"))
    if notice := state.workspace.notice:
        lines.append(controls.text("notice", notice, "note"))
    if lines:
        dismiss = controls.button("dismiss", "✕", lambda: None, help="Dismiss")
        controls.panel("message", [*lines, dismiss], row=True)
