"""Removing the markup that a decoder or a file format left in the texts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from nlpeval.inputs.tables.cells import are_texts
from nlpeval.inputs.tables.table import Table
from nlpeval.utils.wording import listed

# Markup is removed if this share of rows has it. Rarer markup is the model's error, and is scored.
_LEAST_SHARE = 0.05
_THINKING = "think|thinking|thought|reasoning"
_REASONING_START = re.compile(rf"<(?:{_THINKING})>|\[THINK\]|<\|channel\|>analysis")
_REASONING_END = re.compile(rf"</(?:{_THINKING})>|\[/THINK\]|<\|channel\|>final<\|message\|>")
_SENTENCE_MARK = re.compile(r"(?: ?(?:<[qn]>|\[X_SEP\]|</?t>) ?)+")
_SPECIAL_TOKEN = re.compile(
    r"(?:<\|im_start\|>|<start_of_turn>|<\|start_header_id\|>)(?:system|user|assistant|model)\b"
    r"|</?s>|<(?:pad|eos|bos|sep|cls|mask|extra_id_\d+|(?:start|end)_of_\w+)>"
    r"|<[|｜][\w▁]+[|｜]>|\[(?:CLS|SEP|PAD|MASK|/?INST)\]"
)
# Where Windows-1252 differs from Latin-1: the code point of each letter, and its byte.
_BYTE_OF_1252 = {ord(bytes([b]).decode("cp1252", "ignore") or chr(b)): b for b in range(0x80, 0xA0)}


@dataclass(frozen=True)
class Residue:
    """One kind of markup."""

    name: str
    hints: Sequence[str]  # Every text that has it has one of these, which is quick to check.
    remove: Callable[[str], str]


def _without_reasoning(text: str) -> str:
    """Remove a reasoning block, even if its opening or its closing tag is missing."""
    return _REASONING_START.split(_REASONING_END.split(text)[-1])[0]


def _without_special_tokens(text: str) -> str:
    return " ".join(filter(None, map(str.strip, _SPECIAL_TOKEN.split(text))))


@cache
def _byte_of_letter() -> dict[str, int]:
    """Return the byte that each character of byte-level BPE stands for."""
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = [byte for byte in range(0x100) if byte not in printable]
    moved = {chr(0x100 + place): byte for place, byte in enumerate(others)}
    return {chr(byte): byte for byte in printable} | moved


def _from_byte_pieces(text: str) -> str:
    """Join byte-level BPE tokens into text.

    >>> _from_byte_pieces("Die Ġalte ĠF Ã¤ hre"), _from_byte_pieces("Ġanni huwa tifel")
    ('Die alte Fähre', 'Ġanni huwa tifel')
    """
    if not re.search(r"[a-z]Ġ|Ġ[A-Z][a-z]|Ġ\S* Ġ|\AĠ\S*\Z", text):
        return text  # In Maltese, Ġ is a capital letter.
    letters = text.replace(" ", "")
    try:
        return bytes(_byte_of_letter()[letter] for letter in letters).decode()
    except (KeyError, UnicodeDecodeError):  # All but its spaces were decoded already.
        return letters.replace("Ġ", " ").replace("Ċ", "\n")


def _from_sentence_pieces(text: str) -> str:
    return text.replace(" ", "").replace("▁", " ") if re.search(r"▁\w", text) else text


def _decoded_again(text: str) -> str:
    """Repair UTF-8 text that was decoded as Latin-1 or Windows-1252.

    >>> _decoded_again("FÃ¤hre â€“ ja"), _decoded_again("SÃO PAULO")
    ('Fähre – ja', 'SÃO PAULO')
    """
    try:
        return text.translate(_BYTE_OF_1252).encode("latin-1").decode()
    except ValueError:
        return text


RESIDUES = (  # In the order in which they are removed.
    Residue("reasoning in tags such as <think>", "<[", _without_reasoning),
    Residue("special tokens such as </s>", "<[", _without_special_tokens),
    Residue("the subword mark Ġ", "Ġ", _from_byte_pieces),
    Residue("UTF-8 that was read as Latin-1, as in “Ã©”", "ÃÂÅÄÐÑÎØÙ€‚¸¼", _decoded_again),
    Residue("the subword mark ▁", "▁", _from_sentence_pieces),
    Residue("the subword mark @@", ["@@"], partial(re.compile(r"(?<=[^\s@])@@(?: |\Z)").sub, "")),
    Residue("the subword mark ##", ["##"], partial(re.compile(r"(?<=\S) ##(?=\w)").sub, "")),
    Residue("sentence marks such as <n>", "<[", partial(_SENTENCE_MARK.sub, "\n")),
)


def without_residue(values: Sequence[Any], least_share: float) -> tuple[Sequence[Any], list[str]]:
    """Remove each kind of markup that occurs in at least `least_share` of the rows.

    Return the cleaned values, and the names of the kinds that were removed.
    """
    names, whole, least = [], "\n".join(texts_among(values)), least_share * len(values)
    for residue in RESIDUES:
        if sum(map(whole.count, residue.hints)) < max(least, 1):
            continue
        cleaned = map_texts(partial(_without, residue), list(values))
        changed = sum(new != old for new, old in zip(cleaned, values, strict=True))
        if changed >= max(least, 1):
            values, whole = cleaned, "\n".join(texts_among(cleaned))
            names.append(residue.name)
    return values, names


def texts_among(values: Sequence[Any]) -> Sequence[str]:
    """Return all the strings in a column whose values are strings, lists of them, or `None`."""
    if are_texts(values):
        return values
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, str)]


def map_texts(change: Callable[[str], str], value: Any) -> Any:
    """Apply `change` to a string, or to every string in nested lists."""
    if isinstance(value, str):
        return change(value)
    return [map_texts(change, item) for item in value] if isinstance(value, list) else value


def _without(residue: Residue, text: str) -> str:
    if not any(map(text.__contains__, residue.hints)):
        return text
    cleaned = residue.remove(text).strip()
    return text if cleaned == text.strip() else cleaned


def clean(table: Table, role: str, *, rare_too: bool = False) -> Table:
    """Return the table with the decoder's markup removed from a role's values."""
    values, names = without_residue(table.values[role], 0 if rare_too else _LEAST_SHARE)
    return with_removed(table, role, values, names)


def with_removed(table: Table, role: str, values: Sequence[Any], names: Sequence[str]) -> Table:
    """Return the table with cleaned values, and a record of what was removed."""
    if not names:
        return table
    table = replace(table, removed=tuple(dict.fromkeys([*table.removed, *names])))
    statement = "markup was removed from the texts before scoring."
    return table.with_values(role, values).noting(
        "markup-stripped", statement, evidence=listed(names)
    )
