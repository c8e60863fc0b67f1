"""MQM's files have a row for each error that a rater marked. Here they become rated outputs."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from nlpeval.core.notices import SetOption, Severity
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import counted, listed, quoted, squeezed
from nlpeval.formats.columns import CANDIDATE, REFERENCE, SOURCE, SYSTEM, Role
from nlpeval.formats.keys import Side, identifying
from nlpeval.formats.one_column import with_one_column_each
from nlpeval.formats.table import Table
from nlpeval.studies.correlation.roles import HUMAN, ROLES, SEGMENT

_SEVERITY = Role("severity", "severity")
_CATEGORY = Role("category", "category")
_RATER = Role("rater", "rater")
_DOCUMENT = Role("document", "doc")
_TARGET = replace(CANDIDATE, usual=f"target {CANDIDATE.usual}")

# Those of Freitag et al. (2021), who have no critical errors. Google's MQM viewer weighs them 5.
_WEIGHTS = {"critical": 5, "major": 5, "minor": 1, "neutral": 0, "noerror": 0}
_NON_TRANSLATION, _MINOR_PUNCTUATION = 25, 0.1
_ATTENTION_CHECK = "hotwtest"  # The rater was shown a text that had been spoilt on purpose.

_Output = tuple[str, str]  # Its system and segment.


def is_mqm(table: Table) -> bool:
    if table.has_chosen(HUMAN) or not (table.find(_SEVERITY) and table.find(_CATEGORY)):
        return False
    return not table.find(HUMAN) or bool(table.find(_RATER) and "target" in table.columns)


def rated_outputs(errors: Table, *, needs_references: bool) -> tuple[Table, FileReading]:
    """A row for each output of a system, and how the errors were read."""
    errors = _with_roles(_without_attention_checks(errors))
    segments = Side.of(errors, errors.find_all(SEGMENT)).values
    outputs = list(zip(errors.texts(errors.require(SYSTEM)), segments, strict=True))
    texts, scores = _by_output(errors, errors.require(CANDIDATE), outputs), _scores(errors, outputs)
    translators = _translators({system for system, _ in outputs})
    references: Mapping[_Output, str] | None = None
    message = "scores were computed from the MQM errors"
    if errors.has_chosen(REFERENCE) or (errors.find(REFERENCE) and not translators):
        references = _by_output(errors, errors.require(REFERENCE), outputs)
    elif needs_references:
        best = _best_translator(errors, translators, scores)
        references = {each: texts[best, each[1]] for each in texts if (best, each[1]) in texts}
        message += f", with {quoted(best)} as the reference"
        errors = errors.using(REFERENCE)
    reasons = {each: _why_not(each, translators, references) for each in texts}
    if not (kept := [output for output, reason in reasons.items() if not reason]):
        raise errors.error("it holds only human translations. Add the systems' rows.")
    for reason, count in Counter(filter(None, map(reasons.get, outputs))).items():
        errors = errors.leaving_out(count, reason)
    columns = {
        SYSTEM.name: [system for system, _ in kept],
        SEGMENT.name: [segment for _, segment in kept],
        CANDIDATE.name: [texts[output] for output in kept],
        HUMAN.name: [str(scores[output]) for output in kept],
    }
    source = errors.find(SOURCE)
    sources = _by_output(errors, source, outputs) if source else None
    for role, by_output in ((REFERENCE, references), (SOURCE, sources)):
        if by_output is not None:
            columns[role.name] = [by_output[output] for output in kept]
    line_of = dict(zip(outputs, errors.lines, strict=True))
    rated = Table(
        name=errors.name,
        columns=columns,
        lines=[line_of[output] for output in kept],
        notices=_noting_severities(errors.noting("mqm", f"{message}.")).notices,
    )
    reading = errors.reading(ROLES, sum(not reasons[output] for output in outputs))
    return rated, replace(reading, format=f"{errors.format} of MQM errors")


def _severities(errors: Table) -> list[str]:
    return list(map(squeezed, errors.texts(errors.require(_SEVERITY))))


def _without_attention_checks(errors: Table) -> Table:
    real = [row for row, name in enumerate(_severities(errors)) if name != _ATTENTION_CHECK]
    if len(real) in (0, len(errors)):
        return errors
    return errors.take(real).leaving_out(
        len(errors) - len(real), "a check of the rater's attention"
    )


def _with_roles(errors: Table) -> Table:
    errors = with_one_column_each(errors, [_TARGET, SYSTEM, SOURCE])
    target = errors.require(_TARGET)
    if errors.has_chosen(REFERENCE):
        errors = with_one_column_each(errors, [REFERENCE])
    references = [column for column in errors.find_all(REFERENCE) if column != target]
    errors = errors.using(CANDIDATE, target).using(REFERENCE, *references[:1])
    errors = errors.using(HUMAN, errors.require(_SEVERITY), errors.require(_CATEGORY))
    return errors.using(SEGMENT, *_segment_columns(errors))


def _segment_columns(errors: Table) -> Sequence[str]:
    """Columns that say, with the system, which text a row is about."""
    if errors.has_chosen(SEGMENT):
        return errors.find_all(SEGMENT)
    systems = errors.texts(errors.require(SYSTEM))
    texts = ["".join(_unmarked(text).split()) for text in errors.texts(errors.require(CANDIDATE))]

    def fits(side: Side) -> bool:
        outputs = set(zip(systems, side.values, strict=True))
        variants = set(zip(systems, side.values, texts, strict=True))
        return len(variants) <= 1.05 * len(outputs)  # Raters' tools sometimes alter a text.

    document, named = errors.find_all(_DOCUMENT), errors.find_all(SEGMENT)[:1]
    if named and not Side.of(errors, named).only_counts:
        # Some files number the segments anew in each document.
        return named if fits(Side.of(errors, named)) else [*document, *named]
    taken = [column for role in (*ROLES, _RATER) for column in errors.find_all(role)]
    singles = list(identifying(errors, taken, may_repeat=True))
    sides = [*singles, *(Side.of(errors, [*document, *side.columns]) for side in singles)]
    if fitting := [side for side in sides if not side.is_unique and fits(side)]:
        return min(fitting, key=lambda side: len(side.distinct)).columns
    return [errors.require(SEGMENT)]


def _unmarked(text: str) -> str:
    return re.sub("</?v>", "", text)


def _by_output(errors: Table, column: str, outputs: Sequence[_Output]) -> dict[_Output, str]:
    """Where an output's rows differ, the commonest text, so that their order does not matter."""
    variants: dict[_Output, Counter[str]] = defaultdict(Counter)
    for output, text in zip(outputs, errors.texts(column), strict=True):
        variants[output][_unmarked(text)] += 1
    return {output: max(sorted(seen), key=seen.__getitem__) for output, seen in variants.items()}


