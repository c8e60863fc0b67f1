"""Reading `{query: {document: number}}` (pytrec_eval, BEIR) and `{query: [documents]}`."""

from collections.abc import Mapping, Sequence
from typing import Any

from nlpeval.core.notices import InputError
from nlpeval.inputs.tables.cells import as_text, plain_name
from nlpeval.inputs.tables.roles import Role
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.ranking.reading.fields import DOCUMENT, GRADE, QUERY, RANK
from nlpeval.utils.wording import listed, quoted


def table_from_nested(name: str, value: object, number: Role, chosen: set[str]) -> Table | None:
    """Return a row for each query and document, or `None` if the value has another layout.

    Args:
        name: The name of the data, for messages.
        value: Python data, or a JSON file's value.
        number: The role of the documents' numbers: the grade or the score.
        chosen: The normalised names of the columns that the user chose.
    """
    if not isinstance(value, Mapping) or not _is_by_query(by_query := as_text(value), chosen):
        return None
    queries, documents, numbers, ranks = (list[Any]() for _ in range(4))
    for query, items in by_query.items():
        pairs = items.items() if isinstance(items, dict) else [_pair(i, number) for i in items]
        if not all(isinstance(document, str) for document, _ in pairs):
            raise InputError(f"{name}: the list of query {quoted(query)} must hold document ids.")
        queries += [query] * len(pairs)
        documents += (document for document, _ in pairs)
        numbers += (cell for _, cell in pairs)
        ranks += map(str, range(1, len(pairs) + 1)) if isinstance(items, list) else ()
    columns: dict[str, Sequence[Any]] = {QUERY.name: queries, DOCUMENT.name: documents}
    if any(numbers) or not ranks:
        columns[number.name] = numbers
    if ranks and number is not GRADE:
        columns[RANK.name] = ranks
    table = Table(name, columns, range(1, len(queries) + 1), "entry", "documents by query")
    if number is GRADE and (empty := [query for query, items in by_query.items() if not items]):
        statement = "queries with no judgements were left out."
        return table.noting("empty-judgements", statement, evidence=listed(empty))
    return table


def _is_by_query(value: Mapping[str, Any], chosen: set[str]) -> bool:
    """Return whether the dict's keys are query ids, rather than column names or a wrapper key."""
    cells, names = list(value.values()), list(value)[:100]
    if set(map(type, cells)) not in ({dict}, {list}):
        return False
    if DOCUMENT.among(names) or not chosen.isdisjoint(map(plain_name, names)):
        return False
    first = next(iter(cells[0]), None)
    return not (len(cells) == 1 and isinstance(first, dict) and QUERY.among(list(first)))


def _pair(item: object, number: Role) -> tuple[object, object]:
    """Return the document and its number from a list item: an id, a pair or a record."""
    if isinstance(item, dict):
        ids, numbers = DOCUMENT.among(list(item)) or ["id"], number.among(list(item))
        return item.get(ids[0]), item[numbers[0]] if numbers else ""
    return (item[0], item[1]) if isinstance(item, list) and len(item) == 2 else (item, "")
