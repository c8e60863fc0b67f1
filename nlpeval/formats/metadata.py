"""A file of more columns for the rows: WMT's `.docs`, a value a line, or any table."""

from collections.abc import Sequence
from dataclasses import replace

from nlpeval.core.files import Data, File
from nlpeval.formats.columns import Role
from nlpeval.formats.load import JSON_SUFFIXES, TABLE_SUFFIXES, VALUE, as_source, read_table
from nlpeval.formats.systems import stem
from nlpeval.formats.table import Table

DOCUMENT = Role("document", r"(orig_|source_|src_)?doc(ument)?_?(ids?|idx|no|name)")
_USUAL_NAMES = Role("metadata", f"{DOCUMENT.usual} domain genre")
_WMT_COLUMNS = ("domain", "document")
_SAYS_NOTHING = {"", ".txt", *TABLE_SUFFIXES}  # Of what the file holds, unlike `en-de.domain`.
_UNNAMED = "metadata"


def read_metadata(data: Data, id_role: Role, ids: Sequence[str]) -> Table:
    """Every column gets a name. `ids` tell a map by id from a map of columns."""
    source = as_source(data)
    suffix = source.suffix if source else ".json"
    roles = [id_role] if suffix in JSON_SUFFIXES else [id_role, _USUAL_NAMES]
    table = read_table(data, roles, name=_UNNAMED, any_names=suffix in TABLE_SUFFIXES)
    if _holds_a_column_in_each_row(table, ids):
        return _transposed(table)
    if suffix == ".docs" and not table.has_header and len(table.columns) <= len(_WMT_COLUMNS):
        names = _WMT_COLUMNS[-len(table.columns) :]
        return replace(_renamed(table, names), format="WMT's documents")
    name = _what_it_holds(source) if source else _UNNAMED
    if table.has_header:
        is_a_map = list(table.columns) == ["id", VALUE]
        return _renamed(table, ["id", name]) if is_a_map else table
    if len(table.columns) == 1:
        return _renamed(table, [name])
    return _renamed(table, [f"{name} {number}" for number in table.columns])


def _what_it_holds(file: File) -> str:
    """
    >>> [_what_it_holds(File(name, b"")) for name in ("dev/speaker.txt", "en-de.domain")]
    ['speaker', 'domain']
    """
    is_telling = file.suffix not in _SAYS_NOTHING and file.suffix[1:].isalpha()
    name = file.suffix[1:] if is_telling else stem(file.path)
    return _UNNAMED if name.isdecimal() else name  # A pipe is /dev/fd/63.


def _renamed(table: Table, names: Sequence[str]) -> Table:
    return replace(table, columns=dict(zip(names, table.columns.values(), strict=True)))


def _holds_a_column_in_each_row(table: Table, ids: Sequence[str]) -> bool:
    """With no known name, `{"speaker": [...]}` and pandas' `{"speaker": {"0": ...}}` read so."""
    if "id" not in table.columns or not set(ids).isdisjoint(table.keys("id")):
        return False
    others = table.others(["id"])
    if list(others) == [VALUE]:
        return all(isinstance(cell, list) for cell in others[VALUE])
    return len(others) > 1 and (all(map(str.isdecimal, others)) or others.keys() <= set(ids))


def _transposed(table: Table) -> Table:
    names, by_label = table.texts("id"), table.others(["id"])
    if VALUE in by_label:
        columns = dict(zip(names, by_label[VALUE], strict=True))
        if len({len(cells) for cells in columns.values()}) > 1:
            raise table.error("its lists have unequal lengths. Give each one entry an example.")
    else:
        cells = zip(*by_label.values(), strict=True)
        columns = {"id": list(by_label), **dict(zip(names, cells, strict=True))}
    size = len(next(iter(columns.values())))
    return replace(table, columns=columns, lines=range(1, size + 1))
