"""One immutable record of all that the user has chosen. What is shown or saved derives from it.

A change is a step for Undo if the record then compares unequal. So fields that only say where the
user is looking have `compare=False`, and arrays sit in records that compare by identity.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from peakscope.data.dataset import Dataset
from peakscope.data.formats.parsing import ParsedFile
from peakscope.data.reading import Reading
from peakscope.data.samples import SAMPLES
from peakscope.evaluation.edits import Edits
from peakscope.evaluation.scene import Scene
from peakscope.evaluation.scores import Score
from peakscope.methods.contract import Method
from peakscope.methods.parameters import Settings
from peakscope.runtime.arrays import Floats, Ints

# The keys of the data that the Data page's tabs make, by tab; and of a lesson's copy of a sample.
MADE_ON_TAB = {"shapes": "shape", "paint": "painted"}
LESSON_DATA = "lesson"
_PAGE_DEFAULTS = {"space": "auto"}


def page_defaults(method: Method[Any]) -> dict[str, Any]:
    """The settings on which a page opens where the library has another default."""
    return {name: value for name, value in _PAGE_DEFAULTS.items() if method.takes(name)}


def chosen_settings(method: Method[Any], settings: Settings) -> dict[str, Any]:
    """Of settings as the library takes them, the checked ones that a page would not open on."""
    defaults = method.check(page_defaults(method))
    return {name: v for name, v in method.check(settings).items() if v != defaults[name]}


@dataclass(frozen=True, eq=False)
class Pin:
    labels: Ints
    score: Score | None
    peeked: bool


@dataclass(frozen=True, eq=False)
class Selection:
    """`query` is what was searched for, if a search found these rows."""

    rows: Ints
    query: str = ""


@dataclass(frozen=True, eq=False)
class Stroke:
    points: Floats
    group: int


@dataclass(frozen=True)
class MethodChoices:
    """
    Attributes
    ----------
    settings : only those that the user chose.
    picked_under : the settings under which rows were last picked, once a slider has moved since.
    by_true_labels : the values that were read off a score against the true labels.
    as_segments : the result was opened as a split of data that has no natural groups.
    edits : the names, merges and moves made by hand.
    scene : the one that was opened. Its labels are shown while the settings are its own.
    """

    settings: Settings = field(default_factory=dict)
    picked_under: Settings | None = None
    by_true_labels: Settings = field(default_factory=dict)
    pin: Pin | None = None
    as_segments: bool = False
    edits: Edits = field(default_factory=Edits)
    scene: Scene | None = None

    def complete(self, method: Method[Any]) -> dict[str, Any]:
        """Every setting, as `method.run` takes them."""
        return method.check({**page_defaults(method), **self.settings})

    @property
    def peeked(self) -> list[str]:
        """The settings that still have a value picked from a score against the true labels."""
        return [name for name, v in self.by_true_labels.items() if self.settings.get(name) == v]


@dataclass(frozen=True)
class Tab:
    """The tab that is open on a method's page, and the place within it."""

    view: str = "explore"
    step: int = 0
    playing: bool = False
    heat_pair: str = ""


@dataclass(frozen=True)
class Display:
    """How one data set is drawn, on every page. `image_shape` is as a scene holds it."""

    colour: str = "cluster"
    show: str = "auto"
    columns: tuple[int, int] = (0, 1)
    selected: Selection | None = None
    image_shape: str | None = None
    typed_classes: tuple[str, ...] = ()
    compared_count: int | None = None
    compared_columns: tuple[str, ...] = ()
    inspected: int | None = field(default=None, compare=False)
    brush: str | None = field(default=None, compare=False)
    # The method last opened, for a page that shows several.
    variant: str = field(default="", compare=False)

    @property
    def selected_rows(self) -> Ints | None:
        return None if self.selected is None else self.selected.rows


@dataclass(frozen=True, eq=False)
class Within:
    """A selection that was gone into: `rows` of the data `key`, picked on the page of `method`.

    `dataset` is that data as it was read then.
    """

    key: str
    dataset: Dataset
    method: str
    rows: Ints
    name: str


@dataclass(frozen=True)
class ColumnView:
    """Which columns the Data page lists, and the one that colours its picture."""

    search: str = ""
    only: str = "all"
    page: int = 0
    colour: str | None = None


@dataclass(frozen=True, eq=False)
class SecondFile:
    """New rows or bags, and the choices for their own layout."""

    source: ParsedFile
    reading: Reading


