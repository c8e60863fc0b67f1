"""Print a result's sections and notices in a terminal."""

import json
import re
import sys
from collections.abc import Callable

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from nlpeval.core.notices import Remedy, Severity
from nlpeval.core.score import Record
from nlpeval.reporting.reading import reading_lines
from nlpeval.reporting.result_table import header_texts, row_texts
from nlpeval.reporting.results.result import AnyResult

_PIPED_WIDTH = 220


def json_text(record: Record) -> str:
    """Return what `--json` prints."""
    return json.dumps(record, indent=2, allow_nan=False)


def with_flag(message: str, flag: str) -> str:
    """Add the flag that fixes a problem to its message, if there is such a flag."""
    return f"{message} Use {flag}" if flag else message


def result_text(result: AnyResult, flag_for: Callable[[Remedy | None], str]) -> str:
    """Return a result as text for the terminal.

    `flag_for` takes the setting that fixes a warning, and returns it as a command-line flag.
    """
    layout, summary = result.layout, result.summary
    console = Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH)

    def print_notices(severity: Severity, style: str) -> None:
        for notice in (notice for notice in result.notices if notice.severity is severity):
            text = with_flag(f"{severity.heading}: {notice.message}", flag_for(notice.remedy))
            console.print(_plain(text, style), soft_wrap=True)  # A flag must stay in one piece.

    with console.capture() as captured:
        print_notices(Severity.WARNING, "yellow")
        console.print(_plain(summary, "bold"))
        for section in layout.printed_sections():
            console.print()
            console.print(_plain(section.title, "bold"), _plain(section.note, "dim"), sep="  ")
            if section.answer not in ("", summary):
                console.print(_plain(section.answer))
            if section.table is not None and len(section.table):
                console.print(_table(section.table))
        console.print()
        for line in reading_lines(result.rows):
            console.print(_plain(line, "dim"), soft_wrap=True)
        print_notices(Severity.INFO, "")
        if more := layout.tabs_not_shown():
            console.print(_plain(f"More with --show: {', '.join(more)}", "dim"))
    return re.sub(r"(?m) +$", "", captured.get()).rstrip()


def _table(frame: pd.DataFrame) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header_texts(frame):
        table.add_column(_plain(name), overflow="fold")
    for row in row_texts(frame):
        table.add_row(*map(_plain, row))
    return table


def _plain(text: str, style: str = "") -> Text:
    """Return text without control characters, which Rich will not read as markup."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text), style)
