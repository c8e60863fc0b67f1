"""ROUGE worked out: the shared n-grams or the subsequence, and precision against recall."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from nlpeval.core.explanation import Explanation, Link, Mark, Marking, Token
from nlpeval.metrics.common import overlap
from nlpeval.metrics.common.segment import Segment, first_best
from nlpeval.metrics.rouge import score as rouge
from nlpeval.utils.arrays import f_score, ratio

_UNITS = {1: "word", 2: "word pair"}
_IN_ORDER_KEY = {**overlap.SHARED_KEY, Mark.MATCHED: "in order", Mark.PARTIAL: "out of order"}


class _Match(NamedTuple):
    """A candidate against one reference."""

    given: list[Token]
    wanted: list[Token]
    links: Sequence[Link] = ()

    @property
    def counts(self) -> tuple[int, int, int]:
        shared = sum(token.mark is Mark.MATCHED for token in self.wanted)
        return shared, len(self.given), len(self.wanted)

    @property
    def f1(self) -> float:
        shared, given, wanted = self.counts
        return float(f_score(ratio(shared, given, 0), ratio(shared, wanted, 0)))


def explain_rouge_n(segment: Segment) -> Explanation:
    order = segment.settings["order"]
    candidate, *references = (overlap.grams(words, order) for words in _words(segment))
    matches = [_Match(*overlap.marked_pair(candidate, reference)) for reference in references]
    return _explained(segment, matches, _UNITS.get(order, "n-gram"))


def explain_rouge_l(segment: Segment) -> Explanation:
    candidate, *references = _words(segment)
    matches = [_subsequence(candidate, reference) for reference in references]
    return _explained(segment, matches, "word")


def explain_rouge_lsum(segment: Segment) -> Explanation:
    corpus, settings = segment.corpus, segment.settings
    split = rouge.sentence_splitter(
        corpus, settings["tokenize"], settings["stem"], settings["split"]
    )
    candidate = split(segment.candidate)
    return _explained(segment, [_union(candidate, split(r)) for r in segment.references], "word")


def _words(segment: Segment) -> list[list[str]]:
    splitting = rouge.splitting_of(segment.corpus, segment.settings["tokenize"])
    return segment.words(rouge.tokens_of(segment.corpus, splitting, segment.settings["stem"]))


def _subsequence(candidate: list[str], reference: list[str]) -> _Match:
    pairs = rouge.aligned(candidate, reference)
    given, wanted = {first for first, _ in pairs}, {second for _, second in pairs}
    return _in_order(candidate, given, reference, wanted, [Link(*pair) for pair in pairs])


def _union(candidate: list[list[str]], reference: list[list[str]]) -> _Match:
    candidate_words, reference_words = list(chain(*candidate)), list(chain(*reference))
    wanted, start = set(), 0
    for sentence, places in zip(
        reference, rouge.union_subsequence(candidate, reference), strict=True
    ):
        wanted |= {start + place for place in places}
        start += len(sentence)
    given = overlap.shared_places(candidate_words, [reference_words[place] for place in wanted])
    return _in_order(candidate_words, given, reference_words, wanted)


def _in_order(
    candidate: list[str],
    given: set[int],
    reference: list[str],
    wanted: set[int],
    links: Sequence[Link] = (),
) -> _Match:
    """Of the words outside the subsequence, those that both texts have are out of order."""

    def tokens(
        words: list[str], inside: set[int], spare: list[str], otherwise: Mark
    ) -> list[Token]:
        marked = overlap.marked(words, inside, otherwise)
        outside = [at for at in range(len(words)) if at not in inside]
        for place in overlap.shared_places([words[at] for at in outside], spare):
            marked[outside[place]] = Token(words[outside[place]], Mark.PARTIAL)
        return marked

    extra = [word for at, word in enumerate(candidate) if at not in given]
    missing = [word for at, word in enumerate(reference) if at not in wanted]
    return _Match(
        tokens(candidate, given, missing, Mark.UNMATCHED),
        tokens(reference, wanted, extra, Mark.MISSED),
        links,
    )


def _explained(segment: Segment, matches: Sequence[_Match], unit: str) -> Explanation:
    closest = first_best([match.f1 for match in matches])
    match = matches[closest]
    shared, given, wanted = match.counts
    working = overlap.precision_and_recall(shared, given, wanted)
    working.add("F1", overlap.F1)
    displaced = sum(token.mark is Mark.PARTIAL for token in match.wanted)
    in_both = shared + displaced
    if displaced and displaced >= max(given, wanted) - in_both:
        cause = f"Order costs most: of {in_both:,} shared words, the subsequence has {shared:,}."
    else:
        cause = overlap.weaker_side(in_both, given, wanted, unit)
    marking = Marking(
        f"Shared {unit}s",
        segment.pair(match.given, match.wanted, closest),
        _IN_ORDER_KEY if displaced else overlap.SHARED_KEY,
        match.links,
    )
    cause += segment.on_closest(closest)
    return Explanation.of(segment.measure, cause, working.steps, [marking])
