"""The jobs that `record_behaviour.py` runs: calls of the public API on every sample and data set.

A job's name is `FUNCTION/CASE`. Its value is the function's keyword arguments, with paths relative
to the root of the repository.
"""

import json
from pathlib import Path
from typing import Any

Jobs = dict[str, dict[str, Any]]

ROOT = Path(__file__).resolve().parents[1]
SHARED = "../shared/data"
TEXT = f"{SHARED}/generation"
GLUE = f"{SHARED}/glue"
SUPERGLUE = f"{SHARED}/superglue"
SQUAD = f"{SHARED}/squad"
MARCO = f"{SHARED}/msmarco"
ANSWERS = f"{SHARED}/answers"

MNLI_ORDER = ["contradiction", "entailment", "neutral"]

# A task's name, its public gold file, and its folder in data/dev-predictions.
DEV_SETS = [
    ("cola", f"{GLUE}/CoLA/dev.tsv", "cola"),
    ("sst2", f"{GLUE}/SST-2/dev.tsv", "sst2"),
    ("mrpc", f"{GLUE}/MRPC/dev.tsv", "mrpc"),
    ("stsb", f"{GLUE}/STS-B/dev.tsv", "stsb"),
    ("mnli", f"{GLUE}/MNLI/dev_matched.5col.tsv", "mnli"),
    ("rte", f"{GLUE}/RTE/dev.tsv", "rte"),
    ("wnli", f"{GLUE}/WNLI/dev.tsv", "wnli"),
    ("ax", f"{GLUE}/diagnostic/diagnostic-full.tsv", "ax"),
    ("cb", f"{SUPERGLUE}/CB/val.jsonl", "cb"),
    ("copa", f"{SUPERGLUE}/COPA/val.jsonl", "copa"),
    ("multirc", f"{SUPERGLUE}/MultiRC/val.jsonl", "multirc"),
    ("rte", f"{SUPERGLUE}/RTE/val.jsonl", "superglue-rte"),
    ("wic", f"{SUPERGLUE}/WiC/val.jsonl", "wic"),
    ("wsc", f"{SUPERGLUE}/WSC/val.jsonl", "wsc"),
    ("ax-b", f"{SUPERGLUE}/AX-b/AX-b.jsonl", "ax-b"),
    ("ax-g", f"{SUPERGLUE}/AX-g/AX-g.jsonl", "ax-g"),
]

# Gold files for which there are no predictions. Each is scored against itself.
GOLD_ONLY = [
    ("qnli", f"{GLUE}/QNLI/dev.tsv"),
    ("qqp", f"{GLUE}/QQP/dev.head9.tsv"),
    ("qqp", f"{GLUE}/QQP/train.sample32.tsv"),
    ("mnli", f"{GLUE}/MNLI/dev_matched.head2.tsv"),
    ("mnli-mm", f"{GLUE}/MNLI/dev_mismatched.head2.tsv"),
    ("mnli", f"{GLUE}/MNLI/train.sample48.tsv"),
    ("boolq", f"{SUPERGLUE}/BoolQ/val.jsonl"),
]


def files(pattern: str) -> list[str]:
    """Return the sorted paths that match a glob pattern."""
    return sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob(pattern))


def first_entities(path: str) -> list[dict[str, Any]]:
    """Return predictions for a ReCoRD file: each query's answer is its passage's first entity."""
    predictions = []
    for line in (ROOT / path).read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        first = row["passage"]["entities"][0]
        entity = row["passage"]["text"][first["start"] : first["end"] + 1]
        predictions += [{"idx": query["idx"], "label": entity} for query in row["qas"]]
    return predictions


