from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from peakscope.data.dataset import Dataset
from peakscope.data.samples import load_sample
from peakscope.evaluation.scores import headline
from peakscope.evaluation.sweeps import curve, grid
from peakscope.methods.contract import Method, Result
from peakscope.methods.parameters import Number
from peakscope.methods.registry import method_named
from peakscope.runtime.progress import watching
from peakscope.runtime.stages import StageCache, remembering, stage

LINE = np.arange(120.0)[:, None]
LABELLED = Dataset(LINE, np.arange(120) // 30)


class Interrupted(BaseException):
    pass


@pytest.fixture
def calls():
    return Counter()


@pytest.fixture
def slicer(calls):
    """A method that cuts a line into equal parts after a bulky first stage, and refuses 3."""

    @stage
    def shifted(dataset, shift):
        calls["shifted"] += 1
        return np.tile((dataset.X + shift) % 120, 1000)

    def compute(dataset, settings):
        calls["compute"] += 1
        if settings["n_clusters"] == 3:
            raise ValueError("Not three.")
        places = shifted(dataset, settings["shift"])[:, 0]
        return Result(labels=(places * settings["n_clusters"] // 120).astype(int))

    def number(name, default, span):
        return Number(
            name=name, label="", effect="", default=default, whole=True, span=lambda *_: span
        )

    parameters = (number("n_clusters", 4, (1, 5)), number("shift", 0, (0, 9)))
    return Method(
        key="slicer",
        title="",
        summary="",
        kinds=("points",),
        parameters=parameters,
        compute=compute,
    )


def test_a_curve_holds_the_headline_scores_and_nan_where_refused(slicer):
    found = curve(slicer, LABELLED, {}, "n_clusters")
    assert (found.values, found.score_name, found.deviations) == ((1, 2, 3, 4, 5), "ARI", None)
    two = headline(LABELLED, slicer.run(LABELLED, n_clusters=2)).value
    np.testing.assert_equal(found.scores[:4], [0, two, np.nan, 1])


def test_moving_the_swept_slider_is_free(slicer):
    with remembering():
        first = curve(slicer, LABELLED, {"shift": 2}, "shift")
        assert curve(slicer, LABELLED, {"shift": 7}, "shift") is first
        assert curve(slicer, LABELLED, {"n_clusters": 2}, "shift") is not first


def test_an_interrupted_sweep_goes_on_where_it_stopped(slicer, calls):
    def interrupt(task, fraction):
        if fraction >= 0.5:
            raise Interrupted

    with remembering():
        with watching(interrupt), pytest.raises(Interrupted):
            curve(slicer, LABELLED, {}, "shift")
        assert calls["compute"] == 5
        assert np.isfinite(curve(slicer, LABELLED, {}, "shift").scores).all()
    assert calls["compute"] == 10


@pytest.mark.parametrize("names", [("n_clusters", "shift"), ("shift", "n_clusters")])
def test_a_grid_shares_stages_and_leaves_the_result_on_screen_alone(slicer, calls, names):
    cache = StageCache(max_bytes=2_000_000, keep=1)
    with remembering(cache):
        slicer.run(LABELLED)
        found = grid(slicer, LABELLED, {}, *names)
        slicer.run(LABELLED)
    assert calls["shifted"] == 10
    assert cache.n_bytes < 1_100_000
    up, across = np.unravel_index(np.nanargmax(found.scores), found.scores.shape)
    best = dict(zip(names, (found.x_values[across], found.y_values[up]), strict=True))
    assert best == {"n_clusters": 4, "shift": 0}


def test_without_labels_a_grid_shows_stability(slicer):
    found = grid(slicer, Dataset(LINE), {}, "n_clusters", "shift")
    assert (found.score_name, found.reads_labels) == ("Stability", False)
    assert (found.scores[:, 0] == 0).all()
    assert np.isnan(found.scores[:, 2]).all()
    assert (found.scores[:, 3] > 0.7).all()


def test_bad_requests_are_named(slicer):
    with pytest.raises(ValueError, match="cannot be swept"):
        curve(slicer, LABELLED, {}, "colour")
    with pytest.raises(ValueError, match="same thing"):
        grid(slicer, LABELLED, {}, "shift", "shift")


@pytest.mark.parametrize(
    ("key", "sample", "names"),
    [
        ("dp", "iris", ("r", "u")),
        ("smmp", "iris", ("k", "eta")),
        ("spectral", "iris", ("k", "n_clusters")),
        ("lgc", "iris", ("sigma", "alpha")),
        ("smdp", "point_bags", ("r", "u")),
    ],
)
def test_a_cell_is_what_the_sliders_give_there(key, sample, names):
    method, dataset = method_named(key), load_sample(sample)
    found = grid(method, dataset, {}, *names)
    assert np.isfinite(found.scores).all()
    there = method.run(dataset, **{names[0]: found.x_values[2], names[1]: found.y_values[4]})
    assert found.scores[4, 2] == headline(dataset, there).value
    assert (curve(method, dataset, {}, names[1]).deviations is None) == (key != "smdp")


def test_sweeping_one_way_of_choosing_centres_clears_the_others():
    method, dataset = method_named("dp"), load_sample("iris")
    with remembering():
        plain = curve(method, dataset, {}, "n_clusters")
        for settings in ({"centers": (3, 90)}, {"u": 0.1}, {"rho_min": 1, "delta_min": 1}):
            assert curve(method, dataset, settings, "n_clusters") is plain
    assert method.with_values({"u": 0.1, "r": 1}, {"rho_min": 2}) == {"r": 1, "rho_min": 2}
    assert method.with_values({"u": 0.1}, {"r": 1}) == {"u": 0.1, "r": 1}
    with pytest.raises(ValueError, match="same thing"):
        grid(method, dataset, {}, "u", "n_clusters")


def test_a_count_that_cannot_be_had_is_blank():
    far_apart = Dataset(np.sqrt(LINE) + 100 * LABELLED.y[:, None], LABELLED.y)
    found = curve(method_named("smmp"), far_apart, {"k": 5}, "n_clusters")
    assert found.values[:4] == (1, 2, 3, 4)
    np.testing.assert_equal(found.scores[:4], [np.nan, np.nan, np.nan, 1])


@pytest.mark.parametrize("settings", [{}, {"r": 0.0777}])
def test_the_current_value_is_a_point_of_its_curve(settings):
    method, dataset = method_named("dp"), load_sample("iris")
    result, found = method.run(dataset, **settings), curve(method, dataset, settings, "r")
    at = found.values.index(result.chosen["r"])
    assert found.scores[at] == headline(dataset, result).value
    assert list(found.values) == sorted(found.values)


def test_a_graph_on_large_data_is_swept_on_a_marked_sample(slicer, monkeypatch):
    monkeypatch.setattr("peakscope.evaluation.sweeps._ROW_BUDGET", 0)
    monkeypatch.setattr("peakscope.evaluation.sweeps._FEWEST_SAMPLED", 60)
    found = curve(replace(slicer, relies_on="graph"), LABELLED, {}, "n_clusters")
    assert (found.note, found.scores[3]) == ("On a sample of 60 rows.", 1)
    assert curve(slicer, LABELLED, {}, "n_clusters").note == ""
