import csv
import io
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt
from scipy.stats import friedmanchisquare
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from peakscope.data.dataset import Dataset
from peakscope.data.loading import load
from peakscope.data.samples import load_sample
from peakscope.evaluation.experiments import batches
from peakscope.evaluation.experiments.figures import critical_differences, scatter_grid
from peakscope.evaluation.experiments.formats import csv_bytes, latex_text, markdown_text
from peakscope.evaluation.experiments.plan import Arm, Experiment, Source
from peakscope.evaluation.experiments.protocol import protocol
from peakscope.evaluation.experiments.ranks import ranking_of
from peakscope.evaluation.experiments.running import run_experiment
from peakscope.evaluation.experiments.store import FileStore
from peakscope.evaluation.experiments.toml_file import read_experiment, toml_text
from peakscope.methods.registry import method_named
from peakscope.runtime.progress import watching

POINTS = np.random.default_rng(0).random((150, 2))
STRIPES = Source.of(Dataset(POINTS, (POINTS[:, 0] * 3).astype(int), name="stripes"))
BARE = Source.of(Dataset(POINTS, name="bare"))
AWKWARD_NAMES = (
    "鸢尾花 σ=Ω 🌸 é ő ß Привет",
    r"50% & $5 #1 a_b {x} ~ ^ \input{x} \\ ^^M",
    "[a](http://localhost/x) *b* _c_ `d` | <b>e</b> &amp; ~~f~~ www.localhost.test",
    "=1+1",
    '*"two"\n\nlines\x00\x1b -- !` e\u0301\u0301',
)


def rows_of(report):
    return list(csv.DictReader(io.StringIO(csv_bytes(report).decode("utf-8-sig"))))


def test_a_cell_is_the_mean_and_deviation_over_seeds():
    arms = (Arm("kmeans", {"n_clusters": [7, "classes"]}), Arm("hdbscan"))
    report = run_experiment(Experiment((STRIPES,), arms, seeds=(1, 2, 3)))
    found = [KMeans(7, n_init=10, random_state=seed).fit_predict(POINTS) for seed in (1, 2, 3)]
    expected = [adjusted_rand_score(STRIPES.dataset.y, labels) for labels in found]
    rows = rows_of(report)
    assert float(rows[0]["mean"]) == pytest.approx(np.mean(expected))
    assert float(rows[0]["deviation"]) == pytest.approx(np.std(expected, ddof=1))
    assert [row["seeds"] for row in rows] == ["1, 2, 3", "1, 2, 3", ""]
    best = max(rows, key=lambda row: float(row["mean"]))
    text = markdown_text(report)
    assert re.findall(r"\*\*([\d.]+)[ *]", text) == [f"{float(best['mean']):.3f}"]
    assert "k-means (n_clusters = classes) ‡" in text
    assert "(n_clusters = 7) |" in text
    assert "Scaling: none" in text


def test_a_choice_made_with_the_true_labels_is_marked():
    grid = {"n_clusters": [2, 3, 4, 9]}
    arms = tuple(Arm("kmeans", grid, how, name=how) for how in ("each", "labels", "silhouette"))
    report = run_experiment(Experiment((STRIPES,), arms, (0,), scores=("ARI", "Silhouette")))
    by_ari, by_silhouette = ([cell.mean for cell in t.cells.values()] for t in report.tables)
    assert by_ari[4] == max(by_ari[:4])
    assert by_silhouette[5] == max(by_silhouette[:4])
    assert report.tables[0].methods[4:] == ("labels †", "silhouette")
    assert "† The true labels chose the parameters" in markdown_text(report)


def test_the_chosen_parameters_stand_beside_the_score_and_nothing_shows_a_zero_deviation():
    arms = (Arm("ward", {"n_clusters": [2, 3, 9]}, "labels"),)
    report = run_experiment(Experiment((STRIPES,), arms))
    header, ((_, (score, parameters)),) = report.tables[0].laid_out()
    assert header == ["Data", "Ward †", "Parameters"]
    assert parameters.text == f"n_clusters = {report.shown[0].written['n_clusters']}"
    assert "±" not in score.text


def test_ranks_and_tests_agree_with_their_definitions():
    methods, rows = "abcd", [[4, 1, 3, 2], [4, 2, 3, 1], [3, 2, 4, 1], [4, 3, 2, 1]] * 3
    ranking = ranking_of(methods, [*(-np.array(rows)), [0] * 4, [0] * 4])
    assert ranking.mean_ranks == pytest.approx(
        {"a": 50 / 14, "b": 29 / 14, "c": 41 / 14, "d": 20 / 14}
    )
    assert ranking.critical_difference == pytest.approx(2.569 * (20 / 84) ** 0.5, abs=1e-3)
    assert ranking.p_value == pytest.approx(friedmanchisquare(*np.array(rows).T).pvalue)
    assert np.array(ranking.groups()) * 14 == pytest.approx(
        np.array([[20, 29], [29, 41], [41, 50]])
    )
    assert ranking_of("abc", [[1, 1, 1]] * 2).p_value == 1


