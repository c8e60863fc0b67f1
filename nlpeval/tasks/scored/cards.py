"""A logged row as a card: what was asked, what each model gave, and what its judge said."""

from collections.abc import Iterator, Sequence

from nlpeval.analysis.focus import Focus
from nlpeval.reporting.examples import carded_systems, output_line, text_lines, with_score
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.marks import chips
from nlpeval.tasks.scored.rows import Row
from nlpeval.tasks.scored.scoring import LoggedEvaluation
from nlpeval.utils.wording import shortened

_LONGEST_SHOWN = 400  # Characters. A longer text is whole in a fold.


def cards(focus: Focus[LoggedEvaluation], rows: Sequence[int]) -> list[Card]:
    return [_card(focus, row) for row in rows]


def _card(focus: Focus[LoggedEvaluation], place: int) -> Card:
    evaluation = focus.evaluation
    lines = [line for line in text_lines(evaluation.texts, place) if line.text]
    title = "" if lines else evaluation.ids[place]  # Then nothing else tells the rows apart.
    folded: list[Line] = []
    prompts: dict[str, str] = {}
    for system in carded_systems(focus):
        row = evaluation.rows[system.read_as][place]
        verdict = with_score(_epochs(row, focus.metric), focus, system, place)
        text = _choices(row) if row.choices else shortened(row.output or "", _LONGEST_SHOWN)
        lines += [output_line(focus, system, place, text, verdict), *_judgement(row)]
        folded += _in_full(system.name, row)
        if row.prompt.strip() not in ("", row.input.strip()):
            prompts.setdefault(row.prompt, system.name)
    for prompt, name in prompts.items():
        folded.append(Line("prompt" if len(prompts) == 1 else f"prompt of {name}", prompt))
    return Card(title=title, lines=lines, folded=folded)


def _choices(row: Row) -> str:
    best = max(probability for _, probability in row.choices)

    def kind(text: str, probability: float) -> str:
        if probability < best:
            return "plain"
        if row.target not in dict(row.choices):
            return "predicted"
        return "matched" if text == row.target else "unmatched"

    return chips((kind(text, share), f"{text} {share:.0%}") for text, share in row.choices)


def _epochs(row: Row, metric: str) -> str:
    scorer = metric.partition(",")[0]
    values = [f"{scores[scorer]:g}" for scores in row.epochs if scorer in scores]
    return f"epochs {', '.join(values)}" if values else ""


def _explanations(row: Row) -> dict[str, str]:
    """Simple scorers give the output as their explanation."""
    output = (row.output or "").strip()
    return {name: text for name, text in row.explanations.items() if text.strip() != output}


def _judgement(row: Row) -> Iterator[Line]:
    for label, texts in (("extracted", row.extracted), ("explanation", _explanations(row))):
        for scorer, text in texts.items():
            yield Line(label, shortened(text, _LONGEST_SHOWN), aside=f"by {scorer}")


def _in_full(system: str, row: Row) -> Iterator[Line]:
    texts = {f"explanation by {scorer}": text for scorer, text in _explanations(row).items()}
    for label, text in {"output": row.output or "", **texts}.items():
        if len(text) > _LONGEST_SHOWN:
            yield Line(f"{system}: whole {label}", text)
