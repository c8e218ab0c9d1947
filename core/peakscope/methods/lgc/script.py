"""How a generated script shows LGC the labels that the page showed it."""

from peakscope.data.dataset import Dataset
from peakscope.methods.fit_call import FitCall, listing
from peakscope.methods.lgc.given import given_by_data, given_by_hand
from peakscope.methods.parameters import Settings


def fit_call(dataset: Dataset, settings: Settings) -> FitCall:
    return FitCall(tuple(_given_labels(dataset, settings)), "data.X, y", "transduction_")


def _given_labels(dataset: Dataset, settings: Settings) -> list[str]:
    blank = "y = np.full(data.size, -1)  # -1 is unlabelled."
    if not settings["given"]:
        given = given_by_data(dataset, settings["labels_per_class"], settings["seed"])
        if given.per_class is None:
            return [
                "y = np.array(data.classes)  # Positions in data.class_names; -1 is unlabelled."
            ]
        shown = f"shown = {listing(given.rows.tolist())}"
        return [shown, blank, "y[shown] = data.classes[shown]  # Positions in data.class_names."]
    given = given_by_hand(dataset, settings["given"])
    lines = [f"classes = {list(given.class_names)!r}", blank]
    for index, name in enumerate(given.class_names):
        if rows := given.rows[given.classes == index].tolist():
            lines.append(f"y[{listing(rows)}] = classes.index({name!r})")
    return lines
