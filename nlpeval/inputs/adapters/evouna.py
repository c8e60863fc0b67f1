"""Reading EVOUNA (Wang et al., 2023): several systems' answers, each with people's verdict."""

from nlpeval.inputs.tables.table import Table


def is_evouna(table: Table) -> bool:
    """Return whether a table has the columns of EVOUNA's files."""
    return {"golden_answer", "improper"} <= table.columns.keys()


def split_evouna_answers(table: Table) -> Table:
    """Split the gold answers in a file of EVOUNA, which joins them with a slash."""
    if not is_evouna(table):
        return table
    answers = [str(cell).split("/") for cell in table.columns["golden_answer"]]
    return table.with_columns({"golden_answer": answers})


def with_evouna_verdicts(table: Table, output_role: str, verdict_role: str) -> Table:
    """Mark each system's answer column as an output, and its `judge_` column as a verdict.

    Questions that are marked improper, or that lack a verdict for any system, are left out.
    """
    systems = [name.removeprefix("judge_") for name in table.columns if name.startswith("judge_")]
    verdicts = [f"judge_{system}" for system in systems]
    rows = enumerate(zip(*map(table.column, ["improper", *verdicts]), strict=True))
    unfit = [row for row, (improper, *own) in rows if str(improper).lower() == "true" or "" in own]
    table = table.without(unfit, "an improper question or a missing verdict")
    table = table.renamed({f"answer_{system}": system for system in systems})
    return table.with_role(output_role, *systems).with_role(verdict_role, *verdicts)
