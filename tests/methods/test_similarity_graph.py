import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from peakscope.data.dataset import Dataset
from peakscope.methods.graph_settings import GRAPH_PARAMETERS, graph_for
from peakscope.methods.parameters import Number, check_settings
from peakscope.methods.registry import method_named
from peakscope.runtime.progress import watching
from peakscope.runtime.stages import remembering
from tests.reference import graphs
from tests.reference.distances import distance_matrix

RANDOM = np.random.default_rng(0)
CLOUD = RANDOM.normal(size=(250, 3))
GRID = np.array(list(itertools.product(range(15), repeat=2)), float)
FLAGS = np.unique(RANDOM.random((300, 12)) < 0.3, axis=0).astype(float)
KEYS = ["spectral", "feedback", "lgc"]
KINDS = ["knn", "mutual", "epsilon", "full"]


def built(X, kind="points", **settings):
    return graph_for(Dataset(X, kind=kind), check_settings(GRAPH_PARAMETERS, settings))


def weights(X, kind="points", **settings):
    return built(X, kind, **settings).graph.affinity.toarray()


@pytest.mark.parametrize("X", [CLOUD, GRID, CLOUD.round()], ids=["cloud", "grid", "copies"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
@pytest.mark.parametrize("graph", KINDS)
def test_weights_with_sigma_follow_the_definition(X, metric, graph):
    if metric == "cosine":  # Rounding orders equal angles, so none may decide a neighbour list.
        X = CLOUD if graph in ("knn", "mutual") else X
    X = distance_matrix(X) if metric == "precomputed" else X
    for k, epsilon in [(1, 0.05), (7, 0.9), (45, 2.0), (200, 9.0)]:
        settings = {"graph": graph, "metric": metric, "k": k, "epsilon": epsilon, "sigma": 1.3}
        np.testing.assert_allclose(weights(X, **settings), graphs.affinity(X, **settings))


@pytest.mark.parametrize(
    "X",
    [
        np.vstack([CLOUD, CLOUD[:3] + 9]),
        GRID / 3,
        FLAGS,
        np.random.default_rng(0).normal(size=(90, 12)),
    ],
    ids=["odd rows", "grid", "flags", "many dimensions"],
)
@pytest.mark.parametrize("k", [7, 10, 25])
def test_local_weights_follow_their_formula(X, k):
    np.testing.assert_allclose(weights(X, k=k), graphs.local_affinity(X, k))


@pytest.mark.parametrize("X", [GRID, FLAGS, np.eye(150)], ids=["grid", "flags", "all tied"])
@pytest.mark.parametrize("graph", ["knn", "mutual"])
def test_tied_distances_give_one_graph_in_any_row_order(X, graph):
    order = np.random.default_rng(1).permutation(len(X))
    expected = weights(X, graph=graph)[np.ix_(order, order)]
    np.testing.assert_allclose(weights(X[order], graph=graph), expected)


def test_copies_are_one_point_whose_first_row_holds_its_edges():
    times = np.random.default_rng(1).integers(1, 5, len(CLOUD))
    found, first = weights(CLOUD.repeat(times, axis=0)), np.cumsum(times) - times
    np.testing.assert_array_equal(found[np.ix_(first, first)], weights(CLOUD))
    assert np.count_nonzero(found) == np.count_nonzero(weights(CLOUD))


def test_a_distance_matrix_gives_the_graph_of_its_points_whatever_the_metric():
    found = weights(distance_matrix(CLOUD), "distances", metric="cosine")
    np.testing.assert_allclose(found, weights(CLOUD))


def test_only_the_local_knn_graph_is_bridged():
    X = np.vstack([CLOUD[:50] + 100 * np.eye(3)[0] * place for place in (0, 1, 3, 7)])
    W = weights(X, k=10)
    assert connected_components(csgraph=W > 0)[0] == 1
    assert np.count_nonzero(W) == np.count_nonzero(weights(X, k=10, sigma=1)) + 2 * 3
    assert connected_components(weights(X, graph="mutual") > 0)[0] >= 4


def test_chosen_values_give_the_same_graph():
    for graph in ("knn", "epsilon"):
        chosen = built(CLOUD, graph=graph).chosen
        assert "sigma" not in chosen
        assert np.array_equal(weights(CLOUD, graph=graph, **chosen), weights(CLOUD, graph=graph))


def test_a_full_graph_that_cannot_fit_is_refused():
    with pytest.raises(ValueError, match="Set Graph to knn"):
        built(np.arange(1e6)[:, None], graph="full")


AWKWARD = {
    "one row": CLOUD[:1],
    "two rows": CLOUD[:2],
    "three rows": CLOUD[:3],
    "one feature": CLOUD[:, :1].copy(),
    "all equal": np.ones((230, 2)),
    "all zero": np.zeros((20, 2)),
    "many copies": np.repeat(CLOUD[:5], 50, axis=0),
    "grid": GRID,
    "far outlier": np.vstack([CLOUD, [[1e12, 0, 0]]]),
    "far from zero": CLOUD + 1e9,
    "tiny": CLOUD * 1e-130,
    "huge": CLOUD * 1e130,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("key", KEYS)
def test_both_ends_of_every_slider_work_on_awkward_data(key, name):
    method, X = method_named(key), AWKWARD[name]
    dataset = Dataset(X, np.arange(len(X)) % 2)
    numbers = [p for p in method.parameters if isinstance(p, Number)]
    bases = [{"graph": graph} for graph in KINDS] + [{"metric": "cosine"}]
    extra = {"targets": [0]} if key == "feedback" else {}
    with remembering():
        for base, parameter in itertools.product(bases, numbers):
            settings = method.check(base | extra)
            low, high = parameter.span(dataset, settings)
            assert low < high
            graph_wide = parameter in GRAPH_PARAMETERS and key != "feedback"
            if parameter.applies(settings) and (graph_wide or base == bases[0]):
                for value in (low, high):
                    result = method.run(dataset, **settings | {parameter.name: value})
                    assert result.labels.shape == (len(X),)
                    assert key == "lgc" or result.labels.min() == 0
                    assert all(np.isfinite(v).all() for v in result.columns().values())


@pytest.mark.parametrize("key", KEYS)
def test_a_repeated_run_gives_the_same_array_and_work_can_be_cancelled(key):
    method, dataset = method_named(key), Dataset(CLOUD, np.arange(250) % 2)
    with remembering():
        assert method.run(dataset).labels is method.run(dataset).labels

    def cancel(task, fraction):
        raise InterruptedError

    with watching(cancel), pytest.raises(InterruptedError):
        method.run(dataset)


def test_large_data_is_bridged_too():
    X = np.random.default_rng(0).random((7000, 2)) + 10 * (np.arange(7000) // 12)[:, None]
    W = built(X, k=10).graph.affinity
    assert connected_components(W)[0] == 1
    assert (W != W.T).nnz == 0
