"""The dashboard's entry point, for `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from nlpeval.ui import frame
from nlpeval.ui.state import owner

# Passing a function makes every page run inside the frame, even as the server's first request.
app = st.App(
    frame.run, middleware=[Middleware(owner.IdentityCookies)], lifespan=owner.announce_link
)
