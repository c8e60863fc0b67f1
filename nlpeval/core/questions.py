"""Questions: doubts about the input that must be settled before a score is shown.

A check returns a question as a notice. `ask` raises the first one as an `InputError`, unless the
user has accepted its code. An accepted question stays in the result as a warning.
"""

from collections.abc import Iterable
from dataclasses import replace

from nlpeval.core.notices import Alternative, InputError, Notice, SetOption, warning_about
from nlpeval.core.options import ACCEPT
from nlpeval.core.request import Request

ACCEPT_ALL = "all"


def question(
    subject: str,
    code: str,
    statement: str,
    *choices: Alternative,
    as_given: str = "Score the files as they are",
    evidence: str = "",
) -> Notice:
    """Return a notice that stops the run until the user picks one of its choices.

    Args:
        subject: The file or the system that the question is about.
        code: The notice's code, which the user passes to `accept`.
        statement: What is doubtful, starting in lower case.
        choices: The other ways to read the input.
        as_given: The label of the last choice, which accepts the present reading.
        evidence: Figures or examples. They are shown in brackets after the first sentence.
    """
    notice = warning_about(subject, code, statement, evidence=evidence)
    accepting = Alternative(as_given, SetOption(ACCEPT.name, (code,)))
    remedy = choices[0].remedy if choices else None
    return replace(notice, remedy=remedy, choices=(*choices, accepting))


def ask(notices: Iterable[Notice], request: Request) -> None:
    """Raise an `InputError` for the first question that the request has not accepted."""
    accepted = request.get(ACCEPT)
    for notice in notices:
        if notice.choices and not {notice.code, ACCEPT_ALL}.intersection(accepted):
            *others, last = notice.choices
            accepting = replace(last, remedy=SetOption(ACCEPT.name, (*accepted, notice.code)))
            raise InputError(notice.message, notice.remedy, choices=[*others, accepting])
