"""Slices in the field's words."""

from nlpeval.core.evaluation import Examples
from nlpeval.core.view import Selection, spelled
from nlpeval.core.wording import plural


def described(examples: Examples, conditions: Selection) -> str:
    """The rows that meet one or two conditions, as a plural noun phrase in lower case."""
    return f"{plural(examples.unit)} where {spelled(conditions)}"
