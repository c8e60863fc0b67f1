import html
import re

import pytest
from streamlit.testing.v1 import AppTest

from nlpeval.ui import page


class Visit:
    """One page in Streamlit's own test runner. Any step that raises fails the test."""

    def __init__(self, path, **query):
        self.app = AppTest.from_string("from app import main\nmain()", default_timeout=180).run()
        self.app.switch_page(str(page.script(path)))
        self.app.query_params.update(query)
        self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        return self

    def widget(self, label):
        kinds = (
            "selectbox",
            "text_input",
            "text_area",
            "multiselect",
            "slider",
            "select_slider",
            "toggle",
            "segmented_control",
            "button",
        )
        return next(own for kind in kinds for own in getattr(self.app, kind) if own.label == label)

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.run()

    def tab(self, name):
        """The runner cannot click a tab, but the page restores the one that it remembers."""
        state = self.app.session_state
        key = next(
            key for key in state if key.endswith(":open") and key.removesuffix(":open") in state
        )
        state[key.removesuffix(":open")] = name
        return self.run()

    @property
    def tabs(self):
        return [tab.label for tab in self.app.tabs]

    @property
    def text(self):
        bodies = (own.proto.body for own in self.app.get("html") if "<style>" not in own.proto.body)
        return html.unescape(re.sub(r"<[^>]+>", " ", " ".join(bodies)))

    @property
    def errors(self):
        return [re.sub(r"\\(.)|\u2060", r"\1", own.value) for own in self.app.error]

    def table(self, column):
        return next(own.value for own in self.app.dataframe if column in own.value.columns)


@pytest.fixture
def visit(monkeypatch, tmp_path):
    monkeypatch.setenv("NLPEVAL_CACHE", str(tmp_path))
    return Visit
