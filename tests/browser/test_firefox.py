"""The main gestures and downloads in Firefox, where it is installed."""

import pandas as pd
import pytest

from peakscope import DensityPeaks, load
from peakscope.data.samples import sample_path
from tests.browser.firefox import CONTROL, ENTER, PROGRAM, launched

GRAPH = "decision-graph"
COUNT = "[data-name=n_clusters] input[type={}]".format
PICTURE = "document.querySelector('[data-figure=scatter]').plot.raster.canvas.toDataURL()"


@pytest.mark.skipif(not PROGRAM, reason="Firefox is not installed")
def test_gestures_and_downloads(server, tmp_path):
    fitted = DensityPeaks().fit(load(sample_path("peaks")).X)
    with launched(tmp_path) as firefox:
        picture = firefox.open(server.url).read(PICTURE)
        firefox.drag(*(firefox.within(COUNT("range"), share) for share in (0.3, 0.5, 0.8)))
        assert firefox.read(PICTURE) != picture
        assert firefox.press(CONTROL + "z").title == "6 clusters"

        second, third = sorted(fitted.delta_, reverse=True)[1:3]
        between = firefox.at(GRAPH, 0.8 * fitted.rho_.max(), (second + third) / 2)
        corner = firefox.within(f"[data-figure={GRAPH}] .ps-overlay", 0.995, 0.01)
        assert firefox.drag(between, corner).title == "2 clusters"
        row = fitted.delta_.argsort()[-7]
        another = firefox.at(GRAPH, fitted.rho_[row], fitted.delta_[row])
        assert firefox.drag(another).title == "3 clusters"
        firefox.point(firefox.within("[data-figure=scatter]"))
        figure = firefox.download('[data-figure=scatter] [data-title="Save as PNG"]')
        assert figure.read_bytes().startswith(b"\x89PNG")

        file = sample_path("overlapping")
        firefox.upload(file).go_to("smmp")
        firefox.drag(firefox.within(COUNT("text"))).press(CONTROL + "a", "4", ENTER)
        assert firefox.reload().title == "4 clusters"
        saved = firefox.download("[data-key=download] .ps-download")
    table = pd.read_csv(saved)
    assert saved.name == "overlapping-smmp.csv"
    assert (len(table), table["cluster"].nunique()) == (len(load(file).X), 4)
