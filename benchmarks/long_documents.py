"""Time a metric on the same text, split into paragraphs and then into ever longer documents.

Usage: python -m benchmarks.long_documents CANDIDATES REFERENCES METRIC...

The two files have a sentence a line. Times are the processor's, so other work disturbs them less.
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import run
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec

WORDS = (100, 2000, 10_000)  # In a reference segment. The first is a paragraph.
REPEATS = 3


def joined(candidates: list[str], references: list[str], words: int) -> list[tuple[str, str]]:
    """Join the sentences into segments of at least this many reference words."""
    segments, start, count = [], 0, 0
    for end, reference in enumerate(references, 1):
        count += len(reference.split())
        if count >= words or end == len(references):
            segments.append((" ".join(candidates[start:end]), " ".join(references[start:end])))
            start, count = end, 0
    return segments


def in_process(metric: str, segments: list[tuple[str, str]]) -> float:
    candidates, references = zip(*segments, strict=True)
    corpus = Corpus([candidates], [[text] for text in references])
    start = time.process_time()
    parse_spec(metric).measure(corpus)
    return time.process_time() - start


def whole_command(metric: str, segments: list[tuple[str, str]]) -> float:
    with TemporaryDirectory() as folder:
        paths = Path(folder, "candidates.txt"), Path(folder, "references.txt")
        for path, texts in zip(paths, zip(*segments, strict=True), strict=True):
            path.write_text("\n".join(texts), "utf-8")
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run("nlpeval", "score", paths[0], "-r", paths[1], "-m", metric, "--json")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(candidate_file: str, reference_file: str, *metrics: str) -> None:
    candidates, references = (
        Path(name).read_text("utf-8").removesuffix("\n").split("\n")
        for name in (candidate_file, reference_file)
    )
    layouts = [joined(candidates, references, words) for words in WORDS]
    for metric in metrics:
        for title, timer in (("metric alone", in_process), ("whole command", whole_command)):
            times = [min(timer(metric, layout) for _ in range(REPEATS)) for layout in layouts]
            figures = (
                f"{words:,} words {seconds:.2f} s ({seconds / times[0]:.1f}x)"
                for words, seconds in zip(WORDS, times, strict=True)
            )
            print(f"{metric}, {title}: {', '.join(figures)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