def test_data_that_no_method_takes_gets_a_dash_and_the_reason():
    report = run_experiment(Experiment((STRIPES,), (Arm("smdp"),)))
    assert "| stripes | – |" in markdown_text(report)
    assert "Not run on stripes: SMDP works on bags" in markdown_text(report)


def test_a_failure_stays_in_its_own_table_and_the_protocol_has_every_default_in_effect():
    bags = Source.of(load_sample("point_bags"))
    arms = (
        Arm("smdp", {"classifier": ["knn", "svm"], "repeats": 1}),
        Arm("kmeans", {"n_clusters": "classes"}),
    )
    report = run_experiment(Experiment((bags, BARE), arms, (0,)))
    assert [(table.score, table.data) for table in report.tables] == [
        ("Accuracy (%)", (bags.name,)),
        ("Silhouette", ("bare",)),
    ]
    (line,) = [line for line in protocol(report) if line.startswith("Method SMDP")]
    assert "C = 10" in line
    assert "set from the data" not in line


def test_the_lowest_is_best_where_lower_is_better():
    arms = (Arm("kmeans", {"n_clusters": [2, 4]}),)
    (table,) = run_experiment(Experiment((BARE,), arms, (0,), ("Davies–Bouldin",))).tables
    assert [cell.best for cell in sorted(table.cells.values(), key=lambda c: c.mean)] == [1, 0]


def test_cross_validation_gives_its_own_deviation_and_other_kinds_are_left_out():
    bags = load_sample("point_bags")
    arms = (Arm("smdp", {"repeats": 3}), Arm("kmeans", {"n_clusters": 2}))
    report = run_experiment(Experiment((Source.of(bags), STRIPES), arms, seeds=(4,)))
    validation = method_named("smdp").run(bags, repeats=3, seed=4).validation
    (cell,) = report.tables[0].cells.values()
    assert (cell.mean, cell.deviation) == pytest.approx((validation.mean, validation.std))
    assert not report.failed
    assert "folds = 10, repeats = 3" in markdown_text(report)


def test_the_protocol_owns_up_to_tuning_inside_the_folds():
    arms = (Arm("smdp", {"tune": True, "folds": 2, "repeats": 1}),)
    report = run_experiment(Experiment((Source.of(load_sample("point_bags")),), arms, (0,)))
    assert "each training fold's labels" in markdown_text(report)
    assert "did not choose" not in markdown_text(report)


def test_failures_are_reported_and_stop_nothing(monkeypatch):
    def named(key):
        broken = replace(method_named(key), compute=lambda *_: 1 / 0)
        return broken if key == "hdbscan" else method_named(key)

    monkeypatch.setattr(batches, "method_named", named)
    arms = (
        Arm("hdbscan"),
        Arm("kmeans", {"n_clusters": "classes"}),
        Arm("kmeans", {"n_clusters": [2, 3]}, "labels", "tuned"),
    )
    store = {}
    report = run_experiment(Experiment((STRIPES, BARE), arms, (0,)), store)
    text = markdown_text(report)
    assert "Failed: HDBSCAN on stripes. ZeroDivisionError" in text
    assert "needs data with true labels" in text
    assert "No setting can be chosen" in text
    assert report.tables[0].cells["stripes", "k-means ‡"].mean > 0
    assert not any(outcome.error for outcome in store.values())


def test_a_cancelled_experiment_resumes_from_its_file(tmp_path):
    class Stopped(Exception):
        pass

    def stop_halfway(task, fraction):
        if fraction >= 0.5:
            raise Stopped

    path = tmp_path / "finished.jsonl"
    experiment = Experiment((STRIPES,), (Arm("kmeans", {"n_clusters": 7}),), seeds=(0, 1, 2, 3))
    with watching(stop_halfway), pytest.raises(Stopped):
        run_experiment(experiment, FileStore(path))
    path.write_text(path.read_text()[:-9])
    assert len(FileStore(path)) == 1
    resumed = run_experiment(experiment, FileStore(path))
    assert csv_bytes(resumed) == csv_bytes(run_experiment(experiment))
    assert len(path.read_text().split("\n")) == 1 + 2 + 3


def test_changed_data_is_never_served_from_the_store():
    moved = POINTS.copy()
    moved[77, 1] += 1e-9
    relabelled = STRIPES.dataset.y.copy()
    relabelled[0] = (relabelled[0] + 1) % 3
    store = {}
    for change in ({}, {"name": "renamed"}, {"X": moved}, {"y": relabelled}):
        source = Source.of(replace(STRIPES.dataset, **change))
        run_experiment(Experiment((source,), (Arm("hdbscan"),)), store)
    assert len(store) == 3


@pytest.fixture(scope="module")
def awkward_report():
    sources = tuple(replace(STRIPES, name=name) for name in AWKWARD_NAMES)
    arms = tuple(Arm("hdbscan", name=name) for name in AWKWARD_NAMES)
    return run_experiment(Experiment(sources, arms))


