"""The analysis that `--open` or `nlpeval open` passes to the dashboard, within one process."""

from nlpeval.store.saved.analysis import Analysis

_opened: Analysis | None = None


def hand_over(analysis: Analysis | None) -> None:
    """Set the analysis that the dashboard opens on."""
    global _opened
    _opened = analysis


def opened() -> Analysis | None:
    """Return the analysis that the dashboard was started on, if there is one."""
    return _opened
