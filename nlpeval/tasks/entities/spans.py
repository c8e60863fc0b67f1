"""Finding the entities in a sentence's tags, and the errors in a system's entities."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nlpeval.core.errors import ErrorGroup, ErrorType

TAG = re.compile(r"O|[BIES](-\S.*)?")
_FILLER = re.compile(r"[Tt]he|an?|['’]s|\W+")
FILLER_WORDS = ErrorType(
    "article or punctuation",
    ErrorGroup.FORM,
    "The entity is right, except for “the”, “a”, “'s” or a punctuation mark at either end.",
)
WRONG_TYPE = ErrorType(
    "wrong type",
    ErrorGroup.CONTENT,
    "The system marks exactly the right words, but gives the entity another type.",
)
WRONG_BOUNDARY = ErrorType(
    "wrong boundary",
    ErrorGroup.CONTENT,
    "The system's entity overlaps a gold entity, but starts or ends at another word.",
)
SPURIOUS = ErrorType(
    "spurious entity",
    ErrorGroup.CONTENT,
    "The system marks an entity where the gold data has none.",
)
MISSED = ErrorType(
    "missed entity", ErrorGroup.CONTENT, "The system marks none of the words of a gold entity."
)
# In this order, spurious entities cost no recall, and missed entities cost no precision.
ERRORS = (FILLER_WORDS, WRONG_TYPE, WRONG_BOUNDARY, SPURIOUS, MISSED)


class EntitySpan(NamedTuple):
    """A run of tokens with a type. `end` is the position after its last token."""

    start: int
    end: int
    type: str


def entities_in(tags: Sequence[str]) -> list[EntitySpan]:
    """Return the entities in BIO, BIOES or IO tags. As in conlleval, any tag but O can start one.

    >>> entities_in(["I-PER", "I-PER", "B-PER", "O"])
    [EntitySpan(start=0, end=2, type='PER'), EntitySpan(start=2, end=3, type='PER')]
    """
    entities: list[EntitySpan] = []
    open_type = None  # The type of the entity that the next tag may continue.
    for position, tag in enumerate(tags):
        prefix, name = tag[0], tag[2:] or "entity"
        if prefix in "IE" and name == open_type:
            entities[-1] = entities[-1]._replace(end=position + 1)
        elif prefix != "O":
            entities.append(EntitySpan(position, position + 1, name))
        open_type = name if prefix in "BI" else None
    return entities


def errors_in(
    tokens: Sequence[str],
    entities: Sequence[EntitySpan],
    others: Sequence[EntitySpan],
    if_alone: ErrorType,
) -> dict[EntitySpan, ErrorType]:
    """Return the type of error of each entity that has no exact match in `others`.

    An entity that overlaps nothing in `others` gets the type `if_alone`.
    """

    def content(entity: EntitySpan) -> list[int]:
        return [at for at in range(entity.start, entity.end) if not _FILLER.fullmatch(tokens[at])]

    def error(own: EntitySpan) -> ErrorType:
        near = [other for other in others if other.start < own.end and own.start < other.end]
        if any(other.type == own.type and content(other) == content(own) != [] for other in near):
            return FILLER_WORDS
        if any((other.start, other.end) == (own.start, own.end) for other in near):
            return WRONG_TYPE
        return WRONG_BOUNDARY if near else if_alone

    return {entity: error(entity) for entity in set(entities).difference(others)}
