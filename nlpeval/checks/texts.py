"""Check references and outputs for problems that can distort a score. No score is changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from nlpeval.checks.outputs.texts import rows_containing
from nlpeval.core.notices import Notice, Severity, notice_about, warning, warning_about
from nlpeval.metrics.corpus import Corpus
from nlpeval.utils.wording import counted, numbered

_Systems = Mapping[str, Sequence[str]]
_REFERENCES = "The references"
_HIDDEN = "\x00\x1b\u200b\ufffd"
_SIGNS_OF_TOKENISING = (" n't ", " @-@ ", " 's ", " &apos;")
_TOKENISED_SHARE, _QUOTES_SHARE, _BLANK_SHARE = 0.2, 0.02, 0.05


def check_texts(corpus: Corpus, names: Sequence[str]) -> list[Notice]:
    """Return notices about likely mistakes in the corpus. `names` are the systems' names."""
    references = ["\n".join(texts) for texts in corpus.references]
    systems = dict(zip(names, corpus.candidates, strict=True))
    return [
        *(
            notice
            for name, texts in [(_REFERENCES, references), *systems.items()]
            for check in (_hidden_characters, _tokenised)
            for notice in check(name, texts)
        ),
        *_absent_references(corpus.references),
        *_blank_outputs(systems),
        *_mismatched_quotes(systems, references),
        *_identical_systems(systems),
    ]


def _segments(places: Iterable[int]) -> str:
    return numbered("segment", sorted(places), limit=3)


def _hidden_characters(name: str, texts: Sequence[str]) -> Iterator[Notice]:
    if places := rows_containing(texts, _HIDDEN):
        message = "some characters are invisible or garbled."
        yield notice_about(name, "hidden-characters", message, evidence=_segments(places))


def _tokenised(name: str, texts: Sequence[str]) -> Iterator[Notice]:
    places = {i for i, text in enumerate(texts) if text.rstrip().endswith(" .")}
    places |= rows_containing(texts, _SIGNS_OF_TOKENISING)
    if places and len(places) >= _TOKENISED_SHARE * len(texts):
        message = (
            "the text looks already tokenised. Scores are only comparable with published ones if "
            "the text is detokenised."
        )
        yield warning_about(name, "pre-tokenised", message, evidence=_segments(places))


def _absent_references(references: Sequence[Sequence[str]]) -> Iterator[Notice]:
    if places := [place for place, texts in enumerate(references) if not any(texts)]:
        message = f"There is no reference for {_segments(places)}, so those outputs count as wrong."
        yield warning("blank-references", message)
    most = max(map(len, references))
    if places := [place for place, texts in enumerate(references) if len(texts) < most]:
        message = (
            f"Some segments have fewer references than others ({_segments(places)}). Blank "
            "references were ignored. sacrebleu's command line would count them as references of "
            "length 0, so its score may differ."
        )
        yield Notice("absent-references", message)


def _blank_outputs(systems: _Systems) -> Iterator[Notice]:
    for name, texts in systems.items():
        if places := [i for i, text in enumerate(texts) if not text.strip()]:
            are_many = len(places) > _BLANK_SHARE * len(texts)
            yield notice_about(
                name,
                "blank-candidates",
                "blank outputs were scored as empty.",
                evidence=_segments(places),
                severity=Severity.WARNING if are_many else Severity.INFO,
            )


def _mismatched_quotes(systems: _Systems, references: Sequence[str]) -> Iterator[Notice]:
    reference_curly, reference_straight = _quote_styles(references)
    for name, texts in systems.items():
        curly, straight = _quote_styles(texts)
        places = (curly & reference_straight) | (straight & reference_curly)
        if len(places) > _QUOTES_SHARE * len(texts):
            message = (
                "the outputs and the references use different quotation marks, curly and straight. "
                "Curly and straight quotes do not match each other, which can lower the score."
            )
            yield notice_about(
                name, "quote-style", message, evidence=counted(len(places), "segment")
            )


def _quote_styles(texts: Sequence[str]) -> tuple[set[int], set[int]]:
    """Return the segments that have only curly quotes, and those that have only straight ones."""
    curly, straight = rows_containing(texts, "’“”"), rows_containing(texts, "\"'")
    return curly - straight, straight - curly


def _identical_systems(systems: _Systems) -> Iterator[Notice]:
    first: dict[tuple[str, ...], str] = {}
    for name, texts in systems.items():
        if (twin := first.setdefault(tuple(texts), name)) != name:
            yield Notice("identical-systems", f"{name} and {twin} have identical outputs.")
