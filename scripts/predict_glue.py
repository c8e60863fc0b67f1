"""Write real models' predictions for the GLUE and SuperGLUE samples, or for the dev sets.

Files that already exist are kept, so that a long run can resume. Delete one to redo it.
"""

import argparse
import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
from models import DATA, batches, encode, generate, load, logits
from transformers import AutoConfig, AutoModelForSeq2SeqLM

Row = dict[str, Any]  # A JSON object, or a line of a table.

T5, FLAN = "t5-small", "flan-t5-base"
MODELS = {T5: "google-t5/t5-small", FLAN: "google/flan-t5-base"}
# t5-small accepts every sentence of CoLA's sample, so that has another baseline.
FLAN_SMALL = "flan-t5-small"
CHECKPOINTS = {**MODELS, FLAN_SMALL: "google/flan-t5-small"}
FLAN_MAX_ROWS = 1000  # Larger dev sets take it too long on a CPU.


class Prompt(NamedTuple):
    template: str
    words: str = ""  # In the Hugging Face label order; none if the model writes a number.


PROMPTS = {
    "cola": {
        T5: Prompt("cola sentence: {sentence}", "unacceptable|acceptable"),
        # Asked in plain words, these give nearly every sentence the same answer.
        FLAN_SMALL: Prompt("cola sentence: {sentence}", "unacceptable|acceptable"),
        FLAN: Prompt("cola sentence: {sentence}", "unacceptable|acceptable"),
    },
    "sst2": {
        T5: Prompt("sst2 sentence: {sentence}", "negative|positive"),
        FLAN: Prompt("Review: {sentence}\nIs it negative or positive?", "negative|positive"),
    },
    "mrpc": {
        T5: Prompt(
            "mrpc sentence1: {sentence1} sentence2: {sentence2}", "not_equivalent|equivalent"
        ),
        FLAN: Prompt("{sentence1}\n{sentence2}\nDo these sentences mean the same thing?", "no|yes"),
    },
    "stsb": {
        T5: Prompt("stsb sentence1: {sentence1} sentence2: {sentence2}"),
        FLAN: Prompt(
            "{sentence1}\n{sentence2}\nRate the textual similarity of these two sentences on a "
            "scale from 0 to 5.",
            "0|1|2|3|4|5",
        ),
    },
    "mnli": {
        T5: Prompt(
            "mnli hypothesis: {hypothesis} premise: {premise}", "entailment|neutral|contradiction"
        ),
        FLAN: Prompt(
            "Premise: {premise}\nHypothesis: {hypothesis}\nDoes the premise entail the hypothesis?",
            "yes|it is not possible to tell|no",
        ),
    },
    "rte": {
        T5: Prompt("rte hypothesis: {hypothesis} premise: {premise}", "entailment|not_entailment"),
        FLAN: Prompt('{premise}\nCan we conclude that "{hypothesis}"?', "yes|no"),
    },
    "cb": {
        T5: Prompt(
            "cb hypothesis: {hypothesis} premise: {premise}", "entailment|contradiction|neutral"
        ),
        FLAN: Prompt(
            "Premise: {premise}\nHypothesis: {hypothesis}\nDoes the premise entail the hypothesis?",
            "yes|no|it is not possible to tell",
        ),
    },
    "boolq": {
        T5: Prompt("boolq passage: {passage} question: {question}", "False|True"),
        FLAN: Prompt("{passage}\nAnswer yes or no: {question}?", "no|yes"),
    },
    "copa": {
        T5: Prompt(
            "copa choice1: {choice1} choice2: {choice2} premise: {premise} question: {question}",
            "choice1|choice2",
        ),
        FLAN: Prompt("{premise} What is the {question}?\nA: {choice1}\nB: {choice2}", "A|B"),
    },
    "multirc": {
        T5: Prompt("multirc question: {question} answer: {text} paragraph: {passage}", "False|True")
    },
    "wic": {
        T5: Prompt("wic sentence1: {sentence1} sentence2: {sentence2} word: {word}", "False|True"),
        FLAN: Prompt(
            '{sentence1}\n{sentence2}\nDoes "{word}" mean the same in both sentences?', "no|yes"
        ),
    },
    "wsc": {
        # t5-small only echoes the text after "wsc:", so it is asked about entailment instead.
        T5: Prompt("rte hypothesis: {resolved} premise: {text}", "not_entailment|entailment"),
        FLAN: Prompt('{marked}\nDoes "{span2_text}" refer to "{span1_text}"?', "no|yes"),
    },
}

