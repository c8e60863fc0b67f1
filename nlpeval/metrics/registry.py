"""Every text metric, and the `name:setting=value` spelling that pages and the CLI share.

A metric is a function from a `Corpus` to a `Measure` for each system. Its keyword-only
arguments are its settings: their annotations give the values that are allowed.
"""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from importlib.util import find_spec
from typing import Any, Literal, get_args, get_origin

from nlpeval.core.explanation import Explanation
from nlpeval.core.measure import Measure
from nlpeval.core.notices import InputError, Notice, SetOption, TuneMetric
from nlpeval.metrics.bertscore.explanation import explain_bertscore
from nlpeval.metrics.bertscore.models import TUNED
from nlpeval.metrics.bertscore.score import bertscore
from nlpeval.metrics.bleu.explanation import explain_bleu
from nlpeval.metrics.bleu.score import bleu
from nlpeval.metrics.chrf.explanation import explain_chrf
from nlpeval.metrics.chrf.score import chrf
from nlpeval.metrics.cider.explanation import OTHER_REFERENCES, explain_cider
from nlpeval.metrics.cider.score import cider
from nlpeval.metrics.common.segment import Segment
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.entailment.explanation import explain_entailment
from nlpeval.metrics.entailment.score import MODELS, entailment
from nlpeval.metrics.meaning.explanation import explain_meaning
from nlpeval.metrics.meaning.score import meaning
from nlpeval.metrics.meteor.explanation import explain_meteor
from nlpeval.metrics.meteor.score import meteor
from nlpeval.metrics.rouge.explanation import explain_rouge_l, explain_rouge_lsum, explain_rouge_n
from nlpeval.metrics.rouge.score import rouge_l, rouge_lsum, rouge_n
from nlpeval.metrics.ter.explanation import explain_ter
from nlpeval.metrics.ter.score import ter
from nlpeval.utils.progress import report_step
from nlpeval.utils.wording import quoted

NEURAL_HINT = 'pip install ".[neural]"'
SettingValue = bool | int | str
TRUTH = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}
_COMPOSED = Notice(
    "composed",
    "Some accents were stored as separate characters (NFD), and were composed (NFC) before "
    "scoring. A setting keeps the code points.",
    remedy=TuneMetric("nfc=false"),
)


@dataclass(frozen=True)
class Setting:
    default: SettingValue
    choices: Sequence[SettingValue] | None  # None for free text.


@dataclass(frozen=True)
class Metric:
    """An entry of the registry.

    Attributes:
        name: What users type, in lower case.
        title: Its name for people.
        measure: From a `Corpus` and the settings to a `Measure` for each system.
        summary: What it measures, in a sentence.
        citation: Whom to cite.
        range: The lowest and the highest score.
        higher_is_better: The score's direction.
        neural: Whether it needs the `neural` extra.
        needs_source: Whether it reads `corpus.sources`, which is then never `None`.
        offered: For a setting of free text, which may be a path, the values that the dashboard
            accepts.
        explain: From one candidate to its score, worked out.
        for_one_text: The settings whose defaults differ when one text is scored alone.
        developed_on: The tests that it was fitted to, which a headline in its favour must name.
        other_references: If it weighs words by their rarity, the corpus that a lone text joins.
    """

    name: str
    title: str
    measure: Callable[..., list[Measure]]
    summary: str
    citation: str
    range: tuple[float, float] = (0, 100)
    higher_is_better: bool = True
    neural: bool = False
    _: KW_ONLY
    needs_source: bool = False
    offered: Mapping[str, Collection[str]] = field(default_factory=dict)
    explain: Callable[[Segment], Explanation] | None = None
    for_one_text: Mapping[str, SettingValue] = field(default_factory=dict)
    developed_on: str = ""
    other_references: Sequence[str] = ()

    @property
    def available(self) -> bool:
        return not self.neural or all(map(find_spec, ("torch", "transformers")))

    @cached_property
    def settings(self) -> dict[str, Setting]:
        parameters = list(inspect.signature(self.measure).parameters.values())[1:]
        declared = {p.name: Setting(p.default, _choices(p.annotation)) for p in parameters}
        return declared | {"nfc": Setting(True, (False, True))}


