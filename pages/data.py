"""Data: how the file was read and how to change that; or make data of your own."""

from functools import partial

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.data import contents, making, reading_choices
from pages.parts.data.column_table import column_table
from pages.parts.shell.data_picker import go_to
from pages.parts.shell.toolbar import placement
from pages.parts.state.choices import MADE_ON_TAB
from pages.parts.state.session import workspace
from peakscope.methods.registry import first_method_for

VIEWS = {"read": "This data", "shapes": "Make shapes", "paint": "Paint"}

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
    contents.heading(entry)
    columns, beside = st.columns([5, 3], gap="small")
    with columns:
        contents.preview(column_table(entry))
    with beside:
        picture = st.container()
        contents.notes(entry)
    with picture:  # Last, since a map of large data takes longest.
        contents.picture(entry)
