"""What the explanations of all metrics of overlap share: marks, and precision against recall."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from nlpeval.core.explanation import Link, Mark, Token
from nlpeval.core.formula import Working
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.utils.wording import counted, plural

SHARED_KEY = {Mark.MATCHED: "matched", Mark.UNMATCHED: "unmatched", Mark.MISSED: "missed"}
F1 = "100 * (2 * precision * recall / (precision + recall))"
F_BETA = "100 * ((1 + β**2) * precision * recall / (β**2 * precision + recall))"


def grams(tokens: Sequence[str], order: int, between: str = " ") -> list[str]:
    return list(map(between.join, ngrams(tokens, order)))


def shared_places(items: Sequence[str], others: Sequence[str]) -> set[int]:
    """An item counts only as often as the others have it, and its first places are taken."""
    left, places = Counter(others), set()
    for place, item in enumerate(items):
        if left[item]:
            left[item] -= 1
            places.add(place)
    return places


def marked(items: Sequence[str], shared: Collection[int], otherwise: Mark) -> list[Token]:
    return [
        Token(item, Mark.MATCHED if at in shared else otherwise) for at, item in enumerate(items)
    ]


def marked_pair(given: Sequence[str], wanted: Sequence[str]) -> tuple[list[Token], list[Token]]:
    return (
        marked(given, shared_places(given, wanted), Mark.UNMATCHED),
        marked(wanted, shared_places(wanted, given), Mark.MISSED),
    )


def marked_links(
    given: Sequence[str], wanted: Sequence[str], notes: Mapping[Link, str]
) -> tuple[list[Token], list[Token]]:
    """Two linked words have their link's mark, and the first of them has its note."""
    first, second = marked(given, (), Mark.UNMATCHED), marked(wanted, (), Mark.MISSED)
    for link, note in notes.items():
        first[link.first] = Token(given[link.first], link.mark, note)
        second[link.second] = Token(wanted[link.second], link.mark)
    return first, second


def precision_and_recall(shared: int, given: int, wanted: int) -> Working:
    working = Working(shared=shared, candidate_total=given, reference_total=wanted)
    working.add("precision", "shared / candidate_total")
    working.add("recall", "shared / reference_total")
    return working


def weaker_side(
    shared: int,
    given: int,
    wanted: int,
    unit: str,
    sides: tuple[str, str] = ("the candidate", "the reference"),
    recall_weight: float = 1,
) -> str:
    """Whether precision or recall costs more, as a sentence.

    >>> weaker_side(4, 4, 6, "word")
    'Recall costs most: the candidate matches only 4 of the 6 words of the reference.'
    """
    output, gold = sides
    if not (given and wanted):
        return f"There are no {plural(unit)} in {gold if given else output}."
    if not shared:
        return f"No {unit} is shared."
    if shared == given == wanted:
        return f"Every {unit} is shared."
    # In a harmonic mean, each side costs its weight times its unshared items.
    extra, missing = given - shared, recall_weight * (wanted - shared)
    if extra > missing:
        matched = f"{shared:,} of the {counted(given, unit)} of {output}"
        return f"Precision costs most: {gold} matches only {matched}."
    verdict = "Recall costs most" if missing > extra else "Precision and recall cost the same"
    return f"{verdict}: {output} matches only {shared:,} of the {counted(wanted, unit)} of {gold}."
