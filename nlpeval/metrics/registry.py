"""The registry of text metrics, and the parser for metric names with settings.

A metric is a function that takes a `Corpus` and returns a `Measure` for each system. Its keyword-
only arguments are its settings, and their type annotations give the allowed values. Users write a
metric with its settings as `name:setting=value`.
"""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib.util import find_spec
from typing import Any, Literal, get_args, get_origin

from nlpeval.core.measure import Measure
from nlpeval.core.notices import InputError, Notice, SetOption, TuneMetric
from nlpeval.metrics.bertscore.explanation import explain_bertscore
from nlpeval.metrics.bertscore.models import KNOWN_MODELS
from nlpeval.metrics.bertscore.score import bertscore
from nlpeval.metrics.bleu.explanation import explain_bleu
from nlpeval.metrics.bleu.score import bleu
from nlpeval.metrics.chrf.explanation import explain_chrf
from nlpeval.metrics.chrf.score import chrf
from nlpeval.metrics.cider.explanation import OTHER_REFERENCES, explain_cider
from nlpeval.metrics.cider.score import cider
from nlpeval.metrics.common.explanation import Explanation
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
BOOLEANS = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}
_COMPOSED = Notice(
    "composed",
    "Some accents were stored as separate characters (Unicode NFD), so they were combined with "
    "their letters (NFC) before scoring. You can also score the text exactly as it is stored.",
    remedy=TuneMetric("nfc=false"),
)


@dataclass(frozen=True)
class Setting:
    """One setting of a metric: its default value and its allowed values."""

    default: SettingValue
    choices: Sequence[SettingValue] | None  # None for free text.


@dataclass(frozen=True)
class Metric:
    """A text metric: its function, and what the interfaces need to know about it.

    Attributes:
        name: The name that users type, in lower case.
        title: The name to display.
        measure: The function from a `Corpus` and the settings to a `Measure` for each system.
        summary: One sentence on what it measures.
        citation: The paper to cite.
        range: The lowest and the highest possible score.
        higher_is_better: Whether a higher score is better.
        neural: Whether it needs the optional `neural` packages.
        needs_source: Whether it reads `corpus.sources`, which is then never `None`.
        offered: The values that the dashboard accepts for each free-text setting. Other values are
            refused there, because they could be paths on the server.
        explain: A function that explains one candidate's score.
        for_one_text: The settings that have a different default when a single text is scored.
        developed_on: The data that it was tuned on. Results that favour it must mention this.
        other_references: For a metric that weighs words by how rare they are in the corpus, the
            references that serve as the corpus when a single text is scored.
    """

    name: str
    title: str
    measure: Callable[..., list[Measure]]
    summary: str
    citation: str
    range: tuple[float, float] = (0, 100)
    higher_is_better: bool = True
    neural: bool = False
    needs_source: bool = False
    offered: Mapping[str, Collection[str]] = field(default_factory=dict)
    explain: Callable[[Segment], Explanation] | None = None
    for_one_text: Mapping[str, SettingValue] = field(default_factory=dict)
    developed_on: str = ""
    other_references: Sequence[str] = ()

    @property
    def available(self) -> bool:
        """Whether the packages that it needs are installed."""
        return not self.neural or all(map(find_spec, ("torch", "transformers")))

    def variant(self, name: str, title: str, summary: str, **defaults: SettingValue) -> "Metric":
        """Return the same metric under another name, with other defaults for some settings."""
        measure = partial(self.measure, **defaults)
        return replace(self, name=name, title=title, summary=summary, measure=measure)

    @cached_property
    def settings(self) -> dict[str, Setting]:
        """Its settings by name: the function's keyword arguments, and `nfc`."""
        parameters = list(inspect.signature(self.measure).parameters.values())[1:]
        declared = {p.name: Setting(p.default, _choices(p.annotation)) for p in parameters}
        return declared | {"nfc": Setting(True, (False, True))}


def _choices(annotation: object) -> Sequence[SettingValue] | None:
    """Return the values that a setting's type annotation allows, or `None` for free text.

    The annotation is `str`, `bool`, `Literal[...]` or `Annotated[int, range(...)]`.
    """
    if annotation is str:
        return None
    if annotation is bool:
        return False, True
    arguments = get_args(annotation)
    return arguments if get_origin(annotation) is Literal else arguments[1]


