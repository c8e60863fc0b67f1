"""Write the ranking sample's TREC runs: BM25, and a cross-encoder re-ranking BM25's best."""

import bm25s
from models import DATA, logits

FOLDER = DATA / "ranking"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
CANDIDATES = 30
DEPTH = 20

Run = dict[str, dict[str, float]]


def read(name: str) -> dict[str, str]:
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


def best(scores: dict[str, float], count: int) -> dict[str, float]:
    # Ties go to the later id, as in trec_eval, so the rank column agrees with how runs are scored.
    ranked = sorted(scores.items(), key=lambda item: (item[1], item[0]), reverse=True)
    return dict(ranked[:count])


def retrieve(queries: dict[str, str], passages: dict[str, str]) -> Run:
    index = bm25s.BM25()
    index.index(bm25s.tokenize(list(passages.values()), show_progress=False), show_progress=False)
    terms = bm25s.tokenize(list(queries.values()), return_ids=False, show_progress=False)
    # Passages that score zero stay in: the collection is too small to fill every run with matches.
    return {
        qid: best(dict(zip(passages, index.get_scores(words).tolist(), strict=True)), CANDIDATES)
        for qid, words in zip(queries, terms, strict=True)
    }


def rerank(query: str, candidates: dict[str, str]) -> dict[str, float]:
    scores = logits(CROSS_ENCODER, [query] * len(candidates), list(candidates.values()))
    return dict(zip(candidates, scores[:, 0].tolist(), strict=True))


def write(name: str, run: Run) -> None:
    lines = [
        f"{qid} Q0 {pid} {rank} {score:.6f} {name}\n"
        for qid, scores in run.items()
        for rank, (pid, score) in enumerate(best(scores, DEPTH).items(), start=1)
    ]
    (FOLDER / f"{name}.txt").write_text("".join(lines), encoding="utf-8")


def main() -> None:
    queries, passages = read("queries.tsv"), read("collection.tsv")
    retrieved = retrieve(queries, passages)
    write("bm25", retrieved)
    reranked = {
        qid: rerank(queries[qid], {pid: passages[pid] for pid in candidates})
        for qid, candidates in retrieved.items()
    }
    write("cross-encoder", reranked)


if __name__ == "__main__":
    main()
