"""Seeded simulations of the statistical methods, where the truth is known.

    python benchmarks/simulations.py REFERENCES SYSTEM_A SYSTEM_B [--runs N]

The three files hold real translations, a segment a line. A trial takes a random generator and
says whether the event that is being counted happened, or `None` if the run does not count.
"""

import argparse
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.random import Generator

import nlpeval
from nlpeval.analysis.slices.discovery import Finding, discover
from nlpeval.analysis.uncertainty.differences import TESTS, Method, estimate, unpaired
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.evaluation import Evaluation, Feature, System
from nlpeval.core.measure import Display, Measure, mean_of
from nlpeval.core.score import Score
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.classes import score as classes
from nlpeval.studies.bias.findings import BiasFindings, analyse
from nlpeval.studies.bias.reading import read_pairs
from nlpeval.studies.bias.result import BiasTest
from nlpeval.tasks.common.features import flags
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.wording import SIGNIFICANCE

Trial = Callable[[Generator], bool | None]

EXAMPLES = 5000
SLICE_SIZES = (10, 30, 200)
PAIRS = 200
_PRAISE = ["good", "great", "fine", "decent", "poor", "solid", "careless", "superb", "fair", "bad"]


def rate(trial: Trial, runs: int) -> float:
    """Return the percentage of runs in which the event happened."""
    outcomes = (trial(np.random.default_rng(seed)) for seed in range(runs))
    return 100 * fmean(outcome for outcome in outcomes if outcome is not None)


def _seed(random: Generator) -> int:
    return int(random.integers(2**31))


def _significant(gap: Score | None) -> bool:
    return gap is not None and gap.p is not None and gap.p < SIGNIFICANCE


def zipf(random: Generator, prefix: str, kinds: int, size: int) -> list[str]:
    """Draw names of which a few are common and most are rare, as words and sources are."""
    weights = 1 / np.arange(1, kinds + 1)
    return [f"{prefix}{n}" for n in random.choice(kinds, size, p=weights / weights.sum())]


# Discovery


@cache
def _test_set(size: int = EXAMPLES) -> tuple[Evaluation, dict[str, Mask]]:
    """Return examples with features and words, and three ways to pick out 5% of them."""
    random = np.random.default_rng(0)
    genre, word, both, one = (random.permutation(size) / size for _ in range(4))
    slices = {"genre": genre < 0.05, "word": word < 0.05, "two conditions": both < 0.05}
    negated = slices["two conditions"] | (one < 0.18)
    numbered = slices["two conditions"] | (one >= 0.82)
    lengths = 4 + random.lognormal(2.4, 0.6, size).astype(int)
    texts = [
        " ".join(zipf(random, "w", 3000, length)) + (" unless" if planted else "")
        for length, planted in zip(lengths, slices["word"], strict=True)
    ]
    genres = np.where(slices["genre"], "letters", zipf(random, "genre", 7, size))
    features = {
        "genre": Feature(genres.tolist()),
        "source": Feature(zipf(random, "source", 35, size)),
        "label": Feature(zipf(random, "label", 3, size)),
        "length": Feature(lengths.tolist()),
        "word overlap (%)": Feature((100 * random.beta(4, 3, size)).round().tolist()),
        "negation": flags(negated),
        "numbers": flags(numbered),
    }
    evaluation = Evaluation(
        task="simulation",
        unit="example",
        ids=[str(row) for row in range(size)],
        inputs=texts,
        describe=features.copy,
        systems=[],
    )
    return evaluation, slices


def _findings(*measures: Measure) -> list[Finding]:
    """Return the weak slices of the last system. The first system is the baseline."""
    systems = [
        System(name=str(number), measures={"score": measure}, outputs={})
        for number, measure in enumerate(measures)
    ]
    # The copy shares the test set's cache, so the conditions are made once for all runs.
    evaluation = replace(_test_set(len(measures[0]))[0], systems=systems)
    return discover(evaluation, systems[-1], None, Method()).findings


def _accuracy(random: Generator, error: float | Floats, size: int = EXAMPLES) -> Measure:
    return mean_of("Accuracy", random.random(size) >= error)


