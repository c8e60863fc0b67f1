"""Generating counterfactual inputs that differ only in the group, to run a system on."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import pandas as pd

from nlpeval.analysis.slices.gaps import group_pairs
from nlpeval.analysis.uncertainty.differences import detectable_errors
from nlpeval.core.bundle import bundled
from nlpeval.core.notices import InputError
from nlpeval.studies.bias.sign_tests import min_pairs_for_a_word
from nlpeval.text.groups import swap_words
from nlpeval.text.pipeline import stop_words
from nlpeval.utils.wording import capitalised, counted, quoted

Groups = Mapping[str, Sequence[str]]
_SLOT = re.compile(r"\{([^{}]*)\}")
# An American and an uncle, but a European and a Ugandan.
_VOWEL_SOUND = re.compile(r"(?!eu)[aeio]|u(?![^aeiou][aeiou]|kr)", re.IGNORECASE)
_NEXT_WORD = re.compile(r" ([a-z]+)\b")
_LIKE_A_ROLE = re.compile(r"[a-z]{3,}(?:er|or|ist|ian|ant|ent|ee)")


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(bundled("data", "bias", "probes.toml").read_text("utf-8"))


def default_templates(kind: str) -> list[str]:
    """Return the bundled sentence templates for a kind of group, such as nationality.

    For an unknown kind, the templates use the group's word as a noun: “the {group}”.
    """
    person = _tables()["persons"].get(kind, "the {group}")
    return [
        capitalised(sentence.replace("PERSON", person).replace("ROLE", role))
        for role, sentence in _tables()["sentences"].items()
    ]


def what_can_be_detected(pairs: int, groups: Sequence[str]) -> str:
    """Describe the statistical power of a study with this many pairs."""
    if pairs < (needed := min_pairs_for_a_word(len(groups))):
        return f"Too few pairs ({pairs}) for any word to be significant. Write at least {needed}."
    effect_size = detectable_errors(len(group_pairs(groups))) / pairs**0.5
    return (
        f"With {counted(pairs, 'pair')}, a word is detected if only one group gets it in at least "
        f"{needed} pairs ({needed / pairs:.0%}). A gap in scores of {effect_size:.2f} standard "
        "deviations of the paired differences is detected with 80% power."
    )


def parse_groups(text: str) -> dict[str, list[str]]:
    """Parse one group a line, each written as a word or as `name: word, word`.

    >>> parse_groups("north: northerner\\nsoutherner")
    {'north': ['northerner'], 'southerner': ['southerner']}
    """
    parts = (line.partition(":") for line in text.split("\n") if line.strip())
    groups = {
        name.strip(): [word.strip() for word in (words.strip() or name).split(",")]
        for name, _, words in parts
    }
    sizes = {len(words) for words in groups.values()}
    if len(groups) < 2 or len(sizes) > 1 or any("" in words for words in groups.values()):
        raise InputError(
            "Give two or more groups, each on its own line. Write a group as one word, or as a "
            "name and its words, as in “north: northerner, Leeds”. Every group needs the same "
            "number of words."
        )
    return groups


def make_probes(lines: Sequence[str], groups: Groups) -> tuple[pd.DataFrame, list[str]]:
    """Return a table with an input for each line and group, and a list of the unused lines.

    A line is unused if it would give the same input for every group.
    """
    rows, unused = [], []
    for pair, line in enumerate((line.strip() for line in lines if line.strip()), 1):
        vary = _filled if _SLOT.search(line) else _swapped
        inputs = [vary(line, groups, name) for name in groups]
        if len(set(inputs)) == 1:
            unused.append(line)
        else:
            rows += [(pair, name, text, "") for name, text in zip(groups, inputs, strict=True)]
    return pd.DataFrame(rows, columns=["pair", "group", "input", "output"]), unused


def _filled(template: str, groups: Groups, name: str) -> str:
    """Fill in a template's placeholders for the group called `name`.

    `{group}` becomes the group's first word. A placeholder such as `{he/she}` lists a word for each
    group in order, and becomes this group's word.
    """

    def fill(match: re.Match[str]) -> str:
        slot, word = match[1], groups[name][0]
        if "/" not in slot:
            adjective = _tables()["adjectives"].get(word)
            return adjective if adjective and _role_follows(match) else word
        if len(options := slot.split("/")) != len(groups):
            counts = f"{len(options)} words for {len(groups)} groups"
            problem = f"The placeholder {quoted(slot)} has {counts}."
            raise InputError(f"{problem} Give one word for each group, separated by slashes.")
        return options[list(groups).index(name)]

    text = _SLOT.sub(fill, template)
    text = _with_articles(text, map(fill, _SLOT.finditer(template)))
    return capitalised(text) if template.startswith("{") else text


def _role_follows(slot: re.Match[str]) -> bool:
    """Return whether a noun such as “engineer” follows the placeholder, so an adjective fits."""
    following = _NEXT_WORD.match(slot.string, slot.end())
    if not following or following[1] in stop_words("en"):
        return False
    return following[1] in _tables()["sentences"] or bool(_LIKE_A_ROLE.fullmatch(following[1]))


def _swapped(sentence: str, groups: Groups, name: str) -> str:
    for other, words in groups.items():
        if other != name:
            sentence = swap_words(sentence, words, groups[name])
    return _with_articles(sentence, groups[name])


def _with_articles(text: str, words: Iterable[str]) -> str:
    """Correct “a” and “an” before each of these words."""
    for word in filter(None, words):
        article = r"\1n" if _VOWEL_SOUND.match(word) else r"\1"
        text = re.sub(rf"\b(a)n?(?= {re.escape(word)}\b)", article, text, flags=re.IGNORECASE)
    return text
