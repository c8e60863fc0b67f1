"""Converting a view to and from the query of a page's URL. The keys must never change.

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


def view_to_query(view: View) -> dict[str, list[str]]:
    """Return the query parameters for a view, without those that have their default."""
    return {key: values for key, values in _all_parameters(view).items() if values}


def _all_parameters(view: View) -> dict[str, list[str]]:
    def optional(name: str | None) -> list[str]:
        return [] if name is None else [name]

    def text_of(condition: Condition) -> str:
        words = [condition.feature, condition.relation, condition.value]
        return _join(words + optional(condition.system))

    return {
        "metric": optional(view.metric),
        "system": optional(view.system),
        "baseline": optional(view.baseline),
        "tab": list(view.tabs),
        "choice": [_join(pair) for pair in view.choices.items()],
        "where": list(map(text_of, view.selection)),
        "picked": list(map(text_of, view.picked)),
        "order": optional(view.order),
        "page": [] if view.page == 1 else [str(view.page)],
        "colour": list(view.colours),
    }


KEYS = tuple(_all_parameters(View()))


def view_from_query(query: Mapping[str, Sequence[str]]) -> View:
    """Return the view in a query. Malformed values and unknown keys are ignored."""

    def last(key: str) -> str | None:
        return next(reversed(query.get(key, ())), None)

    def conditions(key: str) -> Selection:
        return tuple(
            Condition(words[0], Relation(words[1]), *words[2:])
            for words in map(_split, query.get(key, ()))
            if len(words) in (3, 4) and words[1] in list(Relation)
        )

    page, choices = last("page") or "", map(_split, query.get("choice", ()))
    return View(
        metric=last("metric"),
        system=last("system"),
        baseline=last("baseline"),
        tabs=tuple(query.get("tab", ())),
        choices={words[0]: words[1] for words in choices if len(words) == 2},
        selection=conditions("where"),
        picked=conditions("picked"),
        order=last("order"),
        page=int(page) if re.fullmatch(r"[1-9][0-9]{0,8}", page) else 1,
        colours=tuple(query.get("colour", ())),
    )


def _join(words: Sequence[str]) -> str:
    """Join words with spaces, quoting them as CSV does."""
    line = io.StringIO()
    csv.writer(line, delimiter=" ").writerow(words)
    return line.getvalue().removesuffix("\r\n")


def _split(line: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=" ", strict=True), [])
    except csv.Error:
        return []