def score_jobs() -> Jobs:
    """Return the jobs of `nlpeval.score`."""
    sample = {
        "candidates": files("data/translation/*.txt"),
        "references": "data/translation/references.jsonl",
    }
    wmt17 = f"{TEXT}/wmt17-en-de-significance/newstest2017"
    wmt24 = f"{TEXT}/wmt24"
    gpt4 = {
        "candidates": f"{wmt24}/system-outputs/en-de/GPT-4.txt",
        "references": f"{wmt24}/references/en-de.refA.txt",
        "metrics": "bleu",
    }
    chat = f"{TEXT}/wmt24-chat/en-de-scores.csv"
    jobs: Jobs = {
        "sample": sample,
        "sample-by-domain": {**sample, "by": "domain"},
        "sample-ratings": {"candidates": "data/ratings/ratings.jsonl"},
        "sample-best": {"candidates": "data/ratings/best.jsonl"},
        "wmt17": {
            "candidates": files(f"{wmt17}.*.en-de"),
            "references": f"{wmt17}.reference.de",
            "metrics": "bleu",
        },
        "wmt22-source-as-reference": {
            "candidates": f"{TEXT}/wmt22-en-de/generaltest2022.en-de.hyp.Online-A.de",
            "references": files(f"{TEXT}/wmt22-en-de/*.ref.A.*")
            + files(f"{TEXT}/wmt22-en-de/*.src.*"),
            "metrics": "bleu",
        },
        "wmt23-xml": {"candidates": files(f"{TEXT}/wmt23-xml/*.xml"), "metrics": "bleu"},
        "wmt24-en-de": {
            **gpt4,
            "candidates": files(f"{wmt24}/system-outputs/en-de/*"),
            "source": f"{wmt24}/sources/en-de.txt",
            "metadata": f"{wmt24}/documents/en-de.docs",
        },
        "wmt24-by-domain": {**gpt4, "metadata": f"{wmt24}/metadata/en-de.jsonl", "by": "domain"},
        "wmt24-two-references": {**gpt4, "references": files(f"{wmt24}/references/en-de.*")},
        "wmt24-en-ja": {
            "candidates": files(f"{wmt24}/system-outputs/en-ja/*"),
            "references": f"{wmt24}/references/en-ja.refA.txt",
            "source": f"{wmt24}/sources/en-ja.txt",
            "metadata": files(f"{wmt24}/*/en-ja.docs") + files(f"{wmt24}/*/en-ja.jsonl"),
            "metrics": "bleu",
        },
        "wmt24-chat": {"candidates": chat, "metrics": ["comet", "bleu"]},
        "wmt24-chat-by-language": {"candidates": chat, "metrics": "comet", "by": "target_language"},
        "fairseq": {"candidates": f"{TEXT}/fairseq/generate-test.txt"},
        "fairseq-stripped": {
            "candidates": f"{TEXT}/fairseq/generate-test.txt",
            "strip_markup": True,
        },
        "mqm-ted-zh-en": {"candidates": f"{TEXT}/mqm-ted-zh-en/human.tsv", "metrics": "bleu"},
        "thumb-mscoco": {
            "candidates": f"{TEXT}/thumb-mscoco/mscoco_THumB-1.0.jsonl",
            "references": f"{TEXT}/thumb-mscoco/mscoco_references.json",
            "metrics": "bleu",
        },
    }
    for pair in ("en-de", "en-cs", "en-zh"):
        folder = f"{TEXT}/wmt22-{pair}"
        jobs[f"wmt22-{pair}"] = {
            "candidates": files(f"{folder}/*.hyp.*"),
            "references": files(f"{folder}/*.ref.*"),
            "source": f"{folder}/generaltest2022.{pair}.src.en",
            "metrics": "bleu",
        }
    return jobs


def squad_jobs() -> Jobs:
    """Return the jobs of `nlpeval.squad`."""
    roberta = "data/squad/tinyroberta-squad2"
    sample = {
        "gold": "data/squad/gold.json",
        "predictions": ["data/squad/distilbert-squad1.json", f"{roberta}.json"],
    }
    v2 = f"{SQUAD}/predictions/v2.0"
    jobs: Jobs = {
        "sample": sample,
        "sample-no-answer": {
            **sample,
            "no_answer_scores": f"{roberta}.no-answer.json",
            "threshold": 0.5,
        },
        "sample-teaching": {
            "gold": "data/squad/teaching.json",
            "predictions": files("data/squad/teaching.*.json"),
        },
        "v1.1": {
            "gold": f"{SQUAD}/dev-v1.1.json",
            "predictions": files(f"{SQUAD}/predictions/v1.1/*"),
        },
        "v2.0": {
            "gold": f"{SQUAD}/dev-v2.0.rebuilt.json",
            "predictions": files(f"{v2}/b*") + files(f"{v2}/xlnet.json"),
            "no_answer_scores": f"{v2}/xlnet.null_odds.json",
        },
    }
    for language in ("en", "es", "zh"):
        jobs[f"xquad-{language}"] = {
            "gold": f"{SQUAD}/xquad/xquad.{language}.json",
            "predictions": files(f"{SQUAD}/predictions/xquad/{language}.*"),
        }
    for path in files(f"{ANSWERS}/openqa/*.jsonl"):
        jobs[Path(path).stem] = {"gold": path, "predictions": path}
    return jobs


