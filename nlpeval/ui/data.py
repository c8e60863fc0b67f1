"""Choosing a page's data: a sample, the user's files, or a public set. No path is ever typed."""

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from nlpeval.core.bundle import bundled
from nlpeval.core.memo import Memo
from nlpeval.core.notices import InputError
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import listed
from nlpeval.formats.columns import Role, parse_chosen
from nlpeval.formats.source import Source
from nlpeval.reporting import marks
from nlpeval.store import downloads
from nlpeval.store import opened as launch
from nlpeval.ui import page

T = TypeVar("T")
UPLOAD, PASTE, PUBLIC, OPENED = "Your files", "Paste", "Public data", "Command line"
# Work on the server's own files is shared by all visitors; on a visitor's files, by nobody.
_shared = Memo(48)
_OWN_RESULTS = 8


@dataclass(frozen=True)
class Slot:
    """One of a command's file arguments."""

    name: str
    label: str
    help: str
    several: bool = False
    required: bool = True


@dataclass(frozen=True)
class Sample:
    description: str
    files: Mapping[str, Sequence[str]]  # Under `data/`, by slot.
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Given:
    """The chosen data, and the settings that came with it."""

    place: str  # The page and the origin.
    files: Mapping[str, Sequence[Source]]
    settings: Mapping[str, Any] = field(default_factory=dict)
    columns: ColumnChoices = field(default_factory=dict)

    def one(self, slot: str) -> Source:
        return self.files[slot][0]

    def optional(self, slot: str) -> Source | None:
        return next(iter(self.files.get(slot, ())), None)

    def several(self, slot: str) -> list[Source] | None:
        return list(self.files.get(slot, ())) or None

    def setting(self, name: str, default: Any = None) -> Any:
        return default if self.settings.get(name) is None else self.settings[name]

    def key(self, name: str) -> str:
        """A widget's key. Other files have other systems and features, so get other widgets."""
        parts = {slot: [own.fingerprint for own in files] for slot, files in self.files.items()}
        digest = hashlib.sha256(repr((parts, self.columns)).encode()).hexdigest()
        return f"{self.place}:{digest[:24]}:{name}"

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once for this data and key, and show progress meanwhile."""
        whole = (self.key(""), key)
        on_server = all(
            isinstance(own.content, Path) for files in self.files.values() for own in files
        )
        store: Memo = (
            _shared if on_server else st.session_state.setdefault("results", Memo(_OWN_RESULTS))
        )
        with page.working("Scoring"):
            return store(whole, lambda: Memo(1))(whole, compute)  # One key's work blocks no other.


def choose(
    command: str,
    slots: Sequence[Slot],
    samples: Mapping[str, Sample],
    roles: Sequence[Role] = (),
    *,
    task: str | None = None,
    paste: bool = False,
    beside: Any = None,
) -> Given:
    """Draw the chooser, in the toolbar `beside` if given. Without data, the page stops here."""
    place = f"{command}:{task}"
    opened = launch.opened(command)
    opened = opened if opened.get("task") == task else {}
    public = [
        s
        for s in downloads.catalogue().values()
        if s.command == command and s.settings.get("task") == task
    ]
    origins = [
        *[OPENED] * bool(opened),
        *samples,
        *[PASTE] * paste,
        UPLOAD,
        *[PUBLIC] * bool(public),
    ]
    with beside or page.toolbar():
        origin = page.choice("Data", origins, f"{place}:origin")
    if origin in samples:
        page.note(samples[origin].description)
        paths = {
            slot: [bundled("data", name) for name in names]
            for slot, names in samples[origin].files.items()
        }
        return Given(f"{place}:{origin}", _sources(paths), samples[origin].settings)
    if origin == OPENED:
        named = {slot.name: opened.get(slot.name) or [] for slot in slots}
        files = {
            n: [Source.from_path(p) for p in ([own] if isinstance(own, str) else own)]
            for n, own in named.items()
        }
        page.note(listed((own.path.name for slot in files.values() for own in slot), 8))
        return Given(f"{place}:{origin}", files, opened, parse_chosen(opened.get("columns")))
    given = _public(place, public) if origin == PUBLIC else Given(f"{place}:{origin}", {})
    if origin == PASTE:
        given = replace(given, files=_pasted(place))
    elif origin == UPLOAD or any(
        slot.required and not given.files.get(slot.name) for slot in slots
    ):
        wanted = [slot for slot in slots if not given.files.get(slot.name)]
        given = replace(
            given,
            files={**given.files, **_uploads(given.place, wanted)},
            columns=_columns(place, roles),
        )
    if missing := [
        slot.label.lower() for slot in slots if slot.required and not given.files.get(slot.name)
    ]:
        st.info(f"Add the {listed(missing)} to see the analysis.")
        st.stop()
    return given


def _sources(paths: Mapping[str, Sequence[Path]]) -> dict[str, list[Source]]:
    """Named by folder and file: a visitor has no business with the server's paths."""
    return {
        slot: [Source(f"{p.parent.name}/{p.name}", p) for p in own] for slot, own in paths.items()
    }


