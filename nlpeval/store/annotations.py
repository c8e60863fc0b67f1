"""Reading and writing an analysis's tags and notes, within a transaction."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from nlpeval.core.annotations import MAX_TAG, Annotation, Annotations
from nlpeval.core.notices import InputError
from nlpeval.inputs.tables.cells import as_text


class Tag(NamedTuple):
    """One tag on one system's output. Without a system, it is on the example itself."""

    example: str
    name: str
    system: str = ""


class TagEdit(NamedTuple):
    """The tags that one action adds and removes."""

    added: Sequence[Tag] = ()
    removed: Sequence[Tag] = ()


def read(connection: Connection, analysis_id: str) -> Annotations:
    """Return all annotations, with tags in the order in which they were added."""
    tags: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    sql = "SELECT example, tag, system FROM tags WHERE analysis = ? ORDER BY rowid"
    for example, name, system in connection.execute(sql, [analysis_id]):
        tags[example][system] = (*tags[example].get(system, ()), name)
    sql = "SELECT example, note FROM notes WHERE analysis = ?"
    notes = dict(connection.execute(sql, [analysis_id]))
    return {
        example: Annotation(tags[example].pop("", ()), notes.get(example, ""), tags[example])
        for example in {**tags, **notes}
    }


def insert(connection: Connection, analysis_id: str, annotations: Annotations) -> None:
    """Add all tags and notes of a new analysis."""
    for example, annotation in annotations.items():
        for system, names in [("", annotation.example_tags), *annotation.system_tags.items()]:
            added = [Tag(example, name, system) for name in names]
            edit_tags(connection, analysis_id, TagEdit(added))
        set_note(connection, analysis_id, example, annotation.note, None)


def edit_tags(connection: Connection, analysis_id: str, edit: TagEdit) -> TagEdit:
    """Add and remove tags, and return the part of the edit that changed something."""

    def changed(sql: str, tags: Sequence[Tag]) -> list[Tag]:
        rows = map(_normalised, tags)
        return [tag for tag in rows if connection.execute(sql, [analysis_id, *tag]).rowcount]

    if not all(0 < len(_normalised(tag).name) <= MAX_TAG for tag in edit.added):
        raise InputError(f"A tag must have 1 to {MAX_TAG} characters. Use a note for more.")
    delete = "DELETE FROM tags WHERE analysis = ? AND example = ? AND tag = ? AND system = ?"
    return TagEdit(
        removed=changed(delete, edit.removed),
        added=changed("INSERT OR IGNORE INTO tags VALUES (?, ?, ?, ?)", edit.added),
    )


def _normalised(tag: Tag) -> Tag:
    return Tag(as_text(tag.example), " ".join(as_text(tag.name).split()), as_text(tag.system))


def rename_system(connection: Connection, analysis_id: str, old: str, new: str) -> None:
    """Move a system's tags to its new name.

    The new name may still have tags from a system that was removed. Those are moved to the old
    name. Because the two sets of tags are swapped, they never mix, and Undo can swap them back.
    """
    old, new, spare = as_text(old), as_text(new), secrets.token_hex()
    sql = "UPDATE tags SET system = ? WHERE analysis = ? AND system = ?"
    for source, target in ((new, spare), (old, new), (spare, old)):
        connection.execute(sql, [target, analysis_id, source])


def set_note(
    connection: Connection, analysis_id: str, example: str, note: str, seen: Sequence[str] | None
) -> None:
    """Replace or remove a note.

    `seen` lists the versions of the note that this user has seen. If it is given, any text that
    someone else has written since is kept above the new note.
    """
    key, where = [analysis_id, as_text(example)], "WHERE analysis = ? AND example = ?"
    row = connection.execute(f"SELECT note FROM notes {where}", key).fetchone()
    if row and seen is not None:
        note = "\n\n".join(filter(None, [_written_by_others(row[0], seen), note]))
    connection.execute(f"DELETE FROM notes {where}", key)
    if note.strip():
        connection.execute("INSERT INTO notes VALUES (?, ?, ?)", [*key, as_text(note)])


def _written_by_others(stored: str, seen: Sequence[str]) -> str:
    """Return the part of a stored note that is not one of the versions that the user has seen.

    >>> _written_by_others("mine", ["mine"]), _written_by_others("theirs\\n\\nmine", ["mine"])
    ('', 'theirs')
    """
    if stored in seen:
        return ""
    return min((stored.removesuffix(f"\n\n{text}") for text in seen), key=len, default=stored)
