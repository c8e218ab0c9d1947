import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from peakscope import Dataset, load
from peakscope.data.samples import load_sample, sample_path
from peakscope.geometry.bags import BAG_DISTANCES
from peakscope.methods.parameters import Number
from peakscope.methods.smdp import validation
from peakscope.methods.smdp.explanation import explain_distance
from peakscope.methods.smdp.method import METHOD
from peakscope.methods.smdp.new_bags import classify
from peakscope.runtime import workers
from peakscope.runtime.stages import remembering
from tests.reference import smdp as reference
from tests.reference.smdp import random_bags


def dataset(bags, y=None, **more):
    return Dataset(np.vstack(bags), None if y is None else np.array(y), bags, kind="bags", **more)


@pytest.mark.parametrize("representatives", ["all", "fold"])
@pytest.mark.parametrize(
    "settings",
    [
        {"r": 0.2, "u": 0.6, "kernel": "gaussian", "classifier": "knn", "k": 3},
        {"r": 0.4, "u": 0.1, "kernel": "cutoff", "classifier": "knn", "k": 4},
        {"r": 0.1, "u": 1.0, "kernel": "gaussian", "classifier": "knn", "k": 50},
        {"r": 0.3, "u": 0.5, "kernel": "gaussian", "classifier": "svm", "C": 10},
        {"r": 0.5, "u": 0.3, "kernel": "cutoff", "classifier": "svm", "C": 0.7},
    ],
)
def test_every_stage_equals_the_reference(settings, representatives):
    bags, y = random_bags(60)
    known = np.arange(60) % 6 > 0
    data = dataset(bags, np.where(known, y, np.nan))
    result = METHOD.run(data, **settings, representatives=representatives, folds=4, repeats=2)
    matrix, (r, u, kernel, *_) = reference.bag_matrix(bags, bags, "average"), settings.values()
    centers = reference.representatives(matrix, r, u, kernel)
    np.testing.assert_array_equal(result.centers, centers)
    np.testing.assert_allclose(result.vectors, matrix[:, centers])
    expected = reference.held_out(matrix, y, result.fold, representatives == "fold", **settings)
    vectors, classifier = matrix[:, centers], dict(list(settings.items())[3:])
    expected[~known] = reference.predict(vectors[known], y[known], vectors[~known], **classifier)
    np.testing.assert_array_equal(result.labels, expected)
    assert result.validation.scores[0] == pytest.approx(100 * (expected == y)[known].mean())


def test_neighbours_are_sought_further_when_a_fold_hides_the_nearest():
    bags = [np.array([[float(x)]]) for x in range(80)]
    y = np.arange(80) // 40
    space = validation.MetricSpace(reference.bag_matrix(bags, bags, "average"), "precomputed")
    folds = validation.Folds(np.arange(80), y, y[None], 2)
    recipe = METHOD.run(dataset(bags, y)).recipe
    np.testing.assert_array_equal(
        validation.held_out_predictions(space, folds, recipe, False)[0], 1 - y
    )


@pytest.mark.parametrize(
    ("name", "knn", "svm"), [("musk1", 88.4, 93.1), ("musk2", 85.6, 89.7), ("elephant", 77.9, 86.3)]
)
def test_benchmark_accuracies(public_data, name, knn, svm):
    data = load(public_data / "bags" / f"{name}+.mat")
    for classifier, expected in ("knn", knn), ("svm", svm):
        found = METHOD.run(data, classifier=classifier, stratified=False, repeats=40).validation
        # The expected figure is a mean of ten other random repeats: allow three standard errors.
        assert found.mean == pytest.approx(expected, abs=3 * found.std * np.sqrt(1 / 10 + 1 / 40))


def test_folds_are_even_stratified_and_seeded():
    data = dataset(*random_bags(47))
    result = METHOD.run(data)
    assert set(np.bincount(result.fold)) == {4, 5}
    assert all(set(np.bincount(result.fold[data.y == label])) == {1, 2} for label in range(3))
    assert (METHOD.run(data, seed=1).fold != result.fold).any()
    scores = result.validation.scores
    assert result.validation.latex == f"${np.mean(scores):.1f}_{{{np.std(scores, ddof=1):.1f}}}$"


@pytest.mark.parametrize("classifier", ["knn", "svm"])
@pytest.mark.parametrize("scaling", ["none", "standard", "minmax"])
def test_order_shift_and_scale_change_nothing(classifier, scaling):
    bags, y = random_bags(30)
    settings = {"classifier": classifier, "scaling": scaling, "folds": 30, "repeats": 1}
    units = 7.0 if scaling == "none" else np.array([1, 1e3, 1e-2, 5])
    moved = dataset([bag[::-1] * units + 1e4 for bag in bags[::-1]], y[::-1])
    expected, found = METHOD.run(dataset(bags, y), **settings), METHOD.run(moved, **settings)
    np.testing.assert_array_equal(29 - found.centers, expected.centers)
    np.testing.assert_array_equal(found.labels[::-1], expected.labels)


