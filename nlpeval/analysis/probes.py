"""Inputs that differ only in the group, to run through a system and read back."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from nlpeval.results import InputError
from nlpeval.text.groups import swap_words
from nlpeval.wording import quoted

Groups = Mapping[str, Sequence[str]]
_SLOT = re.compile(r"(\b[Aa]n? )?\{([^{}]*)\}")


def parse_groups(text: str) -> dict[str, list[str]]:
    """
    >>> parse_groups("north: northerner, Leeds\\nsoutherner")
    {'north': ['northerner', 'Leeds'], 'southerner': ['southerner']}
    """
    parts = (line.partition(":") for line in text.split("\n") if line.strip())
    groups = {
        name.strip(): [w.strip() for w in (words.strip() or name).split(",")]
        for name, _, words in parts
    }
    if (
        len(groups) < 2
        or len(set(map(len, groups.values()))) > 1
        or not all(map(all, groups.values()))
    ):
        raise InputError(
            "Give two or more groups, one a line, with the same number of words each, as in “north: northerner, Leeds”."
        )
    return groups


def make_probes(lines: Sequence[str], groups: Groups) -> tuple[pd.DataFrame, list[str]]:
    """A row for each line and group, and the lines that had neither a slot nor a group's word."""
    rows, unused = [], []
    for pair, line in enumerate((line.strip() for line in lines if line.strip()), 1):
        inputs = [
            _filled(line, groups, n) if _SLOT.search(line) else _swapped(line, groups, name)
            for n, name in enumerate(groups)
        ]
        if len(set(inputs)) == 1:
            unused.append(line)
        else:
            rows += [(pair, name, text, "") for name, text in zip(groups, inputs, strict=True)]
    return pd.DataFrame(rows, columns=["pair", "group", "input", "output"]), unused


def _filled(template: str, groups: Groups, number: int) -> str:
    """`{he/she}` spells out each group's word; any other slot takes the group's first word."""

    def fill(slot: re.Match[str]) -> str:
        options = slot[2].split("/") if "/" in slot[2] else [own[0] for own in groups.values()]
        if len(options) != len(groups):
            raise InputError(
                f"The slot {quoted(slot[2])} has {len(options)} words for {len(groups)} groups. Give one for each."
            )
        word = options[number]
        article = slot[1] and slot[1][0] + ("n " if re.match("[aeio]", word.lower()) else " ")
        return (article or "") + word

    text = _SLOT.sub(fill, template)
    return text[:1].upper() + text[1:] if template.startswith("{") else text


def _swapped(sentence: str, groups: Groups, name: str) -> str:
    for other, words in groups.items():
        sentence = sentence if other == name else swap_words(sentence, words, groups[name])
    return sentence
