"""The SMDP tab that classifies the bags of a second file."""

from functools import partial

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.shell.page.result import ResultPage
from pages.parts.state.work import work
from pages.parts.tabs.second_file import second_file
from peakscope.data.errors import counted, listed
from peakscope.data.export import export_table
from peakscope.methods.smdp.new_bags import classify, predictions, share_right
from peakscope.methods.smdp.result import SMDPResult

_LISTED = 2000


def classify_new_bags(page: ResultPage[SMDPResult]) -> None:
    words = (
        "Drop a file of new bags with the same features. They are classified by SMDP trained, with "
        "the present settings, on all the labelled bags."
    )
    controls.panel("about-new-bags", [controls.text("what", words)])
    if (new := second_file(page.entry, "New bags")) is None:
        return
    result = work("Classifying", lambda: classify(page.dataset, new, **page.settings))
    table = predictions(new, result)
    summary = f"{counted(new.size, 'bag')} from {listed([new.name])}."
    if (right := share_right(new, result)) is not None:
        summary += f" {right:.1%} match the file's own labels."
    download = controls.download(
        "Download predictions", partial(export_table, table), "predictions.csv"
    )
    controls.panel(
        "new-bags-summary", [controls.text("summary", summary, "lead"), download], row=True
    )
    st.dataframe(
        {name: values[:_LISTED] for name, values in table.items()}, hide_index=True, row_height=28
    )