def glue_jobs() -> Jobs:
    """Return the jobs of `nlpeval.glue`."""
    mnli = {"task": "mnli", "gold": f"{GLUE}/MNLI/dev_matched.5col.tsv"}
    bert = f"{GLUE}/predictions/mnli-m.bert-base"
    tables = f"{GLUE}/predictions/chatgpt-vs-bert"
    jobs: Jobs = {
        "mnli-order-not-given": {**mnli, "predictions": f"{bert}.seed1.labels.json"},
        "mnli-labels": {**mnli, "predictions": files(f"{bert}.*.json"), "labels": MNLI_ORDER},
        "mnli-runs": {
            **mnli,
            "predictions": files(f"{bert}.seeds/*"),
            "labels": MNLI_ORDER,
            "group_runs": True,
        },
        "sst2-test": {
            "task": "sst2",
            "gold": f"{GLUE}/SST-2/test.labelled.tsv",
            "predictions": files(f"{GLUE}/predictions/sst2-test.*"),
        },
        "ax-submission": {
            "task": "ax",
            "gold": f"{GLUE}/diagnostic/diagnostic-full.tsv",
            "predictions": f"{GLUE}/submission-format/AX.tsv",
        },
        "mnli-as-stsb": {"task": "stsb", "gold": f"{tables}/mnli-m-dev.csv"},
        "cola-as-sst2": {"task": "sst2", "gold": f"{tables}/cola-dev.csv"},
        "ax-b-as-ax-g": {
            "task": "ax-g",
            "gold": f"{SUPERGLUE}/AX-b/AX-b.jsonl",
            "predictions": f"{SUPERGLUE}/predictions/AX-b.bart-prefix.jsonl",
        },
        "all-glue": {
            "task": "all",
            "gold": [gold for _, gold, _ in DEV_SETS if gold.startswith(GLUE)],
            "predictions": {"t5-small": files("data/dev-predictions/*/t5-small.tsv")},
        },
        "all-glue-submission": {
            "task": "all",
            "gold": GLUE,
            "predictions": f"{GLUE}/submission-format",
        },
        "all-superglue-submission": {
            "task": "all",
            "gold": SUPERGLUE,
            "predictions": f"{SUPERGLUE}/submission-format",
        },
    }
    for gold in files("data/glue/*/gold.jsonl"):
        task = Path(gold).parent.name
        predictions = [path for path in files(f"data/glue/{task}/*") if path != gold]
        jobs[f"sample-{task}"] = {"task": task, "gold": gold, "predictions": predictions}
    for task, gold, folder in DEV_SETS:
        predictions = files(f"data/dev-predictions/{folder}/*")
        jobs[f"dev-{folder}"] = {"task": task, "gold": gold, "predictions": predictions}
    for task, gold in GOLD_ONLY:
        jobs[f"itself-{task}-{Path(gold).stem}"] = {"task": task, "gold": gold, "predictions": gold}
    for gold in files(f"{SUPERGLUE}/ReCoRD/*"):
        jobs[f"record-{Path(gold).stem}"] = {
            "task": "record",
            "gold": gold,
            "predictions": first_entities(gold),
        }
    for task in ("AX-b", "AX-g"):
        jobs[f"bart-{task}"] = {
            "task": task,
            "gold": f"{SUPERGLUE}/{task}/{task}.jsonl",
            "predictions": files(f"{SUPERGLUE}/predictions/{task}.*"),
        }
    for path in files(f"{tables}/*"):
        task = Path(path).stem.removesuffix("-dev")
        jobs[f"table-{task}"] = {"task": task, "gold": path}
    for path in files(f"{SHARED}/*glue/submission-format/*"):
        task = Path(path).stem
        jobs[f"layout-{Path(path).name}"] = {"task": task, "gold": path, "predictions": path}
    return jobs


