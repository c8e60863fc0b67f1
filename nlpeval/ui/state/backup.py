"""The browser's tab keeps a copy of what was typed, so that it outlasts a reload."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from nlpeval.ui.scripts import component
from nlpeval.ui.state.exercise import Exercise, desk


def back_up(name: str, items: Sequence[object], restore: Callable[[list[Any]], None]) -> None:
    """Keep JSON values in the tab. A new session's `restore` is called with the earlier ones."""
    key = f"backup:{name}"
    session = st.session_state.setdefault("backup:session", secrets.token_hex(4))
    component("backup.js")(
        key=key,
        data={"name": name, "session": session, "items": items},
        on_earlier_change=lambda: restore(st.session_state.get(key, {}).get("earlier") or []),
    )


def back_up_exercises() -> None:
    """Keep the labs' typed exercises. Call after a page is drawn."""
    back_up("exercises", list(map(asdict, desk().typed)), _restore_exercises)


def _restore_exercises(earlier: list[Any]) -> None:
    desk().keep([*map(_exercise, earlier), *desk().typed])


def _exercise(fields: dict[str, Any]) -> Exercise:
    """JSON has no tuples."""
    read = Exercise(**fields)
    return replace(read, references=tuple(read.references), candidates=tuple(read.candidates))
