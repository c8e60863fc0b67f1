"""Reading JSON and JSON Lines. Numbers are kept as the text that was written."""

import json
import re
from collections import Counter

from nlpeval.inputs.files.decode import DecodedText
from nlpeval.inputs.files.source import check_shape
from nlpeval.inputs.tables.cells import MAX_DEPTH
from nlpeval.utils.wording import quoted

_NEXT_VALUE = re.compile(r"\S")


def looks_like_json(text: str) -> bool:
    """Return whether the text starts like a JSON object or array."""
    return re.match(r'\s*(\{\s*"|\[\s*[\[{"\d-])', text) is not None


def read_json(text: DecodedText) -> dict[int, object]:
    """Return each top-level value, by the line on which it starts."""
    source, content = text.source, text.content
    check_shape(source.name, content.count("\n") - content.count("\n ") - content.count("\n\t"))
    values: dict[int, object] = {}
    line, start, end = 1, 0, 0

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        fields = dict(pairs)
        if len(fields) < len(pairs):
            [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
            raise source.error(f"the key {quoted(name)} occurs twice. Keep one.", line)
        return fields

    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=without_repeats
    )
    while found := _NEXT_VALUE.search(content, end):
        line += max(content.count("\n", start, found.start()), bool(values))
        start = found.start()
        try:
            values[line], end = decoder.raw_decode(content, start)
        except json.JSONDecodeError as error:
            raise source.error(
                f"this is not valid JSON ({error.msg.lower()}, column {error.colno}). Look there "
                "for a comment, a code fence, a stray comma or a missing quote.",
                error.lineno,
            ) from None
        except RecursionError:
            problem = f"the JSON is nested over {MAX_DEPTH} levels deep. Flatten it."
            raise source.error(problem, line) from None
    return values
