"""Which tabs and sections a result shows in the terminal, a notebook, a report and the JSON."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from nlpeval.core.notices import InputError
from nlpeval.core.score import Record
from nlpeval.reporting.export.formats import to_records
from nlpeval.reporting.sections import Section, Tab, without_repeats
from nlpeval.utils.wording import listed, normalised_name, quoted

Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Layout(Generic[Subject]):
    """A result's tabs, and the sections that are always shown before and after them.

    Attributes:
        subject: What the sections are computed from, such as a `Focus`.
        tabs: The tabs, in the order of a page.
        opening: A function that computes the sections before the tabs.
        closing: A function that computes the sections after the tabs.
        json_tabs: The names of the tabs whose data has its own JSON keys, outside `sections`.
        open_tabs: The names of the tabs that the user asked for.
    """

    subject: Subject
    tabs: Sequence[Tab[Subject]]
    opening: Callable[[Subject], Sequence[Section]]
    closing: Callable[[Subject], Sequence[Section]] = lambda _: ()
    json_tabs: Collection[str] = ()
    open_tabs: Sequence[str] = ()

    def tab(self, name: str) -> Tab[Subject]:
        """Find a tab by name, ignoring case and punctuation. Raise `InputError` if none fits."""
        for tab in self.tabs:
            if normalised_name(tab.name) == normalised_name(name):
                return tab
        known = listed((tab.name for tab in self.tabs), 20)
        raise InputError(f"This result has no tab named {quoted(name)}. Its tabs are {known}.")

    def tabs_not_shown(self) -> list[str]:
        """Return the names of the tabs that the user did not ask to show."""
        return [tab.name for tab in self.tabs if tab.name not in self.open_tabs]

    def printed_sections(self) -> list[Section]:
        """Return the sections for the terminal or a notebook."""
        printed = [tab for tab in self.tabs if tab.is_printed(self.subject)]
        return self._with_opening_and_closing([*printed, *map(self.tab, self.open_tabs)])

    def report_sections(self) -> list[Section]:
        """Return the sections for an HTML report.

        A report includes every tab whose `reported` attribute is true, which is the default. It
        also includes any tab that the user asked for with `--show` or `show()`.
        """
        tabs = [tab for tab in self.tabs if tab.reported or tab.name in self.open_tabs]
        leading = self._in_full(tab for tab in tabs if tab.leads)
        return [*leading, *self._with_opening_and_closing(tab for tab in tabs if not tab.leads)]

    def to_dict(self) -> Record:
        """Return the tabs that the user asked to show, as JSON data under the key `sections`.

        The tabs in `json_tabs` are left out, because their data has its own keys in the JSON.
        """
        names = [name for name in self.open_tabs if name not in self.json_tabs]
        records = [
            {"tab": name, **_section_record(section)}
            for name in names
            for section in self._in_full([self.tab(name)])
        ]
        return {"sections": records} if names else {}

    def _in_full(self, tabs: Iterable[Tab[Subject]]) -> list[Section]:
        return [section for tab in tabs for section in (tab.in_full or tab.sections)(self.subject)]

    def _with_opening_and_closing(self, tabs: Iterable[Tab[Subject]]) -> list[Section]:
        subject = self.subject
        return without_repeats(
            [*self.opening(subject), *self._in_full(tabs), *self.closing(subject)]
        )


def _section_record(section: Section) -> Record:
    rows = to_records(section.exported())
    return {"title": section.title, "answer": section.answer, "note": section.note, "rows": rows}
