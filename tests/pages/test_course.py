from urllib.parse import parse_qsl

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import adjusted_rand_score

from docs.make_lesson_pictures import page_of, picture_of
from pages.parts.server.assets import LESSON_PICTURES
from pages.parts.shell.course.syllabus import LESSONS
from peakscope.data.samples import load_sample
from peakscope.evaluation.scores import headline
from peakscope.evaluation.suggest.verdict import verdict
from peakscope.methods.registry import method_named
from peakscope.runtime.stages import remembering
from tests.browser.caller import Caller

BY_KEY = {lesson.key: lesson for lesson in LESSONS}
ANSWER = -1


def opened(key, scene=0):
    lesson = BY_KEY[key]
    return page_of(lesson, scene % len(lesson.scenes))


def link(caller):
    return dict(parse_qsl(caller.parts["answer"]["address"]))


def is_solved(caller):
    return caller.controls("text", "task")["task"]["look"] == "solved"


def caption(caller, panel="lesson"):
    return caller.controls("text", panel)["caption"]["value"]


def use_control(caller, name, text):
    """Only as the mouse could: a control that is on show, and a value that it offers."""
    parts = ("settings", "toolbar")
    ((part, control),) = [
        (p, c) for p in parts for c in caller.parts[p]["items"] if c["name"] == name
    ]
    if control["type"] == "slider" and text == "auto":
        assert control["optional"]
        value = None
    elif control["type"] == "slider":
        value = min(control["steps"], key=lambda step: abs(step - float(text)))
    elif control["type"] == "toggle":
        value = text == "true"
    else:
        assert text in dict(control["options"])
        value = text
    caller.set(name, value, part)


def test_each_task_opens_unsolved_and_is_solved_with_the_controls_on_show(server):
    """In the presenter view, which shows the fewest."""
    with Caller(server.url, "lessons?present=1") as caller:
        assert list(caller.controls("card", "course")) == list(BY_KEY)
        caller.set(LESSONS[0].key, True, "course")
        for lesson in LESSONS:
            assert caption(caller) == lesson.caption
            assert not is_solved(caller), lesson.key
            for name, text in parse_qsl(lesson.task.answer):
                use_control(caller, name, text)
            assert is_solved(caller), lesson.key
            assert "curves" not in caller.parts
            caller.set("next", True, "lesson")
        assert link(caller.set("back", True, "lesson"))["lesson"] == LESSONS[-2].key


@pytest.mark.parametrize("key", BY_KEY)
def test_only_the_answer_solves_a_task_and_the_card_shows_todays_results(key):
    lesson = BY_KEY[key]
    with remembering():
        pages = [opened(key, scene) for scene in range(len(lesson.scenes))]
        solved = [lesson.sets_task_on(page) and lesson.task.goal(page) for page in pages]
        assert solved == [False] * len(lesson.examples) + [True]
        shipped = Image.open(LESSON_PICTURES / f"lesson-{key}.png").convert("RGBA")
        if pages[0].dataset.X.shape[1] == 2:  # Other maps turn and flip with the processor.
            gaps = np.asarray(picture_of(lesson).convert("RGBA"), float) - np.asarray(shipped)
            opaque = np.asarray(shipped)[..., 3] > 200
            assert np.abs(gaps[opaque]).mean() < 12, "Run python -m docs.make_lesson_pictures"


@pytest.mark.parametrize(
    ("key", "scene", "ceiling", "counts"),
    [
        ("kmeans-fails", 0, 0.3, [2]),
        ("kmeans-fails", 1, 0.1, [3]),
        ("dbscan", 0, 0.1, range(30, 200)),
        ("dbscan", 1, 0.1, [1]),
        ("dbscan-fails", 0, 0.8, range(2, 6)),
        ("decision-graph", 0, 0.9, [10]),
        ("rings", 0, 0.3, range(10, 200)),
        ("rings", 1, 0.1, [3]),
        ("width", 0, 0.1, [3]),
        ("width", 1, 0.5, [3]),
        ("spread", 0, 0.85, [2]),
        ("cosine", 0, 0.6, [4]),
        ("bags", 0, 60, [2]),
        ("digits", 0, 0.2, range(1, 5)),
    ],
)
def test_examples_fail_as_their_captions_say(key, scene, ceiling, counts):
    with remembering():
        page = opened(key, scene)
        assert headline(page.dataset, page.result).value < ceiling
        assert page.result.labels.max() + 1 in counts