def _uploads(place: str, slots: Sequence[Slot]) -> dict[str, list[Source]]:
    grid = st.grid(len(slots), min_column_width=260)
    files = {}
    for slot in slots:
        with grid.container():
            files[slot.name] = _upload(f"{place}:{slot.name}", slot)
    return files


def _upload(key: str, slot: Slot) -> list[Source]:
    """Streamlit forgets an upload when its page is left, so the files are kept beside it."""
    state, earlier_key, current_key = st.session_state, f"{key}:earlier", f"{key}:current"
    known: dict[str, Source] = state.get(current_key, {})
    if key not in state:
        state[earlier_key] = [*state.get(earlier_key, []), *known.values()]
    label = slot.label + " (optional)" * (not slot.required)
    chosen: Any = st.file_uploader(
        label, accept_multiple_files=slot.several, key=key, help=slot.help
    )
    uploads = chosen if slot.several else [chosen] * (chosen is not None)
    state[current_key] = {
        u.file_id: known.get(u.file_id) or Source(u.name, u.getvalue()) for u in uploads
    }
    names = {upload.name for upload in uploads}
    earlier = state[earlier_key] = [
        s for s in state[earlier_key] if s.name not in names and (slot.several or not names)
    ]
    if earlier:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.note(f"Kept: {listed(own.name for own in earlier)}")
            st.button("Remove", f"{key}:remove", type="tertiary", on_click=earlier.clear)
    return [*earlier, *state[current_key].values()]


def _pasted(place: str) -> dict[str, list[Source]]:
    """Candidates and references, a segment a line. A filled reference box brings another."""
    left, right = st.columns(2)
    hint = "One segment a line"
    text = left.text_area(
        "Candidates", key=f"{place}:candidates", height=170, placeholder=hint, **page.KEPT
    )
    references: list[Source] = []
    number = 1
    while True:
        label = "References" if number == 1 else f"References {number} (optional)"
        own = right.text_area(
            label,
            key=f"{place}:references:{number}",
            height=170 if number == 1 else 68,
            placeholder=hint,
            **page.KEPT,
        )
        if own.strip():
            references.append(Source.from_text(label.removesuffix(" (optional)"), own + "\n"))
        elif not st.session_state.get(f"{place}:references:{number + 1}"):
            break
        number += 1
    ready = text.strip() and references
    return {
        "candidates": [Source.from_text("Candidates", text + "\n")] if ready else [],
        "references": references,
    }


def _columns(place: str, roles: Sequence[Role]) -> ColumnChoices:
    if not roles:
        return {}
    chosen = {}
    with st.expander("Choose columns", type="compact"):
        page.note(
            "Columns are found by their usual names. Type a name only where that fails; several "
            "are separated by commas."
        )
        grid = st.grid(4, min_column_width=160)
        for name in dict.fromkeys(role.name for role in roles):
            if typed := grid.text_input(name, key=f"{place}:column:{name}", **page.KEPT).strip():
                chosen[name] = [part.strip() for part in typed.split(",")]
    if chosen:
        page.note(
            "Chosen columns: "
            + "; ".join(f"{role} = {listed(own)}" for role, own in chosen.items())
        )
    return chosen


def _public(place: str, sets: Sequence[downloads.PublicSet]) -> Given:
    titles = {own.title: own for own in sets}
    wanted = titles[page.pick("Public set", list(titles), f"{place}:public", width=460)]
    if not wanted.ready:
        facts = {
            "Size": wanted.size,
            "Terms": wanted.terms,
            "Credit": wanted.credit,
        }
        st.html(marks.rows(facts.items()))
        if st.button("Download", type="primary", icon=":material/download:"):
            bar, shown = st.progress(0.0, "Downloading"), set[int]()

            def advance(done: int, total: int) -> None:
                if (percent := 100 * done // total) not in shown:
                    shown.add(percent)
                    bar.progress(percent, "Downloading")

            try:
                downloads.fetch(wanted, advance)
            except InputError as error:
                bar.error("The download failed.")
                st.code(str(error), language=None, wrap_lines=True)  # Its addresses can be copied.
            else:
                st.rerun()
        st.stop()
    page.note(f"Credit: {wanted.credit} Terms: {wanted.terms}")
    return Given(f"{place}:{wanted.name}", _sources(wanted.paths()), wanted.settings)
