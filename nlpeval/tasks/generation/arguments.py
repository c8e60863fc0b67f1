"""The files and options that the task takes."""

from nlpeval.core.files import Data
from nlpeval.core.options import Slot, Switch
from nlpeval.inputs.systems.naming import are_files, is_path

CANDIDATES = Slot(
    name="candidates",
    label="Candidates",
    help="One file per system, with one segment per line; or a table that also has the references.",
    takes_text=True,
)
REFERENCES = Slot(
    name="references",
    label="References",
    help="One file per reference, in the same order as the candidates.",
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
    help="The input texts, in the same order. They are used in examples, slices and some metrics.",
    required=False,
    positional=False,
    takes_text=True,
)
SCORES = Slot(
    name="scores",
    label="Outside scores",
    help="Segment scores from another tool, used as a metric: a number per line, or COMET's JSON.",
    several=True,
    required=False,
    positional=False,
    labelled_by="METRIC=",
)
KEEP_UNREFERENCED = Switch(
    name="keep_unreferenced",
    label="Keep segments with no reference",
    help="Also score segments whose references are all blank, as sacrebleu does.",
)


def by_segment(references: Data | None, candidates: Data) -> Data | None:
    """Return the references with one entry for each segment.

    If the candidate is a single string, a list of strings holds the references of that one segment.
    """
    is_one_text = isinstance(candidates, str) and not is_path(candidates)
    if not is_one_text or are_files(references) or not isinstance(references, list | tuple):
        return references
    are_texts = references and all(isinstance(text, str) for text in references)
    return [list(references)] if are_texts else references
