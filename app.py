"""The dashboard, as Streamlit starts it."""

import streamlit as st
from starlette.middleware import Middleware

from nlpeval.ui import frame
from nlpeval.ui.state import owner

# With a callable, a deep link that is the server's first request still comes through the frame.
app = st.App(
    frame.run, middleware=[Middleware(owner.IdentityCookies)], lifespan=owner.announce_link
)