def _scores(errors: Table, outputs: Sequence[_Output]) -> dict[_Output, float]:
    """Each rater's penalties are summed, and the raters averaged."""
    raters = errors.optional_texts(_RATER) or [""] * len(errors)
    categories = map(squeezed, errors.texts(errors.require(_CATEGORY)))
    weights = map(_weight, categories, _severities(errors))
    totals: dict[_Output, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for output, rater, weight in zip(outputs, raters, weights, strict=True):
        totals[output][rater] -= weight or 0
    return {output: round(fmean(by_rater.values()), 6) for output, by_rater in totals.items()}


def _weight(category: str, severity: str) -> float | None:
    if category.startswith("nontranslation"):
        return _NON_TRANSLATION
    if (severity, category) == ("minor", "fluencypunctuation"):
        return _MINOR_PUNCTUATION
    return _WEIGHTS.get(severity, 0 if category in ("", "noerror") and not severity else None)


def _noting_severities(errors: Table) -> Table:
    if critical := _severities(errors).count("critical"):
        errors = errors.noting(
            "mqm-critical",
            f"a critical error weighs {_WEIGHTS['critical']}, like a major one, as in Google's MQM "
            "viewer. Other schemes weigh it up to 25.",
            evidence=counted(critical, "row"),
        )
    rows = zip(
        *(errors.texts(errors.require(role)) for role in (_CATEGORY, _SEVERITY)), strict=True
    )
    unknown = [name for kind, name in rows if _weight(squeezed(kind), squeezed(name)) is None]
    if not unknown:
        return errors
    names = listed(map(quoted, sorted(set(unknown))), 3)
    return errors.noting(
        "unknown-severity",
        "errors of an unknown severity weigh nothing, so their outputs are rated too well. Write "
        "Critical, Major, Minor, Neutral or No-error.",
        evidence=f"{names}, in {counted(len(unknown), 'row')}",
        severity=Severity.WARNING,
    )


def _translators(systems: set[str]) -> set[str]:
    """The people among the systems: `refA` since 2021, and `Human-A.0` before."""
    references = {system for system in systems if system.lower().startswith("ref")}
    return references or {system for system in systems if system.lower().startswith("human")}


def _best_translator(errors: Table, translators: set[str], scores: Mapping[_Output, float]) -> str:
    if not translators:
        raise errors.error(
            "no system's name starts with “ref” or “human”, so it has no reference. Add one, or a "
            "file of references.",
            remedy=SetOption("references"),
        )

    def mean_score(translator: str) -> float:
        return fmean(score for (system, _), score in scores.items() if system == translator)

    return max(sorted(translators), key=mean_score)


def _why_not(
    output: _Output, translators: set[str], references: Mapping[_Output, str] | None
) -> str:
    if output[0] in translators:
        return "a human translation"
    return "no reference" if references is not None and output not in references else ""
