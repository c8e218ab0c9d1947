"""The plain way to a live scatter: a slider that only recolours `px.scatter`."""

import numpy as np
import plotly.express as px
import streamlit as st


@st.cache_resource
def points(size):
    return np.random.default_rng(0).normal(size=(2, size))


x, y = points(int(st.query_params["size"]))
count = st.slider("Clusters", 2, 30, 6)
st.plotly_chart(px.scatter(x=x, y=y, color=(np.arange(len(x)) % count).astype(str)))
