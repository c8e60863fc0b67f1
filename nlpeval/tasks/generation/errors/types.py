"""The types of error in generated text, and the order in which they are repaired."""

from enum import IntEnum

from nlpeval.core.errors import ErrorGroup, ErrorType


class RepairStep(IntEnum):
    """The steps that edit an output into its closest reference, in the order they are applied."""

    FAULTY, PUNCTUATION, CASE, WORD_FORM, SYNONYM = range(5)
    ORDER, REPEATED, NUMBER, MISSING, EXTRA, OTHER = range(5, 11)


ERROR_TYPES = {
    RepairStep.FAULTY: ErrorType(
        "faulty outputs",
        ErrorGroup.OUTPUT,
        "The output fails a check, for example by being blank or cut short, so all of its lost "
        "points count here.",
    ),
    RepairStep.PUNCTUATION: ErrorType(
        "punctuation",
        ErrorGroup.FORM,
        "The punctuation, the spacing or the style of quotation marks and dashes is different.",
    ),
    RepairStep.CASE: ErrorType(
        "case", ErrorGroup.FORM, "A word differs from the reference only in its capital letters."
    ),
    RepairStep.WORD_FORM: ErrorType(
        "word form",
        ErrorGroup.FORM,
        "The output has another form of the reference's word, such as “grande” for “grand”.",
        failure_case="morphology",
    ),
    RepairStep.SYNONYM: ErrorType(
        "synonyms",
        ErrorGroup.FORM,
        "An English word has a similar meaning to the reference's, such as “red” for “maroon”.",
        failure_case="meaning",
    ),
    RepairStep.ORDER: ErrorType(
        "word order",
        ErrorGroup.CONTENT,
        "A word of the reference is in the output, but in another place.",
        failure_case="shuffling",
    ),
    RepairStep.REPEATED: ErrorType(
        "repeated words",
        ErrorGroup.CONTENT,
        "The output repeats a word or a phrase that the reference does not repeat.",
        failure_case="repetition",
    ),
    RepairStep.NUMBER: ErrorType(
        "numbers", ErrorGroup.CONTENT, "The output has a different number from the reference."
    ),
    RepairStep.MISSING: ErrorType(
        "missing words",
        ErrorGroup.CONTENT,
        "The output leaves out words of the reference.",
        failure_case="short",
    ),
    RepairStep.EXTRA: ErrorType(
        "extra words", ErrorGroup.CONTENT, "The output adds words to the reference."
    ),
    RepairStep.OTHER: ErrorType(
        "other wording",
        ErrorGroup.CONTENT,
        "The output uses other words than the reference, which may be a mistake or a paraphrase.",
        failure_case="references",
    ),
}
# ROUGE-2 gives nothing for a one-word reference, and METEOR and CIDEr rarely reach their maximum.
CEILING = ErrorType(
    "the metric's ceiling",
    ErrorGroup.FORM,
    "Even an exact copy of the reference does not get these points from this metric.",
)