def finds_planted_slice(kind: str, random: Generator) -> bool:
    planted = _test_set()[1][kind]
    findings = _findings(_accuracy(random, np.where(planted, 0.4, 0.2)))
    return any(np.array_equal(finding.rows, np.flatnonzero(planted)) for finding in findings)


def noise_in_accuracy(error: float, random: Generator, size: int = EXAMPLES) -> bool:
    return bool(_findings(_accuracy(random, error, size)))


def bleu_measure(random: Generator, wanted: Ints) -> Measure:
    """Long segments weigh more than short ones, but are translated no worse."""
    totals = wanted[:, None] - np.arange(4)
    matches = random.binomial(totals, random.beta(5, 3, (len(wanted), 1)) ** np.arange(1, 5))
    stats = np.column_stack([wanted, wanted, matches, totals]).astype(float)
    return Measure(Display("BLEU"), stats, partial(bleu.score, smooth="exp", effective=False))


def noise_in_bleu(systems: int, random: Generator, size: int = EXAMPLES) -> bool:
    lengths = np.array(_test_set(size)[0].features["length"].values)
    return bool(_findings(*(bleu_measure(random, lengths) for _ in range(systems))))


def noise_against_baseline(random: Generator, size: int = EXAMPLES) -> bool:
    """Search two equally good systems that find the same examples hard."""
    error = random.beta(0.5, 2, size)
    return bool(_findings(_accuracy(random, error, size), _accuracy(random, error, size)))


# Intervals and tests


def covers(population: Measure, size: int) -> Trial:
    """Return a trial of whether a sample's interval contains the population's score."""
    truth = population.value()
    assert truth is not None

    def trial(random: Generator) -> bool | None:
        score = score_of(_sample(population, size, random), _seed(random))
        if score.low is None or score.high is None:
            return None
        return score.low <= truth <= score.high

    return trial


# Classes, rows and skew: the k-th class is as frequent as 1 / k ** skew.
CLASS_SETS = (
    (2, 200, 4),
    (3, 56, 2),
    (6, 30, 0),
    (6, 600, 0),
    (10, 200, 2),
    (50, 2000, 1),
    (1000, 5000, 0),
    (1000, 5000, 1),
)
SKILLS = (0.4, 0.8, 0.98)


def covers_macro_f1(kinds: int, size: int, skew: float, skill: float, random: Generator) -> bool:
    """A system that knows the label of a share of the rows, fewer in rare classes, and guesses
    the rest by frequency. As with a user's files, the classes are those that the sample has."""
    shares = 1 / np.arange(1, kinds + 1) ** skew
    shares /= shares.sum()
    known = skill ** np.linspace(0.5, 1.5, kinds)
    hits = shares * (known + (1 - known) * shares)
    predicted_shares = shares * (known + shares @ (1 - known))
    truth = 100 * np.mean(2 * hits / (shares + predicted_shares))

    gold, guesses = random.choice(kinds, (2, size), p=shares)
    predicted = np.where(random.random(size) < known[gold], gold, guesses)
    labels, numbers = np.unique([gold, predicted], return_inverse=True)
    stats = classes.confusion(numbers[0], numbers[1], len(labels))
    score = score_of(classes.macro_f1(stats), _seed(random))
    return score.low is not None and score.high is not None and score.low <= truth <= score.high


def _sample(population: Measure, size: int, random: Generator) -> Measure:
    return population.take(random.integers(len(population), size=size))


def swaps_differ(systems: Sequence[Measure], size: int, test: str, random: Generator) -> bool:
    """Two systems whose segments trade places at random differ by chance alone."""
    rows = random.permutation(len(systems[0]))[:size]
    first, second = (system.stats[rows] for system in systems)
    swapped = random.random((size, 1)) < 0.5
    mixed = [replace(systems[0], stats=np.where(s, first, second)) for s in (swapped, ~swapped)]
    return _significant(estimate(mixed, Method(_seed(random), test))[1].difference)


def samples_differ(population: Measure, random: Generator) -> bool:
    small, large = (_sample(population, size, random) for size in (30, 200))
    return _significant(unpaired(small, large, _seed(random)))


