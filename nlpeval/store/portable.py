"""An analysis as one `.nlpeval` file and back, for any task that is registered."""

from dataclasses import replace

from nlpeval.core.analysis import Analysis
from nlpeval.core.files import File
from nlpeval.core.request import Request
from nlpeval.reporting.results.result import AnyResult
from nlpeval.saved import archive
from nlpeval.store.contents import check_copies
from nlpeval.tasks.registry import TASKS
from nlpeval.utils.cache import Cache

SUFFIX = ".nlpeval"


def to_bytes(analysis: Analysis) -> bytes:
    check_copies(analysis.request)
    return archive.pack(analysis, TASKS[analysis.request.task])


def left_out(request: Request) -> list[str]:
    """A sentence for each input that is too large to go into the file."""
    return archive.left_out(request, TASKS[request.task])


def from_file(file: File) -> Analysis:
    """Raises an `InputError` if the file is damaged, too large, or from a newer release."""
    return archive.unpack(file, TASKS)


def result_of(analysis: Analysis) -> AnyResult:
    """Score it again. Of its tabs, only those stay open that a result can print."""
    check_copies(analysis.request)
    result = TASKS[analysis.request.task].run(analysis.request, Cache())
    result = replace(result, view=analysis.view, annotations=analysis.annotations)
    known = {tab.name for tab in result.tabs()}
    tabs = tuple(name for name in analysis.view.tabs if name in known)
    return result.under(replace(analysis.view, tabs=tabs))
