"""JSON and JSON Lines, with numbers kept as the text that was written."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from nlpeval.core.wording import quoted
from nlpeval.formats.decode import Text
from nlpeval.inputs.files.source import check_shape

MAX_DEPTH = 50
_SPACE = re.compile(r"\s*")
_SURROGATES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


def looks_like_json(text: str) -> bool:
    return re.match(r'\s*(\{\s*"|\[\s*[\[{"\d-])', text) is not None


def read_json(text: Text) -> list[tuple[int, object]]:
    """Each top-level value with the line that it starts on."""
    source, content = text.source, text.content
    if re.search(r"\\u[dD]", content):  # Half a surrogate pair cannot be shown or saved.
        content = _SURROGATES.sub(lambda match: "\ufffd" if match[1] else match[0], content)
    values: list[tuple[int, object]] = []
    line, start, end = 1, 0, 0

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        fields = dict(pairs)
        if len(fields) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise source.error(f"the key {quoted(key)} stands twice. Keep one.", line)
        return fields

    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=without_repeats
    )
    too_deep = f"the JSON is nested over {MAX_DEPTH} levels deep. Flatten it."
    while (space := _SPACE.match(content, end)) and space.end() < len(content):
        line += content.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(content, start)
        except json.JSONDecodeError as error:
            raise source.error(
                f"this is not valid JSON ({error.msg.lower()}, column {error.colno}). Look there "
                "for a comment, a code fence, a stray comma or a missing quote.",
                error.lineno,
            ) from None
        except RecursionError:
            raise source.error(too_deep, line) from None
        values.append((line, value))
        check_shape(source.name, len(values))
        if isinstance(value, list):
            check_shape(source.name, len(value))
    if is_too_deep([value for _, value in values]):
        raise source.error(too_deep)
    return values


def is_too_deep(level: Sequence[object]) -> bool:
    for _ in range(MAX_DEPTH + 1):
        level = [
            child
            for value in level
            if isinstance(value, list | dict)
            for child in (value.values() if isinstance(value, dict) else value)
            if not isinstance(child, str)
        ]
    return bool(level)