def classify_jobs() -> Jobs:
    """Return the jobs of `nlpeval.classify`."""
    sst2 = {"gold": "data/glue/sst2/gold.jsonl", "predictions": files("data/glue/sst2/*t5*")}
    jobs: Jobs = {
        "sample": sst2,
        "sample-by-genre": {**sst2, "by": "genre"},
        "20news": {
            "gold": f"{SHARED}/classes/20news_test_set_original_labels.npy",
            "predictions": f"{SHARED}/classes/20news_test_set_pyx.npy",
        },
        "table-mnli": {"gold": f"{GLUE}/predictions/chatgpt-vs-bert/mnli-m-dev.csv"},
        "openqa-verdicts": {
            "gold": f"{ANSWERS}/openqa/NQ301_human.tsv",
            "predictions": f"{ANSWERS}/openqa/NQ301_gpt-4.tsv",
            "columns": {"label": "Acceptable?", "prediction": "Acceptable?"},
        },
    }
    for path in files(f"{ANSWERS}/mmlu-pro/*.gz"):
        jobs[Path(path).name.split(".")[0]] = {"gold": path, "columns": {"label": "answer"}}
    for name in ("arcada", "spinningbytes.txt", "uh_ritual"):
        jobs[f"wnut17-{name}"] = {
            "gold": f"{SHARED}/entities/wnut17/emerging.test.annotated",
            "predictions": f"{SHARED}/entities/wnut17/{name}",
        }
    return jobs


def rank_jobs() -> Jobs:
    """Return the jobs of `nlpeval.rank`."""
    dl19 = {
        "qrels": f"{MARCO}/trec-dl-2019/qrels.dl19-passage.txt",
        "runs": files(f"{MARCO}/trec-dl-2019/run.*"),
        "queries": f"{MARCO}/trec-dl-2019/queries.dl19-passage.tsv",
    }
    jobs: Jobs = {
        "sample": {
            "qrels": "data/ranking/qrels.txt",
            "runs": ["data/ranking/bm25.txt", "data/ranking/cross-encoder.txt"],
            "queries": "data/ranking/queries.tsv",
        },
        "dl19": dl19,
        "dl19-level-2": {**dl19, "relevance_level": 2},
    }
    for qrels in files(f"{MARCO}/passage-dev/qrels.*"):
        jobs[Path(qrels).name] = {
            "qrels": qrels,
            "runs": files(f"{MARCO}/passage-dev/run.*"),
            "queries": f"{MARCO}/passage-dev/queries.dev.small.tsv",
        }
    for qrels in files(f"{MARCO}/trec_eval/qrels.*"):
        jobs[Path(qrels).name] = {"qrels": qrels, "runs": files(f"{MARCO}/trec_eval/results.*")}
    return jobs


def qna_jobs() -> Jobs:
    """Return the jobs of `nlpeval.qna`."""
    sample = {"references": "data/qna/references.jsonl", "candidates": files("data/qna/[ft]*")}
    record = f"{MARCO}/qna/v1.1.one-record.jsonl"
    jobs: Jobs = {
        "sample": sample,
        "sample-well-formed": {**sample, "well_formed": True},
        "v1.1-record": {"references": record, "candidates": record},
    }
    for name in ("dev", "no_answer", "same_answer", "sample"):
        jobs[f"official-{name}"] = {
            "references": files(f"{MARCO}/qna/{name}*references.json")[0],
            "candidates": files(f"{MARCO}/qna/{name}*candidates.json"),
        }
    return jobs


def keyphrases_jobs() -> Jobs:
    """Return the jobs of `nlpeval.keyphrases`."""
    gold = f"{MARCO}/openkp/reference.json"
    return {
        "sample": {
            "gold": "data/keyphrases/gold.jsonl",
            "predictions": files("data/keyphrases/[mt]*"),
        },
        "openkp": {"gold": gold, "predictions": f"{MARCO}/openkp/candidate.json"},
        "openkp-roberta": {"gold": gold, "predictions": files(f"{MARCO}/openkp/roberta*")},
    }


