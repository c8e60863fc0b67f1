"""The browser's tab keeps a copy of what was typed in the labs, for the session after this one."""

import secrets
from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from nlpeval.ui.exercise import Exercise, desk
from nlpeval.ui.scripts import component

_KEY = "backup"


def back_up_exercises() -> None:
    """Call after a page is drawn."""
    session = st.session_state.setdefault(f"{_KEY}:session", secrets.token_hex(4))
    data = {"session": session, "exercises": list(map(asdict, desk().typed))}
    component("backup.js")(key=_KEY, data=data, on_earlier_change=_restore)


def _restore() -> None:
    earlier = st.session_state.get(_KEY, {}).get("earlier") or ()
    desk().keep([*map(_exercise, earlier), *desk().typed])


def _exercise(fields: dict[str, Any]) -> Exercise:
    """JSON has no tuples."""
    read = Exercise(**fields)
    return replace(read, references=tuple(read.references), candidates=tuple(read.candidates))
