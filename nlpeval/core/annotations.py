"""What a user has noted on examples."""

from collections.abc import Mapping
from dataclasses import dataclass

TAG = "tag"  # The name of the feature that tags become.
MAX_TAG = 60  # Characters.


@dataclass(frozen=True)
class Annotation:
    tags: tuple[str, ...] = ()
    note: str = ""


Annotations = Mapping[str, Annotation]  # By `Examples.keys`.
