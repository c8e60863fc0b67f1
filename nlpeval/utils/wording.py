"""Counts, lists and figures as they read in a sentence."""

import math
import re
from collections.abc import Iterable, Sequence

SIGNIFICANCE = 0.05


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "query"), counted(2037, "query"), counted(2, "match")
    ('1 query', '2,037 queries', '2 matches')
    """
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    if noun.endswith("y"):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "ch")) else f"{noun}s"


def listed(items: Iterable[object], limit: int = 5) -> str:
    """
    >>> listed("abc"), listed(range(9), limit=2)
    ('a, b and c', '0, 1 and 7 more')
    """
    names = [shortened_name(str(item)) for item in items]
    if len(names) > limit:
        names[limit:] = [f"{len(names) - limit:,} more"]
    return joined(names)


def joined(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def numbered(noun: str, indices: Iterable[int], limit: int = 5) -> str:
    """Zero-based positions as people count them.

    >>> numbered("line", [0, 4])
    'lines 1 and 5'
    """
    numbers = [index + 1 for index in indices]
    return f"{noun if len(numbers) == 1 else plural(noun)} {listed(numbers, limit)}"


def shortened(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def without_middle(name: str, limit: int) -> str:
    """Names tend to differ at the end, as those of files and checkpoints do.

    >>> without_middle("transformer-big-run7", 11)
    'trans…-run7'
    """
    kept = max((limit - 1) // 2, 1)
    return name if len(name) <= limit else f"{name[:kept]}…{name[-kept:]}"


def shortened_name(text: str, limit: int = 60) -> str:
    """For what may be a name or a phrase. Without spaces, it keeps its end.

    >>> shortened_name("transformer-big-run7", 11), shortened_name("a phrase of five words", 11)
    ('trans…-run7', 'a phrase o…')
    """
    return shortened(text, limit) if " " in text else without_middle(text, limit)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def quoted(value: object) -> str:
    return f"“{shortened_name(str(value))}”"


def figure(value: float | None, digits: int = 2) -> str:
    return "undefined" if value is None else f"{value:z,.{digits}f}"


def with_unit(value: float | None, digits: int, metric: str) -> str:
    """A figure with its unit, if the metric's name says more than that it is a score.

    >>> with_unit(2.5, 2, "BLEU"), with_unit(2.5, 2, "score")
    ('2.50 BLEU', '2.50')
    """
    is_unnamed = metric.lower() in ("score", "value")
    return figure(value, digits) if is_unnamed else f"{figure(value, digits)} {metric}"


def format_interval(low: float | None, high: float | None, digits: int = 2) -> str:
    return "" if low is None or high is None else f"{low:z,.{digits}f} to {high:z,.{digits}f}"


def p_value(p: float, is_bound: bool = False) -> str:
    """
    >>> p_value(0.0304), p_value(0.0002), p_value(3 / 1001, is_bound=True)
    ('p = 0.030', 'p < 0.001', 'p < 0.003')
    """
    if is_bound or p < 0.001:
        return f"p < {max(math.ceil(1000 * p), 1) / 1000:.3f}"
    return f"p = {p:.3f}"


def significance(p: float, is_bound: bool = False) -> str:
    """Say whether a p-value is significant at the 5% level.

    >>> significance(0.03), significance(0.176)
    ('significant (p = 0.030)', 'not significant (p = 0.176)')
    """
    verdict = "significant" if p < SIGNIFICANCE else "not significant"
    return f"{verdict} ({p_value(p, is_bound)})"


def normalised_name(name: str) -> str:
    """A name as it is compared, whatever its case and punctuation.

    >>> normalised_name("MNLI-m")
    'mnlim'
    """
    return re.sub(r"[^a-z0-9]", "", name.lower())


def make_unique(names: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat."""
    taken: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        while name in taken:
            name = f"{name} ({position})"
        taken[name] = None
    return list(taken)
