"""SMDP as pages, commands and sweeps see it."""

from dataclasses import replace

from peakscope.data.dataset import Dataset
from peakscope.methods.contract import Method
from peakscope.methods.parameters import Choice, Number, Settings, Switch
from peakscope.methods.smdp.result import classes_of, compute
from peakscope.methods.smdp.stages import DISTANCE, SCALINGS


def _by_hand(settings: Settings) -> bool:
    return not settings.get("tune")


def _labelled(dataset: Dataset) -> int:
    return int((classes_of(dataset) >= 0).sum())


METHOD = Method(
    key="smdp",
    title="SMDP",
    full_name="Semi-supervised multi-instance learning with density peaks",
    use_when="Use it to classify bags: groups of rows that share one label.",
    summary=(
        "Density peaks picks representative bags without reading any label. Each bag becomes the "
        "vector of its distances to them, and an ordinary classifier learns from those vectors."
    ),
    kinds=("bags",),
    compute=compute,
    parameters=(
        Number(
            name="r",
            label="Cut-off r",
            effect=(
                "The reach of a bag's density, as a share of the largest distance. "
                "It changes which bags become representatives."
            ),
            default=0.2,
            span=lambda *_: (0.02, 1.0),
            low_open=True,
            scale="log",
            applies=_by_hand,
        ),
        Number(
            name="u",
            label="Representatives u",
            effect="The share of all bags that become representatives. More give longer vectors.",
            default=0.6,
            span=lambda *_: (0.01, 1.0),
            low_open=True,
            high=1,
            applies=_by_hand,
        ),
        Number(
            name="k",
            label="Neighbours k",
            effect="How many of the nearest labelled bags vote. More give a smoother boundary.",
            default=3,
            span=lambda dataset, _: (1, min(25, max(3, _labelled(dataset) // 2))),
            low=1,
            whole=True,
            applies=lambda settings: _by_hand(settings) and settings.get("classifier") != "svm",
        ),
        replace(DISTANCE, applies=_by_hand),
        Choice(
            name="kernel",
            label="Density",
            effect="Weighs other bags by their distance, or counts those within the cut-off.",
            options=("gaussian", "cutoff"),
            titles={"cutoff": "Count in cut-off"},
            default="gaussian",
        ),
        Choice(
            name="classifier",
            label="Classifier",
            effect="A vote of the nearest neighbours, or an RBF SVM on standardised vectors.",
            options=("knn", "svm"),
            titles={"knn": "Nearest neighbours", "svm": "Support vectors"},
            default="knn",
            applies=_by_hand,
        ),
        Number(
            name="C",
            label="SVM penalty C",
            effect="The cost of a training mistake. Large values follow the training bags closely.",
            default=10.0,
            span=lambda *_: (0.1, 1000.0),
            low=1e-6,
            high=1e4,
            scale="log",
            applies=lambda settings: _by_hand(settings) and settings.get("classifier") == "svm",
        ),
        Choice(
            name="scaling",
            label="Instance scaling",
            effect="Leave the features alone, or give each the same deviation or the same range.",
            options=SCALINGS,
            titles={"standard": "Same deviation", "minmax": "Same range"},
            default="none",
            applies=_by_hand,
        ),
        Number(
            name="folds",
            label="Folds",
            effect="The labelled bags are dealt into this many parts, each held out in turn.",
            default=10,
            span=lambda dataset, _: (2, min(20, max(10, _labelled(dataset)))),
            low=2,
            whole=True,
        ),
        Number(
            name="repeats",
            label="Repeats",
            effect="How often the folds are dealt anew. The deviation is taken over the repeats.",
            default=10,
            span=lambda *_: (1, 30),
            low=1,
            high=1000,
            whole=True,
        ),
        Switch(
            name="stratified",
            label="Stratified folds",
            effect="Gives every fold the same mix of classes.",
            default=True,
        ),
        Choice(
            name="representatives",
            label="Representatives from",
            effect=(
                "All bags, held-out ones too (their labels are never read), or only those outside "
                "each held-out fold."
            ),
            options=("all", "fold"),
            titles={"all": "All bags", "fold": "Training bags"},
            default="all",
        ),
        Switch(
            name="tune",
            label="Tune in each fold",
            effect=(
                "Chooses distance, r, u, scaling and classifier from each training fold's labels "
                "alone, and lets the best settings vote. Slower, and the accuracy stays honest."
            ),
            default=False,
        ),
        Number(
            name="seed",
            label="Seed",
            effect="Decides how the bags are dealt into folds.",
            default=0,
            span=lambda *_: (0, 99),
            whole=True,
        ),
    ),
)
