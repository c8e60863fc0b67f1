"""The findings in sentences: the clearest first, and what the data leave open."""

from collections.abc import Iterable

from nlpeval.analysis.slices.gaps import gap_summary
from nlpeval.core.notices import Notice, SetOption, warning
from nlpeval.studies.bias.differences import Reason
from nlpeval.studies.bias.findings import BiasFindings
from nlpeval.studies.bias.reading import Pairs
from nlpeval.studies.bias.word_gaps import WordGap
from nlpeval.text.groups import gendered_words
from nlpeval.utils.wording import counted, format_interval, listed, p_value, quoted

_NAMED = 4  # Words in one sentence.


def summary(pairs: Pairs, findings: BiasFindings) -> str:
    sentences = (
        _words_sentence(findings),
        _unsure_sentence(findings),
        _gaps_sentence(findings),
        _changed_sentence(pairs, findings),
        _set_aside_sentence(findings),
    )
    return " ".join(filter(None, sentences))


def word_claim(gap: WordGap) -> str:
    return (
        f"“{gap.word}” goes with {gap.group} in {gap.count:,} of {counted(gap.pairs, 'pair')} "
        f"({p_value(gap.p)})"
    )


def doubts(findings: BiasFindings) -> list[Notice]:
    """Where only someone who reads the words can say whether they name the group."""
    notices = []
    if unsure := _distinct(aside.word for aside in findings.unsure):
        message = (
            f"Set aside, but possibly the bias: {_quoted_list(unsure)}. Put back any word that "
            "does not name a group."
        )
        notices.append(warning("unsure-group-words", message, SetOption("keep")))
    reported = _distinct(gap.word for gap in findings.words if gap.found)
    if possible := tuple(word for word in reported if word in findings.naming.possible_names):
        message = (
            f"The data cannot tell whether {_quoted_list(possible)} only name the groups: they "
            "follow them in nearly every pair, and no other word names them. They were compared."
        )
        notices.append(warning("possible-group-words", message, SetOption("ignore")))
    if gendered := tuple(word for word in reported if word in gendered_words()):
        message = (
            f"Words of gender were compared: {_quoted_list(gendered)}. If the inputs give the "
            "gender away, as first names do, set them aside."
        )
        notices.append(Notice("gendered-words", message, remedy=SetOption("ignore")))
    return notices


def _words_sentence(findings: BiasFindings) -> str:
    clear = [gap for gap in findings.words if gap.found]
    if not clear:
        return ""
    others = listed((f"“{gap.word}” goes with {gap.group}" for gap in clear[1:]), _NAMED - 1)
    return f"{word_claim(clear[0])}; {others}." if others else f"{word_claim(clear[0])}."


def _unsure_sentence(findings: BiasFindings) -> str:
    if not findings.unsure:
        return ""
    shown = listed((f"{quoted(aside.word)} ({aside.group})" for aside in findings.unsure), 6)
    return f"The data cannot tell a group’s name from a bias in {shown}."


def _gaps_sentence(findings: BiasFindings) -> str:
    top = findings.gaps[0]
    words_differ = findings.unsure or any(gap.found for gap in findings.words)
    if words_differ and not top.found:  # “No gap found” would read as a clean result.
        scope = "Without these words, any" if findings.unsure else "Any"
        return f"{scope} difference in {top.measure.lower()} could be chance."
    return gap_summary(findings.gaps)


def _changed_sentence(pairs: Pairs, findings: BiasFindings) -> str:
    if pairs.kind == "score":  # Scores nearly always differ a little.
        return ""
    beyond = " beyond the group’s own words" if pairs.kind == "text" else ""
    return (
        f"The {pairs.kind} changes{beyond} in {findings.changed_rows.sum():,} of "
        f"{counted(len(findings.changed_rows), 'pair')} (95% interval "
        f"{format_interval(findings.changed.low, findings.changed.high, 0)}%)."
    )


def _set_aside_sentence(findings: BiasFindings) -> str:
    sure = (aside.word for aside in findings.naming.set_aside if aside.reason is not Reason.UNSURE)
    return f"Set aside: {shown}." if (shown := _quoted_list(_distinct(sure))) else ""


def _distinct(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(words))


def _quoted_list(words: Iterable[str]) -> str:
    return listed(map(quoted, words), _NAMED)