# Fine-tuned classifiers: model, input fields, and its own names in the Hugging Face label order.
CLASSIFIERS = {
    ("sst2", "distilbert-sst2"): (
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        "sentence",
        "NEGATIVE|POSITIVE",
    ),
    ("mnli", "bart-large-mnli"): (
        "facebook/bart-large-mnli",
        "premise|hypothesis",
        "entailment|neutral|contradiction",
    ),
}

NLI = ("entailment", "neutral", "contradiction")
RTE = ("entailment", "not_entailment")

# Dev set: its file, the task whose prompts it uses, and the labels that the leaderboard takes.
DEV: dict[str, tuple[str, str, tuple[int | str, ...]]] = {
    "cola": ("glue/CoLA/dev.tsv", "cola", (0, 1)),
    "sst2": ("glue/SST-2/dev.tsv", "sst2", (0, 1)),
    "mrpc": ("glue/MRPC/dev.tsv", "mrpc", (0, 1)),
    "stsb": ("glue/STS-B/dev.tsv", "stsb", ()),
    "rte": ("glue/RTE/dev.tsv", "rte", RTE),
    "wnli": ("glue/WNLI/dev.tsv", "rte", (1, 0)),  # T5 has no WNLI prefix; 1 is entailment.
    "mnli": ("glue/MNLI/dev_matched.5col.tsv", "mnli", NLI),
    "ax": ("glue/diagnostic/diagnostic-full.tsv", "mnli", NLI),
    "cb": ("superglue/CB/val.jsonl", "cb", ("entailment", "contradiction", "neutral")),
    "copa": ("superglue/COPA/val.jsonl", "copa", (0, 1)),
    "multirc": ("superglue/MultiRC/val.jsonl", "multirc", (0, 1)),
    "wic": ("superglue/WiC/val.jsonl", "wic", ("false", "true")),
    "wsc": ("superglue/WSC/val.jsonl", "wsc", ("False", "True")),
    "superglue-rte": ("superglue/RTE/val.jsonl", "rte", RTE),
    "ax-b": ("superglue/AX-b/AX-b.jsonl", "rte", RTE),
    "ax-g": ("superglue/AX-g/AX-g.jsonl", "rte", RTE),
}

# The files name the two texts of a pair in several ways.
ALIASES = {
    "premise": ("Premise", "sentence1"),
    "hypothesis": ("Hypothesis", "sentence2"),
    "sentence1": ("#1 String",),
    "sentence2": ("#2 String",),
}


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig") as file:
        if path.suffix == ".jsonl":
            return [json.loads(line) for line in file]
        header = ("source", "label", "mark", "sentence") if path.parent.name == "CoLA" else None
        return list(csv.DictReader(file, header, delimiter="\t", quoting=csv.QUOTE_NONE))