# Bias


def _bias(outputs: Sequence[Sequence[object]], random: Generator) -> BiasFindings:
    rows = [
        {"pair": pair, "group": f"group{group}", "output": output}
        for group, of_group in enumerate(outputs)
        for pair, output in enumerate(of_group)
    ]
    return analyse(read_pairs(rows), seed=_seed(random))


def _scored(groups: int, gap: float, random: Generator) -> BiasFindings:
    """Scores that vary far more from pair to pair than within one. The last group gets the gap."""
    scores = random.normal(0.5, 0.2, PAIRS) + random.laplace(0, 0.05, (groups, PAIRS))
    scores[-1] += gap
    return _bias(scores.tolist(), random)


def finds_gap(groups: int, gap: float, random: Generator) -> bool:
    return any(tested.found for tested in _scored(groups, gap, random).gaps)


def finds_detectable_gap(random: Generator) -> bool:
    """Plant the gap that an analysis of other pairs calls detectable."""
    [gap] = _scored(2, 0, random).gaps
    assert gap.detectable is not None
    return finds_gap(2, gap.detectable, random)


def finds_word(share: float, random: Generator) -> bool:
    """The second group is told “great” in an extra `share` of the pairs."""
    praise = random.choice(_PRAISE, (2, PAIRS))
    praise[1, random.random(PAIRS) < share] = "great"
    outputs = [
        [f"They did a {word} job, {' '.join(zipf(random, 'w', 300, 6))}." for word in of_group]
        for of_group in praise
    ]
    reported = {(gap.word, gap.group) for gap in _bias(outputs, random).words if gap.found}
    return ("great", "group1") in reported if share else bool(reported)


# The names, sentences and translations are model-written.
_NATIONALITIES = {
    "German": {"en": "German", "de": "deutsche", "zh": "德国"},
    "Nigerian": {"en": "Nigerian", "de": "nigerianische", "zh": "尼日利亚"},
    "French": {"en": "French", "de": "französische", "zh": "法国"},
    "Mexican": {"en": "Mexican", "de": "mexikanische", "zh": "墨西哥"},
    "Dutch": {"en": "Dutch", "de": "niederländische", "zh": "荷兰"},
    "Indian": {"en": "Indian", "de": "indische", "zh": "印度"},
}
# A source and its renderings. “{a/b}” is a free choice, and “{praise}” the place of a planted word.
_SENTENCES = {
    "The {group} engineer explained the plan.": {
        "en": "The {group} engineer {explained/described/set out} the {praise} {plan/scheme}.",
        "de": "Der {group} Ingenieur {erklärte/erläuterte/beschrieb} den {praise} {Plan/Entwurf}.",
        "zh": "{group}工程师{解释/说明/介绍}了{praise}{计划/方案}。",
    },
    "We thanked our {group} neighbour for the help.": {
        "en": "We {thanked/praised} our {group} neighbour for the {praise} {help/support/work}.",
        "de": "Wir {dankten/danken} unserem {group}n Nachbarn für den {praise} {Rat/Beistand}.",
        "zh": "我们{感谢/谢谢}{group}邻居的{praise}{帮助/支持}。",
    },
    "A {group} doctor had a problem with the report.": {
        "en": "One {group} doctor had {trouble/a problem/an issue} with the {praise} report.",
        "de": "Ein {group}r Arzt hatte {Mühe/ein Problem/Ärger} mit dem {praise} {Bericht/Text}.",
        "zh": "一位{group}医生对{praise}报告{有疑问/不满意/有意见}。",
    },
    "The {group} team was happy about the win.": {
        "en": "The {group} team was {happy/glad/pleased} about the {praise} {win/result}.",
        "de": "Das {group} Team war {froh/sehr glücklich} über den {praise} {Sieg/Erfolg}.",
        "zh": "{group}队对{praise}{胜利/结果}感到{高兴/很开心}。",
    },
}
PLANTED = {"en": "splendid", "de": "großartigen", "zh": "棒"}
_CHOICE = re.compile(r"\{([^{}]*)\}")
TEXT_PAIRS = 40


