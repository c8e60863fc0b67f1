"""Measure the figures in docs/methods/meaning.md: agreement with human scores, and CPU time.

Usage: python benchmarks/meaning.py FOLDER [--tuning | --neural]

That page says what the folder holds. While changing the metric, pass `--tuning`, which reads
only the half of the segments that its weights were chosen on.
"""

import argparse
import csv
import json
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from hashlib import sha256
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sacrebleu.metrics import TER
from scipy.stats import kendalltau

from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.meaning.score import meaning
from nlpeval.metrics.registry import parse_spec
from nlpeval.studies.stress.contrasts import TIE
from nlpeval.utils.arrays import Floats, Ints

RATED = {"mqm-ted-zh-en": "en", "mqm-ted-en-de": "de", "thumb-mscoco": "en", "thumb-cnndm": "en"}
SEVERITIES = ("critical", "major", "minor")
RESAMPLES = 1000
OURS_AND_CHRF = ("meaning", "chrf")
WITH_NEURAL = ("bleu", "chrf", "meaning", "bertscore", "entailment")
GERMAN_SEGMENTS = 80  # For the neural metrics. Entailment's model knows no German.
FRONTED = re.compile(r"((?:In|On|At|For|When|If|After|Before|As|With|Because|By) [^,]+), ([^,]+)\.")
AUXILIARY = re.compile(r"\b(is|are|was|were|will|would|can|could)\b")

Statistic = Callable[[Ints], Floats]  # From row numbers to each metric's figure.


def digest(segment: object) -> bytes:
    return sha256(str(segment).encode()).digest()


def is_tuning(segment: object) -> bool:
    return digest(segment)[0] % 2 == 0


def read_rated(folder: Path) -> pd.DataFrame:
    if (path := folder / "human.jsonl").exists():
        return pd.DataFrame(map(json.loads, read_lines(path)))
    rows = pd.read_csv(
        folder / "human.tsv", sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False
    )
    return rows.assign(references=rows["reference"].map(lambda text: [text]))


def read_demetr(folder: Path, severity: str) -> pd.DataFrame:
    files = sorted(folder.glob(f"{severity}_*.json"))
    items = [item for path in files for item in json.loads(path.read_text("utf-8"))]
    rows = pd.DataFrame(item for item in items if item["pert_check"])
    return rows.assign(seg_id=rows["id"], references=rows["eng_sent"].map(lambda text: [text]))


def read_lines(path: Path) -> list[str]:
    return path.read_text("utf-8").removesuffix("\n").split("\n")


def score(rows: pd.DataFrame, columns: Sequence[str], lang: str, metrics: Sequence[str]) -> Floats:
    """Return the scores as an array of metrics × columns × rows."""
    corpus = Corpus([list(rows[name]) for name in columns], list(rows["references"]), lang=lang)
    return np.array([[each.each() for each in parse_spec(key).measure(corpus)] for key in metrics])


def tau(rows: pd.DataFrame, lang: str, metrics: Sequence[str]) -> Statistic:
    scores, human = score(rows, ["candidate"], lang, metrics)[:, 0], rows["human"].to_numpy(float)
    return lambda drawn: np.array(
        [kendalltau(by_metric[drawn], human[drawn])[0] for by_metric in scores]
    )


def accuracy(rows: pd.DataFrame, metrics: Sequence[str]) -> Statistic:
    """Return how often the correct translation scores higher, averaged over perturbations."""
    scores = score(rows, ["mt_sent", "pert_sent"], "en", metrics)
    right = scores[:, 0] - scores[:, 1] > TIE
    kinds, _ = pd.factorize(rows["pert_name"])

    def statistic(drawn: Ints) -> Floats:
        counts = np.bincount(kinds[drawn])
        hits = np.array([np.bincount(kinds[drawn], by_metric[drawn]) for by_metric in right])
        means: Floats = 100 * (hits[:, counts > 0] / counts[counts > 0]).mean(axis=1)
        return means

    return statistic


def moved_and_negated(ted: pd.DataFrame) -> pd.DataFrame:
    """Build DEMETR-style pairs: a translation with its opening phrase moved, and one negated."""
    rows = ted.drop_duplicates("candidate")
    rows = rows[[is_movable_and_affirmative(text) for text in rows["candidate"]]]
    return rows.assign(
        mt_sent=[FRONTED.sub(r"\2 \1", text) for text in rows["candidate"]],
        pert_sent=[AUXILIARY.sub(r"\1 not", text, count=1) for text in rows["candidate"]],
        pert_name="negation",
    )


def is_movable_and_affirmative(text: str) -> bool:
    is_negated = re.search(r"n't|\bno", text)
    return bool(FRONTED.fullmatch(text) and AUXILIARY.search(text) and not is_negated)


def resampled(segments: Sequence[Ints], statistic: Statistic) -> Floats:
    """Return the figures on all the segments, and then on each bootstrap resample of them."""
    picks = np.random.default_rng(0).integers(len(segments), size=(RESAMPLES, len(segments)))
    samples = [range(len(segments)), *picks]
    return np.array([statistic(np.concatenate([segments[i] for i in s])) for s in samples])


