"""A page shows one system in focus. A report, where none can be chosen, shows them all."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.reporting.sections import Section

E = TypeVar("E", bound=Evaluation)
Sections = Callable[[Focus[E]], Sequence[Section]]


def for_each_system(sections: Sections[E]) -> Sections[E]:
    def with_each_in_focus(focus: Focus[E]) -> list[Section]:
        systems = focus.evaluation.systems
        made = (section for system in systems for section in sections(focus.on(system)))
        return list({section.title: section for section in made}.values())

    return with_each_in_focus
