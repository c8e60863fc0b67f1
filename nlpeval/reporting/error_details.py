"""Where the selected type of error occurs, for a page's list of examples and for the terminal."""

import pandas as pd

from nlpeval.analysis.errors.hotspots import hotspots
from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.view import selection_text
from nlpeval.reporting.sections import Section, ViewLink
from nlpeval.utils.wording import quoted

_COLUMNS = ["name", "slice", "rate (%)", "elsewhere (%)", "p"]
_LABEL = "{}: {:.1f}%, against {:.1f}% elsewhere"
_NOWHERE = "This error is not significantly more common in any slice."


def hotspot_sections(focus: Focus[Evaluation]) -> list[Section]:
    """Return a section on the slices where the selected type of error is unusually common.

    The list is empty if no type of error is selected. Conditions that the user added before
    selecting the error limit which rows are searched.
    """
    if (selected := focus.selected_error()) is None:
        return []
    evaluation = focus.rows_before(selected.condition, focus.view.selection)
    found = hotspots(evaluation, selected.system, selected.metric, selected.error)
    rows = [(h.name, selection_text(h.selection), rate, h.comparable, h.p) for h, rate in found]
    section = Section(
        title=f"Where {selected.system.name} has {quoted(selected.error.name)}",
        answer="This error is significantly more common in:" if found else _NOWHERE,
        table=pd.DataFrame(rows, columns=_COLUMNS),
        links=[
            ViewLink(h.selection, _LABEL.format(h.name, rate, h.comparable or 0))
            for h, rate in found
        ],
    )
    return [section]