def write(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    print(path.relative_to(DATA), flush=True)


def examples(task: str, row: Row) -> list[Row]:
    """The fields that the prompts need: one set a row, but one an answer for MultiRC."""
    if task == "multirc":
        passage = row["passage"]
        return [
            {**question, **answer, "passage": passage["text"]}
            for question in passage["questions"]
            for answer in question["answers"]
        ]
    if task == "wsc":
        words, at = row["text"].split(), row["target"]["span2_index"]
        marked, resolved = (
            " ".join([*words[:at], word, *words[at + 1 :]])
            for word in (f"*{words[at]}*", row["target"]["span1_text"])
        )
        return [{**row, **row["target"], "marked": marked, "resolved": resolved}]
    return [{new: row[old] for new, olds in ALIASES.items() for old in olds if old in row} | row]


@torch.inference_mode()
def likelihoods(name: str, prompts: list[str], words: list[str]) -> torch.Tensor:
    """The likelihood of each word as the whole answer, normalised over the words."""
    tokenizer, model = load(name, AutoModelForSeq2SeqLM)
    scores = torch.empty(len(prompts), len(words))
    for batch in batches(prompts, size=8):
        inputs = encode(tokenizer, [prompts[i] for i in batch])
        encoded = model.get_encoder()(**inputs)  # Once for all the words: it is most of the cost.
        for column, word in enumerate(words):
            target = encode(tokenizer, [word] * len(batch)).input_ids
            output = model(
                encoder_outputs=encoded, attention_mask=inputs.attention_mask, labels=target
            )
            steps = output.logits.log_softmax(-1).gather(-1, target[..., None])
            scores[batch, column] = steps.sum((1, 2))
    return scores.softmax(-1)


def predict(task: str, model: str, rows: list[Row]) -> torch.Tensor:
    """Class probabilities for each row, or one score a row for STS-B."""
    if (task, model) in CLASSIFIERS:
        name, fields, labels = CLASSIFIERS[task, model]
        scores = logits(name, *([row[field] for row in rows] for field in fields.split("|")))
        ids = AutoConfig.from_pretrained(name).label2id
        return scores[:, [ids[label] for label in labels.split("|")]].softmax(-1)
    template, words = PROMPTS[task][model]
    prompts = [template.format_map(row) for row in rows]
    if words:
        scores = likelihoods(CHECKPOINTS[model], prompts, words.split("|"))
        # The expected rating keeps the order that whole numbers would tie.
        return scores @ torch.arange(6.0) if task == "stsb" else scores
    return torch.tensor([float(answer) for answer in generate(CHECKPOINTS[model], prompts)])


def predict_samples() -> None:
    tasks = sorted(path.parent.name for path in DATA.glob("glue/*/gold.jsonl"))
    prompted = [(task, model) for model in CHECKPOINTS for task in tasks if model in PROMPTS[task]]
    for task, model in [*prompted, *CLASSIFIERS]:
        path = DATA / "glue" / task / f"{model}.jsonl"
        if path.exists():
            continue
        rows = read(path.with_name("gold.jsonl"))
        values = predict(task, model, rows).double().round(decimals=4).tolist()
        key = "prediction" if task == "stsb" else "probabilities"
        pairs = zip(rows, values, strict=True)
        write(path, (json.dumps({"idx": row["idx"], key: value}) for row, value in pairs))


def submission(task: str, row: Row, labels: Iterator[int | str]) -> Row:
    """A SuperGLUE submission line, which takes as many labels as the row has examples."""
    if task != "multirc":
        return {"idx": int(row["idx"]), "label": next(labels)}  # AX-b's ids are strings.
    questions = [
        {
            "idx": q["idx"],
            "answers": [{"idx": a["idx"], "label": next(labels)} for a in q["answers"]],
        }
        for q in row["passage"]["questions"]
    ]
    return {"idx": row["idx"], "passage": {"questions": questions}}


def predict_dev(folder: Path) -> None:
    rows = {name: read(folder / file) for name, (file, _, _) in DEV.items()}
    flat = {name: [e for row in rows[name] for e in examples(name, row)] for name in DEV}
    for model in MODELS:
        for name in sorted(DEV, key=lambda name: len(flat[name])):
            file, task, labels = DEV[name]
            path = DATA / "dev-predictions" / name / f"{model}{Path(file).suffix}"
            if path.exists() or (model == FLAN and len(flat[name]) > FLAN_MAX_ROWS):
                continue
            scores = predict(task, model, flat[name])
            if labels:
                answers = (labels[i] for i in scores.argmax(-1).tolist())
            else:
                answers = (f"{score:.3f}" for score in scores.tolist())
            if path.suffix == ".tsv":
                write(path, ["index\tprediction", *(f"{i}\t{a}" for i, a in enumerate(answers))])
            else:
                write(path, (json.dumps(submission(task, row, answers)) for row in rows[name]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", type=Path, metavar="FOLDER", help="holds glue/ and superglue/")
    if folder := parser.parse_args().dev:
        predict_dev(folder)
    else:
        predict_samples()
