"""Navigation and start-up."""

import streamlit as st

from pages.parts.server import assets, startup


def main() -> None:
    from pages.parts.shell.frame import (
        frame,  # The server need not wait for this to start listening.
    )

    st.set_page_config("Peakscope", str(assets.WEB / "icon.svg"), "wide", 290)
    st.logo(str(assets.WEB / "logo.svg"), size="large", icon_image=str(assets.WEB / "icon.svg"))
    pages = {
        "data": st.Page("pages/data.py", title="Data"),
        "dp": st.Page("pages/density_peaks.py", title="Density peaks", default=True),
        "smmp": st.Page("pages/smmp.py", title="SMMP"),
        "spectral": st.Page("pages/spectral.py", title="Spectral"),
        "lgc": st.Page("pages/lgc.py", title="LGC"),
        "smdp": st.Page("pages/smdp.py", title="SMDP"),
        "compare": st.Page("pages/compare.py", title="Compare"),
        "lessons": st.Page("pages/lessons.py", title="Lessons"),
    }
    frame(pages, st.navigation(list(pages.values()), position="top"))


app = st.App(main, routes=assets.routes(), lifespan=startup.lifespan)
