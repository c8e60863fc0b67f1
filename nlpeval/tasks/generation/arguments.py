"""What the task takes."""

from nlpeval.core.files import Data
from nlpeval.core.options import Slot, Switch
from nlpeval.inputs.systems.naming import are_files, is_path

CANDIDATES = Slot(
    name="candidates",
    label="Candidates",
    help="A file for each system, with a segment a line; or one table with the references too.",
    takes_text=True,
)
REFERENCES = Slot(
    name="references",
    label="References",
    help="A file for each reference, lined up with the candidates.",
    flags=("--references", "-r"),
    several=True,
    required=False,
    when_optional="unless in the same table",
    positional=False,
    takes_text=True,
)
SOURCE = Slot(
    name="source",
    label="Source",
    help="The source texts, lined up. They are shown, sliced by, and given to metrics.",
    required=False,
    positional=False,
    takes_text=True,
)
SCORES = Slot(
    name="scores",
    label="Outside scores",
    help="Another tool's score for each segment, as a metric: a number a line, or COMET's JSON.",
    several=True,
    required=False,
    positional=False,
    labelled_by="METRIC=",
)
KEEP_UNREFERENCED = Switch(
    name="keep_unreferenced",
    label="Keep segments with no reference",
    help="Score a segment whose references are all blank, as sacrebleu does. It can only lose.",
)


def by_segment(references: Data | None, candidates: Data) -> Data | None:
    """With one string for the candidate, a list of strings is all its references."""
    is_one_text = isinstance(candidates, str) and not is_path(candidates)
    if not is_one_text or are_files(references) or not isinstance(references, list | tuple):
        return references
    are_texts = references and all(isinstance(text, str) for text in references)
    return [list(references)] if are_texts else references