_BLEU = Metric(
    name="bleu",
    title="BLEU",
    measure=bleu,
    explain=explain_bleu,
    for_one_text={"effective": True},  # As in sacrebleu's sentence BLEU.
    summary="Precision of 1- to 4-grams, with a penalty for outputs that are too short.",
    citation="Papineni et al. (2002); Post (2018)",
)
_ROUGE_1 = Metric(
    name="rouge1",
    title="ROUGE-1",
    measure=rouge_n,
    explain=explain_rouge_n,
    summary="F1 of the words shared with the reference, averaged over segments.",
    citation="Lin (2004)",
)
METRICS = {
    metric.name: metric
    for metric in (
        _BLEU.variant(
            "bleu1",
            "BLEU-1",
            "Word precision, with a penalty for outputs that are too short.",
            order=1,
        ),
        _BLEU,
        _BLEU.variant(
            "bleu-lemmas", "BLEU on lemmas", "BLEU on each word's dictionary form.", lemmas=True
        ),
        Metric(
            name="chrf",
            title="chrF",
            measure=chrf,
            explain=explain_chrf,
            summary="F-score of character n-grams, with more weight on recall than on precision.",
            citation="Popović (2015)",
        ),
        Metric(
            name="chrf++",
            title="chrF++",
            measure=partial(chrf, word_order=2),
            explain=explain_chrf,
            summary="chrF that also counts words and word pairs.",
            citation="Popović (2017)",
        ),
        Metric(
            name="ter",
            title="TER",
            measure=ter,
            explain=explain_ter,
            summary="Edits needed per 100 reference words. Lower is better, and it can exceed 100.",
            citation="Snover et al. (2006)",
            range=(0, float("inf")),
            higher_is_better=False,
        ),
        _ROUGE_1,
        _ROUGE_1.variant(
            "rouge2", "ROUGE-2", "F1 of shared word pairs, averaged over segments.", order=2
        ),
        Metric(
            name="rougel",
            title="ROUGE-L",
            measure=rouge_l,
            explain=explain_rouge_l,
            summary="F1 of the longest sequence of words that both texts have in the same order.",
            citation=_ROUGE_1.citation,
        ),
        Metric(
            name="rougelsum",
            title="ROUGE-Lsum",
            measure=rouge_lsum,
            explain=explain_rouge_lsum,
            summary="ROUGE-L computed sentence by sentence, so sentence order does not matter.",
            citation=_ROUGE_1.citation,
        ),
        Metric(
            name="meteor",
            title="METEOR",
            measure=meteor,
            explain=explain_meteor,
            summary="Matches words, stems and synonyms, with a penalty for word order (NLTK's "
            "version). Even identical texts score slightly under 100.",
            citation="Lavie and Agarwal (2007)",
        ),
        Metric(
            name="cider",
            title="CIDEr-D",
            measure=cider,
            explain=explain_cider,
            other_references=OTHER_REFERENCES,
            summary="Cosine similarity of n-grams, in which rare n-grams weigh more.",
            citation="Vedantam et al. (2015)",
            range=(0, 1000),
        ),
        Metric(
            name="bertscore",
            title="BERTScore",
            measure=bertscore,
            explain=explain_bertscore,
            summary="F1 of tokens that are matched by the similarity of their embeddings.",
            citation="Zhang et al. (2020)",
            range=(-100, 100),
            neural=True,
            offered={"model": ("auto", *KNOWN_MODELS)},
        ),
        Metric(
            name="entailment",
            title="Entailment",
            measure=entailment,
            explain=explain_entailment,
            summary="A model's probability that the candidate and the reference imply each other.",
            citation="Chen and Eger (2023)",
            neural=True,
            offered={"model": MODELS},
        ),
        Metric(
            name="meaning",
            title="meaning",
            measure=meaning,
            explain=explain_meaning,
            summary="Matches words by form, lemma and meaning, with penalties for word order, "
            "negation and changed numbers.",
            citation="nlpeval's own; experimental",
            developed_on="half of the TED, THumB and DEMETR sets",
        ),
    )
}
# The metrics that need neither a model nor the source texts.
LIGHT = tuple(
    name for name, metric in METRICS.items() if not (metric.neural or metric.needs_source)
)


def register(metric: Metric) -> None:
    """Add your own metric. Call this before the command line or the dashboard starts."""
    if METRICS.setdefault(metric.name, metric) is not metric:
        raise ValueError(f"There is already a metric named {metric.name}.")


