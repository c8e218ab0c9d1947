"""The settings that decide how a bag is classified."""

from typing import NamedTuple

from peakscope.methods.parameters import Settings


class Recipe(NamedTuple):
    """Hashable, so that stages can take it. The classifier's unused setting is 0."""

    scaling: str
    distance: str
    kernel: str
    r: float
    u: float
    classifier: str
    k: int = 0
    C: float = 0.0

    @classmethod
    def of(cls, settings: Settings) -> "Recipe":
        unused = "C" if settings["classifier"] == "knn" else "k"
        return cls(**{name: settings[name] for name in cls._fields if name != unused})

    def settings(self) -> Settings:
        return {name: value for name, value in self._asdict().items() if value != 0}
