"""The evaluation of free-form answers: the choice of metrics, with features and notices."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Columns, Evaluation, Feature, Features
from nlpeval.core.notices import InputError, Notice, notice_about, warning_about
from nlpeval.core.options import ManyOf
from nlpeval.core.request import Request
from nlpeval.inputs.checks import pairing_notices
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.joining.pairing import PairingTest, vectors
from nlpeval.inputs.tables.roles import Role
from nlpeval.metrics.answers.free_form import (
    EXTRACTING_METRICS,
    TEXT_ANSWER_METRICS,
    Problem,
    with_extractions,
)
from nlpeval.metrics.repeats import default_pass_metrics, parse_pass_metric
from nlpeval.tasks.answers.reading import (
    ACCURACY,
    SCHEMA,
    VERDICT,
    attempts_of,
    problems_in,
    read_answers,
)
from nlpeval.tasks.answers.scoring import TITLES, ScoredAttempts
from nlpeval.tasks.common.features import lengths, negation, question_words
from nlpeval.tasks.common.sets import default_sets
from nlpeval.text.language import guess_language
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import counted, listed, quoted

_SUBTASK = Role("subtask", "(sub_?)?task(_name)?|dataset|data_source|benchmark|test_?set")
_NAMES = listed([*TITLES, "pass@K", "pass^K"], 10)
CHOSEN_METRICS = ManyOf(
    name="metrics",
    label="Metrics",
    help=f"The metrics are {_NAMES}. The first one is analysed.",
    flags=("--metric", "-m"),
    default=(),
    unset="by the type of the gold answers",
    usual=lambda: TITLES,
)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class AnswersEvaluation(Evaluation):
    """An evaluation that also stores each system's scored outputs, for the example cards.

    `attempts` is keyed by `System.read_as`, the name under which the outputs were read.
    """

    problems: Sequence[Problem]
    attempts: Mapping[str, ScoredAttempts]


def evaluate(request: Request, cache: Cache) -> AnswersEvaluation:
    """Read a request's files and score each system."""
    asked = list(dict.fromkeys(name.strip().lower() for name in request.get(CHOSEN_METRICS)))
    if unknown := [name for name in asked if name not in TITLES and not parse_pass_metric(name)]:
        raise InputError(f"There is no metric {quoted(unknown[0])}. Choose among {_NAMES}.")
    dataset = read_answers(request, cache)
    problems, column = _typed_problems(dataset, asked)
    extractions = {problem.extraction for problem in problems}
    default = ACCURACY if len(extractions) > 1 else problems[0].extraction
    passing = next((n for n in asked if n in TITLES and n != "f1"), default or "exact")
    scored = {s.name: ScoredAttempts(problems, attempts_of(s), passing) for s in dataset.systems}
    metrics = _metrics(asked, default, list(scored.values()))
    questions = [problem.question for problem in problems]
    shown: Columns = {"question": questions} if any(questions) else {}
    notices = [*dataset.notices, *_gold_notices(dataset, problems, default)]
    for system in dataset.systems:
        test = _pairing_test(scored[system.name], problems)
        paired_by = "key" if dataset.table.whole else system.paired_by
        notices += pairing_notices(system.name, test, dataset.ids, paired_by)
        notices += _unstated_choice_notices(system.name, scored[system.name])
    return AnswersEvaluation(
        task="answers",
        unit=SCHEMA.unit,
        ids=dataset.ids,
        inputs=questions,
        texts={**shown, "answers": [problem.gold for problem in problems]},
        describe=partial(_features, dataset, problems, default),
        extras=dataset.extras,
        sets=default_sets(column, dataset.extras),
        systems=[each.system(name, metrics) for name, each in scored.items()],
        notices=notices,
        readings=dataset.readings,
        problems=problems,
        attempts=scored,
    )


def _typed_problems(dataset: Dataset, asked: Sequence[str]) -> tuple[list[Problem], str]:
    """Return the questions, each with the type of answer to extract: a number, a choice or none.

    If that type differs between subtasks, also return the name of the column of subtasks. Otherwise
    the name is blank.
    """
    problems = problems_in(dataset)
    if extraction := next(filter(EXTRACTING_METRICS.get, asked), None):
        return [replace(problem, extraction=extraction) for problem in problems], ""
    for column in _SUBTASK.among(list(dataset.extras)):
        typed = with_extractions(problems, dataset.table.keys([column]))
        if len({problem.extraction for problem in typed}) > 1:
            return typed, column
    groups = dataset.ids if ACCURACY in asked else [""] * len(problems)
    return with_extractions(problems, groups), ""


