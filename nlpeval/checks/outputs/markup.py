"""Detect outputs that contain markup, such as tags, special tokens or subword marks."""

import re
from collections.abc import Sequence

import numpy as np

from nlpeval.checks.outputs.habits import unless_habit
from nlpeval.inputs.cleaning.markup import without_residue
from nlpeval.utils.arrays import Mask

# A quick first test: all markup has one of these characters, and few outputs do.
_HINT = re.compile(r"[<\[\\@#Ġ▁Ã€\x80-\xbf]")
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_NEVER_STRIPPED = [
    re.compile(r"</?[a-zA-Z][\w-]*(?: [\w-]+=[^<>]*| ?/)?>"),
    re.compile(r"\[UNK\]"),
    re.compile(r"\\n|\\u[0-9a-f]{4}"),
]


def leftover_markup(outputs: Sequence[str], given: Sequence[str]) -> Mask:
    """Flag the outputs that have a kind of markup that their inputs and references (`given`) lack.

    Markdown is not flagged, and neither is anything inside a Markdown code span or code block.

    >>> leftover_markup(["fer@@ ry", "<b>ferry</b>", "**Use** `<b>`"], ["", "<b>Fähre</b>", ""])
    array([ True, False, False])
    """
    rows = [row for row, output in enumerate(outputs) if _HINT.search(output)]
    flags = np.zeros(len(outputs), bool)
    if rows:
        in_outputs = _kinds([_CODE.sub(" ", outputs[row]) for row in rows])
        flags[rows] = (in_outputs & ~_kinds([given[row] for row in rows])).any(axis=0)
    return unless_habit(flags)


def _kinds(texts: Sequence[str]) -> Mask:
    """Return which texts have each kind of markup, as kinds × texts."""
    stripped, _ = without_residue(texts, least_share=0)
    return np.array(
        [
            [text != bare for text, bare in zip(texts, stripped, strict=True)],
            *([bool(pattern.search(text)) for text in texts] for pattern in _NEVER_STRIPPED),
        ]
    )
