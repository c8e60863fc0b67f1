"""The dashboard, as Streamlit starts it."""

import streamlit as st

from nlpeval.ui import frame

# With a callable, a deep link that is the server's first request still comes through the frame.
app = st.App(frame.run)