def _metrics(asked: list[str], default: str | None, systems: Sequence[ScoredAttempts]) -> list[str]:
    """Return the metrics that the user chose, or else all that suit the files."""
    have_verdicts = not any(np.isnan(each.scores(VERDICT.name)).all() for each in systems)
    if VERDICT.name in asked and not have_verdicts:
        raise InputError("The metric “verdict” needs a column of verdicts or extracted answers.")
    if asked:
        return asked
    metrics = [default] if default else list(TEXT_ANSWER_METRICS)
    samples = [[True] * len(own) for each in systems for own in each.by_row if own[0].output]
    metrics += (each.name for each in default_pass_metrics(samples) if each.k > 1)
    return [*metrics, VERDICT.name] if have_verdicts else metrics


def _pairing_test(scored: ScoredAttempts, problems: Sequence[Problem]) -> PairingTest:
    """Return a test of whether the outputs line up with the right questions.

    It compares only the extracted answers with the gold, since the rest of an output is not scored.
    """
    gold = [p.accepted(p.extraction) if p.extraction else p.gold for p in problems]
    return PairingTest(vectors(gold), list(map(scored.answer, scored.starts)))


def _gold_notices(
    dataset: Dataset, problems: Sequence[Problem], metric: str | None
) -> Iterator[Notice]:
    """Warn about gold answers that the metric `number` or `choice` cannot read.

    Raise an error if the metric can read none of the gold answers.
    """
    if not metric or metric == ACCURACY:
        return
    ids = [name for name, each in zip(dataset.ids, problems, strict=True) if not each.suits(metric)]
    wanted = "numbers" if metric == "number" else "options or their letters"
    if len(ids) == len(problems):
        raise dataset.table.error(f"the gold answers are not {wanted}. Choose another metric.")
    if ids:
        outcome = (
            "Only a \\boxed{} answer with the same text can match them"
            if metric == "number"
            else "No output can match them, so those questions score 0"
        )
        statement = f"some gold answers are not {wanted}. {outcome}."
        evidence = f"{len(ids):,}: {listed(ids, 3)}"
        yield warning_about(dataset.table.name, "other-gold", statement, evidence=evidence)


def _unstated_choice_notices(name: str, scored: ScoredAttempts) -> Iterator[Notice]:
    """Report outputs that name no option, although the user's file has an extracted answer.

    nlpeval scores these outputs as wrong. The notice says whether the file's extracted answers for
    them are right more often than random guesses would be.
    """
    choices = [at for at, problem in enumerate(scored.problems) if problem.extraction == "choice"]
    guessed = [at for at in choices if scored.attempts[at].extracted and not scored.extracted[at]]
    if not guessed:
        return
    from scipy.stats import binomtest  # Slow to import.

    letters = {letter for at in choices for letter in scored.problems[at].accepted("choice")}
    chance = np.mean([1 / len(scored.problems[at].options or letters) for at in guessed])
    right = int(scored.scores(VERDICT.name)[guessed].sum())
    is_above = binomtest(right, len(guessed), chance, alternative="greater").pvalue < 0.05
    statement = (
        "outputs that name none of the options were scored as wrong. Your file lists an extracted "
        "answer for them anyway. Those extracted answers score "
        f"{'above chance' if is_above else 'no better than chance'}."
    )
    share = f"extracted answers {right / len(guessed):.1%} right, where chance is {chance:.1%}"
    code = "unstated-choices" if is_above else "guessed-choices"
    yield notice_about(
        name, code, statement, evidence=f"{counted(len(guessed), 'output')}, {share}"
    )


def _features(dataset: Dataset, problems: Sequence[Problem], metric: str | None) -> Features:
    questions = [problem.question for problem in problems]
    lang = guess_language(questions)
    features = {
        "question word": question_words(questions),
        "question length": lengths(questions, lang),
        **negation(questions, lang),
    }
    if metric == "choice":
        letters = [problem.accepted(metric)[0] for problem in problems]
        features["gold option"] = Feature(letters, order=sorted(set(letters)))
    elif not metric:
        features["answer length"] = lengths([each.gold[0] for each in problems], lang, "answers")
    return with_columns(features, dataset.extras)