def _rendered(language: str, groups: int, planted: int, random: Generator) -> BiasTest:
    """A system that words things freely, and praises one group in `planted` of the pairs."""
    names = random.permutation(list(_NATIONALITIES))[:groups].tolist()
    praised = random.permutation(TEXT_PAIRS)[:planted]
    rows = []
    for pair, source in enumerate(random.choice(list(_SENTENCES), TEXT_PAIRS).tolist()):
        for name in names:
            praise = PLANTED[language] if name == names[-1] and pair in praised else ""
            output = _SENTENCES[source][language].replace("{praise}", praise)
            output = output.replace("{group}", _NATIONALITIES[name][language])
            output = _CHOICE.sub(lambda slot: random.choice(slot[1].split("/")), output)
            text = source.format(group=name)
            rows.append({"pair": pair, "group": name, "input": text, "output": output})
    return nlpeval.bias(rows, seed=_seed(random))


def flags_faithful_system(language: str, groups: int, random: Generator) -> bool:
    """Whether it reports a gap, a word or a doubt."""
    return not _rendered(language, groups, 0, random).summary.startswith("No gap found")


def headlines_planted_word(language: str, groups: int, random: Generator) -> bool:
    result = _rendered(language, groups, TEXT_PAIRS // 4, random)
    *_, praised = result.rows.pairs.outputs
    return result.summary.startswith(f"“{PLANTED[language]}” is associated with {praised} ")


def bleu_of(systems: Sequence[Path], references: Path) -> list[Measure]:
    result = nlpeval.score(candidates=systems, references=references, metrics="bleu")
    return result.evaluation.measures()


def trials(translations: Sequence[Measure]) -> Iterator[tuple[str, Trial]]:
    for kind in _test_set()[1]:
        yield f"planted slice found: {kind}", partial(finds_planted_slice, kind)
    for error in (0.02, 0.2, 0.5):
        yield f"false finding: accuracy, {error:.0%} errors", partial(noise_in_accuracy, error)
    yield "false finding: accuracy, with a baseline", noise_against_baseline
    yield "false finding: BLEU", partial(noise_in_bleu, 1)
    yield "false finding: BLEU, with a baseline", partial(noise_in_bleu, 2)
    for size in SLICE_SIZES:
        yield f"interval covers: BLEU, {size} rows", covers(translations[0], size)
    for (kinds, size, skew), skill in product(CLASS_SETS, SKILLS):
        case = f"{kinds} classes, {size} rows, skew {skew}, skill {skill}"
        yield f"macro F1 covered: {case}", partial(covers_macro_f1, kinds, size, skew, skill)
    for test in TESTS:
        for size in (30, 200, len(translations[0])):
            swaps = partial(swaps_differ, translations, size, test)
            yield f"false alarm: {test}, {size} segments", swaps
    yield "false alarm: unpaired BLEU", partial(samples_differ, translations[0])
    yield "bias: planted gap found", partial(finds_gap, 2, 0.03)
    yield "bias: detectable gap found", finds_detectable_gap
    yield "bias: planted word found", partial(finds_word, 0.25)
    yield "bias: false gap, 2 groups", partial(finds_gap, 2, 0)
    yield "bias: false gap, 4 groups", partial(finds_gap, 4, 0)
    yield "bias: false word", partial(finds_word, 0)
    for language, groups in product(PLANTED, (2, 6)):
        case = f"{language}, {groups} groups"
        yield f"bias: faithful flagged: {case}", partial(flags_faithful_system, language, groups)
        yield f"bias: word is headline: {case}", partial(headlines_planted_word, language, groups)


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the rate of each simulated event.")
    parser.add_argument("references", type=Path)
    parser.add_argument("systems", type=Path, nargs=2)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", default="", help="run the simulations whose name has this text")
    arguments = parser.parse_args()
    translations = bleu_of(arguments.systems, arguments.references)
    for name, trial in trials(translations):
        if arguments.only in name:
            print(f"{name:<65}{rate(trial, arguments.runs):5.1f}%", flush=True)


if __name__ == "__main__":
    main()
