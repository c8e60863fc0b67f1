"""The words, sentences and numbers behind features and filters, as spaCy finds them."""

from collections.abc import Iterable
from typing import NamedTuple

from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.pipeline import blank, is_like_a_number, is_plain_word, spelling, tokens
from nlpeval.text.word_caches import word_cache
from nlpeval.utils.cancellation import checkpoint

Words = list[str]


class _Piece(NamedTuple):
    """What stands between two spaces."""

    words: tuple[str, ...]
    has_number: bool


def words(text: str, lang: str) -> Words:
    """Lower-case words, with contractions spelt out; in scripts without spaces, characters.

    >>> words("Warsaw’s trams can't run 3.5 km.", "en")
    ['warsaw', "'s", 'trams', 'can', 'not', 'run', '3.5', 'km']
    """
    checkpoint()
    return list(_words(text, lang))


@word_cache(2**15)
def _words(text: str, lang: str) -> tuple[str, ...]:
    """Each feature of a text asks for its words."""
    return tuple([word for piece in text.split() for word in _read(piece, lang).words])


def has_number(text: str, lang: str) -> bool:
    """Whether the text has a digit, or a number written out."""
    checkpoint()
    return any(_read(piece, lang).has_number for piece in text.split())


def has_negation(text_words: Iterable[str], lang: str) -> bool:
    return not closed_classes(lang).negators.isdisjoint(text_words)


def sentence_ends(text: str, lang: str) -> list[int]:
    """The offset after each sentence. The last is the text's length."""
    checkpoint()
    nlp = blank(lang)
    doc = nlp.get_pipe("sentencizer")(nlp.tokenizer(text))
    return [*(sentence.start_char for sentence in doc.sents if sentence.start), len(text)]


@word_cache(2**17)
def _read(piece: str, lang: str) -> _Piece:
    """spaCy splits at spaces first, so each distinct piece needs to be tokenised only once."""
    seldom_numbers = closed_classes(lang).seldom_numbers
    if is_plain_word(piece, lang):
        word = piece.lower()
        return _Piece((word,), is_like_a_number(piece, lang) and word not in seldom_numbers)
    worded = [token for token in tokens(piece, lang) if any(map(str.isalnum, token.text))]
    written_out = any(token.like_num and token.lower_ not in seldom_numbers for token in worded)
    return _Piece(
        words=tuple(map(spelling, worded)),
        has_number=written_out or any(map(str.isdigit, piece)),
    )
