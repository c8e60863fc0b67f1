"""Checks of generated text. They change no score: a notice says why it may be off."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from nlpeval.core.notices import Notice, warning
from nlpeval.core.wording import listed, numbered
from nlpeval.metrics.corpus import Corpus

_Systems = Mapping[str, Sequence[str]]
_SPECIAL = re.compile(
    r"</?s>|<(?:pad|unk|eos|bos|mask|extra_id_\d+)>|<\|\w+\|>|\[(?:CLS|SEP|PAD|UNK)\]"
)
_HIDDEN = "\x00\x1b\u200b\ufffd"
_SPLIT_UP = (" n't ", " @-@ ", "@@ ", " 's ", "▁", " &apos;", " ##")
_TOKENISED_SHARE, _QUOTES_SHARE = 0.2, 0.02


def check_texts(corpus: Corpus, names: Sequence[str]) -> list[Notice]:
    """Notices about likely mistakes in the references, and in the systems with these names."""
    references = ["\n".join(texts) for texts in corpus.references]
    systems = dict(zip(names, corpus.candidates, strict=True))
    return [
        *(
            notice
            for name, texts in [("The references", references), *systems.items()]
            for check in (_special_tokens, _hidden_characters, _tokenised)
            for notice in check(name, texts)
        ),
        *_blanks(systems, references),
        *_quotes(systems, references),
        *_identical_systems(systems),
    ]


def _containing(texts: Sequence[str], signs: Iterable[str]) -> set[int]:
    """The segments that hold any of the signs. Most signs are nowhere, which one look shows."""
    whole = "\n".join(texts)
    return {i for sign in signs if sign in whole for i, text in enumerate(texts) if sign in text}


def _segments(places: Iterable[int]) -> str:
    return numbered("segment", sorted(places))


def _special_tokens(name: str, texts: Sequence[str]) -> Iterator[Notice]:
    by_segment = {i: _SPECIAL.findall(texts[i]) for i in sorted(_containing(texts, "<["))}
    if tokens := dict.fromkeys(chain.from_iterable(by_segment.values())):
        where = _segments(i for i, special in by_segment.items() if special)
        message = f"{name}: {listed(tokens)} in {where} scored as text. Strip special tokens first."
        yield warning("special-tokens", message)


def _hidden_characters(name: str, texts: Sequence[str]) -> Iterator[Notice]:
    if places := _containing(texts, _HIDDEN):
        message = f"{name}: invisible or garbled characters in {_segments(places)}."
        yield Notice("hidden-characters", message)


def _tokenised(name: str, texts: Sequence[str]) -> Iterator[Notice]:
    places = {i for i, text in enumerate(texts) if text.rstrip().endswith(" .")}
    places |= _containing(texts, _SPLIT_UP)
    if places and len(places) >= _TOKENISED_SHARE * len(texts):
        message = (
            f"{name}: the text looks tokenised already ({_segments(places)}). Scores "
            "compare with others' only on detokenised text."
        )
        yield warning("pre-tokenised", message)


def _blanks(systems: _Systems, references: Sequence[str]) -> Iterator[Notice]:
    if places := [i for i, text in enumerate(references) if not text.strip()]:
        message = (
            f"There is no reference for {_segments(places)}. As in sacrebleu, the "
            "candidate's words there count against BLEU and TER, and chrF ignores them."
        )
        yield warning("blank-references", message)
    for name, texts in systems.items():
        if places := [i for i, text in enumerate(texts) if not text.strip()]:
            message = f"{name} has no text in {_segments(places)}, scored as empty."
            yield Notice("blank-candidates", message)


def _quotes(systems: _Systems, references: Sequence[str]) -> Iterator[Notice]:
    reference_curly, reference_straight = _quote_styles(references)
    for name, texts in systems.items():
        curly, straight = _quote_styles(texts)
        places = (curly & reference_straight) | (straight & reference_curly)
        if len(places) > _QUOTES_SHARE * len(texts):
            message = (
                f"{name} and the references use different quotes, curly against straight, in "
                f"{_segments(places)}. They count as different tokens."
            )
            yield Notice("quote-style", message)


def _quote_styles(texts: Sequence[str]) -> tuple[set[int], set[int]]:
    """The segments that have only curly quotes, and those that have only straight ones."""
    curly, straight = _containing(texts, "’“”"), _containing(texts, "\"'")
    return curly - straight, straight - curly


def _identical_systems(systems: _Systems) -> Iterator[Notice]:
    first: dict[tuple[str, ...], str] = {}
    for name, texts in systems.items():
        if (twin := first.setdefault(tuple(texts), name)) != name:
            yield Notice("identical-systems", f"{name} and {twin} have identical outputs.")
