"""Reading the log of `fairseq-generate`, or lines that were taken from it with grep."""

import re
from dataclasses import replace

from nlpeval.inputs.files.decode import DecodedText
from nlpeval.inputs.files.records import table_from_records
from nlpeval.inputs.tables.table import Table

# S is the source and T the reference. H is an output after its score, and D the same, detokenised.
_LINE = re.compile(r"([ST])-(\d+)\t(.*)|([HD])-(\d+)\t(?:-?(?:[\d.e-]+|inf|nan)(?:\t|$))?(.*)")
_ROLES = {"S": "source", "T": "reference", "H": "candidate", "D": "candidate"}


def read_fairseq(text: DecodedText) -> Table | None:
    """Return a row for each segment. If a segment has an n-best list, keep its first output."""
    if not re.search(r"(?m)^[STHD]-\d+\t", text.content[:100_000]):
        return None
    rows: dict[str, dict[str, str]] = {}
    previous, unused = None, "H" if re.search(r"(?m)^D-\d+\t", text.content) else ""
    for line, content in enumerate(text.lines(), 1):
        if not (match := _LINE.fullmatch(content)):
            continue
        letter, number, body = match.groups()[:3] if match[1] else match.groups()[3:]
        row, role = rows.setdefault(number, {"id": number}), _ROLES[letter]
        if role in row and (role != "candidate" or number != previous):
            problem = f"segment {number} occurs twice, as if two logs were joined. Give one log."
            raise text.source.error(problem, line)
        if letter != unused:
            row.setdefault(role, body)
        previous = number
    table = table_from_records(text.source.name, list(rows.values()))
    return replace(table, format="fairseq's log")
