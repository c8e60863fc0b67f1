"""Helpers for explaining metrics that count the words or n-grams that two texts share."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from nlpeval.metrics.common.explanation import Link, Mark, Token
from nlpeval.metrics.common.formula import Calculation
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.utils.wording import capitalised, counted, plural

SHARED_KEY = {Mark.MATCHED: "matched", Mark.UNMATCHED: "unmatched", Mark.MISSED: "missed"}
F1 = "100 * (2 * precision * recall / (precision + recall))"
F_BETA = "100 * ((1 + β**2) * precision * recall / (β**2 * precision + recall))"


def grams(tokens: Sequence[str], order: int, between: str = " ") -> list[str]:
    """Return the n-grams as strings, with `between` separating their tokens."""
    return list(map(between.join, ngrams(tokens, order)))


def shared_places(items: Sequence[str], others: Sequence[str]) -> set[int]:
    """Return the positions of the items that also occur in `others`.

    An item matches at most as often as it occurs in `others`, and earlier positions match first.
    """
    left, places = Counter(others), set()
    for place, item in enumerate(items):
        if left[item]:
            left[item] -= 1
            places.add(place)
    return places


def marked(items: Sequence[str], others: Iterable[Sequence[str]], otherwise: Mark) -> list[Token]:
    """Mark the items that match in any of the `others` as matched, and the rest as `otherwise`."""
    shared = {place for other in others for place in shared_places(items, other)}
    return [Token(item, Mark.MATCHED if i in shared else otherwise) for i, item in enumerate(items)]


def marked_pair(output: Sequence[str], reference: Sequence[str]) -> tuple[list[Token], list[Token]]:
    """Mark which items of an output and of a reference match each other."""
    return marked(output, [reference], Mark.UNMATCHED), marked(reference, [output], Mark.MISSED)


def marked_links(
    output: Sequence[str], reference: Sequence[str], notes: Mapping[Link, str]
) -> tuple[list[Token], list[Token]]:
    """Mark two aligned texts. Both words of a link get its mark, and the first gets its note."""
    first, second = marked(output, (), Mark.UNMATCHED), marked(reference, (), Mark.MISSED)
    for link, note in notes.items():
        first[link.first] = Token(output[link.first], link.mark, note)
        second[link.second] = Token(reference[link.second], link.mark)
    return first, second


def precision_and_recall(shared: int, output_size: int, gold_size: int) -> Calculation:
    """Start a calculation with precision and recall, from the matches and both texts' sizes."""
    calculation = Calculation(shared=shared, candidate_total=output_size, reference_total=gold_size)
    calculation.add("precision", "shared / candidate_total")
    calculation.add("recall", "shared / reference_total")
    return calculation


def weaker_side(
    shared: int,
    output_size: int,
    gold_size: int,
    unit: str,
    sides: tuple[str, str] = ("the candidate", "the reference"),
    recall_weight: float = 1,
) -> str:
    """Return a sentence that says whether precision or recall lowers an F-score more.

    Args:
        shared: The number of items that match.
        output_size: The number of items in the output.
        gold_size: The number of items in the reference.
        unit: What an item is called, such as "word".
        sides: What the output and the reference are called.
        recall_weight: How many times more the F-score weighs recall than precision.

    >>> weaker_side(4, 4, 6, "word")
    "Recall lowers the score most: the candidate has only 4 of the reference's 6 words."
    """
    output, gold = sides
    if not (output_size and gold_size):
        return f"{capitalised(gold if output_size else output)} has no {plural(unit)}."
    if not shared:
        return f"{capitalised(output)} and {gold} have no {plural(unit)} in common."
    if shared == output_size == gold_size:
        return f"Every {unit} matches."
    # In a harmonic mean, each side's loss is its weight times its number of unmatched items.
    extra, missing = output_size - shared, recall_weight * (gold_size - shared)
    if extra > missing:
        matched = f"{shared:,} of {output}'s {counted(output_size, unit)}"
        return f"Precision lowers the score most: {gold} has only {matched}."
    verdict = "Recall lowers the score most"
    if missing == extra:
        verdict = "Precision and recall lower the score equally"
    return f"{verdict}: {output} has only {shared:,} of {gold}'s {counted(gold_size, unit)}."
