"""Compare: every applicable method on the same data, and experiments for a paper's table."""

from pages.parts.bridge import controls
from pages.parts.compare.experiment import experiment
from pages.parts.compare.side_by_side import selection_line, side_by_side
from pages.parts.shell.toolbar import placement
from pages.parts.state.session import workspace
from pages.parts.tabs.suggestions import show_suggestions, start_suggesting

VIEWS = {"methods": "Methods", "suggest": "Suggest", "experiment": "Experiment"}

own = workspace()
entry, view = own.entry, own.choices.compare_tab


def switch(tab: str) -> None:
    own.change(compare_tab=tab)
    if tab == "suggest":
        start_suggesting(own)


tabs = controls.tabs("view", VIEWS, view, switch, "views")
tools = [*selection_line(entry), *placement(entry)] if view == "methods" else []
controls.panel("toolbar", [tabs, *tools], row=True)
if view == "methods":
    side_by_side(entry)
elif view == "suggest":
    show_suggestions()
else:
    experiment()