def _choices(annotation: object) -> Sequence[SettingValue] | None:
    """The values of `bool`, `Literal[...]` or `Annotated[int, range(...)]`; none for `str`."""
    if annotation is str:
        return None
    if annotation is bool:
        return False, True
    arguments = get_args(annotation)
    return arguments if get_origin(annotation) is Literal else arguments[1]


_BLEU, _ROUGE = "Papineni et al. (2002); Post (2018)", "Lin (2004)"
_SENTENCE_BLEU = {"effective": True}  # As in sacrebleu.
METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            name="bleu1",
            title="BLEU-1",
            measure=partial(bleu, order=1),
            explain=explain_bleu,
            for_one_text=_SENTENCE_BLEU,
            summary="Clipped word precision, with a penalty for being short.",
            citation=_BLEU,
        ),
        Metric(
            name="bleu",
            title="BLEU",
            measure=bleu,
            explain=explain_bleu,
            for_one_text=_SENTENCE_BLEU,
            summary="Precision of 1- to 4-grams, with a penalty for being short.",
            citation=_BLEU,
        ),
        Metric(
            name="bleu-lemmas",
            title="BLEU on lemmas",
            measure=partial(bleu, lemmas=True),
            explain=explain_bleu,
            for_one_text=_SENTENCE_BLEU,
            summary="BLEU after each word is reduced to its dictionary form.",
            citation=_BLEU,
        ),
        Metric(
            name="chrf",
            title="chrF",
            measure=chrf,
            explain=explain_chrf,
            summary="F-score of character n-grams, favouring recall.",
            citation="Popović (2015)",
        ),
        Metric(
            name="chrf++",
            title="chrF++",
            measure=partial(chrf, word_order=2),
            explain=explain_chrf,
            summary="chrF with words and word pairs added.",
            citation="Popović (2017)",
        ),
        Metric(
            name="ter",
            title="TER",
            measure=ter,
            explain=explain_ter,
            summary="Edits and block moves per 100 reference words. Lower is better; "
            "it can pass 100.",
            citation="Snover et al. (2006)",
            range=(0, float("inf")),
            higher_is_better=False,
        ),
        Metric(
            name="rouge1",
            title="ROUGE-1",
            measure=rouge_n,
            explain=explain_rouge_n,
            summary="F1 of shared words, averaged over segments.",
            citation=_ROUGE,
        ),
        Metric(
            name="rouge2",
            title="ROUGE-2",
            measure=partial(rouge_n, order=2),
            explain=explain_rouge_n,
            summary="F1 of shared word pairs, averaged over segments.",
            citation=_ROUGE,
        ),
        Metric(
            name="rougel",
            title="ROUGE-L",
            measure=rouge_l,
            explain=explain_rouge_l,
            summary="F1 of the longest common subsequence.",
            citation=_ROUGE,
        ),
        Metric(
            name="rougelsum",
            title="ROUGE-Lsum",
            measure=rouge_lsum,
            explain=explain_rouge_lsum,
            summary="ROUGE-L sentence by sentence, so that their order is free.",
            citation=_ROUGE,
        ),
        Metric(
            name="meteor",
            title="METEOR",
            measure=meteor,
            explain=explain_meteor,
            summary="NLTK's variant: matches of words, stems and synonyms, less a charge for "
            "each chunk, so that even identical text stays under 100.",
            citation="Lavie and Agarwal (2007)",
        ),
        Metric(
            name="cider",
            title="CIDEr-D",
            measure=cider,
            explain=explain_cider,
            other_references=OTHER_REFERENCES,
            summary="Cosine of n-grams, weighted by their rarity in these references.",
            citation="Vedantam et al. (2015)",
            range=(0, 1000),
        ),
        Metric(
            name="bertscore",
            title="BERTScore",
            measure=bertscore,
            explain=explain_bertscore,
            summary="F1 of tokens matched by a language model's embeddings.",
            citation="Zhang et al. (2020)",
            range=(-100, 100),
            neural=True,
            offered={"model": ("auto", *TUNED)},
        ),
        Metric(
            name="entailment",
            title="Entailment",
            measure=entailment,
            explain=explain_entailment,
            summary="How sure an inference model is that each text implies the other.",
            citation="Chen and Eger (2023)",
            neural=True,
            offered={"model": MODELS},
        ),
        Metric(
            name="meaning",
            title="meaning",
            measure=meaning,
            explain=explain_meaning,
            summary="Words aligned by form, lemma and sense, with charges for order, negation "
            "and numbers.",
            citation="nlpeval's own; experimental",
            developed_on="half of the TED, THumB and DEMETR sets",
        ),
    )
}
# Those that need nothing but candidates and references.
LIGHT = tuple(
    name for name, metric in METRICS.items() if not (metric.neural or metric.needs_source)
)