@dataclass(frozen=True)
class Spec:
    """A metric together with the settings that the user chose.

    Attributes:
        key: What the user typed, in lower case, such as `bleu:order=2`.
        title: The name to display, such as "BLEU (order=2)".
        metric: The metric's entry in the registry.
        changed: The settings that the user typed, with their parsed values.
    """

    key: str
    title: str
    metric: Metric
    changed: Mapping[str, SettingValue]

    @property
    def settings(self) -> dict[str, Any]:
        """The value of every setting, including the defaults."""
        defaults = {name: setting.default for name, setting in self.metric.settings.items()}
        return {**defaults, **self.changed}

    @property
    def keywords(self) -> dict[str, Any]:
        """The settings to pass to the metric's function, which are all except `nfc`."""
        return {name: value for name, value in self.settings.items() if name != "nfc"}

    @property
    def for_one_text(self) -> "Spec":
        """The same metric, with the defaults that apply to a single text."""
        return replace(self, changed={**self.metric.for_one_text, **self.changed})

    def normalised(self, corpus: Corpus) -> Corpus:
        """Return the corpus as it is scored: in Unicode NFC, unless `nfc` is off."""
        return corpus.composed if self.settings["nfc"] else corpus

    def measure(self, corpus: Corpus) -> list[Measure]:
        """Score the corpus, and return a measure for each system. The result is cached."""
        # The key is in lower case, so it cannot tell apart model folders that differ in case.
        return corpus.cache.get(
            ("metric", self.key, *self.changed.values()), lambda: self._measure(corpus)
        )

    def _measure(self, corpus: Corpus) -> list[Measure]:
        if self.metric.needs_source and corpus.sources is None:
            raise InputError(
                f"{self.metric.title} needs the source texts. Add them as a file, or as a column "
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
    """Parse `name:setting=value`. Raise `InputError`, listing the choices, if it is invalid.

    >>> parse_spec("BLEU:order=2:smooth=none").changed
    {'order': 2, 'smooth': 'none'}
    """
    name, typed = split_spelling(text)
    if (metric := METRICS.get(name)) is None:
        raise InputError(f"There is no metric {quoted(name)}. Use one of: {', '.join(METRICS)}.")
    if not metric.available:
        raise InputError(
            f"{metric.title} needs the optional “neural” packages. "
            f"To install them, run this in the project's folder: {NEURAL_HINT}"
        )
    changed = {key: _parse_setting(metric, key, value) for key, value in typed}
    changes = ", ".join(f"{key}={value.lower()}" for key, value in typed)
    title = f"{metric.title} ({changes})" if changes else metric.title
    return Spec(text.strip().lower(), title, metric, changed)


def split_spelling(text: str) -> tuple[str, list[tuple[str, str]]]:
    """Split `name:setting=value` into the name and its (setting, value) pairs, without checking.

    >>> split_spelling("BERTScore:Model=My/Folder")
    ('bertscore', [('model', 'My/Folder')])
    """
    name, *parts = text.strip().split(":")
    pairs = [part.partition("=") for part in parts]
    return name.strip().lower(), [(key.lower(), value) for key, _, value in pairs]


def metric_name(spelling: str) -> str:
    """Return the metric's name from `name:setting=value`, in lower case."""
    return split_spelling(spelling)[0]


def parse_specs(names: Sequence[str]) -> list[Spec]:
    """Parse several metrics, dropping duplicates. Raise `InputError` if there are none."""
    specs = [parse_spec(name) for name in names]
    if not specs:
        raise InputError("No metric was chosen. Choose at least one.")
    return list({spec.key: spec for spec in specs}.values())


def _parse_setting(metric: Metric, name: str, value: str) -> SettingValue:
    if (setting := metric.settings.get(name)) is None:
        known = ", ".join(metric.settings)
        raise InputError(f"{metric.name} has no setting {quoted(name)}. Use one of: {known}.")
    if setting.choices is None:
        return value
    spelled = {str(choice).lower(): choice for choice in setting.choices}
    allowed: Mapping[str, SettingValue] = BOOLEANS if isinstance(setting.default, bool) else spelled
    if value.lower() not in allowed:
        raise InputError(
            f"{metric.name}:{name} cannot be {quoted(value)}. Use one of: {', '.join(spelled)}."
        )
    return allowed[value.lower()]


def spell(name: str, settings: Mapping[str, object]) -> str:
    """Write a metric as `name:setting=value`, leaving out settings that have their default.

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
    """Append `setting` to each of the metrics that accepts it.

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
