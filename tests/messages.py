"""Helpers to check the facts in a message, a headline or a notice, whatever its wording."""

import re

# Verdicts that only words express. Tests look for each one's presence as well as its absence, so
# that a change of wording fails a test until it is made here too.
SIGNIFICANT = "is significant ("
NOT_SIGNIFICANT = "not significant"
NOT_TESTED = "no test applies"
NO_GAP = "No gap found"

_NUMBER = re.compile(r"(?<![\w.])(?<!\w-)[-−]?\d+(?:,\d{3})*(?:\.\d+)?(?![.,]?\d|-?\w)")


def numbers_in(text):
    """Return the numbers in a text, in order, without those that are part of a name.

    >>> numbers_in("ROUGE-1 of t5 fell by −2.50 on 1,200 3-grams (95%).")
    [-2.5, 1200.0, 95.0]
    """
    return [float(each.replace(",", "").replace("−", "-")) for each in _NUMBER.findall(text)]


def p_values_in(text):
    """Return the p-values in a text, or their upper bounds.

    >>> p_values_in("a leads by 0.5 (p = 0.18), and b by 3 (p < 0.001).")
    [0.18, 0.001]
    """
    return [float(each) for each in re.findall(r"\bp [=<] (\d+(?:\.\d+)?)", text)]


def naming(*names):
    """Return a pattern for `pytest.raises`: each name as a whole word, in any order and case."""
    return "(?is)" + "".join(rf"(?=.*(?<!\w){re.escape(name)}(?!\w))" for name in names)


def mentions(text, *facts):
    """Return whether a text has each fact: a name as a whole word, or a number however printed.

    >>> mentions("BLEU is 50.00 on “news”.", "news", "bleu", 50)
    True
    >>> mentions("BLEU is 50.00 on “news”.", "new"), mentions("BLEU is 50.00 on “news”.", 5)
    (False, False)
    """
    names = [fact for fact in facts if isinstance(fact, str)]
    numbers = {fact for fact in facts if not isinstance(fact, str)}
    return bool(re.match(naming(*names), text)) and numbers <= set(numbers_in(text))


def first_sentence(text):
    """Return a text up to the first full stop that ends a sentence."""
    return text.split(". ")[0]
