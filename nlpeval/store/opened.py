"""What `--open` and `nlpeval open` hand to the dashboard, which runs in their process."""

from nlpeval.core.analysis import Analysis

_opened: Analysis | None = None


def hand_over(opened: Analysis | None) -> None:
    global _opened
    _opened = opened


def opened() -> Analysis | None:
    """What the dashboard was started on, if anything."""
    return _opened