@pytest.mark.parametrize(
    ("sample", "method", "name", "settings"),
    [("overlapping", "dbscan", "eps", {}), ("crossing", "spectral", "k", {"n_clusters": 2})],
)
def test_no_place_on_the_slider_mends_what_a_caption_calls_hopeless(sample, method, name, settings):
    data, method = load_sample(sample), method_named(method)
    with remembering():
        for step in method.number(name).steps(data, method.check(settings), 15):
            assert headline(data, method.run(data, **settings, **{name: step})).value < 0.4


def test_the_other_claims_of_the_captions():
    with remembering():
        cores = opened("halo", ANSWER)
        kept, truth, labels = ~cores.result.halo, cores.dataset.classes, cores.result.labels
        assert adjusted_rand_score(truth[kept], labels[kept]) > adjusted_rand_score(truth, labels)
        assert kept.mean() < 0.5
        assert opened("dbscan-fails", ANSWER).result.labels.min() < 0
        assert (opened("eigenvalues").result.eigenvalues < 1e-6).sum() == 3
        assert opened("digits").dataset.X.shape == (1500, 64)
        noise = opened("noise")
        assert noise.result.labels.max() + 1 == 6
        assert verdict(noise.dataset, noise.result.labels).evidence == "none"
        shop = opened("customers", ANSWER)
        assert not any("churned" in name for name in shop.dataset.feature_names)
        columns = dict(zip(shop.dataset.table.names, shop.dataset.table.columns, strict=True))

        def ranked(values):
            return np.argsort(
                np.bincount(shop.result.labels, values) / np.bincount(shop.result.labels)
            )

        leavers = ranked(columns["churned"].coded[0])[-1]
        assert ranked(columns["orders_a_year"].numbers)[0] == leavers
        assert ranked(columns["discount_share"].numbers)[-1] == leavers


def test_a_link_keeps_the_lesson_the_view_and_a_caption_of_ones_own(server):
    words = "**Why** <b>three</b>? 50% & [more](x) ε"
    with Caller(server.url, "?lesson=dbscan") as caller:
        assert caption(caller) == BY_KEY["dbscan"].caption
        caller.set("caption", f" {words}\n", "lecture").set("presenter", True, "lecture")
        assert is_solved(caller.move("eps", 0.45, until="task"))
        with Caller(server.url, f"dbscan?{caller.wait().parts['answer']['address']}") as other:
            assert (caption(other), is_solved(other)) == (words, True)
            assert link(other) == link(caller)
            assert link(other)["present"] == "1"
        places = []
        for key in ("forward", "forward", "forward", "back"):
            now = link(caller.set("presenter", key, "lecture"))
            places.append((now["lesson"], now["example"], "caption" in now))
        assert places == [
            ("dbscan", "1", True),
            ("dbscan", "2", True),
            ("dbscan-fails", "0", False),
            ("dbscan", "2", False),
        ]
    with Caller(server.url, f"?sample=moons&lesson=gone&caption={'x' * 999}") as caller:
        assert "not in the course" in caller.problem
        assert caption(caller, "caption") == "x" * 300
        assert link(caller.set("close", True, "caption")) == {"sample": "moons"}


def test_the_first_screen_explains_itself(server):
    with Caller(server.url) as caller:
        assert "Clusters slider" in caller.controls("text", "welcome")["what"]["value"]
        assert caller.controls("text")["use-when"]["value"].startswith("Use it")
        names = [item["name"] for item in caller.parts["scores"]["items"]]
        assert names == ["lead-ARI", "lead-Silhouette", "more-scores"]
        assert dict(caller.controls("select")["kernel"]["options"])["knn"] == "Nearest neighbours"
        assert link(caller.set("start", True, "welcome"))["lesson"] == LESSONS[0].key