def test_threads_change_nothing(monkeypatch):
    data = load_sample("digit_bags")
    expected = METHOD.run(data, classifier="svm")
    with ThreadPoolExecutor(1, "peakscope-worker") as alone:
        monkeypatch.setattr(workers, "_pool", lambda: alone)
        monkeypatch.setattr(validation, "_FEW_BAGS", 0)
        found = METHOD.run(data, classifier="svm")
    np.testing.assert_array_equal(found.distances, expected.distances)
    np.testing.assert_array_equal(found.validation.scores, expected.validation.scores)


def test_a_sweep_equals_single_runs_and_a_repeat_is_remembered():
    data = dataset(*random_bags())
    sweep = [{"r": r, "u": u, "k": k} for r in (0.1, 0.4) for u in (0.2, 0.9) for k in (1, 9)]
    alone = [METHOD.run(data, **settings).validation.scores for settings in sweep]
    with remembering():
        results = list(METHOD.run_many(data, sweep))
        assert METHOD.run(data, **sweep[0]).labels is results[0].labels
    np.testing.assert_array_equal([result.validation.scores for result in results], alone)


AWKWARD = {
    "one bag": ([np.ones((1, 2))], [1]),
    "two bags": ([np.ones((1, 2)), np.zeros((3, 2))], [-1, 1]),
    "all equal": ([np.ones((2, 1))] * 7, [0, 1] * 3 + [2]),
    "copies": (random_bags(4)[0] * 4, [0, 1] * 8),
    "no labels": (random_bags(5)[0], None),
    "two labels": (random_bags(5)[0], ["a", None, None, "b", None]),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_no_slider_position_fails_on_awkward_data(name):
    data = dataset(*AWKWARD[name])
    numbers = [parameter for parameter in METHOD.parameters if isinstance(parameter, Number)]
    moves = [{p.name: end} for p in numbers for end in p.span(data, {})]
    moves += [{"tune": True, "repeats": 1, "folds": 2}, {"kernel": "cutoff", "scaling": "standard"}]
    for move, classifier, source in itertools.product(moves, ["knn", "svm"], ["all", "fold"]):
        settings = {"repeats": 1, "classifier": classifier, "representatives": source} | move
        result = METHOD.run(data, **settings)
        assert len(result.centers) >= 1
        assert np.isfinite([result.rho, result.delta]).all()
        assert set(result.labels) <= (set(range(len(data.class_names))) or {-1})
        if name in ("one bag", "no labels"):
            assert result.validation is None
            assert "no accuracy" in result.notes[0]
        else:
            assert 0 <= result.validation.mean <= 100


def test_notes_say_what_could_not_be_met():
    notes = " ".join(METHOD.run(dataset(*AWKWARD["all equal"]), k=9).notes)
    assert all(part in notes for part in ("7 folds", "all of them vote", "only one labelled bag"))


@pytest.mark.parametrize("distance", BAG_DISTANCES)
def test_the_explanation_adds_up_to_the_distance(distance):
    data = load_sample("point_bags")
    matrix = METHOD.run(data, distance=distance, scaling="minmax").distances
    assert explain_distance(data, 3, 8, distance, "minmax").distance == pytest.approx(matrix[3, 8])
    found, (a, b) = explain_distance(data, 3, 8, distance), (data.bags[3], data.bags[8])
    assert len(found.pairs) == {"average": len(a) + len(b), "virtual": 0}.get(distance, 1)
    lengths = [np.linalg.norm(a[i] - b[j]) for i, j in found.pairs]
    np.testing.assert_allclose(lengths, found.lengths[: len(lengths)])


def test_new_bags_are_put_on_the_training_scale_and_in_its_order(tmp_path):
    lines = [line.split(",") for line in sample_path("point_bags").read_text().splitlines()]
    stretched = [f"{bag},{y},{x}e2" for bag, x, y, _ in lines[1:]]
    (tmp_path / "new.csv").write_text("\n".join(["bag,y,x", *stretched[:60]]))
    labelled = [f"{bag},{x}e2,{y},{label}" for bag, x, y, label in lines[1:]]
    (tmp_path / "all.csv").write_text("\n".join(["bag,x,y,label", *labelled]))
    data = load(tmp_path / "all.csv", scaling="standard")
    for scaling in "none", "minmax":
        found = classify(data, load(tmp_path / "new.csv", scaling=scaling), k=1)
        np.testing.assert_array_equal(found.labels[:-1], data.classes[: len(found.labels) - 1])
        assert found.class_names == data.class_names


def test_new_bags_that_do_not_match_are_refused():
    data, (bags, _) = load_sample("point_bags"), random_bags()
    with pytest.raises(ValueError, match="have 4 features and the training bags have 2"):
        classify(data, dataset(bags))
    with pytest.raises(ValueError, match="lack the features “y”"):
        classify(data, dataset(data.bags, feature_names=("x", "z")))
    with pytest.raises(ValueError, match="no bags"):
        classify(data, load_sample("moons"))
    with pytest.raises(ValueError, match="No training bag has a label"):
        classify(dataset(data.bags), data)
