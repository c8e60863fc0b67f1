"""Words, sentences and numbers as spaCy finds them, for features and filters."""

from collections.abc import Iterable
from typing import NamedTuple

from nlpeval.text.closed_classes import closed_classes
from nlpeval.text.pipeline import blank, is_like_a_number, is_plain_word, spelling, tokens
from nlpeval.text.word_caches import word_cache
from nlpeval.utils.cancellation import checkpoint

Words = list[str]


class _Piece(NamedTuple):
    """The words in the text between two spaces, and whether it has a number."""

    words: tuple[str, ...]
    has_number: bool


def words(text: str, lang: str) -> Words:
    """Split a text into lower-case words and expand contractions.

    Scripts without spaces are split into characters.

    >>> words("Warsaw’s trams can't run 3.5 km.", "en")
    ['warsaw', "'s", 'trams', 'can', 'not', 'run', '3.5', 'km']
    """
    checkpoint()
    return list(_words(text, lang))


@word_cache(2**15)
def _words(text: str, lang: str) -> tuple[str, ...]:
    """Cache a text's words, because several features ask for them."""
    return tuple([word for piece in text.split() for word in _analyse(piece, lang).words])


def has_number(text: str, lang: str) -> bool:
    """Return whether the text has a digit, or a number that is written as a word."""
    checkpoint()
    return any(_analyse(piece, lang).has_number for piece in text.split())


def has_negation(text_words: Iterable[str], lang: str) -> bool:
    """Return whether any of the words is a negator, such as "not" or "never"."""
    return not closed_classes(lang).negators.isdisjoint(text_words)


def sentence_ends(text: str, lang: str) -> list[int]:
    """Return the character offset at which each sentence ends. The last is the text's length."""
    checkpoint()
    nlp = blank(lang)
    doc = nlp.get_pipe("sentencizer")(nlp.tokenizer(text))
    return [*(sentence.start_char for sentence in doc.sents if sentence.start), len(text)]


@word_cache(2**17)
def _analyse(piece: str, lang: str) -> _Piece:
    """Tokenise the text between two spaces. spaCy splits at spaces first, so this can be cached."""
    seldom_numbers = closed_classes(lang).seldom_numbers
    if is_plain_word(piece, lang):
        word = piece.lower()
        return _Piece((word,), is_like_a_number(piece, lang) and word not in seldom_numbers)
    kept = [token for token in tokens(piece, lang) if any(map(str.isalnum, token.text))]
    written_out = any(token.like_num and token.lower_ not in seldom_numbers for token in kept)
    return _Piece(
        words=tuple(map(spelling, kept)),
        has_number=written_out or any(map(str.isdigit, piece)),
    )
