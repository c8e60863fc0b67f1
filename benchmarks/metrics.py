"""Time the text metrics against their reference scorers, on WMT22 English to German.

Usage: python -m benchmarks.metrics FOLDER   (`nlpeval fetch wmt22-en-de` downloads the files)
"""

import sys
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import bleuscore
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp
from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

from benchmarks.timing import best_run, check_equal, run, timed
from nlpeval.tasks.arguments import request_for
from nlpeval.tasks.generation.arguments import by_segment
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.utils.cache import Cache

ROUGES = ["rouge1", "rouge2", "rougeL"]
METRICS = ["-m", "bleu", "-m", "chrf", "-m", "ter"]


def lines(path: Path) -> list[str]:
    return path.read_text("utf-8").removesuffix("\n").split("\n")


def forget_tokens() -> None:
    for tokenizer in (Tokenizer13a, TokenizerRegexp, TercomTokenizer):
        tokenizer.__call__.cache_clear()


def in_process(files: list[Path], reference_files: list[Path]) -> None:
    systems = {path.name: lines(path) for path in files}
    streams = list(map(lines, reference_files))
    references = [list(texts) for texts in zip(*streams, strict=True)]

    def ours(*metrics: str) -> list[float]:
        """From lists of strings to scores, with the input checks and notices."""
        cache = Cache()
        arguments = {
            "candidates": systems,
            "references": by_segment(references, systems),
            "metrics": metrics,
        }
        evaluation = GENERATION.run(request_for(GENERATION, arguments, cache), cache).evaluation
        return [
            measure.value() or 0
            for system in evaluation.systems
            for measure in system.measures.values()
        ]

    def sacrebleu(metric: type) -> list[float]:
        scorer = metric(references=streams)  # It indexes the references once, as we do.
        return [scorer.corpus_score(texts, None).score for texts in systems.values()]

    def rust() -> list[float]:
        score = partial(
            bleuscore.compute,
            references=references,
            max_order=4,
            smooth=False,
            ref_len_method="closest",
        )
        return [100 * score(predictions=texts)["bleu"] for texts in systems.values()]

    def rouge() -> list[float]:
        scorer = RougeScorer(ROUGES)
        by_system = (list(map(scorer.score_multi, references, texts)) for texts in systems.values())
        return [
            100 * fmean(row[name].fmeasure for row in rows) for rows in by_system for name in ROUGES
        ]

    contests = [
        ("BLEU", ["bleu"], "sacrebleu", partial(sacrebleu, BLEU), 3),
        ("BLEU", ["bleu"], "bleuscore", rust, 3),
        ("chrF", ["chrf"], "sacrebleu", partial(sacrebleu, CHRF), 2),
        ("TER", ["ter"], "sacrebleu", partial(sacrebleu, TER), 1),
        ("ROUGE-1, -2, -L", [f"{name}:tokenize=ascii" for name in ROUGES], "rouge-score", rouge, 2),
    ]
    for title, metrics, peer, theirs, repeats in contests:
        our_time, our_scores = timed(partial(ours, *metrics), 5, forget_tokens)
        their_time, their_scores = timed(theirs, repeats, forget_tokens)
        check_equal(our_scores, their_scores, 0.01 if theirs is rust else 1e-6)
        print(
            f"{title}: {our_time:.2f} s, {peer} {their_time:.2f} s, {their_time / our_time:.1f}x",
            flush=True,
        )


def command(files: list[Path], references: list[Path]) -> list[object]:
    return [
        "score",
        *files,
        *(part for path in references for part in ("-r", path)),
        *METRICS,
        "--json",
    ]


def whole_command(files: list[Path], references: list[Path], scratch: Path) -> None:
    ours = best_run("nlpeval", *command(files, references))
    theirs = run(
        "sacrebleu",
        *references,
        "-i",
        *files,
        "-m",
        "bleu",
        "chrf",
        "ter",
        "--paired-bs",
        "-f",
        "text",
    )
    print(
        f"Whole command: {ours.seconds:.1f} s, sacrebleu {theirs.seconds:.1f} s, "
        f"{theirs.seconds / ours.seconds:.1f}x"
    )
    first = run("nlpeval", *command(files, references), NUMBA_CACHE_DIR=str(scratch / "numba"))
    print(f"First run ever: {first.seconds - ours.seconds:.1f} s more, for compiling")
    for path in [*files, *references]:  # Numbered, so that no segment repeats.
        copies = (f"{line} {copy}\n" for copy in range(10) for line in lines(path))
        (scratch / path.name).write_text("".join(copies), "utf-8")
    large_files = [scratch / path.name for path in files]
    large_references = [scratch / path.name for path in references]
    large = run("nlpeval", *command(large_files, large_references))
    print(
        f"Ten times the segments: {large.seconds / ours.seconds:.1f}x the time, "
        f"{large.megabytes:.0f} MB"
    )


if __name__ == "__main__":
    system_files = sorted(Path(sys.argv[1]).glob("*.hyp.*"))
    gold_files = sorted(Path(sys.argv[1]).glob("*.ref.*"))
    # The processes come first: a child's peak memory is never below its parent's.
    with TemporaryDirectory() as folder:
        whole_command(system_files, gold_files, Path(folder))
    in_process(system_files, gold_files)
