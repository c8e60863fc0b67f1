"""Reading MQM annotations, which have a row for each error, as outputs with one score each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean, mode

from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.roles import CANDIDATE, REFERENCE, SOURCE, SYSTEM, Role, convert_cells
from nlpeval.inputs.tables.table import Table, rows_by_value, taken
from nlpeval.studies.correlation.reading.roles import HUMAN, SEGMENT
from nlpeval.studies.reading import assign_study_roles
from nlpeval.utils.wording import counted, listed, normalised_name, quoted

_CATEGORY, _SEVERITY, _RATER, _DOC = (Role(n, n) for n in ("category", "severity", "rater", "doc"))
_TARGET = replace(CANDIDATE, usual=f"target {CANDIDATE.usual}")
_REFERENCE = replace(REFERENCE, kind=kinds.TEXT, required=False, several=False)
_KEYS = (replace(SYSTEM, required=True), replace(SEGMENT, required=True))
_ROLES = (_TARGET, *_KEYS, _REFERENCE, SOURCE, _CATEGORY, _SEVERITY, _RATER, _DOC)
# The weights of Freitag et al. (2021). That of a critical error is from Google's MQM viewer.
_WEIGHTS = {"critical": 5, "major": 5, "minor": 1, "neutral": 0, "noerror": 0}
_NON_TRANSLATION, _MINOR_PUNCTUATION = 25, 0.1
_ATTENTION_CHECK = "hotwtest"  # The rater was shown a text with a planted error.
_SPAN_MARK = re.compile("</?v>")


def is_mqm(table: Table) -> bool:
    """Return whether the rows are errors, and not outputs with ratings."""
    names = list(table.columns)
    has_ratings = HUMAN.among(names) and not (_RATER.among(names) and "target" in names)
    has_errors = _SEVERITY.among(names) and _CATEGORY.among(names)
    return bool(has_errors and not has_ratings and HUMAN.name not in table.chosen)


def read_mqm(errors: Table, *, needs_references: bool) -> Table:
    """Return a row for each output of a system, with its texts and its MQM score as values."""
    errors = assign_study_roles(errors, _ROLES)
    severities = map(normalised_name, _cells(errors, _SEVERITY))
    checks = rows_by_value(severities).get(_ATTENTION_CHECK, ())
    if len(checks) == len(errors):
        raise errors.error("it holds only checks of the raters' attention. Add the rated rows.")
    errors = _with_weights(errors.without(checks, "a check of the rater's attention"))
    errors = _with_documents(convert_cells(errors, [CANDIDATE, _REFERENCE, SOURCE]))
    keys = zip(_cells(errors, SYSTEM), _cells(errors, SEGMENT), strict=True)
    outputs = list(rows_by_value(keys).values())
    rated = errors.take([rows[0] for rows in outputs])
    for name in errors.values.keys() - {HUMAN.name}:
        # A rater's tool may have altered a text, so the commonest version is taken.
        texts = [_SPAN_MARK.sub("", text) for text in errors.values[name]]
        rated = rated.with_values(name, [mode(sorted(taken(texts, r, ""))) for r in outputs])
    raters, weights = _cells(errors, _RATER), errors.values[HUMAN.name]
    rated = rated.with_values(HUMAN.name, [_score(rows, raters, weights) for rows in outputs])
    rated = rated.with_role(HUMAN.name, *rated.roles[_SEVERITY.name], *rated.roles[_CATEGORY.name])
    rated = rated.with_role("unused", *rated.free_columns())  # They describe a single error.
    rated = rated.with_role(_DOC.name)  # As an extra column, it names the documents to resample.
    rated = replace(rated, format=f"{rated.format} of MQM errors")
    return _without_translators(rated, needs_references=needs_references)


def _cells(table: Table, role: Role) -> Sequence[str]:
    columns = table.roles[role.name]
    return table.keys(columns) if columns else [""] * len(table)


def _with_documents(errors: Table) -> Table:
    """Add the document to the segment's id, if the segments are numbered within documents."""
    segments = _cells(errors, SEGMENT)
    places = set(zip(_cells(errors, _DOC), segments, strict=True))
    if len(places) == len(set(segments)):
        return errors
    return errors.with_role(SEGMENT.name, *errors.roles[_DOC.name], *errors.roles[SEGMENT.name])


def _with_weights(errors: Table) -> Table:
    severities = _cells(errors, _SEVERITY)
    weights = list(map(cache(_weight), _cells(errors, _CATEGORY), severities))
    if critical := sum(name.lower() == "critical" for name in severities):
        statement = "a critical error weighs 5, like a major one, as in Google's MQM viewer."
        errors = errors.noting("mqm-critical", statement, evidence=counted(critical, "row"))
    if unknown := [name for name, each in zip(severities, weights, strict=True) if each is None]:
        statement = "errors of an unknown severity weigh 0. Use Critical, Major, Minor or Neutral."
        rows = f"{listed(map(quoted, sorted(set(unknown))), 3)}, in {counted(len(unknown), 'row')}"
        errors = errors.warning("unknown-severity", statement, evidence=rows)
    return errors.with_values(HUMAN.name, [weight or 0 for weight in weights])


def _weight(category: str, severity: str) -> float | None:
    category, severity = normalised_name(category), normalised_name(severity)
    if category.startswith("nontranslation"):
        return _NON_TRANSLATION
    if (severity, category) == ("minor", "fluencypunctuation"):
        return _MINOR_PUNCTUATION
    return _WEIGHTS.get(severity, 0 if category in ("", "noerror") and not severity else None)


def _score(rows: Sequence[int], raters: Sequence[str], weights: Sequence[float]) -> float:
    """Return minus the sum of the errors' weights, averaged over the raters."""
    totals: dict[str, float] = defaultdict(float)
    for row in rows:
        totals[raters[row]] -= weights[row]
    return round(fmean(totals.values()), 6)


def _without_translators(rated: Table, *, needs_references: bool) -> Table:
    """Leave out the human translations, and use the best rated translator's as references.

    Translators are named like `refA` since 2021, and like `Human-A.0` before.
    """
    rows_of, segments = rows_by_value(_cells(rated, SYSTEM)), _cells(rated, SEGMENT)
    named = ([n for n in sorted(rows_of) if n.lower().startswith(s)] for s in ("ref", "human"))
    people, statement = next(filter(None, named), []), "scores were computed from the MQM errors"
    if people and needs_references and REFERENCE.name not in rated.chosen:
        scores = rated.values[HUMAN.name]
        best = max(people, key=lambda name: fmean(scores[row] for row in rows_of[name]))
        texts = {segments[row]: rated.values[CANDIDATE.name][row] for row in rows_of[best]}
        rated = rated.with_values(REFERENCE.name, [texts.get(name, "") for name in segments])
        statement += f", with {quoted(best)} as the reference"
    if references := rated.values.get(REFERENCE.name):
        rated = rated.with_values(REFERENCE.name, [[text] if text else [] for text in references])
    rows = sorted(row for name in rows_of.keys() - people for row in rows_of[name])
    if not rows:
        raise rated.error("it holds only human translations. Add the systems' rows.")
    rated = rated.counting_left_out(len(rated) - len(rows), "a human translation")
    return rated.take(rows).noting("mqm", f"{statement}.")
