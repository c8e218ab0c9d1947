"""The SMDP tab that classifies the bags of a second file."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from pages.parts.bridge import controls
from pages.parts.shell.data_picker import uploader
from pages.parts.shell.page import ResultPage
from pages.parts.state.work import work
from peakscope.data.errors import DataError, counted, listed
from peakscope.data.export import export_table
from peakscope.data.loading import interpret, read
from peakscope.data.reading import Reading
from peakscope.evaluation.outcome import result_columns
from peakscope.methods.smdp.new_bags import classify
from peakscope.methods.smdp.result import SMDPResult

_LISTED = 2000


def classify_new_bags(page: ResultPage[SMDPResult]) -> None:
    entry, dataset = page.entry, page.dataset

    def take(name: str, content: bytes) -> None:
        source = read(name, content)
        new = interpret(source)
        if new.kind != "bags":  # With no labels to go by, the bag column may have been missed.
            if not (new.table and (column := dataset.resolved.bag) and column in new.table):
                raise DataError("It holds no bags. Give it the same layout as the training file.")
            new = interpret(source, Reading(kind="bags", bag=column))
        classify(dataset, new, **page.settings)  # Refuse it now, and keep the last file.
        page.update(lambda now: replace(now, new_bags=new))

    words = (
        "Drop a file of new bags with the same features. They are classified by SMDP trained, with "
        "the present settings, on all the labelled bags."
    )
    controls.panel("about-new-bags", [controls.text("what", words)])
    uploader("New bags", "new-bags", take)
    if (new := entry.new_bags) is None:
        return
    result = work("Classifying", lambda: classify(dataset, new, **page.settings))
    predicted = result_columns(result)["cluster"]
    table = {
        "bag": np.arange(new.size) if new.item_names is None else new.item_names,
        "predicted": predicted,
    }
    summary = f"{counted(new.size, 'bag')} from {listed([new.name])}."
    if new.classes is not None and (known := new.classes >= 0).any():
        table["label"] = np.array([*new.class_names, ""], object)[new.classes]
        names = np.array([*result.class_names, ""], object)[result.labels]
        right = np.mean(table["label"][known] == names[known])
        summary += f" {right:.1%} match the file's own labels."
    download = controls.download("Predictions", partial(export_table, table), "predictions.csv")
    controls.panel(
        "new-bags-summary", [controls.text("summary", summary, "lead"), download], row=True
    )
    st.dataframe(
        {name: values[:_LISTED] for name, values in table.items()}, hide_index=True, row_height=28
    )
