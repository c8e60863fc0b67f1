"""The peer for `benchmarks.pages`: one widget and one Plotly chart."""

import plotly.graph_objects as go
import streamlit as st

size = st.segmented_control("Bars", [3, 5], default=3, required=True)
st.plotly_chart(go.Figure(go.Bar(y=list(range(1, size + 1)))))
