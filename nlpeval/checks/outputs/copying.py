"""Outputs that give their input back."""

from nlpeval.checks.outputs.texts import prose_words

_NEW_WORDS = 3  # Fewer may be a name, or a word that both languages have.
_NEARLY_ALL, _HALF = 0.9, 0.5
_PROBE = 12  # Characters.
_PROMPT_ENDS = (":", "：", "\n")


def is_copy(output: str, source: str, references: str) -> bool:
    """It holds nearly all of the source's words, and the references do not.

    >>> is_copy("Translate: The ferry is late.", "The ferry is late.", "Die Fähre ist spät dran.")
    True
    >>> is_copy("The ferry are late.", "The ferry are late.", "The ferry is late.")
    False
    """
    # Looking for a piece of the source spares nearly all outputs the split into words.
    middle = len(source) // 2
    if not source or (place := output.find(source[middle : middle + _PROBE])) < 0:
        return False
    # After an instruction it is the prompt; in the middle of a sentence, a quotation.
    opening = output[: max(0, place - middle)]
    if len(opening) > max(_PROBE, middle) and not opening.rstrip(" \"“'").endswith(_PROMPT_ENDS):
        return False
    source_words = set(prose_words(source))
    to_change = source_words.difference(prose_words(references))
    if len(to_change) < max(_NEW_WORDS, _HALF * len(source_words)):
        return False
    return len(to_change.intersection(prose_words(output))) >= _NEARLY_ALL * len(to_change)


def repeats_question(output: str, question: str) -> bool:
    """It is the question, or quotes it with its question mark. An answer may well restate it.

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
