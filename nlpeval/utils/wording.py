"""Formatting of counts, lists and numbers for use in sentences."""

import math
import re
from collections.abc import Iterable, Sequence

SIGNIFICANCE = 0.05


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, in the singular or the plural.

    >>> counted(1, "query"), counted(2037, "query"), counted(2, "match")
    ('1 query', '2,037 queries', '2 matches')
    """
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    """Return the plural of a regular English noun."""
    if noun.endswith("y"):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "ch")) else f"{noun}s"


def listed(items: Iterable[object], limit: int = 5) -> str:
    """Return up to `limit` items as an English list, and say how many more there are.

    >>> listed("abc"), listed(range(9), limit=2)
    ('a, b and c', '0, 1 and 7 more')
    """
    names = [shortened_name(str(item)) for item in items]
    if len(names) > limit:
        names[limit:] = [f"{len(names) - limit:,} more"]
    return joined(names)


def joined(names: Sequence[str]) -> str:
    """Join names with commas and a final "and"."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def numbered(noun: str, indices: Iterable[int], limit: int = 5) -> str:
    """List zero-based positions as one-based numbers, after their noun.

    >>> numbered("line", [0, 4])
    'lines 1 and 5'
    """
    numbers = [index + 1 for index in indices]
    return f"{noun if len(numbers) == 1 else plural(noun)} {listed(numbers, limit)}"


def shortened(text: str, limit: int = 60) -> str:
    """Cut a text to `limit` characters, ending it with an ellipsis."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def without_middle(name: str, limit: int) -> str:
    """Shorten a name by cutting out its middle, since file names often differ at the end.

    >>> without_middle("transformer-big-run7", 11)
    'trans…-run7'
    """
    kept = max((limit - 1) // 2, 1)
    return name if len(name) <= limit else f"{name[:kept]}…{name[-kept:]}"


def shortened_name(text: str, limit: int = 60) -> str:
    """Shorten a phrase at its end, or a name without spaces in its middle.

    >>> shortened_name("transformer-big-run7", 11), shortened_name("a phrase of five words", 11)
    ('trans…-run7', 'a phrase o…')
    """
    return shortened(text, limit) if " " in text else without_middle(text, limit)


def capitalised(text: str) -> str:
    """Return the text with its first letter in upper case."""
    return text[:1].upper() + text[1:]


def quoted(value: object) -> str:
    """Return the value in quotation marks, shortened if it is long."""
    return f"“{shortened_name(str(value))}”"


def figure(value: float | None, digits: int = 2) -> str:
    """Format a number with a fixed number of decimals, or `None` as "undefined"."""
    return "undefined" if value is None else f"{value:z,.{digits}f}"


def with_unit(value: float | None, digits: int, metric: str) -> str:
    """Format a score followed by its metric's name, unless that name is just "score".

    >>> with_unit(2.5, 2, "BLEU"), with_unit(2.5, 2, "score")
    ('2.50 BLEU', '2.50')
    """
    is_unnamed = metric.lower() in ("score", "value")
    return figure(value, digits) if is_unnamed else f"{figure(value, digits)} {metric}"


def format_interval(low: float | None, high: float | None, digits: int = 2) -> str:
    """Format an interval as "LOW to HIGH", or as "" if there is none."""
    return "" if low is None or high is None else f"{low:z,.{digits}f} to {high:z,.{digits}f}"


def p_value(p: float, is_bound: bool = False) -> str:
    """Format a p-value. It is written with “<” if it is only an upper bound or is below 0.001.

    >>> p_value(0.0304), p_value(0.0002), p_value(3 / 1001, is_bound=True)
    ('p = 0.030', 'p < 0.001', 'p < 0.003')
    """
    if is_bound or p < 0.001:
        return f"p < {max(math.ceil(1000 * p), 1) / 1000:.3f}"
    # Three decimals would not show which side of the significance level it is on.
    return f"p = {p:.4f}" if round(p, 3) == SIGNIFICANCE else f"p = {p:.3f}"


def significance(p: float, is_bound: bool = False) -> str:
    """Say whether a p-value is significant at the 5% level.

    >>> significance(0.03), significance(0.176)
    ('significant (p = 0.030)', 'not significant (p = 0.176)')
    """
    verdict = "significant" if p < SIGNIFICANCE else "not significant"
    return f"{verdict} ({p_value(p, is_bound)})"


def normalised_name(name: str) -> str:
    """Return a name in lower case without punctuation, for comparing names.

    >>> normalised_name("MNLI-m")
    'mnlim'
    """
    return re.sub(r"[^a-z0-9]", "", name.lower())


def make_unique(names: Sequence[str]) -> list[str]:
    """Make names unique by adding a number to each repeat."""
    taken: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        while name in taken:
            name = f"{name} ({position})"
        taken[name] = None
    return list(taken)