def compare_jobs() -> Jobs:
    """Return the jobs of `nlpeval.compare`."""
    logs = f"{SHARED}/logs"
    jobs: Jobs = {
        "sample": {"logs": "data/logs"},
        "sample-pooled": {"logs": "data/logs", "by": "none"},
        "lm-eval": {"logs": f"{logs}/lm-eval"},
        "lm-eval-t5-small": {"logs": f"{logs}/lm-eval/google-t5__t5-small"},
        "lm-eval-2025": {"logs": f"{logs}/lm-eval-2025"},
        "inspect-temperatures": {"logs": files(f"{logs}/inspect/sst2-temperature*")},
        "inspect-arc": {"logs": files(f"{logs}/inspect/data_arc*")},
        "alpaca-eval": {"logs": files(f"{ANSWERS}/alpaca-eval/*/*.gz")},
        "alpaca-eval-columns": {
            "logs": files(f"{ANSWERS}/alpaca-eval/*/*.gz"),
            "columns": {"id": "instruction", "score": "preference"},
        },
        "gsm8k-columns": {
            "logs": files(f"{ANSWERS}/gsm8k/*.gz"),
            "columns": {
                "id": "",
                "system_score": ["6b_finetuning.is_correct", "175b_verification.is_correct"],
            },
        },
        "evouna-columns": {
            "logs": files(f"{ANSWERS}/evouna/*.gz"),
            "columns": {"id": "", "system_score": ["judge_fid", "judge_gpt4"]},
        },
        "lm-eval-2025-gsm8k": {"logs": files(f"{logs}/lm-eval-2025/samples_gsm8k*")},
        "lm-eval-2025-mmlu": {"logs": files(f"{logs}/lm-eval-2025/samples_mmlu*")},
        "mmlu-pro": {"logs": files(f"{ANSWERS}/mmlu-pro/*.gz")},
        "openqa-verdicts": {"logs": files(f"{ANSWERS}/openqa/*.tsv")},
        "mqm-segment-scores": {"logs": files(f"{TEXT}/mqm-ted-en-de/*avg_seg_scores.tsv")},
        "wmt24-chat": {"logs": f"{TEXT}/wmt24-chat/en-de-scores.csv"},
    }
    for path in files(f"{logs}/inspect/[dps]*"):
        jobs[f"inspect-{Path(path).stem}"] = {"logs": path}
    for name in ("evouna", "gsm8k", "tau-bench"):
        jobs[name] = {"logs": files(f"{ANSWERS}/{name}/*.gz")}
    for path in files(f"{TEXT}/wmt22-*/automatic-scores.tsv"):
        jobs[f"{Path(path).parent.name}-totals"] = {"logs": path}
    return jobs


def correlate_jobs() -> Jobs:
    """Return the jobs of `nlpeval.correlate`."""
    jobs: Jobs = {
        "sample": {"table": "data/ratings/ratings.jsonl"},
        "mqm-errors": {"table": f"{TEXT}/mqm-ted-en-de/mqm_ted_ende.tsv", "metrics": "bleu"},
    }
    for path in files(f"{TEXT}/*/human.*"):
        jobs[Path(path).parent.name] = {"table": path, "metrics": "bleu"}
    for name in ("cnndm", "mscoco"):
        jobs[f"thumb-{name}-original"] = {
            "table": f"{TEXT}/thumb-{name}/{name}_THumB-1.0.jsonl",
            "references": files(f"{TEXT}/thumb-{name}/{name}_references.*"),
            "metrics": "bleu",
        }
    return jobs


def stress_jobs() -> Jobs:
    """Return the jobs of `nlpeval.stress`."""
    return {
        "sample": {"texts": "data/ratings/best.jsonl"},
        "sample-references": {"texts": "data/translation/references.jsonl", "metrics": "bleu"},
        "sample-lines": {"texts": "data/translation/t5-small.txt", "metrics": "bleu"},
        "demetr": {"texts": files(f"{TEXT}/demetr/*.json"), "metrics": "bleu"},
        "winogender": {"texts": f"{TEXT}/winogender/templates.tsv", "metrics": "bleu"},
    }


def bias_jobs() -> Jobs:
    """Return the jobs of `nlpeval.bias`."""
    jobs: Jobs = {
        "eec": {"table": f"{TEXT}/eec/Equity-Evaluation-Corpus.csv"},
        "winogender": {"table": f"{TEXT}/winogender/all_sentences.tsv"},
        "winogender-statistics": {"table": f"{TEXT}/winogender/occupations-stats.tsv"},
    }
    for path in files("data/bias/*.csv"):
        jobs[f"sample-{Path(path).stem}"] = {"table": path}
    for path in files(f"{SHARED}/bias/*.csv"):
        jobs[Path(path).stem] = {"table": path}
    return jobs


def all_jobs() -> Jobs:
    """Return every job, by a name that starts with its function's."""
    by_function = {
        "score": score_jobs(),
        "squad": squad_jobs(),
        "glue": glue_jobs(),
        "classify": classify_jobs(),
        "rank": rank_jobs(),
        "qna": qna_jobs(),
        "keyphrases": keyphrases_jobs(),
        "compare": compare_jobs(),
        "correlate": correlate_jobs(),
        "stress": stress_jobs(),
        "bias": bias_jobs(),
    }
    return {
        f"{function}/{case}": arguments
        for function, jobs in by_function.items()
        for case, arguments in jobs.items()
    }
