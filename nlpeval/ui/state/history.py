"""Undo and Redo, for analyses, lab exercises and failure cases."""

from collections.abc import Callable
from typing import Any, NamedTuple

from nlpeval.core.notices import InputError

_MAX_STEPS = 50
# Takes back one change. If that can be redone, it returns the `Revert` that does so.
Revert = Callable[[], Any]


class UndoConflict(InputError):
    """A change cannot be undone, because another tab has changed the same thing since."""


class UndoStep(NamedTuple):
    """A change that can be taken back."""

    name: str  # Follows "Undo" or "Redo" on the button, as in "Undo adding a.txt".
    revert: Revert


class History:
    """The changes that can be undone and redone. In both lists, the latest comes last."""

    def __init__(self) -> None:
        self.undo_steps: list[UndoStep] = []
        self.redo_steps: list[UndoStep] = []

    def record(self, name: str, revert: Revert) -> None:
        """Add a change that has just been made, with the function that takes it back."""
        self.undo_steps = [*self.undo_steps[-_MAX_STEPS:], UndoStep(name, revert)]
        self.redo_steps = []

    def undo(self) -> None:
        """Take back the latest change."""
        _revert_last(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        """Repeat the change that was undone last."""
        _revert_last(self.redo_steps, self.undo_steps)


def _revert_last(steps: list[UndoStep], inverses: list[UndoStep]) -> None:
    """Revert the last step. After a failure it can be retried, except after an `UndoConflict`."""
    if not steps:  # The second half of a double click.
        return
    try:
        if inverse := steps[-1].revert():
            inverses.append(UndoStep(steps[-1].name, inverse))
    except UndoConflict:
        steps.pop()  # Otherwise it would block the steps before it.
        raise
    steps.pop()