def register(metric: Metric) -> None:
    """Add a metric from outside the package, before the command line or the dashboard starts."""
    if METRICS.setdefault(metric.name, metric) is not metric:
        raise ValueError(f"There is already a metric named {metric.name}.")


@dataclass(frozen=True)
class Spec:
    """A metric with settings."""

    key: str  # As it was typed, in lower case.
    metric: Metric
    changed: Mapping[str, SettingValue]  # The settings that were typed.

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting's value, of the type that the metric's function declares for it."""
        defaults = {name: setting.default for name, setting in self.metric.settings.items()}
        return {**defaults, **self.changed}

    @property
    def keywords(self) -> dict[str, Any]:
        """The settings that the metric's function takes."""
        return {name: value for name, value in self.settings.items() if name != "nfc"}

    @property
    def for_one_text(self) -> "Spec":
        return replace(self, changed={**self.metric.for_one_text, **self.changed})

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
        return corpus.cache.get(
            ("metric", self.key, *self.changed.values()), lambda: self._measure(corpus)
        )

    def _measure(self, corpus: Corpus) -> list[Measure]:
        if self.metric.needs_source and corpus.sources is None:
            raise InputError(
                f"{self.metric.title} needs the source texts. Add them, as a file or as a column "
                "named “source”.",
                SetOption("source"),
            )
        report_step(f"Scoring {self.title}")
        scored = self.normalised(corpus)
        measures = self.metric.measure(scored, **self.keywords)
        if scored is not corpus:
            measures = [_marked_as_composed(measure) for measure in measures]
        return [measure.with_display(title=self.title) for measure in measures]


def _marked_as_composed(measure: Measure) -> Measure:
    signature = f"{measure.display.signature}|unicode:nfc"
    return measure.with_display(signature=signature, notices=(*measure.display.notices, _COMPOSED))


def parse_spec(text: str) -> Spec:
    """A metric and its settings from their spelling, or an `InputError` that lists the choices.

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


def metric_name(spelling: str) -> str:
    return spelling.partition(":")[0].strip().lower()


def parse_specs(names: Sequence[str]) -> list[Spec]:
    """Each of the metrics once."""
    specs = [parse_spec(name) for name in names]
    if not specs:
        raise InputError("No metric was chosen. Choose at least one.")
    return list({spec.key: spec for spec in specs}.values())


def _parse_setting(metric: Metric, text: str) -> tuple[str, SettingValue]:
    name, _, value = text.partition("=")
    name = name.lower()
    if (setting := metric.settings.get(name)) is None:
        known = ", ".join(metric.settings)
        raise InputError(f"{metric.name} has no setting {quoted(name)}. Use one of: {known}.")
    if setting.choices is None:
        return name, value
    spelled = {str(choice).lower(): choice for choice in setting.choices}
    allowed: Mapping[str, SettingValue] = TRUTH if isinstance(setting.default, bool) else spelled
    if value.lower() not in allowed:
        raise InputError(
            f"{metric.name}:{name} cannot be {quoted(value)}. Use one of: {', '.join(spelled)}."
        )
    return name, allowed[value.lower()]


def spell(name: str, settings: Mapping[str, object]) -> str:
    """The shortest spelling of a metric with these settings.

    >>> spell("bleu", {"order": 4, "lowercase": True})
    'bleu:lowercase=true'
    """
    changes = [
        f"{key}={str(value).lower() if isinstance(value, bool) else value}"
        for key, value in settings.items()
        if value != METRICS[name].settings[key].default
    ]
    return ":".join([name, *changes])


def add_setting(names: Sequence[str], setting: str) -> tuple[str, ...]:
    """The metrics, with this setting on each one that takes it.

    >>> add_setting(["bleu", "rouge1"], "tokenize=ascii")
    ('bleu', 'rouge1:tokenize=ascii')
    """

    def with_setting(name: str) -> str:
        try:
            parse_spec(f"{name}:{setting}")
        except InputError:
            return name
        return f"{name}:{setting}"

    return tuple(map(with_setting, names))
