"""Data: how the file was read and how to change that; or make data of your own."""

from functools import partial

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.figure_row import figure_row
from pages.parts.data import making, reading_choices
from pages.parts.figures.overview import overview
from pages.parts.shell.data_picker import go_to
from pages.parts.shell.toolbar import placement
from pages.parts.state.choices import MADE_ON_TAB
from pages.parts.state.session import workspace
from pages.parts.state.work import work
from peakscope.data.samples import SAMPLES
from peakscope.methods.registry import first_method_for

VIEWS = {"read": "This data", "shapes": "Make shapes", "paint": "Paint"}
PREVIEW_ROWS, PREVIEW_COLUMNS = 500, 100

choices = workspace().choices
entry, dataset, view = choices.entry, choices.entry.dataset, choices.data_tab

label, onward = go_to("Cluster it ›", first_method_for(dataset.kind).key)
placing = placement(entry) if view == "read" and dataset.kind == "points" else []
tabs = controls.tabs("view", VIEWS, view, partial(making.switch_view, workspace()), "views")
is_on_show = MADE_ON_TAB.get(view, entry.key) == entry.key
cluster = controls.button("onward", label, onward, primary=True, disabled=not is_on_show)
controls.panel("toolbar", [tabs, *placing, cluster], row=True)

if view == "shapes":
    making.shapes()
elif view == "paint":
    making.paint()
else:
    with st.sidebar:
        reading_choices.menus(entry)
    picture, words = st.columns([3, 2], gap="small")
    with words:
        notes = [SAMPLES[entry.sample].blurb] if entry.sample else []
        notes += [reading_choices.summary(dataset), *dataset.notes]
        lines = [controls.text(f"note-{i}", note) for i, note in enumerate(notes)]
        controls.panel("notes", [controls.text("name", "", "lead", entry.title), *lines])
        reading_choices.column_lists(entry)
    with picture:
        figure_row("overview", [work("Drawing", partial(overview, dataset, entry.display))])
    if dataset.table:
        preview = dataset.table.frame(slice(PREVIEW_ROWS)).iloc[:, :PREVIEW_COLUMNS]
        st.dataframe(preview, height=235, row_height=26)
