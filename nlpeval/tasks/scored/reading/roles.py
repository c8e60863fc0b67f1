"""The roles of a score table's columns."""

import json
from dataclasses import replace

from nlpeval.inputs.adapters import pairwise
from nlpeval.inputs.tables import kinds, roles
from nlpeval.inputs.tables.cells import field_at
from nlpeval.inputs.tables.chats import turns_in
from nlpeval.inputs.tables.roles import CANDIDATE, REFERENCE, Role
from nlpeval.inputs.tables.table import VALUE, Table


def shown_text(cell: object, speaker: str = "assistant") -> str:
    """Return any cell as text. If the cell holds a chat, return only what `speaker` said.

    >>> shown_text({"choices": [{"message": {"content": "A"}}]}), shown_text(["a", {"n": "1"}])
    ('A', 'a; {"n": "1"}')
    """
    if turns := turns_in(cell):
        return "\n\n".join(turn.text for turn in turns if turn.speaker == speaker)
    if isinstance(cell, list):
        return "; ".join(map(shown_text, cell))
    if not isinstance(cell, dict):
        return str(cell)
    reply = field_at(cell, "choices.0.message") or field_at(cell, "choices.0") or cell
    text = kinds.text_in(reply)
    return text if isinstance(text, str) else json.dumps(cell, ensure_ascii=False)


def _shown(speaker: str) -> kinds.Kind:
    """Return a column type for texts that are only displayed. It accepts any length or shape."""

    def convert(table: Table, column: str) -> list[str | None]:
        return [None if c is None else shown_text(c, speaker) for c in table.column(column)]

    return replace(kinds.ANY, convert=convert)


_ASKED, _ANSWERED = _shown("user"), _shown("assistant")
ID = replace(roles.ID, usual=f"{roles.ID.usual} doc_id task_id (problem|prompt)_?(id|idx)")
SYSTEM = replace(roles.SYSTEM, usual=f"{roles.SYSTEM.usual} model_id llm")
SCORE = Role(
    "score",
    rf"{pairwise.WIN_RATE}|(\w+_)?(score|correct|acc|accuracy|em|exact_match|f1|reward)|acc_norm"
    r"|exact_match_\w+|(is_)?right|pass(ed)?|success|solved|resolved|grade|bleu|chrf|ter|comet"
    rf"|loss|perplexity|metricx\w*|mqm|[wc]er|{VALUE}",
    kinds.SCORE,
    several=True,
)
SYSTEM_SCORE = Role("system_score", "", several=True)  # A column for each system.
HUMAN_SCORE = "human"  # The role of the column that the option of that name gives.
SUBTASK = Role("subtask", "sub_?task", _ASKED)
# Numbers the samples of one example.
TRIAL = Role(
    "trial",
    "(trial|sample|epoch|repeat|repetition|rep|rollout|attempt|completion|generation|run|seed)"
    "(_?(id|idx|index|num|number|no))?",
)
INPUT = Role(
    "input",
    "question input source(_text)? src(_sent|_text)? prompt text sentence user_input instruction "
    "problem",
    _ASKED,
)
TARGET = Role("target", f"{REFERENCE.usual} (gold(en)?|correct)_answer", _ANSWERED)
OUTPUT = Role(
    "output",
    # In a benchmark's rows, "candidates" are the options of a multiple-choice question.
    f"(?!candidates$){CANDIDATE.usual} model_(answer|response) responses completions",
    replace(_ANSWERED, is_text=True, text_use="shown"),
)
EXPLANATION = Role(
    "explanation", r"(judge_)?(explanation|rationale|reason(ing)?) judge?ment", _ANSWERED
)
DOCUMENT = Role("document", "")  # The example without its prompt. Only a harness's adapter sets it.
OPPONENT = Role("opponent", pairwise.OPPONENT, _ASKED)
