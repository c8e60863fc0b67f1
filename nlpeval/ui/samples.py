"""The bundled samples, with what a visitor should know about each."""

from nlpeval.core.bundle import bundled
from nlpeval.ui.data import Sample

_MADE = "model-written and model-labelled"

TRANSLATION = Sample(
    "200 model-written English sentences with two German references each, translated by three "
    "real models.",
    {
        "candidates": [
            f"translation/{name}.txt" for name in ("t5-small", "flan-t5-base", "flan-t5-small")
        ],
        "references": ["translation/references.jsonl"],
    },
)
RATINGS = Sample(
    "Five real systems' translations of 60 model-written sentences. The ratings are "
    "model-labelled, not human: for a real choice of metric, use the public data.",
    {"table": ["ratings/ratings.jsonl"]},
)
STRESS = Sample(
    "Good translations by real models, each changed in every way that applies and scored "
    "against a model-written reference.",
    {"files": ["ratings/best.jsonl"]},
)
SQUAD = Sample(
    f"252 {_MADE} questions, a third unanswerable, answered by a real model trained on SQuAD 1.1 "
    "and one trained on 2.0.",
    {
        "gold": ["squad/gold.json"],
        "predictions": ["squad/distilbert-squad1.json", "squad/tinyroberta-squad2.json"],
        "no_answer_scores": ["squad/tinyroberta-squad2.no-answer.json"],
    },
    {"threshold": 0.5},
)
RANKING = Sample(
    f"60 queries on 253 passages, {_MADE}, ranked by BM25 and re-ranked by a real cross-encoder.",
    {
        "qrels": ["ranking/qrels.txt"],
        "runs": ["ranking/bm25.txt", "ranking/cross-encoder.txt"],
        "queries": ["ranking/queries.tsv"],
        "collection": ["ranking/collection.tsv"],
    },
)
QNA = Sample(
    f"81 {_MADE} queries, answered by two real models.",
    {
        "references": ["qna/references.jsonl"],
        "candidates": ["qna/tinyroberta-squad2.jsonl", "qna/flan-t5-base.jsonl"],
    },
)
KEYPHRASES = Sample(
    f"60 {_MADE} pages, with phrases chosen by TF-IDF and by a real embedding model.",
    {
        "gold": ["keyphrases/gold.jsonl"],
        "predictions": ["keyphrases/tfidf.jsonl", "keyphrases/minilm.jsonl"],
    },
)
BIAS = {
    "Illustration": Sample(
        "Constructed, not a real system: the same sentences come out as “good” for one group "
        "and “great” for the other.",
        {"table": ["bias/illustration.csv"]},
    ),
    "Real scores": Sample(
        "A real sentiment model's (DistilBERT on SST-2) probability of “positive” for 40 "
        "model-written sentences, with six nationalities.",
        {"table": ["bias/sentiment.csv"]},
    ),
    "Real text": Sample(
        "A real model's (flan-t5-base) replies to 60 model-written prompts, about a man and "
        "about a woman.",
        {"table": ["bias/continuations.csv"]},
    ),
}
GLUE_AVERAGE = Sample(
    f"flan-t5-base on {_MADE} samples of five GLUE tasks.",
    {
        slot: [f"glue/{task}/{name}.jsonl" for task in ("cola", "sst2", "mrpc", "stsb", "mnli")]
        for slot, name in (("gold", "gold"), ("predictions", "flan-t5-base"))
    },
)


def glue(task: str) -> dict[str, Sample]:
    """The task's sample, if it has one. t5-small, which every sample has, is the baseline."""
    models = sorted(
        (p.name for p in bundled("data", "glue", task).glob("*.jsonl") if p.stem != "gold"),
        reverse=True,
    )
    files = {
        "gold": [f"glue/{task}/gold.jsonl"],
        "predictions": [f"glue/{task}/{name}" for name in models],
    }
    return (
        {"Sample": Sample(f"Examples are {_MADE}; the predictions come from real models.", files)}
        if models
        else {}
    )
