import html
import json
import re
from urllib.parse import parse_qs

import pandas as pd
import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from nlpeval.store.home import home_folder, owner_token
from nlpeval.ui.frame import script
from nlpeval.ui.state.owner import owner_cookie

WIDGETS = (
    "selectbox",
    "text_input",
    "text_area",
    "number_input",
    "multiselect",
    "slider",
    "select_slider",
    "toggle",
    "segmented_control",
    "pills",
    "button",
    "file_uploader",
)


def unescaped(markdown):
    return re.sub(r"\\(.)|\u2060", r"\1", markdown)


def untagged(markup):
    return html.unescape(re.sub(r"<[^>]+>", " ", markup))


class Visit:
    """One page in Streamlit's own test runner. Any step that raises fails the test."""

    def __init__(self, path, **query):
        source = "from nlpeval.ui import frame\nframe.run()"
        self.folds = set()
        self.app = AppTest.from_string(source, default_timeout=180).run()
        self.go(path, **query)

    def go(self, path, **query):
        self.app.switch_page(str(script(path)))
        self.app.query_params.update(query)
        return self.run()

    def run(self):
        for key in self.folds:
            self.app.session_state[key] = True
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        return self

    def unfold(self):
        """The runner cannot click menus and folds, so from now on they are held open."""
        blocks = (*self.app.get("popover"), *self.app.get("expander"))
        new = {block.key for block in blocks if getattr(block, "key", None)} - self.folds
        self.folds |= new
        return self.run().unfold() if new else self

    def widgets(self, label):
        """Those with this label: first in the main area, then in the sidebar."""
        every = (
            widget
            for area in (self.app.main, self.app.sidebar)
            for kind in WIDGETS
            for widget in getattr(area, kind)
        )
        return [
            each
            for each in every
            if re.sub(r" \((optional|unless .*)\)", "", unescaped(each.label)) == label
        ]

    def widget(self, label, number=0):
        return (self.widgets(label) or self.unfold().widgets(label))[number]

    def set(self, label, value, number=0):
        self.widget(label, number).set_value(value)
        return self.run()

    def click(self, label, number=0):
        return self.set(label, True, number)

    def undo(self):
        """Click the sidebar's Undo, whatever it names."""
        [button] = (each for each in self.app.sidebar.button if each.label.startswith("Undo "))
        button.click()
        return self.run()

    def upload(self, label, name, content, number=0):
        self.widget(label, number).upload(name, content.encode())
        return self.run()

    def task(self, name):
        return self.set("Task", name) if self.widgets("Task") else self

    def view(self, title):
        """Open a tab of the workbench, or a part of the open one, by its title or its name."""
        is_part = any(title in part.options for part in self.widgets("Part"))
        return self.set("Part" if is_part else "View", title)

    def every_view(self):
        """Opens each tab and each of its parts in turn."""
        for title in self.widget("View").options:
            self.set("View", title)
            for part in [each for parts in self.widgets("Part") for each in parts.options] or [
                None
            ]:
                yield self.set("Part", part) if part else self

    @property
    def cards(self):
        """What the list of examples is given."""
        lists = (each.proto for each in self.app.get("bidi_component"))
        found = (json.loads(each.json) for each in lists if each.component_name == "nlpeval_cards")
        return next(found, {"html": ""})

    @property
    def address(self):
        """What a lab has the browser put in its address."""
        scripts = (each.proto for each in self.app.get("bidi_component"))
        [data] = (each.json for each in scripts if each.component_name == "nlpeval_address")
        return parse_qs(json.loads(data)["query"], keep_blank_values=True)

    @property
    def markup(self):
        bodies = (element.proto.body for element in self.app.get("html"))
        return " ".join(body for body in bodies if "<style>" not in body) + self.cards["html"]

    @property
    def text(self):
        return untagged(self.markup)

    @property
    def advice(self):
        """What the page says in its own voice, with its widgets' help."""
        said = re.findall(r'<p class="nl-(?:note|warning|lead|sentence)".*?</p>', self.markup)
        hints = (widget.proto.help for kind in WIDGETS for widget in getattr(self.app, kind))
        typed_settings = r"as in \S+"  # How a metric's setting is typed into the page.
        told = [untagged(" ".join(said)), *self.errors, *self.prompts, *map(unescaped, hints)]
        return re.sub(typed_settings, "", " ".join(told))

    @property
    def errors(self):
        return [unescaped(error.value) for error in self.app.error]

    @property
    def prompts(self):
        return [unescaped(prompt.value) for prompt in self.app.info]

    @property
    def warnings(self):
        return [untagged(each) for each in re.findall(r'role="alert">(.*?)</p>', self.markup)]

    @property
    def scores(self):
        """Each system's first score in the sidebar."""
        entries = re.findall(
            r'nl-system.*?<span dir="auto">(.*?)</span>.*?<b>(.*?)</b>', self.markup
        )
        return {html.unescape(name): score for name, score in entries}

    @property
    def colours(self):
        entries = re.findall(
            r'nl-system" style="--shade:(.*?)"><span dir="auto">(.*?)<', self.markup
        )
        return {html.unescape(name): colour for colour, name in entries}

    @property
    def command(self):
        return self.unfold().app.sidebar.code[0].value

    def table(self, column):
        """The sortable table that has this column."""
        return next(table.value for table in self.app.dataframe if column in table.value.columns)

    def figures(self, column):
        """The section's table that has this column, as text."""
        for table in re.findall(r"<table>.*?</table>", self.unfold().markup, re.DOTALL):
            head, *rows = (
                [untagged(cell) for cell in re.findall(r"<t[hd] [^>]*>(.*?)</t[hd]>", row)]
                for row in re.findall(r"<tr>.*?</tr>", table, re.DOTALL)
            )
            if column in head:
                return pd.DataFrame(rows, columns=head)
        raise LookupError(column)


@pytest.fixture
def become(monkeypatch):
    """Give the browser a visitor's cookie, by one hexadecimal digit, or by default the owner's."""

    def set_cookies(visitor=None):
        def cookies(_context):
            if visitor:
                return {"nlpeval_owner": visitor * 32}
            return {owner_cookie(): owner_token(home_folder())}

        monkeypatch.setattr(type(st.context), "cookies", property(cookies))

    return set_cookies


@pytest.fixture
def visit(monkeypatch, tmp_path, become):
    become()
    monkeypatch.setenv("NLPEVAL_CACHE", str(tmp_path))
    # Each new runner would read every installed package's metadata, for components we do not use.
    monkeypatch.setattr(
        BidiComponentManager, "discover_and_register_components", lambda *_, **__: None
    )
    return Visit