def cell(draws: Floats, digits: int, sign: str = "") -> str:
    """Format a figure with its 95% percentile confidence interval."""
    shown = draws[0], *np.quantile(draws[1:], [0.025, 0.975])
    return "{} [{}, {}]".format(*(f"{x:{sign}.{digits}f}" for x in shown))


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def print_lead(name: str, part: str, segments: object, draws: Floats, digits: int) -> None:
    lead = cell(draws @ [1, -1], digits, "+")
    print_row(name, part, segments, *(cell(column, digits) for column in draws.T), lead)


def report(name: str, rows: pd.DataFrame, statistic: Statistic, digits: int) -> Floats:
    """Print a row for each part of the data, and return the first part's resamples."""
    places = rows.groupby("seg_id").indices
    held_out = [row_numbers for segment, row_numbers in places.items() if not is_tuning(segment)]
    everything = list(places.values())
    parts = {"held out": held_out, "all": everything} if held_out else {"tuning": everything}
    draws = [resampled(segments, statistic) for segments in parts.values()]
    for (part, segments), of_part in zip(parts.items(), draws, strict=True):
        print_lead(name, part, len(segments), of_part, digits)
    return draws[0]


def report_agreement(folder: Path, tuning: bool) -> None:
    def chosen(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["seg_id"].map(is_tuning)] if tuning else rows

    print_header("Data", "Part", "Segments", "meaning", "chrF", "Lead")
    draws = []
    for name, lang in RATED.items():
        rows = chosen(read_rated(folder / name))
        draws.append(report(name, rows, tau(rows, lang, OURS_AND_CHRF), 4))
    print_lead("mean of the four", "tuning" if tuning else "held out", "", np.mean(draws, 0), 4)
    contrasts = {f"DEMETR {name}": read_demetr(folder / "demetr", name) for name in SEVERITIES}
    contrasts["moved or negated"] = moved_and_negated(read_rated(folder / "mqm-ted-zh-en"))
    for name, every_row in contrasts.items():
        rows = chosen(every_row)
        report(name, rows, accuracy(rows, OURS_AND_CHRF), 2)


def report_neural(folder: Path) -> None:
    """Compare with the neural metrics, only on segments that `meaning` was not tuned on."""

    def held_out(rows: pd.DataFrame, most: int | None = None) -> pd.DataFrame:
        segments = [segment for segment in set(rows["seg_id"]) if not is_tuning(segment)]
        return rows[rows["seg_id"].isin(sorted(segments, key=digest)[:most])]

    def print_figures(name: str, rows: pd.DataFrame, statistic: Statistic, digits: int) -> None:
        segments = list(rows.groupby("seg_id").indices.values())
        draws = resampled(segments, statistic)
        lead = draws[:, WITH_NEURAL.index("entailment")] - draws[:, WITH_NEURAL.index("chrf")]
        figures = (cell(column, digits) for column in draws.T)
        print_row(name, len(segments), *figures, cell(lead, digits, "+"))

    print_header("Data", "Segments", *WITH_NEURAL, "entailment − chrf")
    for name, most in (("mqm-ted-zh-en", None), ("mqm-ted-en-de", GERMAN_SEGMENTS)):
        rows = held_out(read_rated(folder / name), most)
        print_figures(name, rows, tau(rows, RATED[name], WITH_NEURAL), 3)
    for name in SEVERITIES:
        rows = held_out(read_demetr(folder / "demetr", name))
        print_figures(f"DEMETR {name}", rows, accuracy(rows, WITH_NEURAL), 1)


def cpu_seconds(metric: str, texts: Sequence[str], references: Sequence[str]) -> float:
    start = time.process_time()
    if metric == "TER":
        TER().corpus_score(texts, [references])
    else:
        meaning(Corpus([texts], [[text] for text in references]))[0].value()
    return time.process_time() - start


def report_speed(name: str, texts: Sequence[str], references: Sequence[str]) -> None:
    """Time each metric in a new process, so that loading WordNet and the lemmas is included."""
    seconds = []
    for metric in ("meaning", "TER"):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds.append(pool.submit(cpu_seconds, metric, texts, references).result())
    ours, theirs = seconds
    print_row(name, len(texts), f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}")


def report_speeds(folder: Path) -> None:
    print_header("Text", "Segments", "meaning (s)", "TER (s)", "Ratio")
    files = ("hyp.Online-B.de", "ref.A.de")
    wmt = (read_lines(folder / "wmt22-en-de" / f"generaltest2022.en-de.{end}") for end in files)
    report_speed("WMT22 en-de, one system", *wmt)
    ted = read_rated(folder / "mqm-ted-zh-en")
    for name, rows in (("one system", ted[ted["system"] == "Online-W"]), ("all systems", ted)):
        report_speed(f"TED zh-en, {name}", list(rows["candidate"]), list(rows["reference"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure the meaning metric.")
    parser.add_argument("folder", type=Path)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--tuning", action="store_true", help="leave the held-out half unread")
    mode.add_argument("--neural", action="store_true", help="compare with the neural metrics")
    arguments = parser.parse_args()
    if arguments.neural:
        report_neural(arguments.folder)
    else:
        report_agreement(arguments.folder, arguments.tuning)
        if not arguments.tuning:
            report_speeds(arguments.folder)
