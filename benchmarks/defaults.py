"""How good the default graph and counts are: python -m benchmarks.defaults

The public sets alternate, by sorted name, between two halves.
"""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.graph_inputs import PUBLIC, suite_in
from benchmarks.suggest_data import Scene, scenes
from peakscope import Dataset, load
from peakscope.methods.registry import method_named
from peakscope.runtime.stages import remembering

TASKS = ("DP, ARI", "Spectral, ARI", "Spectral told the count, ARI", "LGC, 3 labels, accuracy")
_DRAWS = 3


def scores(scene: Scene, space: str) -> list[float]:
    """One for each of `TASKS`. Rows labelled −1 are noise, and are not scored."""
    X, y = scene
    data, scored = Dataset(X, np.where(y < 0, np.nan, y)), y >= 0
    assert data.classes is not None
    clusterings = (("dp", None), ("spectral", None), ("spectral", len(data.class_names)))
    found, accuracies = [], []
    with remembering():
        for key, count in clusterings:
            labels = method_named(key).run(data, n_clusters=count, space=space).labels
            found.append(adjusted_rand_score(y[scored], labels[scored]))
        for seed in range(_DRAWS):
            result = method_named("lgc").run(data, labels_per_class=3, seed=seed, space=space)
            hidden = np.setdiff1d(np.flatnonzero(scored), result.shown_rows())
            accuracies.append(np.mean(result.labels[hidden] == data.classes[hidden]))
    return [*found, float(np.mean(accuracies))]


def real_sets() -> dict[str, Scene]:
    loaded = {path.stem: load(path) for path in (PUBLIC / "real").iterdir()}
    return {name: (data.X, data.classes) for name, data in loaded.items()}


if __name__ == "__main__":
    suites, real = suite_in(PUBLIC / "suite") | suite_in(PUBLIC / "suite_b"), real_sets()
    first_half = set(sorted(suites | real)[::2])
    groups = (("suites", suites, "features"), ("real", real, "auto"))
    print("| data | task | all | first half | second half |\n|---|---|---|---|---|")
    for title, group, space in groups:
        table = np.array([scores(scene, space) for scene in group.values()])
        first = np.array([name in first_half for name in group])
        for task, column in zip(TASKS, table.T, strict=True):
            means = (column.mean(), column[first].mean(), column[~first].mean())
            print(f"| {title} | {task} |", *(f"{mean:.3f} |" for mean in means))
    generated = np.mean([scores(scene, "features") for scene in scenes().values()], axis=0)
    for task, mean in zip(TASKS, generated, strict=True):
        print(f"| generated | {task} | {mean:.3f} | | |")
