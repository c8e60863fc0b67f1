"""Files of outside scores: which system each belongs to, and its rows in the segments' order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from unicodedata import normalize

import numpy as np

from nlpeval.core.files import File
from nlpeval.core.notices import InputError, SetOption, Severity
from nlpeval.core.request import Request
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.formats.columns import ID
from nlpeval.formats.pairing import BY_POSITION
from nlpeval.formats.score_sets import ScoreSet, read_score_sets
from nlpeval.formats.systems import owner_of
from nlpeval.formats.table import Table, key
from nlpeval.tasks.generation.arguments import CANDIDATES, SCORES
from nlpeval.tasks.generation.score_columns import Output
from nlpeval.tasks.labelled_files import output_paths


@dataclass(frozen=True, eq=False, kw_only=True)
class GivenScores:
    scores: ScoreSet
    file: File
    owners: Sequence[str]  # The request's systems that hold the file.
    system: str  # Of a table, if the user named it.
    is_alone: bool  # In its file.

    @cached_property
    def sorted_texts(self) -> list[str] | None:
        texts = self.scores.texts
        return None if texts is None else sorted(map(_comparable, texts))


def read_score_files(request: Request) -> dict[str, list[GivenScores]]:
    """By metric."""
    owners: dict[File, list[str]] = {}
    for system in request.systems:
        for file in system.files_in(SCORES):
            assert isinstance(file, File)
            owners.setdefault(file, []).append(system.name)
    by_metric: dict[str, list[GivenScores]] = {}
    for file, names in owners.items():
        whose, _, metric = file.label.rpartition("=")
        sets = read_score_sets(file, metric.strip().lower())
        for each in sets:
            given = GivenScores(
                scores=each, file=file, owners=names, system=whose, is_alone=len(sets) == 1
            )
            by_metric.setdefault(each.metric, []).append(given)
    return by_metric


def scores_for(
    output: Output, given: Sequence[GivenScores], outputs: Sequence[Output], request: Request
) -> ScoreSet | None:
    """Those of its very texts; else those that are named after it, or stand in its place."""
    texts = sorted(map(_comparable, output.texts))
    owned = [each for each in given if output.owner in each.owners]
    rivals = [other for other in outputs if any(other.owner in each.owners for each in owned)]
    placed = _by_name_or_order(output, owned, rivals, output_paths(request, CANDIDATES))
    if len(placed) > 1:
        raise InputError(
            f"{output.name} has several sets of scores named {quoted(given[0].scores.metric)} "
            f"({listed(each.scores.table.name for each in placed)}). Keep one, or name them apart."
        )
    if placed and placed[0].sorted_texts in (None, texts):
        return placed[0].scores
    same = [each for each in (*owned, *given) if each.sorted_texts == texts]
    if same or placed:
        return (same or placed)[0].scores
    if (
        len(owned) == 1
        and len(rivals) > 1
        and owned[0].sorted_texts is None
        and not owned[0].system
    ):
        raise owned[0].scores.table.error(
            f"it holds one system's scores, and there are {len(rivals)} systems. Give a file for "
            "each.",
            remedy=SetOption(SCORES.name, system=output.owner, label=owned[0].scores.metric),
        )
    return None


def _by_name_or_order(
    output: Output,
    owned: Sequence[GivenScores],
    rivals: Sequence[Output],
    paths: Mapping[str, PurePosixPath | None],
) -> list[GivenScores]:
    if len(rivals) == 1 and all(each.is_alone and not each.system for each in owned):
        return list(owned)
    files = {each.name: paths[each.owner] if each.name == each.owner else None for each in rivals}
    names = [_whose(each, files) for each in owned]
    if output.name in names:
        return [each for each, name in zip(owned, names, strict=True) if name == output.name]
    unnamed = [
        each for each, name in zip(owned, names, strict=True) if name is None and each.is_alone
    ]
    free = [each for each in rivals if each.name not in names]
    return [unnamed[free.index(output)]] if unnamed and len(unnamed) == len(free) else []


def _whose(given: GivenScores, files: Mapping[str, PurePosixPath | None]) -> str | None:
    if given.is_alone and given.system:
        return given.system
    if (name := given.scores.system) in files:
        return name
    path = PurePosixPath(name.replace("\\", "/")) if name else given.file.path
    same = [
        system
        for system, its_file in files.items()
        if its_file and its_file.parts[-len(path.parts) :] == path.parts
    ]
    # Moved to a folder of its own, it lies beside no system, and only names can tell.
    apart = PurePosixPath("\0", *path.parts[bool(path.anchor) :])
    return same[0] if len(same) == 1 else owner_of(apart, files)


def lined_up(scores: ScoreSet, output: Output, ids: Sequence[str]) -> Table:
    """By id, by text, or else in the order of the system's own file."""
    table, texts = scores.table, scores.texts
    wanted = list(map(_comparable, output.texts))
    rows, paired = _rows_by_id_or_place(table, output, ids)
    whose = f"{table.format} with {output.name}'s {scores.metric}"
    table = replace(table.take(rows), paired=paired, format=whose)
    if texts is None:
        return table
    scored = [_comparable(texts[row]) for row in rows]
    differing = [row for row, text in enumerate(scored) if text != wanted[row]]
    if differing and sorted(scored) == sorted(wanted):
        return replace(table.take(_rows_by_text(scored, wanted)), paired="by text")
    problem = f"it scores other texts than those of {output.name}"
    examples = listed([ids[row] for row in differing], 3)
    evidence = f"{len(differing):,} of {len(wanted):,}: segment {examples}"
    if 2 * len(differing) > len(wanted):
        raise table.error(f"{problem} ({evidence}). Give the scores of these outputs.")
    if differing:
        message = f"{problem}. Score these outputs again."
        return table.noting("stale-scores", message, evidence=evidence, severity=Severity.WARNING)
    return table


def _rows_by_id_or_place(table: Table, output: Output, ids: Sequence[str]) -> tuple[list[int], str]:
    places = range(len(table))
    if column := table.find(ID):
        rows, wanted = table.index(table.keys(column)), list(map(key, ids))
        missing = [name for name in wanted if name not in rows]
        # Our own numbers, from 1, would also fit a longer file that counts from 0.
        are_ours = wanted == [str(number) for number in range(1, len(ids) + 1)]
        if not missing and not (are_ours and len(rows) > len(ids)):
            return [rows[name] for name in wanted], f"by {column}"
        first = 0 if "0" in rows else 1
        numbers = [str(first + place) for place in places]
        if missing and rows.keys() != set(numbers):
            raise table.error(f"it lacks the ids {listed(missing)}. Give each segment a score.")
        by_place = [rows[number] for number in numbers if number in rows]
    else:
        by_place = list(places)
    paired = BY_POSITION if by_place == list(places) else f"by {column}, as row numbers"
    if len(table) != len(ids):
        raise table.error(
            f"it has {counted(len(table), 'score')} but {output.name} has "
            f"{counted(len(ids), 'segment')}. Give one for each, in order, and no mean."
        )
    in_own_file = np.argsort(np.argsort(output.table.lines, kind="stable"))
    return [by_place[place] for place in in_own_file], paired


def _rows_by_text(scored: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Equal texts pair in order."""
    rows: dict[str, list[int]] = {}
    for row in reversed(range(len(scored))):
        rows.setdefault(scored[row], []).append(row)
    return [rows[text].pop() for text in wanted]


def _comparable(text: str) -> str:
    return " ".join(normalize("NFC", text).split())
