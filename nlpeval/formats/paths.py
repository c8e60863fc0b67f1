"""Fields inside nested cells, named by a path such as `translation.de` or `choices.0.text`."""

from collections.abc import Iterator

_ITEMS_SHOWN = 3  # Of a list of records. A path may name any other.


def field_at(value: object, path: str) -> object | None:
    """
    >>> field_at({"choices": [{"text": "a"}]}, "choices.0.text"), field_at({"en": "a"}, "de")
    ('a', None)
    """
    for step in path.split("."):
        if isinstance(value, list) and step.isdecimal() and len(step) < 10:
            value = value[int(step)] if int(step) < len(value) else None
        elif isinstance(value, dict):
            value = value.get(step)
        else:
            return None
    return value


def fields_in(value: object, path: str) -> Iterator[tuple[str, object]]:
    """The innermost fields with their paths. A list of plain values is one field.

    >>> dict(fields_in([{"text": "a", "tags": ["b", "c"]}], "choices"))
    {'choices.0.text': 'a', 'choices.0.tags': ['b', 'c']}
    """
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from fields_in(inner, f"{path}.{name}")
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for place, inner in enumerate(value[:_ITEMS_SHOWN]):
            yield from fields_in(inner, f"{path}.{place}")
    else:
        yield path, value