@dataclass(frozen=True)
class OpenData:
    """One data set in the picker. Its reading choices are `dataset.reading`.

    `link` is how an address names it. `content` is the file of data that was made in the app.
    """

    key: str
    title: str
    dataset: Dataset
    link: Mapping[str, str]
    source: ParsedFile | None = field(default=None, compare=False)
    labels: ParsedFile | None = field(default=None, compare=False)
    content: bytes | None = field(default=None, compare=False)
    second_file: SecondFile | None = None
    methods: Mapping[str, MethodChoices] = field(default_factory=dict)
    display: Display = Display()
    tabs: Mapping[str, Tab] = field(default_factory=dict, compare=False)
    column_view: ColumnView = field(default=ColumnView(), compare=False)
    within: Within | None = None

    def choices_for(self, method: str) -> MethodChoices:
        return self.methods.get(method, MethodChoices())

    def tab_for(self, method: str) -> Tab:
        return self.tabs.get(method, Tab())

    def with_method(self, method: str, **fields: Any) -> "OpenData":
        methods = {**self.methods, method: replace(self.choices_for(method), **fields)}
        untouched = MethodChoices()
        return replace(self, methods={key: its for key, its in methods.items() if its != untouched})

    def with_tab(self, method: str, **fields: Any) -> "OpenData":
        return replace(self, tabs={**self.tabs, method: replace(self.tab_for(method), **fields)})

    def with_display(self, **fields: Any) -> "OpenData":
        return replace(self, display=replace(self.display, **fields))

    @property
    def sample(self) -> str | None:
        return None if self.within else self.link.get("sample")

    @property
    def is_upload(self) -> bool:
        return self.key.startswith("upload")


@dataclass(frozen=True)
class ExperimentForm:
    """Until `data` is chosen, it is the data in use and a few samples."""

    data: tuple[str, ...] | None = None
    methods: tuple[str, ...] = ("dp", "smmp", "spectral", "kmeans")
    grids: Mapping[str, str] = field(default_factory=dict)
    choose: str = "each"
    seeds: int = 5
    told_count: bool = False
    space: str = "features"


class OpenLesson(NamedTuple):
    key: str
    scene: int
    data_before: str


@dataclass(frozen=True)
class Choices:
    """`page` is the page that was open, to which Undo returns to show what it undid.

    `caption` is the user's own, for the link. `welcome`: the first screen's line is still wanted.
    """

    data: Mapping[str, OpenData] = field(default_factory=dict)
    current: str = ""
    strokes: tuple[Stroke, ...] = ()
    spray_width: float = 0.25
    experiment: ExperimentForm = field(default_factory=ExperimentForm)
    lesson: OpenLesson | None = None
    presenting: bool = False
    caption: str = ""
    welcome: bool = True
    page: str = field(default="", compare=False)
    data_tab: str = field(default="read", compare=False)
    compare_tab: str = field(default="methods", compare=False)
    paint_group: int = field(default=0, compare=False)

    @property
    def entry(self) -> OpenData:
        return self.data[self.current]

    def titles(self) -> dict[str, str]:
        """Of all the data that can be picked: the user's own, then the samples."""
        titles: dict[str, str] = {}
        for key, entry in self.data.items():
            if key not in SAMPLES:
                namesakes = [
                    other.key for other in self.data.values() if other.title == entry.title
                ]
                number = namesakes.index(key) + 1
                titles[key] = entry.title if number == 1 else f"{entry.title} ({number})"
        return titles | {key: sample.title for key, sample in SAMPLES.items()}

    def with_data(self, entry: OpenData) -> "Choices":
        return self._holding({**self.data, entry.key: entry})

    def without_data(self, key: str) -> "Choices":
        return self._holding({other: its for other, its in self.data.items() if other != key})

    def _holding(self, data: Mapping[str, OpenData]) -> "Choices":
        """Selections go when the data that they came from is closed or read anew."""

        def stands(entry: OpenData) -> bool:
            if entry.within is None:
                return True
            outer = data.get(entry.within.key)
            return outer is not None and outer.dataset is entry.within.dataset and stands(outer)

        kept = {key: entry for key, entry in data.items() if stands(entry)}
        if self.current in data.keys() - kept.keys():
            return replace(self, data=kept, current=self.path_to(self.entry)[0].key)
        return replace(self, data=kept)

    def path_to(self, entry: OpenData) -> list[OpenData]:
        """From the whole data down to `entry`, through the selections that it lies in."""
        return [*self.path_to(self.data[entry.within.key]), entry] if entry.within else [entry]

    def using(self, entry: OpenData) -> "Choices":
        """With `entry` in use, and on show on the Data page."""
        tab = self.data_tab if MADE_ON_TAB.get(self.data_tab) == entry.key else "read"
        return replace(self.with_data(entry), current=entry.key, data_tab=tab)
