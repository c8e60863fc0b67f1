"""The cards for `compare`: what was asked, what each model answered, and what its judge said."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from nlpeval.analysis.focus import Focus
from nlpeval.reporting.examples import carded_systems, output_line, with_score
from nlpeval.reporting.html.cards import Card, Line, folded_html, line_html
from nlpeval.reporting.html.marks import chips
from nlpeval.tasks.scored.reading.report import base_metric
from nlpeval.tasks.scored.reading.rows import LoggedRow
from nlpeval.tasks.scored.scoring.evaluation import LoggedEvaluation
from nlpeval.tasks.scored.scoring.win_rate import verdict_of
from nlpeval.utils.wording import counted, shortened

_LONGEST = 400  # Characters. A longer text is shortened, and shown in full in a folded line.
_MOST_SAMPLES = 10


def card(focus: Focus[LoggedEvaluation], place: int) -> Card:
    """Return the card of an example. A long text is shortened, and is folded away in full."""
    evaluation = focus.evaluation
    first = evaluation.rows[focus.baseline.read_as][place]
    opponent = f"{first.opponent} (opponent)"
    texts = {"input": first.input, "target": first.target}
    lines = [Line(name, text) for name, text in texts.items() if text]
    title = "" if lines else evaluation.ids[place]  # Without texts, only the id identifies a row.
    folded, prompts = list[Line](), dict[str, str]()
    for system in carded_systems(focus):
        row = evaluation.rows[system.read_as][place]
        output, scores = row.output or "", _sample_scores(row, base_metric(focus.metric))
        verdict = with_score(verdict_of(row) or _samples_summary(scores), focus, system, place)
        shown = _choices(row) if row.choices else shortened(output, _LONGEST)
        lines.append(output_line(focus, system, place, shown, verdict))
        # Simple scorers repeat the output as their explanation.
        reasons = {
            by: text for by, text in row.explanations.items() if text.strip() != output.strip()
        }
        for label, texts in (("extracted", row.extracted), ("explanation", reasons)):
            lines += (
                Line(label, shortened(texts[by], _LONGEST), by and f"by {by}") for by in texts
            )
        whole = {"output": output} | {f"explanation by {by}": reasons[by] for by in reasons}
        folded += (
            Line(f"{system.name}: whole {n}", t) for n, t in whole.items() if len(t) > _LONGEST
        )
        if row.samples:
            samples = Markup().join(_sample_lines(row.samples, scores))
            folded += [Line(f"{system.name}: samples", samples)] if samples else []
        elif row.transcript:
            folded.append(
                Line(f"{system.name}: {counted(len(row.transcript), 'turn')}", _turns(row))
            )
        if row.prompt.strip() not in ("", row.input.strip()):
            prompts.setdefault(row.prompt, system.name)
    if first.opponent_output:
        lines.append(Line(opponent, shortened(first.opponent_output, _LONGEST)))
    if len(first.opponent_output) > _LONGEST:
        folded.append(Line(f"{opponent}: whole output", first.opponent_output))
    for prompt, name in prompts.items():
        folded.append(Line("prompt" if len(prompts) == 1 else f"prompt of {name}", prompt))
    return Card(title=title, lines=lines, folded=folded)


def _sample_scores(row: LoggedRow, metric: str) -> list[object]:
    """Return each sample's score on a metric.

    If the samples lack that metric, as with pass@K, the first logged metric is used.
    """
    logged = [name for sample in row.samples for name in sample.scores]
    name = metric if metric in logged else next(iter(logged), "")
    return [sample.scores.get(name) for sample in row.samples]


def _samples_summary(scores: Sequence[object]) -> str:
    known = [score for score in scores if score is not None]
    if known and all(score in (0, 1) for score in known):
        return f"{known.count(1)} of {counted(len(known), 'sample')} right"
    return f"mean of {counted(len(known), 'sample')}" if known else ""


def _sample_lines(samples: Sequence[LoggedRow], scores: Sequence[object]) -> Iterator[Markup]:
    """Yield each of the first few samples with its score, and with its transcript folded."""
    for number, (sample, score) in enumerate(zip(samples[:_MOST_SAMPLES], scores, strict=False), 1):
        label = f"sample {number} " + ("(not scored)" if score is None else f"(score {score:g})")
        if sample.transcript:
            yield _folded(f"{label}: {counted(len(sample.transcript), 'turn')}", _turns(sample))
        else:
            yield line_html(Line(label, sample.output or ""))
    if len(samples) > _MOST_SAMPLES:
        yield line_html(Line(f"and {len(samples) - _MOST_SAMPLES:,} more", ""))


def _turns(row: LoggedRow) -> Markup:
    """Return a transcript with a line for each turn. Long instructions and tool results fold."""
    return Markup().join(
        _folded(f"{speaker}: {shortened(' '.join(text.split()), 60)}", text)
        if len(text) > _LONGEST and speaker not in ("user", "assistant")
        else line_html(Line(speaker, text))
        for speaker, text in row.transcript
    )


def _folded(label: str, text: str) -> Markup:
    return folded_html(Line(label, text))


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
