"""Adapters for a judge's preferences between two outputs: AlpacaEval, MT-Bench and Chatbot Arena.

Each returns a row for each comparison of a `system` with its `opponent_model`. The row's `win_rate`
is 1 for a win, 0.5 for a draw and 0 for a loss, or the judge's probability of a win.
"""

from collections import Counter
from dataclasses import replace

from nlpeval.inputs.adapters.scored_tables import has_columns
from nlpeval.inputs.tables.cells import field_at, plain_name, unpacked
from nlpeval.inputs.tables.kinds import SCORE
from nlpeval.inputs.tables.table import Table
from nlpeval.utils.wording import quoted

WIN_RATE, OPPONENT, OPPONENT_OUTPUT = "win_rate", "opponent_model", "opponent_output"
_ALPACA_EVAL = {
    "preference": WIN_RATE,
    "generator_2": "system",
    "output_2": "output",
    "generator_1": OPPONENT,
    "output_1": OPPONENT_OUTPUT,
}
_ALPACA_EVAL_UNUSED = ("raw_completion", "price_per_example", "time_per_example")
_DRAWS = ("tie", "tie (bothbad)", "both_bad", "draw")
_OUTPUTS = ("output", "response", "answer", "conversation")


def from_alpaca_eval(table: Table) -> Table:
    """Read `annotations.json`, whose preferences run from 1 (the opponent) to 2 (the system)."""
    plain = table.renamed({name: plain_name(name) for name in table.columns})
    if not has_columns(plain, "output_1 output_2 preference"):
        return table

    def share(preference: float) -> str:
        if preference == 0:  # A draw, in early versions.
            return "0.5"
        return str(preference - 1) if 1 <= preference <= 2 else ""

    def reason(cell: object) -> object:
        return cell if isinstance(cell, str) else field_at(cell, "concise_explanation") or ""

    columns = {"preference": list(map(share, SCORE.convert(plain, "preference")))}
    columns["generator_1"] = list(plain.column("generator_1")) or ["model 1"] * len(table)
    reasons = [reason(unpacked(cell)) for cell in plain.column("raw_completion")]
    table = plain.with_columns(columns | {"explanation": reasons} if any(reasons) else columns)
    return replace(table.renamed(_ALPACA_EVAL).dropping(_ALPACA_EVAL_UNUSED), format="AlpacaEval")


def from_battles(table: Table) -> Table:
    """Read a table in which each row names two models and the winner.

    One model must be in every row. It becomes the opponent that the others are compared with.

    MT-Bench judges each pair in both orders, and counts a disagreement as a draw.
    """
    table = _with_model_names(table)
    sides = next((pair for pair in ("12", "ab") if has_columns(table, _names("model", pair))), "")
    verdicts = [name for name in ("winner", "g1_winner", "g2_winner") if name in table.columns]
    if not sides or not verdicts:
        return table
    first, second = (table.keys([f"model_{side}"]) for side in sides)
    [(opponent, count)] = Counter([*second, *first]).most_common(1)
    if count < len(table):
        advice = (
            "Win rates need a common opponent, so choose one baseline model and keep only the "
            "rows that include it."
        )
        raise table.error(f"no model is in every comparison. {advice}")
    places = [sides[name == opponent] for name in first]  # The side of each row's system.
    others = [sides[name != opponent] for name in first]

    def from_sides(stem: str, of_row: list[str]) -> list[object]:
        return [table.columns[f"{stem}_{side}"][row] for row, side in enumerate(of_row)]

    def share(row: int, verdict: str) -> str:
        winner = str(table.columns[verdict][row]).strip()
        for side, value in ((places[row], "1"), (others[row], "0")):
            names = side, f"model_{side}", str(table.columns[f"model_{side}"][row]).lower()
            if winner.lower() in names:
                return value
        if winner.lower() not in (*_DRAWS, "error", ""):
            problem = f"the winner {quoted(winner)} names neither model in this row."
            raise table.error(f"{problem} Write one of the two models' names, or “tie”.", row)
        return "0.5" if winner.lower() in _DRAWS else ""

    shares = [{share(row, verdict) for verdict in verdicts} for row in range(len(table))]
    columns = {"system": from_sides("model", places), OPPONENT: from_sides("model", others)}
    columns[WIN_RATE] = [min(own) if "" in own or len(own) == 1 else "0.5" for own in shares]
    stems = [stem for stem in _OUTPUTS if has_columns(table, _names(stem, sides))][:1]
    for stem in stems:
        columns |= {"output": from_sides(stem, places), OPPONENT_OUTPUT: from_sides(stem, others)}
    unused = [name for stem in ("model", *stems) for name in _names(stem, sides).split()]
    unused += [*verdicts, "g2_user_prompt", "g2_judgment", "m1_score", "m2_score", "tstamp"]
    table = table.renamed({"g1_judgment": "judgment", "g1_user_prompt": "judge_prompt"})
    return table.dropping(unused).with_columns(columns)


def _with_model_names(table: Table) -> Table:
    """Add placeholder model names to a table that has two outputs and a winner but no names."""
    if "winner" not in table.columns or {"model_a", "model_1"} & table.columns.keys():
        return table
    for stem in _OUTPUTS:
        pairs = {("A", "B"): _names(stem, "ab"), ("model", "baseline"): f"{stem} baseline_{stem}"}
        for (model, opponent), outputs in pairs.items():
            if has_columns(table, outputs):
                names = dict(zip(outputs.split(), _names(stem, "ab").split(), strict=True))
                models = {"model_a": [model] * len(table), "model_b": [opponent] * len(table)}
                return table.renamed(names).with_columns(models)
    return table


def _names(stem: str, sides: str) -> str:
    return " ".join(f"{stem}_{side}" for side in sides)
