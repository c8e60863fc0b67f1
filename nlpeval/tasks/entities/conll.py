"""Reading CoNLL files: a token on each line, its tag last, and a blank line after each sentence."""

import re
from collections.abc import Sequence
from statistics import mode

from nlpeval.inputs.files.decode import DecodedText
from nlpeval.inputs.tables.kinds import most
from nlpeval.inputs.tables.table import SAMPLE_ROWS, Table
from nlpeval.tasks.entities.spans import TAG

_DOCUMENT_START = "-DOCSTART-"
_ENDS_IN_TAG = re.compile(r"(^|[ ,;|])(O|[BIES](-[^\s,;|\"'\]]+)?)$")


def read_conll(text: DecodedText) -> Table | None:
    """Return a row for each sentence, or `None` if the text is not in this format."""
    lines = _numbered_lines(text)
    tokens = [line for line in lines.values() if line and _DOCUMENT_START not in line][:SAMPLE_ROWS]
    if not tokens or not (first := _ENDS_IN_TAG.search(tokens[0])):
        return None
    separator = first[1] or " "
    width = mode(line.count(separator) + 1 for line in tokens)
    if most(lambda line: separator in line and all(map(TAG.fullmatch, line.split())), tokens):
        return None  # Each line holds the tags of a whole sentence.
    sentences: dict[int, list[list[str]]] = {}  # By the number of their first line.
    documents, document, start = [], 0, 0
    for number, line in lines.items():
        if not line or _DOCUMENT_START in line:
            document, start = document + bool(line), 0
            continue
        fields = line.rsplit(separator, width - 1)
        if len(fields) < width:
            problem = f"it has fewer than the {width} columns of the other lines. Is a tag missing?"
            raise text.source.error(problem, number)
        if not start:
            start = number
            documents.append(str(document))
        sentences.setdefault(start, []).append([field.strip() for field in fields])
    columns = [[[row[at] for row in rows] for rows in sentences.values()] for at in range(width)]
    named = dict(zip(_column_names(columns), columns, strict=True))
    table = Table(text.source.name, named, list(sentences), "sentence at line", "CoNLL")
    return table.with_columns({"doc_id": documents}) if document else table


def refuse_conll(text: DecodedText) -> None:
    """Raise an error if a file of class labels holds sentences with entity tags."""
    start = text.content[:20_000]
    if re.search(r"\sO\n\n\S", start) and re.search(r"\s[BI]-\S+\n", start):
        problem = "this is a CoNLL file of entity tags. Score it with the task “entities”."
        raise text.source.error(problem)


def _numbered_lines(text: DecodedText) -> dict[int, str]:
    """Return the lines that are not comments, with one space for each run of spaces and tabs."""
    lines = (re.sub(r"[ \t]+", " ", line).rstrip(" ,;|") for line in text.lines())
    return {
        number: line
        for number, line in enumerate(lines, 1)
        if not line.startswith("# ") or _ENDS_IN_TAG.search(line)
    }


def _column_names(columns: Sequence[list[list[str]]]) -> list[str]:
    """Name the columns. In conlleval's layout, the last two are the gold and the predicted tags.

    CoNLL-2003 has chunk tags before its entity tags, but those two columns share no type.
    """
    names = ["tokens", *map(str, range(2, len(columns) + 1))]
    if len(columns) > 2:
        before, last = ({tag for tags in column for tag in tags} for column in columns[-2:])
        types = {tag[2:] for tag in last - {"O"}}
        shares_type = not types or any(tag[2:] in types for tag in before - {"O"})
        if shares_type and most(TAG.fullmatch, list(before)):
            return [*names[:-2], "tags", "prediction"]
    return [*names[:-1], "tags"]
