"""Likely accidents in generated text. The score stays the standard one; these say why it is off."""

import re
from collections.abc import Iterator, Sequence

from nlpeval.metrics.corpus import Corpus
from nlpeval.results import Notice
from nlpeval.text.tokens import tokenizer_for_script
from nlpeval.wording import listed, numbered

_SPECIAL = re.compile(
    r"</?s>|<(?:pad|unk|eos|bos|mask|extra_id_\d+)>|<\|\w+\|>|\[(?:CLS|SEP|PAD|UNK)\]"
)
_CONTROL = re.compile("[\x00\x1b\u200b\ufffd]")
_SPLIT_UP = (" n't ", " @-@ ", "@@ ", " 's ", "▁", " &apos;", " ##")
_TOKENISED_SHARE = 0.2


def accidents(corpus: Corpus, names: Sequence[str]) -> list[Notice]:
    references = ["\n".join(own) for own in corpus.references]
    sides = [("The references", references), *zip(names, corpus.candidates, strict=True)]
    notices = [notice for name, texts in sides for notice in _in_any_text(name, texts)]
    if blank := [i for i, text in enumerate(references) if not text.strip()]:
        message = (
            f"There is no reference for {numbered('segment', blank)}. As in sacrebleu, the "
            "candidate's words there count against BLEU and TER, and chrF ignores them."
        )
        notices.append(Notice("blank-references", message))
    theirs, first = _quotes(references), dict[tuple[str, ...], str]()
    for name, texts in sides[1:]:
        if blank := [i for i, text in enumerate(texts) if not text.strip()]:
            message = f"{name} has no text in {numbered('segment', blank)}, scored as empty."
            notices.append(Notice("blank-candidates", message))
        own = _quotes(texts)
        differ = sorted(
            own[0] - own[1] & theirs[1] - theirs[0] | own[1] - own[0] & theirs[0] - theirs[1]
        )
        if len(differ) > len(texts) / 50:
            message = (
                f"{name} and the references use different quotes, curly against straight, in "
                f"{numbered('segment', differ)}. They count as different tokens."
            )
            notices.append(Notice("quote-style", message))
        if (twin := first.setdefault(tuple(texts), name)) != name:
            notices.append(
                Notice("identical-systems", f"{name} and {twin} have identical outputs.")
            )
    return notices + _script(corpus, references)


def _in_any_text(name: str, texts: Sequence[str]) -> Iterator[Notice]:
    whole = "\n".join(texts)
    if ("<" in whole or "[" in whole) and (tokens := dict.fromkeys(_SPECIAL.findall(whole))):
        where = numbered("segment", (i for i, text in enumerate(texts) if _SPECIAL.search(text)))
        message = f"{name}: {listed(tokens)} in {where} scored as text. Strip special tokens first."
        yield Notice("special-tokens", message)
    if any(character in whole for character in _CONTROL.pattern[1:-1]):
        where = numbered("segment", (i for i, text in enumerate(texts) if _CONTROL.search(text)))
        yield Notice("hidden-characters", f"{name}: invisible or garbled characters in {where}.")
    signs = (" .", *(sign for sign in _SPLIT_UP if sign in whole))
    split_up = [i for i, text in enumerate(texts) if text.rstrip().endswith(" .")]
    split_up = sorted({*split_up, *(i for s in signs[1:] for i, t in enumerate(texts) if s in t)})
    if len(split_up) >= _TOKENISED_SHARE * len(texts):
        message = (
            f"{name}: the text looks tokenised already ({numbered('segment', split_up)}). Scores "
            "compare with others' only on detokenised text."
        )
        yield Notice("pre-tokenised", message)


def _quotes(texts: Sequence[str]) -> tuple[set[int], set[int]]:
    """The segments that have curly quotes, and those that have straight ones."""
    curly = {i for i, t in enumerate(texts) if "’" in t or "“" in t or "”" in t}
    return curly, {i for i, t in enumerate(texts) if '"' in t or "'" in t}


def _script(corpus: Corpus, references: Sequence[str]) -> list[Notice]:
    fitting = tokenizer_for_script(references)
    if fitting == "13a" or corpus.tokenize in ("zh", "char"):
        return []
    if corpus.tokenize is None:
        message = f"The text has no spaces between words, so the tokenizer {fitting} was chosen."
        return [Notice("tokenizer-by-script", message)]
    message = (
        f"The text has no spaces between words, so the tokenizer {corpus.tokenize} takes whole "
        f"phrases for words. The usual choice is {fitting}."
    )
    return [Notice("tokenizer-misfit", message)]
