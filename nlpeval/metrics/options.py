"""The options of everything that scores text, and a corpus made with them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from nlpeval.core.notices import InputError
from nlpeval.core.options import ManyOf, OneOf
from nlpeval.inputs.tables.cells import as_text
from nlpeval.inputs.tables.kinds import MAX_SEGMENT
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import METRICS, NEURAL_HINT, Spec, parse_spec
from nlpeval.text.language import language_code, languages
from nlpeval.text.tokens import TOKENIZERS
from nlpeval.utils.wording import listed, quoted


def _titles() -> dict[str, str]:
    return {
        name: metric.title if metric.available else f"{metric.title} (needs {NEURAL_HINT})"
        for name, metric in METRICS.items()
    }


def _check_typed(spelling: str) -> None:
    """Free text can be a path, and the dashboard reads no path that a visitor types."""
    name, *settings = spelling.strip().split(":")
    if (metric := METRICS.get(name.lower())) is None:
        return  # Scoring refuses it, and lists the metrics.
    for key, _, value in (setting.partition("=") for setting in settings):
        setting, offered = metric.settings.get(key.lower()), metric.offered.get(key.lower(), ())
        if setting and setting.choices is None and value not in offered:
            raise InputError(
                f"For {metric.title}'s {key}, the dashboard takes only {listed(offered, 20)}. For "
                "another, start the dashboard from the command line on your files."
            )


def offered_spec(spelling: str) -> Spec:
    """A metric that a visitor of the dashboard asks for."""
    _check_typed(spelling)
    return parse_spec(spelling)


TEXT_METRICS = ManyOf(
    name="metrics",
    label="Metrics",
    help="Settings follow a metric's name after colons, as in bleu:order=2.",
    flags=("--metric", "-m"),
    default=("bleu", "chrf"),
    usual=_titles,
    check_typed=_check_typed,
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
    help="The text's language, such as de.",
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
    """A corpus with the user's options checked."""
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
    """Several candidates for one segment. Blank references are absent."""
    check_sentences([*candidates, *references])
    if not (filled := [as_text(text) for text in references if text.strip()]):
        raise InputError("There is no reference. Give at least one that is not blank.")
    systems = [[as_text(text)] for text in candidates]
    return make_corpus(systems, [filled], tokenize=tokenize, lang=lang)


def sentences(given: str | Iterable[str]) -> list[str]:
    """One text, or a collection of them."""
    is_one = isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable)
    texts = [cast(str, given)] if is_one else list(given)
    check_sentences(texts)
    return texts


def check_sentences(texts: Sequence[str]) -> None:
    for text in texts:
        if not isinstance(text, str):
            kind = "a list of tokens" if isinstance(text, list | tuple) else type(text).__name__
            raise InputError(f"Give each text as a string, not as {kind}.")
    if any(len(text) > MAX_SEGMENT for text in texts):
        raise InputError(f"A text is over {MAX_SEGMENT:,} characters long. Score it as a corpus.")
