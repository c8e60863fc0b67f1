"""The figures in docs/meaning.md: `meaning` beside chrF on human scores, and its CPU time.

Usage: python benchmarks/meaning.py FOLDER [--tuning]

docs/meaning.md says what the folder holds. While changing the metric, pass `--tuning`, which reads
only the half of the segments that its weights were chosen on.
"""

import argparse
import csv
import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from hashlib import sha256
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sacrebleu.metrics import CHRF, TER
from scipy.stats import kendalltau

from nlpeval.core.arrays import Floats, Ints
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.meaning import meaning
from nlpeval.studies.stress.contrasts import TIE

RATED = {"mqm-ted-zh-en": "en", "mqm-ted-en-de": "de", "thumb-mscoco": "en", "thumb-cnndm": "en"}
RESAMPLES = 1000

Statistic = Callable[[Ints], Floats]  # From row numbers to meaning's figure and chrF's.


def is_tuning(segment: object) -> bool:
    return sha256(str(segment).encode()).digest()[0] % 2 == 0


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


def score(rows: pd.DataFrame, column: str, lang: str) -> Floats:
    """Each row's score by meaning, and below it by chrF."""
    texts, references, chrf = list(rows[column]), list(rows["references"]), CHRF()
    [measure] = meaning(Corpus([texts], references, lang=lang))
    by_chrf = [chrf.sentence_score(*pair).score for pair in zip(texts, references, strict=True)]
    return np.array([measure.each(), by_chrf])


def tau(rows: pd.DataFrame, lang: str) -> Statistic:
    scores, human = score(rows, "candidate", lang), rows["human"].to_numpy(float)
    return lambda drawn: np.array(
        [kendalltau(by_metric[drawn], human[drawn])[0] for by_metric in scores]
    )


def accuracy(rows: pd.DataFrame) -> Statistic:
    """The mean over perturbations of how often the correct translation scores higher."""
    right = score(rows, "mt_sent", "en") - score(rows, "pert_sent", "en") > TIE
    kinds, _ = pd.factorize(rows["pert_name"])

    def statistic(drawn: Ints) -> Floats:
        counts = np.bincount(kinds[drawn])
        hits = np.array([np.bincount(kinds[drawn], by_metric[drawn]) for by_metric in right])
        means: Floats = 100 * (hits[:, counts > 0] / counts[counts > 0]).mean(axis=1)
        return means

    return statistic


def report(name: str, rows: pd.DataFrame, statistic: Statistic, digits: int) -> None:
    """Table rows with 95% percentile intervals. A resample draws segments with all their rows."""
    places = rows.groupby("seg_id").indices
    held_out = [row_numbers for segment, row_numbers in places.items() if not is_tuning(segment)]
    everything = list(places.values())
    parts = {"held out": held_out, "all": everything} if held_out else {"tuning": everything}
    for part, segments in parts.items():
        picks = np.random.default_rng(0).integers(len(segments), size=(RESAMPLES, len(segments)))
        samples = [range(len(segments)), *picks]
        draws = np.array([statistic(np.concatenate([segments[i] for i in s])) for s in samples])
        cells = []
        for figures, sign in ((draws[:, 0], ""), (draws[:, 1], ""), (draws @ [1, -1], "+")):
            shown = figures[0], *np.quantile(figures[1:], [0.025, 0.975])
            cells.append("{} [{}, {}]".format(*(f"{x:{sign}.{digits}f}" for x in shown)))
        print(f"| {name} | {part} | {len(segments)} | {' | '.join(cells)} |", flush=True)


def cpu_seconds(metric: str, texts: Sequence[str], references: Sequence[str]) -> float:
    start = time.process_time()
    if metric == "TER":
        TER().corpus_score(texts, [references])
    else:
        meaning(Corpus([texts], [[text] for text in references]))[0].value()
    return time.process_time() - start


def report_speed(name: str, texts: Sequence[str], references: Sequence[str]) -> None:
    """Each metric gets a new process, so that loading WordNet and the lemmas is counted."""
    seconds = []
    for metric in ("meaning", "TER"):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds.append(pool.submit(cpu_seconds, metric, texts, references).result())
    ours, theirs = seconds
    print(f"| {name} | {len(texts)} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |")


def main(folder: Path, tuning: bool) -> None:
    def chosen(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["seg_id"].map(is_tuning)] if tuning else rows

    print("| Data | Part | Segments | meaning | chrF | Lead |\n|---|---|---|---|---|---|")
    for name, lang in RATED.items():
        rows = chosen(read_rated(folder / name))
        report(name, rows, tau(rows, lang), 4)
    for severity in ("critical", "major", "minor"):
        rows = chosen(read_demetr(folder / "demetr", severity))
        report(f"DEMETR {severity}", rows, accuracy(rows), 2)
    if tuning:
        return
    print("\n| Text | Segments | meaning (s) | TER (s) | Ratio |\n|---|---|---|---|---|")
    files = ("hyp.Online-B.de", "ref.A.de")
    wmt = (read_lines(folder / "wmt22-en-de" / f"generaltest2022.en-de.{end}") for end in files)
    report_speed("WMT22 en-de, one system", *wmt)
    ted = read_rated(folder / "mqm-ted-zh-en")
    for name, rows in (("one system", ted[ted["system"] == "Online-W"]), ("all systems", ted)):
        report_speed(f"TED zh-en, {name}", list(rows["candidate"]), list(rows["reference"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure the meaning metric.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true", help="leave the held-out half unread")
    arguments = parser.parse_args()
    main(arguments.folder, arguments.tuning)
