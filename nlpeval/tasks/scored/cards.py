"""The cards for `compare`: what was asked, what each model answered, and what its judge said."""

from nlpeval.analysis.focus import Focus
from nlpeval.reporting.examples import carded_systems, output_line, text_lines, with_score
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.marks import chips
from nlpeval.tasks.scored.reading.report import base_metric
from nlpeval.tasks.scored.reading.rows import LoggedRow
from nlpeval.tasks.scored.scoring.evaluation import LoggedEvaluation
from nlpeval.utils.wording import shortened

_LONGEST = 400  # Characters. A longer text is shortened, and shown in full in a folded line.


def card(focus: Focus[LoggedEvaluation], place: int) -> Card:
    """Return the card of an example. A long text is shortened, and is folded away in full."""
    evaluation, scorer = focus.evaluation, base_metric(focus.metric)
    lines = [line for line in text_lines(evaluation.texts, place) if line.text]
    title = "" if lines else evaluation.ids[place]  # Without texts, only the id identifies a row.
    folded, prompts = list[Line](), dict[str, str]()
    for system in carded_systems(focus):
        row = evaluation.rows[system.read_as][place]
        output = row.output or ""
        epochs = ", ".join(f"{scores[scorer]:g}" for scores in row.epochs if scorer in scores)
        verdict = with_score(epochs and f"epochs {epochs}", focus, system, place)
        shown = _choices(row) if row.choices else shortened(output, _LONGEST)
        lines.append(output_line(focus, system, place, shown, verdict))
        # Simple scorers repeat the output as their explanation.
        reasons = {
            by: text for by, text in row.explanations.items() if text.strip() != output.strip()
        }
        for label, texts in (("extracted", row.extracted), ("explanation", reasons)):
            lines += (Line(label, shortened(texts[by], _LONGEST), f"by {by}") for by in texts)
        whole = {"output": output} | {f"explanation by {by}": reasons[by] for by in reasons}
        folded += (
            Line(f"{system.name}: whole {n}", t) for n, t in whole.items() if len(t) > _LONGEST
        )
        if row.prompt.strip() not in ("", row.input.strip()):
            prompts.setdefault(row.prompt, system.name)
    for prompt, name in prompts.items():
        folded.append(Line("prompt" if len(prompts) == 1 else f"prompt of {name}", prompt))
    return Card(title=title, lines=lines, folded=folded)


def _choices(row: LoggedRow) -> str:
    """Return the choices with their probabilities. The likeliest is marked as right or wrong."""
    best = max(probability for _, probability in row.choices)

    def kind(text: str, probability: float) -> str:
        if probability < best:
            return "plain"
        if row.target not in dict(row.choices):
            return "predicted"
        return "matched" if text == row.target else "unmatched"

    return chips((kind(text, share), f"{text} {share:.0%}") for text, share in row.choices)
