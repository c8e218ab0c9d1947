"""Drawing for print with matplotlib: black on white, and users' text kept as text."""

import io
import threading
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from peakscope.evaluation.drawing.palette import CLUSTERS, MUTED
from peakscope.runtime.arrays import Floats, Ints

FORMATS = ("pdf", "svg", "png")
MOST_VECTOR_DOTS = 20_000  # More would make a file that editors and TeX choke on.
_CHINESE_FONTS = (
    "Microsoft YaHei",
    "PingFang SC",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Arial Unicode MS",
    "SimHei",
    "WenQuanYi Zen Hei",
)
_INK_PER_SQUARE_INCH, _SMALLEST_DOT, _LARGEST_DOT = 450, 0.3, 18  # In square points.

_drawing = threading.Lock()  # matplotlib's settings belong to the process.


def printed(
    draw: Callable[[Figure], None], inches: tuple[float, float], format: str, dpi: int = 300
) -> bytes:
    """The file of what `draw` puts on an empty figure."""
    installed = set(font_manager.get_font_names())
    style: Any = {
        "font.family": ["DejaVu Sans", *(name for name in _CHINESE_FONTS if name in installed)],
        "font.size": 9,
        "text.parse_math": False,  # A column may be called "$ per $".
        "svg.fonttype": "none",
        "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with _drawing, mpl.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure, content = Figure(figsize=inches, layout="constrained"), io.BytesIO()
        draw(figure)
        figure.savefig(content, format=format, dpi=dpi, bbox_inches="tight")
    return content.getvalue()


def printable(text: str) -> str:
    """A control character would break an SVG."""
    return "".join(sign if sign.isprintable() else " " for sign in text)


def draw_clusters(
    axes: Any, at: Floats, labels: Ints, slots: Ints, square_inches: float, as_image: bool
) -> None:
    """A bare scatter: cluster c has the palette's colour `slots[c]`, and noise is grey."""
    colours = to_rgba_array([*(CLUSTERS[slot % len(CLUSTERS)] for slot in slots), MUTED])[labels]
    size = np.clip(_INK_PER_SQUARE_INCH * square_inches / len(at), _SMALLEST_DOT, _LARGEST_DOT)
    axes.scatter(at[:, 0], at[:, 1], s=size, c=colours, linewidths=0, rasterized=as_image)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="0.85")
