"""Questions: doubts about the input that must be settled before a score is shown.

A question is a notice with choices for the user. `ask` raises the first one as an `InputError`,
unless the user has listed its code in the `accept` option. An accepted question stays in the result
as a warning.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from nlpeval.core.notices import (
    Alternative,
    ChooseColumn,
    InputError,
    Notice,
    SetOption,
    merge_notices,
    warning_about,
)
from nlpeval.core.options import ACCEPT
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request

ACCEPT_ALL = "all"
AS_GIVEN = "Score the files as they are"


def question(
    subject: str,
    code: str,
    statement: str,
    *choices: Alternative,
    as_given: str = AS_GIVEN,
    evidence: str = "",
) -> Notice:
    """Return a notice that stops the run until the user picks one of its choices.

    Args:
        subject: The file or the system that the question is about.
        code: The notice's code, which the user passes to `accept`.
        statement: What is doubtful, starting in lower case.
        choices: The other ways to read the input.
        as_given: The label of the last choice, which goes on with the input as it was read.
        evidence: Figures or examples. They are shown in brackets after the first sentence.
    """
    notice = warning_about(subject, code, statement, evidence=evidence)
    accepting = Alternative(as_given, SetOption(ACCEPT.name, (code,)))
    remedy = choices[0].remedy if choices else None
    return replace(notice, remedy=remedy, choices=(*choices, accepting))


def ask(notices: Iterable[Notice], request: Request, readings: Sequence[FileReading] = ()) -> None:
    """Raise an `InputError` that asks the user the first unanswered question about the input.

    A question counts as answered if its code is in the request's `accept` option. That option
    applies to every file, so all questions with the same code are asked together. If the question
    is about a column, the error includes that file's record from `readings`.
    """
    accepted = request.get(ACCEPT)
    pending = [each for each in notices if each.choices and each.code not in accepted]
    if not pending or ACCEPT_ALL in accepted:
        return
    code, remedy = pending[0].code, pending[0].remedy
    questions = merge_notices(each for each in pending if each.code == code)
    accepting = SetOption(ACCEPT.name, (*accepted, code))
    file = (remedy.system, remedy.columns) if isinstance(remedy, ChooseColumn) else None
    raise InputError(
        "\n".join(each.message for each in questions),
        remedy,
        choices=[*other_choices(questions), Alternative(accepting_label(questions), accepting)],
        reading=next((each for each in readings if (each.system, each.columns) == file), None),
    )


def accepting_label(questions: Sequence[Notice]) -> str:
    """Return the label of the one choice that accepts all of these questions."""
    labels = {choice.label for each in questions for choice in each.choices if _accepts(choice)}
    return labels.pop() if len(labels) == 1 else AS_GIVEN


def other_choices(questions: Sequence[Notice]) -> list[Alternative]:
    """Return the questions' choices, except those that accept the input as it was read.

    If the choices are about several systems, each label gets its system's name.
    """
    owners = {
        choice: getattr(choice.remedy, "system", None)
        for each in questions
        for choice in each.choices
        if not _accepts(choice)
    }
    are_several = len(set(owners.values())) > 1
    return [
        replace(choice, label=f"{choice.label} for {owner}") if owner and are_several else choice
        for choice, owner in owners.items()
    ]


def _accepts(choice: Alternative) -> bool:
    return isinstance(choice.remedy, SetOption) and choice.remedy.name == ACCEPT.name
