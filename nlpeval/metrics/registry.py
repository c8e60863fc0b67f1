"""Every text metric, and the `name:setting=value` spelling that pages and the CLI share.

A metric is a function from a `Corpus` to a `Measure` for each system. Its keyword-only
arguments are its settings: their annotations give the values that are allowed.
"""

import inspect
import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from importlib.util import find_spec
from typing import Any, Literal, get_args, get_origin

from nlpeval.core.measure import Measure
from nlpeval.core.notices import InputError, Notice, SetOption, TuneMetric
from nlpeval.core.wording import quoted
from nlpeval.metrics.bertscore import TUNED, bertscore
from nlpeval.metrics.bleu import bleu
from nlpeval.metrics.chrf import chrf
from nlpeval.metrics.cider import cider
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.meaning import meaning
from nlpeval.metrics.meteor import meteor
from nlpeval.metrics.rouge import rouge_l, rouge_lsum, rouge_n
from nlpeval.metrics.ter import ter

NEURAL_HINT = 'pip install ".[neural]"'
_TRUTH = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}
_COMPOSED = Notice(
    "composed",
    "Some accents were stored as separate characters (NFD), and were composed (NFC) before "
    "scoring. A setting keeps the code points.",
    remedy=TuneMetric("nfc=false"),
)


@dataclass(frozen=True)
class Setting:
    default: Any
    choices: Sequence[Any] | None  # None for free text.


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    measure: Callable[..., list[Measure]]
    summary: str
    citation: str
    range: tuple[float, float] = (0, 100)
    higher_is_better: bool = True
    neural: bool = False
    _: KW_ONLY
    needs_source: bool = False  # Then `corpus.sources` is never `None`.
    # For a setting of free text, which may be a path: the values that the dashboard accepts.
    offered: Mapping[str, Collection[str]] = field(default_factory=dict)

    @property
    def available(self) -> bool:
        return not self.neural or all(map(find_spec, ("torch", "transformers")))

    @cached_property
    def settings(self) -> dict[str, Setting]:
        parameters = list(inspect.signature(self.measure).parameters.values())[1:]
        own = {p.name: Setting(p.default, _choices(p.annotation)) for p in parameters}
        return own | {"nfc": Setting(True, (False, True))}


def _choices(annotation: Any) -> Sequence[Any] | None:
    """The values of `bool`, `Literal[...]` or `Annotated[int, range(...)]`; none for `str`."""
    if annotation is str:
        return None
    if annotation is bool:
        return False, True
    arguments = get_args(annotation)
    return arguments if get_origin(annotation) is Literal else arguments[1]


_BLEU, _ROUGE = "Papineni et al. (2002); Post (2018)", "Lin (2004)"
METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "bleu1",
            "BLEU-1",
            partial(bleu, order=1),
            "Clipped word precision, with a penalty for being short.",
            _BLEU,
        ),
        Metric(
            "bleu",
            "BLEU",
            bleu,
            "Precision of 1- to 4-grams, with a penalty for being short.",
            _BLEU,
        ),
        Metric(
            "bleu-lemmas",
            "BLEU on lemmas",
            partial(bleu, lemmas=True),
            "BLEU after each word is reduced to its dictionary form.",
            _BLEU,
        ),
        Metric(
            "chrf",
            "chrF",
            chrf,
            "F-score of character n-grams, favouring recall.",
            "Popović (2015)",
        ),
        Metric(
            "chrf++",
            "chrF++",
            partial(chrf, word_order=2),
            "chrF with words and word pairs added.",
            "Popović (2017)",
        ),
        Metric(
            "ter",
            "TER",
            ter,
            "Edits and block moves per 100 reference words. Lower is better; it can pass 100.",
            "Snover et al. (2006)",
            range=(0, float("inf")),
            higher_is_better=False,
        ),
        Metric("rouge1", "ROUGE-1", rouge_n, "F1 of shared words, averaged over segments.", _ROUGE),
        Metric(
            "rouge2",
            "ROUGE-2",
            partial(rouge_n, order=2),
            "F1 of shared word pairs, averaged over segments.",
            _ROUGE,
        ),
        Metric("rougel", "ROUGE-L", rouge_l, "F1 of the longest common subsequence.", _ROUGE),
        Metric(
            "rougelsum",
            "ROUGE-Lsum",
            rouge_lsum,
            "ROUGE-L sentence by sentence, so that their order is free.",
            _ROUGE,
        ),
        Metric(
            "meteor",
            "METEOR",
            meteor,
            "NLTK's variant: matches of words, stems and synonyms, less a charge for each chunk, "
            "so that even identical text stays under 100.",
            "Lavie and Agarwal (2007)",
        ),
        Metric(
            "cider",
            "CIDEr-D",
            cider,
            "Cosine of n-grams, weighted by their rarity in these references.",
            "Vedantam et al. (2015)",
            range=(0, 1000),
        ),
        Metric(
            "bertscore",
            "BERTScore",
            bertscore,
            "F1 of tokens matched by a language model's embeddings.",
            "Zhang et al. (2020)",
            range=(-100, 100),
            neural=True,
            offered={"model": TUNED},
        ),
        Metric(
            "meaning",
            "meaning",
            meaning,
            "Words aligned by form, lemma and sense, with charges for order, negation and numbers.",
            "nlpeval's own; experimental",
        ),
    )
}
# Those that need nothing but candidates and references.
LIGHT = tuple(
    name for name, metric in METRICS.items() if not (metric.neural or metric.needs_source)
)


