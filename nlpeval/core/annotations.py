"""A user's tags and notes on examples."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain

TAG = "tag"  # The name of the feature that tags become.
MAX_TAG = 60  # Characters.


@dataclass(frozen=True)
class Annotation:
    """The tags and the note on one example.

    Attributes:
        example_tags: Tags that belong to no system: those of a study without systems, and those
            saved in format 1, which did not record the system.
        note: A note on the example, shared by all systems.
        system_tags: The tags on each system's output, by the system's name.
    """

    example_tags: tuple[str, ...] = ()
    note: str = ""
    system_tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def tags(self) -> tuple[str, ...]:
        """All tags on the example, whichever system they belong to."""
        return tuple(dict.fromkeys(chain(self.example_tags, *self.system_tags.values())))


Annotations = Mapping[str, Annotation]  # By `Examples.keys`.


def without_other_systems(annotations: Annotations, system: str) -> Annotations:
    """Drop the tags on the outputs of all systems but one."""
    return {
        key: Annotation(each.example_tags, each.note, {system: each.system_tags.get(system, ())})
        for key, each in annotations.items()
    }
