"""Whose cases these are. A shared server tells browsers apart by a cookie, which no link holds."""

import re
import secrets

import streamlit as st

from nlpeval.ui.scripts import component
from nlpeval.ui.work import is_own_machine

_COOKIE, _OWNER, _COMPONENT = "nlpeval_owner", "owner", "owner:cookie"
_ID = re.compile(r"[0-9a-f]{32}")


def owner() -> str:
    """On one's own machine, all visitors are one person."""
    if is_own_machine():
        return ""
    if _OWNER not in st.session_state:
        st.session_state[_OWNER] = secrets.token_hex(16)
        _adopt(st.context.cookies.get(_COOKIE))
    return str(st.session_state[_OWNER])


def remember_owner() -> None:
    """Call on a page that stores things under `owner`."""
    if not is_own_machine():
        with st.container(key="unseen-owner"):
            component("owner.js")(
                key=_COMPONENT,
                data={"cookie": _COOKIE, "id": owner()},
                on_known_change=lambda: _adopt(st.session_state.get(_COMPONENT, {}).get("known")),
            )


def _adopt(known: object) -> None:
    if isinstance(known, str) and _ID.fullmatch(known):
        st.session_state[_OWNER] = known
