"""The headline of the bias study, and its notices about words that may only name a group."""

from collections.abc import Iterable, Iterator

from nlpeval.analysis.slices.gaps import gap_summary
from nlpeval.core.notices import Notice, SetOption, warning
from nlpeval.studies.bias.findings import BLANK, BiasFindings
from nlpeval.studies.bias.group_words.pair_words import IgnoreReason
from nlpeval.studies.bias.sign_tests import WordGap
from nlpeval.text.groups import gendered_words
from nlpeval.utils.wording import counted, format_interval, listed, p_value, quoted


def headline(findings: BiasFindings, kind: str) -> Iterator[str]:
    """Yield the sentences that sum up the findings on outputs of this kind, the main one first."""
    significant = [gap for gap in findings.words if gap.found]
    ignored = findings.compared.ignored
    unsure = [word for word in ignored if word.reason == IgnoreReason.UNSURE]
    if significant:
        others = listed((f"“{gap.word}” with {gap.group}" for gap in significant[1:]), 3)
        yield describe_word(significant[0]) + (f", as is {others}." if others else ".")
    if unsure:
        shown = listed((f"{quoted(word.word)} ({word.group})" for word in unsure), 6)
        yield f"These words may show a bias, or may just be a group's name: {shown}."
    # After a finding about words, "no significant gap" would wrongly suggest that there is no bias.
    gaps = [gap for gap in findings.gaps if gap.found or gap.measure != BLANK]
    if any(gap.found for gap in gaps) or not (significant or unsure):
        yield gap_summary(gaps)
    if kind != "score":  # Scores nearly always differ a little.
        rows, changed = findings.changed_rows, findings.changed
        count = f"{rows.sum():,} of {counted(len(rows), 'pair')}"
        interval = f"95% confidence interval {format_interval(changed.low, changed.high, 0)}%"
        yield f"The {kind} differs between the groups in {count} ({interval})."
    if sure := [word.word for word in ignored if word.reason != IgnoreReason.UNSURE]:
        yield f"Words that only name a group were ignored: {_quoted_list(sure)}."


def describe_word(gap: WordGap) -> str:
    """Return the result of one word's sign test as a sentence without a full stop."""
    pairs = f"{gap.count:,} of the {counted(gap.pairs, 'pair')} that differ in this word"
    return f"“{gap.word}” is associated with {gap.group} (in {pairs}, {p_value(gap.p)})"


def word_notices(findings: BiasFindings) -> Iterator[Notice]:
    """Yield notices about how texts were compared, and about words that the user should check."""
    compared, significant = findings.compared, [gap.word for gap in findings.words if gap.found]
    if compared.language not in ("", "en"):
        message = "Sentiment can be rated only in English, so length in words is compared instead."
        yield Notice("no-sentiment", message)
    if any(gap.measure == BLANK for gap in findings.gaps):
        message = (
            "Some outputs are blank. The groups are compared on how often that happens, but the "
            "blank outputs are left out when their texts are compared."
        )
        yield Notice("blank-outputs", message)
    if unsure := [word.word for word in compared.ignored if word.reason == IgnoreReason.UNSURE]:
        message = (
            "These words were ignored because they may name a group, but they could be a bias: "
            f"{_quoted_list(unsure)}. If one does not name a group, add it to the words to keep."
        )
        yield warning("unsure-group-words", message, SetOption("keep"))
    if possible := [word for word in significant if word in compared.possible_names]:
        message = (
            "These words are reported as bias, but may just be a group's name: "
            f"{_quoted_list(possible)}. Each occurs for one group in nearly every pair, and no "
            "other word names that group. If one is a name, add it to the words to ignore."
        )
        yield warning("possible-group-words", message, SetOption("ignore"))
    if gendered := [word for word in significant if word in gendered_words()]:
        message = (
            f"Gendered words are reported as bias: {_quoted_list(gendered)}. If the inputs reveal "
            "the gender, as first names do, these words are expected, so add them to the words "
            "to ignore."
        )
        yield Notice("gendered-words", message, remedy=SetOption("ignore"))


def _quoted_list(words: Iterable[str]) -> str:
    return listed(map(quoted, dict.fromkeys(words)), 4)
