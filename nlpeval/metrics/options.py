"""The options of every task that scores text, and functions that build a checked `Corpus`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from nlpeval.core.notices import InputError
from nlpeval.core.options import ManyOf, OneOf
from nlpeval.inputs.tables.cells import as_text
from nlpeval.inputs.tables.kinds import MAX_SEGMENT
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import METRICS, NEURAL_HINT, Spec, parse_spec, split_spelling
from nlpeval.text.language import language_code, languages
from nlpeval.text.tokens import TOKENIZERS
from nlpeval.utils.wording import listed, quoted


def _titles() -> dict[str, str]:
    return {
        name: metric.title if metric.available else f"{metric.title} (needs {NEURAL_HINT})"
        for name, metric in METRICS.items()
    }


def _check_dashboard_setting(spelling: str) -> None:
    """Reject a free-text setting such as `model=...` unless the dashboard offers that value.

    Any other value could be a path on the server.
    """
    name, typed = split_spelling(spelling)
    if (metric := METRICS.get(name)) is None:
        return  # Scoring will reject the name, with a list of the valid ones.
    for key, value in typed:
        setting, offered = metric.settings.get(key), metric.offered.get(key, ())
        if setting and setting.choices is None and value not in offered:
            raise InputError(
                f"In the dashboard, {metric.title}'s {key} can only be {listed(offered, 20)}. To "
                "use another one, open your files in the dashboard from the command line."
            )


def offered_spec(spelling: str) -> Spec:
    """Parse a metric that was typed in the dashboard, where file paths are not allowed."""
    _check_dashboard_setting(spelling)
    return parse_spec(spelling)


TEXT_METRICS = ManyOf(
    name="metrics",
    label="Metrics",
    help="To change a metric's settings, add them after a colon, as in bleu:order=2.",
    flags=("--metric", "-m"),
    default=("bleu", "chrf"),
    usual=_titles,
    check_typed=_check_dashboard_setting,
)
TOKENIZE: OneOf[str | None] = OneOf(
    name="tokenize",
    label="Tokenizer",
    help="How text is split into tokens.",
    default=None,
    unset="by script",
    choices=lambda: TOKENIZERS,
)
LANG: OneOf[str | None] = OneOf(
    name="lang",
    label="Language",
    help="The language of the texts, as a code such as de.",
    default=None,
    unset="guessed",
    choices=languages,
    are_many=True,
)


def make_corpus(
    candidates: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    *,
    sources: Sequence[str] | None = None,
    tokenize: str | None = None,
    lang: str | None = None,
) -> Corpus:
    """Build a `Corpus`. Raise `InputError` if the tokenizer or the language is unknown."""
    tokenizer = next((name for name in TOKENIZERS if name == tokenize), None)
    if tokenize not in (None, tokenizer):
        known = ", ".join(TOKENIZERS)
        raise InputError(f"There is no tokenizer {quoted(tokenize)}. Use one of: {known}.")
    code = language_code(lang) if lang else None
    return Corpus(candidates, references, tokenize=tokenizer, lang=code, sources=sources)


def sentence_corpus(
    candidates: Sequence[str],
    references: Sequence[str],
    *,
    tokenize: str | None = None,
    lang: str | None = None,
) -> Corpus:
    """Build a corpus of one segment, with a system for each candidate.

    Blank references are dropped, and at least one reference must remain.
    """
    check_sentences([*candidates, *references])
    if not (filled := [as_text(text) for text in references if text.strip()]):
        raise InputError("There is no reference. Give at least one that is not blank.")
    systems = [[as_text(text)] for text in candidates]
    return make_corpus(systems, [filled], tokenize=tokenize, lang=lang)


def sentences(given: str | Iterable[str]) -> list[str]:
    """Turn one text, or a collection of texts, into a checked list of strings."""
    is_one = isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable)
    texts = [cast(str, given)] if is_one else list(given)
    check_sentences(texts)
    return texts


def check_sentences(texts: Sequence[str]) -> None:
    """Raise `InputError` if any of the texts is not a string or is too long."""
    for text in texts:
        if not isinstance(text, str):
            kind = "a list of tokens" if isinstance(text, list | tuple) else type(text).__name__
            raise InputError(f"Give each text as a string, not as {kind}.")
    if any(len(text) > MAX_SEGMENT for text in texts):
        raise InputError(
            f"A text is over {MAX_SEGMENT:,} characters long. Split it into segments and score "
            "them as a corpus."
        )
