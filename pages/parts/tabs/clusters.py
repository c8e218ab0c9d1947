"""The tab that describes the clusters, and sets them against the true classes."""

from typing import Any

import streamlit as st

from pages.parts.bridge.figure_row import figure_row
from pages.parts.figures.charts import confusion_matrix
from pages.parts.figures.figure import Figure
from pages.parts.shell.page import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.work import work
from pages.parts.tabs.scores import show_scores
from peakscope.evaluation.profiles import profiles
from peakscope.evaluation.scores import confusion


def show_clusters(plan: PagePlan[Any], page: ResultPage[Any]) -> None:
    figure_row("described", work("Drawing", lambda: _figures(plan, page)))
    show_scores(plan, page)
    names = page.result.class_names
    described = work("Describing the clusters", lambda: profiles(page.dataset, page.result.labels))
    rows = [
        {
            "Class" if names else "Cluster": (
                "none" if each.label < 0 else names[each.label] if names else str(each.label)
            ),
            "Size": each.size,
            "Share": each.share,
            "What sets it apart (standard deviations from the rest)": each.text,
        }
        for each in described
    ]
    share = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
    height = min(210, 38 + 28 * len(rows))
    st.dataframe(
        rows, hide_index=True, height=height, row_height=28, column_config={"Share": share}
    )


def _figures(plan: PagePlan[Any], page: ResultPage[Any]) -> list[Figure]:
    figures = [page.in_depth(plan.pictures(page)[0])]
    if found := confusion(page.dataset, page.result):
        figures.append(confusion_matrix(found, bool(page.result.class_names)))
    return figures
