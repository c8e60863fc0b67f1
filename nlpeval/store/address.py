"""A view as the query of a page's address. Links are kept, so these keys never change.

>>> view = View(metric="f1", selection=(Condition("answerable", Relation.EQUALS, "no"),))
>>> view_to_query(view)
{'metric': ['f1'], 'where': ['answerable = no']}
>>> view_from_query(_) == view
True
"""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from nlpeval.core.view import Condition, Relation, Selection, View

KEYS = (
    "metric",
    "system",
    "baseline",
    "tab",
    "choice",
    "where",
    "picked",
    "order",
    "page",
    "colour",
)


def view_to_query(view: View) -> dict[str, list[str]]:
    def optional(name: str | None) -> list[str]:
        return [] if name is None else [name]

    def spelled(test: Condition) -> str:
        return _joined([test.feature, test.relation, test.value, *optional(test.system)])

    query = {
        "metric": optional(view.metric),
        "system": optional(view.system),
        "baseline": optional(view.baseline),
        "tab": list(view.tabs),
        "choice": [_joined(pair) for pair in view.choices.items()],
        "where": list(map(spelled, view.selection)),
        "picked": list(map(spelled, view.picked)),
        "order": optional(view.order),
        "page": [] if view.page == 1 else [str(view.page)],
        "colour": list(view.colours),
    }
    return {key: values for key, values in query.items() if values}


def view_from_query(query: Mapping[str, Sequence[str]]) -> View:
    """Whatever cannot be understood has its default, and other keys are passed over."""

    def every(key: str) -> Sequence[str]:
        values = query.get(key, ())
        return [values] if isinstance(values, str) else values

    def last(key: str) -> str | None:
        return next(reversed(every(key)), None)

    def conditions(key: str) -> Selection:
        return tuple(
            Condition(words[0], Relation(words[1]), *words[2:])
            for words in map(_split, every(key))
            if len(words) in (3, 4) and words[1] in list(Relation)
        )

    page = last("page") or ""
    return View(
        metric=last("metric"),
        system=last("system"),
        baseline=last("baseline"),
        tabs=tuple(every("tab")),
        choices={words[0]: words[1] for words in map(_split, every("choice")) if len(words) == 2},
        selection=conditions("where"),
        picked=conditions("picked"),
        order=last("order"),
        page=int(page) if re.fullmatch(r"[1-9][0-9]{0,8}", page) else 1,
        colours=tuple(every("colour")),
    )


def _joined(words: Sequence[str]) -> str:
    """With spaces between them, and CSV's quotes around any that needs them."""
    line = io.StringIO()
    csv.writer(line, delimiter=" ").writerow(words)
    return line.getvalue().removesuffix("\r\n")


def _split(line: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=" ", strict=True), [])
    except csv.Error:
        return []
