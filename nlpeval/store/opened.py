"""What `--open` hands to the dashboard, which runs in the command's own process."""

from typing import NamedTuple

from nlpeval.core.request import Request
from nlpeval.core.view import View


class Opened(NamedTuple):
    request: Request
    view: View


_opened: Opened | None = None


def hand_over(opened: Opened | None) -> None:
    global _opened
    _opened = opened


def opened() -> Opened | None:
    """What the dashboard was started on, if anything."""
    return _opened