@dataclass(frozen=True)
class Spec:
    """A metric with settings."""

    key: str
    metric: Metric
    changed: Mapping[str, Any]

    @property
    def settings(self) -> dict[str, Any]:
        return {name: s.default for name, s in self.metric.settings.items()} | dict(self.changed)

    @property
    def title(self) -> str:
        changes = ", ".join(self.key.split(":")[1:])
        return f"{self.metric.title} ({changes})" if changes else self.metric.title

    def normalised(self, corpus: Corpus) -> Corpus:
        """The text that is scored: in NFC, unless the settings keep the code points."""
        return corpus.composed if self.settings["nfc"] else corpus

    def measure(self, corpus: Corpus) -> list[Measure]:
        """A measure for each system. A corpus is scored once for each spec."""
        # The key alone is in lower case, and a model's folder need not be.
        return corpus.memo(
            ("metric", self.key, *self.changed.values()), lambda: self._measure(corpus)
        )

    def _measure(self, corpus: Corpus) -> list[Measure]:
        if self.metric.needs_source and corpus.sources is None:
            raise InputError(
                f"{self.metric.title} needs the source texts. Add them, as a file or as a column "
                "named “source”.",
                SetOption("source"),
            )
        logging.getLogger("nlpeval").debug("Scoring %s", self.title)
        settings = {name: value for name, value in self.settings.items() if name != "nfc"}
        used = self.normalised(corpus)
        suffix, notices = ("", ()) if used is corpus else ("|unicode:nfc", (_COMPOSED,))
        return [
            replace(
                m, title=self.title, signature=m.signature + suffix, notices=m.notices + notices
            )
            for m in self.metric.measure(used, **settings)
        ]


def parse_spec(text: str) -> Spec:
    """
    >>> parse_spec("BLEU:order=2:smooth=none").changed
    {'order': 2, 'smooth': 'none'}
    """
    name, *parts = text.strip().split(":")
    if (metric := METRICS.get(name.lower())) is None:
        raise InputError(f"There is no metric {quoted(name)}. Use one of: {', '.join(METRICS)}.")
    if not metric.available:
        raise InputError(
            f"{metric.title} needs the neural extra. "
            f"Add it from the project's folder: {NEURAL_HINT}"
        )
    changed = dict(_parse_setting(metric, part) for part in parts)
    return Spec(text.strip().lower(), metric, changed)


def parse_specs(names: Sequence[str]) -> list[Spec]:
    """Each of the metrics once."""
    specs = [parse_spec(name) for name in names]
    if not specs:
        raise InputError("No metric was chosen. Choose at least one.")
    return list({spec.key: spec for spec in specs}.values())


def _parse_setting(metric: Metric, text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    if (setting := metric.settings.get(name := name.lower())) is None:
        known = ", ".join(metric.settings)
        raise InputError(f"{metric.name} has no setting {quoted(name)}. Use one of: {known}.")
    if setting.choices is None:
        return name, value
    spelled = {str(choice).lower(): choice for choice in setting.choices}
    allowed = _TRUTH if isinstance(setting.default, bool) else spelled
    if value.lower() not in allowed:
        raise InputError(
            f"{metric.name}:{name} cannot be {quoted(value)}. Use one of: {', '.join(spelled)}."
        )
    return name, allowed[value.lower()]


def spell(name: str, settings: Mapping[str, Any]) -> str:
    """The shortest spelling of a metric with these settings.

    >>> spell("bleu", {"order": 4, "lowercase": True})
    'bleu:lowercase=true'
    """
    changed = {k: v for k, v in settings.items() if v != METRICS[name].settings[k].default}
    return name + "".join(
        f":{key}={str(value).lower() if isinstance(value, bool) else value}"
        for key, value in changed.items()
    )


def tuned(names: Sequence[str], setting: str) -> tuple[str, ...]:
    """The metrics, with this setting on each one that takes it.

    >>> tuned(["bleu", "rouge1"], "tokenize=ascii")
    ('bleu', 'rouge1:tokenize=ascii')
    """

    def with_setting(name: str) -> str:
        try:
            parse_spec(f"{name}:{setting}")
        except InputError:
            return name
        return f"{name}:{setting}"

    return tuple(map(with_setting, names))
