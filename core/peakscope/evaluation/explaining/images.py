"""Rows of pixels as pictures: guessing their shape, and drawing them."""

import base64
import io
import re
from typing import NamedTuple

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.runtime.arrays import Floats
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

_SHORTEST_SIDE, _MOST_OBLONG = 6, 3
_EXAMINED_ROWS = 500
_LEAST_LIKENESS = 0.25  # The correlation of neighbouring pixels, both across and down.
_CHANNELS = 3


class ImageShape(NamedTuple):
    """How a row's values fill a picture.

    Attributes
    ----------
    colours : "grey"; "rgb" for three values a pixel; "planes" for all red, all green, all blue.
    by_columns : the values run down the columns, as MATLAB stores them, and not along the rows.
    """

    height: int
    width: int
    colours: str = "grey"
    by_columns: bool = False

    @property
    def text(self) -> str:
        words = [f"{self.height} × {self.width}"]
        if self.colours != "grey":
            words.append(self.colours)
        if self.by_columns:
            words.append("by columns")
        return ", ".join(words)

    def arranged(self, values: Floats) -> Floats:
        """(…, features) as (…, height, width, channels)."""
        lead = values.shape[:-1]
        sides = (self.width, self.height) if self.by_columns else (self.height, self.width)
        if self.colours == "planes":
            images = np.moveaxis(values.reshape(*lead, _CHANNELS, *sides), -3, -1)
        else:
            images = values.reshape(*lead, *sides, -1)
        return images.swapaxes(-3, -2) if self.by_columns else images


def possible_shapes(features: int) -> list[ImageShape]:
    shapes = []
    for colours, channels in (("grey", 1), ("rgb", _CHANNELS), ("planes", _CHANNELS)):
        pixels = features // channels if features % channels == 0 else 0
        for height in range(_SHORTEST_SIDE, pixels // _SHORTEST_SIDE + 1):
            width, rest = divmod(pixels, height)
            if not rest and max(height, width) <= _MOST_OBLONG * min(height, width):
                shapes += [ImageShape(height, width, colours, flag) for flag in (False, True)]
    return shapes


def shapes_for(dataset: Dataset) -> list[ImageShape]:
    """A bag is many rows, and a row of distances is no picture."""
    return possible_shapes(dataset.X.shape[1]) if dataset.kind == "points" else []


def shape_named(dataset: Dataset, text: str | None) -> ImageShape | None:
    """The shape with this `text`; the guessed one for None. Other text means no images."""
    if text is None:
        return guessed_shape(dataset)
    return next((shape for shape in shapes_for(dataset) if shape.text == text), None)


@stage
def guessed_shape(dataset: Dataset) -> ImageShape | None:
    """The shape in which neighbouring pixels are most alike, if the rows look like pictures."""
    shapes = [shape for shape in shapes_for(dataset) if not shape.by_columns]
    if dataset.content == "embedding" or not shapes:
        return None
    sample = dataset.X[sampled_rows(dataset.size, _EXAMINED_ROWS)]
    sample = sample - sample.mean(axis=0)
    likeness = {shape: _likeness(shape.arranged(sample)) for shape in shapes}
    best = max(shapes, key=likeness.__getitem__)
    if likeness[best] < _LEAST_LIKENESS:
        return None
    # MATLAB stores by columns. A picture does not show which way up it is, so the file decides.
    by_columns = bool(re.search(r"\.mat$", dataset.name, re.IGNORECASE))
    return ImageShape(best.width, best.height, best.colours, True) if by_columns else best


def _likeness(images: Floats) -> float:
    """0 unless pixels are more like those below them than those half a line away.

    In a spectrum or a time series, likeness only falls with the distance along the row.
    """

    def correlation(first: Floats, second: Floats) -> float:
        scale = np.sqrt(np.square(first).sum() * np.square(second).sum())
        return float((first * second).sum() / scale) if scale else 0.0

    half = images.shape[2] // 2
    down = correlation(images[:, 1:], images[:, :-1])
    across = correlation(images[:, :, 1:], images[:, :, :-1])
    apart = correlation(images[:, :, half:], images[:, :, :-half])
    return (down + across) / 2 if min(down, across) > max(apart, 0) + _LEAST_LIKENESS / 2 else 0.0


@stage
def _value_range(dataset: Dataset) -> tuple[float, float]:
    sample = dataset.X[sampled_rows(dataset.size, _EXAMINED_ROWS)]
    return float(sample.min()), float(sample.max())


def image_address(dataset: Dataset, shape: ImageShape, values: Floats) -> str:
    """One row of features, or their mean, as a PNG inside a `data:` address."""
    from PIL import Image

    low, high = _value_range(dataset)
    shares = np.clip((shape.arranged(values) - low) / (high - low or 1), 0, 1)
    pixels, content = np.round(255 * shares).astype(np.uint8), io.BytesIO()
    Image.fromarray(pixels[..., 0] if shape.colours == "grey" else pixels).save(content, "PNG")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
