"""Detect outputs that copy their input."""

from nlpeval.checks.outputs.texts import prose_words

_NEW_WORDS = 3  # Fewer copied words may just be a name, or words that both languages have.
_NEARLY_ALL, _HALF = 0.9, 0.5
_PROBE = 12  # The number of characters of the source that a quick first search looks for.
_PROMPT_ENDS = (":", "：", "\n")


def is_copy(output: str, source: str, references: str) -> bool:
    """Return whether the output copies its source.

    Only the source's words that are not in the references are checked, since those should have been
    changed. A copy has nearly all of them.

    >>> is_copy("Translate: The ferry is late.", "The ferry is late.", "Die Fähre ist spät dran.")
    True
    >>> is_copy("The ferry are late.", "The ferry are late.", "The ferry is late.")
    False
    """
    # A quick search for the middle of the source rules out nearly all outputs.
    middle = len(source) // 2
    if not source or (place := output.find(source[middle : middle + _PROBE])) < 0:
        return False
    # The source after an instruction is an echoed prompt. Inside a sentence it is a quotation.
    opening = output[: max(0, place - middle)]
    if len(opening) > max(_PROBE, middle) and not opening.rstrip(" \"“'").endswith(_PROMPT_ENDS):
        return False
    source_words = set(prose_words(source))
    to_change = source_words.difference(prose_words(references))
    if len(to_change) < max(_NEW_WORDS, _HALF * len(source_words)):
        return False
    return len(to_change.intersection(prose_words(output))) >= _NEARLY_ALL * len(to_change)


def repeats_question(output: str, question: str) -> bool:
    """Return whether the output is the question, or quotes it with its question mark.

    An answer that merely restates the question's words does not count.

    >>> repeats_question("Q: When does it sail? A: At noon", "When does it sail?")
    True
    >>> repeats_question("The ferry fare is five euros.", "ferry fare")
    False
    """
    output, question = output.lower(), question.lower()
    bare = question.rstrip("?？ ")
    if not bare or bare not in output:
        return False
    return output.strip(".?？ \n") == bare or (bare != question and question in output)
