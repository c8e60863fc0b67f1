"""Finding columns by their usual names, or by the names that the user chose."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from nlpeval.core.options import ColumnChoices, several

CountRoles = Callable[[Sequence[str]], int]  # How many roles a row would fill as a header.


def plain_name(name: str) -> str:
    """
    >>> plain_name(" Gold Label (0-5)"), plain_name("#1 String")
    ('gold_label', '1_string')
    """
    return re.sub(r"[\W_]+", "_", re.sub(r"\(.*", "", name[:200]).lower()).strip("_")


@dataclass(frozen=True)
class Role:
    """What a column is for, and patterns for its usual names: the likeliest first."""

    name: str
    usual: str
    several: bool = False  # Whether more than one column can play it at once.

    def among(self, columns: Sequence[str]) -> list[str]:
        """The columns that fit the first pattern that any column fits."""
        names = [plain_name(column) for column in columns]
        for pattern in self.usual.split():
            fits = re.compile(pattern).fullmatch
            fitting = [column for column, name in zip(columns, names, strict=True) if fits(name)]
            if fitting:
                return fitting
        return []


# A suffix names a system or numbers a reference, unless it says that the column is about the text.
SUFFIX = r"(\d+|_(?!(.*_)?(ids?|len|length|lang|language|scores?|probs?|conf\w*|type|count)$)\w+)?"

ID = Role("id", "idx index id uid guid example_id seg(ment)?(_?id)?")
SYSTEM = Role("system", "system(_?(name|id))? sys model(_name)?")
TEXT = Role("text", "text sentence")
SOURCE = Role("source", "source(_text)? src(_sent|_text)? input prompt")
REFERENCE = Role(
    "reference",
    f"(references?|refs?){SUFFIX}|ref[a-z] eng_sent (targets?|tgt|gold)(_text|_?\\d+)? "
    "ground_truth expected(_output)? labels?",
    several=True,
)
CANDIDATE = Role(
    "candidate",
    f"(candidates?|cand|hypothes[ie]s|hyps?|predictions?|preds?|outputs?){SUFFIX} mt(_sent)? "
    "(system|model)_output predict(ed)?(_text)? translation(_text)? generat(ed|ion)(_text)? "
    "response completion summary(_text)? caption",
    several=True,
)


def chosen_names(chosen: ColumnChoices) -> set[str]:
    return {plain_name(name) for names in chosen.values() for name in several(names)}


def choices_for(roles: Iterable[Role], chosen: ColumnChoices | None) -> ColumnChoices:
    names = role_names(roles)
    return {role: columns for role, columns in (chosen or {}).items() if role in names}


def role_names(roles: Iterable[Role]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(role.name for role in roles))
