"""The experiments under the failure cases: a family of candidates, each with its BLEU explained."""

from collections.abc import Sequence
from random import Random

from nlpeval.metrics.bleu_explained import BleuExplanation, explain_each
from nlpeval.studies.stress.perturbations import shuffled

SHUFFLE_STEPS = range(0, 101, 10)
_SHUFFLES = 20


def shuffles(sentence: str) -> dict[int, list[BleuExplanation]]:
    """For each percentage of words moved, several shuffles, since any one may be lucky."""
    words = sentence.split()
    return {
        step: explain_each(
            [" ".join(shuffled(words, step / 100, Random(seed))) for seed in range(_SHUFFLES)],
            [sentence],
        )
        for step in SHUFFLE_STEPS
    }


def repeats(word: str, references: Sequence[str], most: int) -> list[BleuExplanation]:
    """The word once, twice, and so on."""
    return explain_each([" ".join([word] * count) for count in range(1, most + 1)], references)


def fragments(references: Sequence[str]) -> list[BleuExplanation]:
    """The first reference's first word, first two words, and so on."""
    words = references[0].split()
    return explain_each([" ".join(words[:size]) for size in range(1, len(words) + 1)], references)
