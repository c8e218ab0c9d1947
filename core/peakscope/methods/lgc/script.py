"""How a generated script shows LGC the labels that the page showed it, and names its answer."""

import re

from peakscope.data.dataset import Dataset
from peakscope.methods.fit_call import FitCall, listing
from peakscope.methods.lgc.given import Given, given_for
from peakscope.methods.parameters import Settings

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_BLANK = "y = np.full(data.size, -1)  # -1 is unlabelled."


def fit_call(dataset: Dataset, settings: Settings) -> FitCall:
    given = given_for(dataset, settings)
    setup = _by_hand(given) if settings["given"] else _from_data(given)
    return FitCall(tuple(setup), "data.X, y", "transduction_", _naming(given.class_names))


def _from_data(given: Given) -> list[str]:
    if given.per_class is None:
        return ["y = np.array(data.classes)  # Positions in data.class_names; -1 is unlabelled."]
    shown = f"shown = {listing(given.rows.tolist())}"
    return [shown, _BLANK, "y[shown] = data.classes[shown]  # Positions in data.class_names."]


def _by_hand(given: Given) -> list[str]:
    lines = [f"classes = {list(given.class_names)!r}", _BLANK]
    for index, name in enumerate(given.class_names):
        if rows := given.rows[given.classes == index].tolist():
            lines.append(f"y[{listing(rows)}] = classes.index({name!r})")
    return lines


def _naming(names: tuple[str, ...]) -> tuple[str, ...]:
    """As in an export, classes that are whole numbers stay numbers."""
    if all(_WHOLE_NUMBER.fullmatch(name) for name in names):
        values = f"[{', '.join(names)}, np.nan]"
    else:
        values = f"{[*names, '']!r}, object"
    return (
        f"names = np.array({values})  # The last is for unreached rows.",
        "labels = names[labels]",
    )