def test_names_stay_text_in_markdown_and_csv(awkward_report):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown_text(awkward_report))
    parts = [part for token in tokens for part in token.children or ()]
    assert {part.type for part in parts} == {"text", "strong_open", "strong_close"}
    assert set(AWKWARD_NAMES[:4]) <= {part.content for part in parts}
    names = {row["data"] for row in rows_of(awkward_report)}
    assert set(AWKWARD_NAMES[:3]) <= names
    assert not any(name.startswith("=") for name in names)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_whatever_the_names_hold(awkward_report, tmp_path):
    everything = "".join(map(chr, range(0x2300)))
    sources = [replace(STRIPES, name=everything[i : i + 35]) for i in range(0, 0x2300, 35)]
    arms = tuple(Arm("hdbscan", name=f"[{i}]") for i in range(11))
    large = run_experiment(Experiment((*sources, replace(STRIPES, name="长" * 300)), arms))
    for report in (awkward_report, large):
        (tmp_path / "table.tex").write_text(latex_text(report), encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "table.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stdout[-800:]
    assert r"$\mathbf{" in latex_text(awkward_report)


def test_an_experiment_in_memory_and_its_toml_give_the_same_table(tmp_path):
    np.savetxt(tmp_path / "点.txt", POINTS)
    np.savetxt(tmp_path / "truth.txt", STRIPES.dataset.y, "%d")
    mine = load(tmp_path / "点.txt", labels=tmp_path / "truth.txt", scaling="minmax")
    arms = (
        Arm("kmeans", {"n_clusters": [None, np.int64(2), "classes"]}, "labels", 'say "hi"'),
        Arm("dp", {"centers": (3, 40, 99)}),
        Arm("lgc", {"given": ((0, "0"), (60, "1"))}),
    )
    experiment = Experiment((Source.of(mine), Source.of(load_sample("iris"))), arms, seeds=(5,))
    (tmp_path / "plan.toml").write_text(toml_text(experiment), encoding="utf-8")
    report = run_experiment(read_experiment(tmp_path / "plan.toml"))
    assert not report.failed
    assert markdown_text(report) == markdown_text(run_experiment(experiment))
    assert "Scaling: minmax" in markdown_text(report)
    assert "LGC § on Iris: It was shown the labels of 2 rows." in markdown_text(report)


DATA, METHOD = '[[data]]\nsample = "iris"\n', '[[method]]\nmethod = "kmeans"\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "at least one data set"),
        ("seeds = [", "not a TOML file"),
        ("colour = 1", "no entry 'colour'"),
        ("data = 3", r"\[\[data\]\] blocks"),
        ("seeds = [1, 1]\n" + DATA + METHOD, "given twice"),
        ("seeds = [-1]\n" + DATA + METHOD, "whole numbers"),
        ("seeds = 99999999999\n" + DATA + METHOD, "a count up to"),
        ('scores = ["F1"]\n' + DATA + METHOD, "no score 'F1'"),
        (DATA + METHOD + METHOD, "Two methods"),
        (DATA + METHOD + "n_clusters = [2, 0]", "number 1: n_clusters must be"),
        (DATA + METHOD + "n_clusters = []", "is empty"),
        (DATA + METHOD + 'colour = "auto"', "no setting 'colour'"),
        (DATA + METHOD + "random_state = 3", "Give seeds"),
        (DATA + METHOD + 'choose = "luck"', "choose must be"),
        ("seeds = 60000\n" + DATA + METHOD + "n_clusters = [2, 3]", "120,000 runs"),
        (DATA + "[[method]]\nmethod = 3", "text in quotes"),
        (DATA + 'file = "a.csv"\n' + METHOD, "either a file or a sample"),
        (DATA + 'path = "a.csv"\n' + METHOD, "no reading choice"),
        ('[[data]]\nfile = "absent.csv"\n' + METHOD, "Cannot open"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(tmp_path, text, cause):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_experiment(tmp_path / "plan.toml")


def test_the_figures_show_every_pair_and_keep_names_as_text():
    sources = (replace(STRIPES, name="a $b$ <c>\x01"), Source.of(load_sample("iris")))
    arms = tuple(Arm(key, {"n_clusters": 3}) for key in ("kmeans", "ward", "dp"))
    report = run_experiment(Experiment(sources, arms, (0,)))
    grid, ranks = (
        list(ElementTree.fromstring(draw(report, "svg")).itertext())
        for draw in (scatter_grid, critical_differences)
    )
    assert {"a $b$ <c>", "Iris", "Ward"} <= {text.strip() for text in grid}
    assert [text for text in grid if text.startswith("ARI")] == [
        f"ARI {cell.mean:.3f}" for cell in report.tables[0].cells.values()
    ]
    assert f"Ward ({report.tables[0].ranking.mean_ranks['Ward']:.2f})" in map(str.strip, ranks)


def test_all_the_tables_of_a_report_lie_the_same_way():
    arms = (Arm("ward", {"n_clusters": [2, 3]}),)
    report = run_experiment(Experiment((BARE, STRIPES), arms))
    assert [table.laid_out()[0][0] for table in report.tables] == ["Data", "Data"]
