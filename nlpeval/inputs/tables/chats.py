"""Reading a chat, or an agent's transcript, as turns of plain text."""

import json
from typing import Any, NamedTuple

from nlpeval.inputs.tables.cells import unpacked

_SPEAKERS = {"human": "user", "gpt": "assistant", "bot": "assistant", "model": "assistant"}


class Turn(NamedTuple):
    """One message, and who sent it: "system", "user", "assistant" or "tool"."""

    speaker: str
    text: str


def turns_in(cell: object) -> list[Turn]:
    """Return the turns of a list of messages, or none if the cell holds anything else.

    >>> turns_in([{"role": "assistant", "tool_calls": [{"function": "add", "arguments": "1, 2"}]}])
    [Turn(speaker='assistant', text='add(1, 2)')]
    """
    messages = unpacked(cell)
    if not isinstance(messages, list) or not all(map(_is_message, messages)):
        return []
    speakers = (str(each.get("role") or each.get("from")).lower() for each in messages)
    return [
        Turn(_SPEAKERS.get(speaker, speaker), _text(each))
        for speaker, each in zip(speakers, messages, strict=True)
    ]


def _is_message(item: object) -> bool:
    return isinstance(item, dict) and ("role" in item or {"from", "value"} <= item.keys())


def _text(message: dict[str, Any]) -> str:
    """Return a message's text, followed by the tools that it calls."""
    content = message.get("content") or message.get("value") or message.get("prompt") or []
    parts = (*_items(content), *_items(message.get("tool_calls") or []))
    return "\n".join(filter(None, map(_part_text, parts)))


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _part_text(part: object) -> str:
    """Return the text of one part of a message, or its type if it has none, as in "[image]"."""
    if not isinstance(part, dict):
        return str(part)
    call = part["function"] if isinstance(part.get("function"), dict) else part
    if name := call.get("name") or call.get("function"):
        arguments = call.get("arguments") or call.get("input") or ""
        shown = (
            arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        )
        return f"{name}({shown})"
    return str(part.get("text", "")) or _text(part) or f"[{part.get('type', 'no text')}]"
