"""A gallery of one-click lessons."""

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.shell.lessons import LESSONS, example_buttons
from pages.parts.state.session import session

PER_ROW = 3

for number, lesson in enumerate(LESSONS):
    if number % PER_ROW == 0:
        columns = st.columns(PER_ROW, gap="xsmall")
    with columns[number % PER_ROW].container(border=True, height="stretch"):
        card = [
            controls.text("title", "", "lead", lesson.title),
            controls.text("point", lesson.point),
            controls.group("examples", example_buttons(session(), lesson)),
        ]
        controls.panel(f"lesson-{number}", card)
