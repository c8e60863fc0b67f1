"""Generated text against references: translation, summaries, captions."""

from collections.abc import Sequence
from functools import cache, partial
from math import inf

from nlpeval.core.evaluation import Evaluation, Feature, Features, System
from nlpeval.core.results import InputError
from nlpeval.core.wording import quoted
from nlpeval.formats.binary import as_text
from nlpeval.formats.columns import Chosen
from nlpeval.formats.load import Data
from nlpeval.formats.systems import ONLY_SYSTEM, are_files, by_system
from nlpeval.metrics.accidents import accidents
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.ngrams import ngrams
from nlpeval.metrics.registry import Spec, parse_spec
from nlpeval.tasks.features import flags, lengths, with_own_columns
from nlpeval.tasks.generation.reading import MAX_SEGMENT, Segments, read_segments, text_or_file
from nlpeval.text.language import language_code
from nlpeval.text.tokens import TOKENIZERS, has_negation, has_number, words

DEFAULT_METRICS = ("bleu", "chrf")
_RATIOS = {
    "under 0.7": 0.7,
    "0.7 to 0.9": 0.9,
    "0.9 to 1.1": 1.1,
    "1.1 to 1.3": 1.3,
    "1.3 or more": inf,
}
_OUTPUTS = _EMPTY, _COPY, _OTHER = "empty", "copy of the source", "other"


def make_corpus(
    candidates: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    tokenize: str | None = None,
    lang: str | None = None,
) -> Corpus:
    """A corpus with the user's options checked."""
    name = next((known for known in TOKENIZERS if known == tokenize), None)
    if tokenize not in (None, name):
        known = ", ".join(TOKENIZERS)
        raise InputError(f"There is no tokenizer {quoted(tokenize)}. Use one of: {known}.")
    return Corpus(candidates, references, name, language_code(lang) if lang else None)


def sentence_corpus(
    candidates: Sequence[str],
    references: Sequence[str],
    tokenize: str | None = None,
    lang: str | None = None,
) -> Corpus:
    """Several candidates for one segment. Blank references are absent."""
    texts = [*candidates, *references]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(
            "Give the candidate and each reference as a string, not as a list of tokens."
        )
    if any(len(text) > MAX_SEGMENT for text in texts):
        raise InputError(f"A text is over {MAX_SEGMENT:,} characters long. Score it as a corpus.")
    if not (filled := [as_text(text) for text in references if text.strip()]):
        raise InputError("There is no reference. Give at least one that is not blank.")
    return make_corpus([[as_text(text)] for text in candidates], [filled], tokenize, lang)


def parse_specs(metrics: str | Sequence[str]) -> list[Spec]:
    specs = [parse_spec(text) for text in ([metrics] if isinstance(metrics, str) else metrics)]
    if not specs:
        raise InputError("No metric was chosen. Choose at least one.")
    return list({spec.key: spec for spec in specs}.values())


class Generation:
    """Segments ready to be scored. Each metric is computed once, whatever is asked later."""

    def __init__(
        self, segments: Segments, tokenize: str | None = None, lang: str | None = None
    ) -> None:
        self.segments = segments
        self.corpus = make_corpus(
            list(segments.systems.values()), segments.references, tokenize, lang
        )
        self._first = [own[0] for own in segments.references]
        self._describe = cache(self._features)
        self._accidents = accidents(self.corpus, list(segments.systems))

    def evaluate(self, metrics: str | Sequence[str] = DEFAULT_METRICS) -> Evaluation:
        segments = self.segments
        measures = {spec.key: spec.measure(self.corpus) for spec in parse_specs(metrics)}
        systems = [
            System(
                name,
                {key: own[number] for key, own in measures.items()},
                {"candidate": texts},
                partial(self._output_features, texts),
            )
            for number, (name, texts) in enumerate(segments.systems.items())
        ]
        texts = {"source": segments.sources} if segments.sources else {}
        return Evaluation(
            "generation",
            "segment",
            segments.ids,
            {**texts, "references": segments.references},
            segments.sources or self._first,
            systems,
            self._describe,
            [*segments.notices, *self._accidents],
        )

    def _features(self) -> Features:
        features = {"length": lengths(self._first), "numbers": flags(map(has_number, self._first))}
        if self.corpus.language() == "en":
            features["negation"] = flags(map(has_negation, self._first))
        return with_own_columns(features, self.segments.extras)

    def _output_features(self, texts: Sequence[str]) -> Features:
        own = [words(text) for text in texts]
        sources = self.segments.sources or [""] * len(texts)
        bands = list(map(_ratio_band, own, map(words, self._first)))
        return {
            "length ratio": Feature(bands, order=list(_RATIOS)),
            "repetition": flags(len(set(ngrams(w, 3))) < len(w) - 2 for w in own),
            "output": Feature(list(map(_kind_of_output, texts, sources)), order=_OUTPUTS),
        }


def _ratio_band(candidate: Sequence[str], reference: Sequence[str]) -> str:
    ratio = len(candidate) / max(len(reference), 1)
    return next(name for name, top in _RATIOS.items() if ratio < top)


def _kind_of_output(text: str, source: str) -> str:
    if not text.strip():
        return _EMPTY
    given = words(source)
    return _COPY if given and words(text) == given else _OTHER


def load(
    candidates: Data,
    references: Data | None = None,
    source: Data | None = None,
    tokenize: str | None = None,
    lang: str | None = None,
    chosen: Chosen | None = None,
) -> Generation:
    systems = {name: text_or_file(own) for name, own in by_system(text_or_file(candidates)).items()}
    streams = _streams(references, lone_text=isinstance(candidates, str) and ONLY_SYSTEM in systems)
    sources = None if source is None else text_or_file(source)
    return Generation(read_segments(systems, streams, sources, chosen), tokenize, lang)


def _streams(references: Data | None, *, lone_text: bool) -> list[Data]:
    """The references as files or tables, each with an entry for every segment."""
    if references is None:
        return []
    if isinstance(references, list | tuple):
        if are_files(references):
            return list(references)
        if lone_text and references and all(isinstance(text, str) for text in references):
            return [[list(references)]]  # With one candidate, the strings are all its references.
    return [text_or_file(references)]
