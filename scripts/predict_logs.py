"""Write data/logs by running lm-evaluation-harness on our own GLUE-style samples.

It needs `lm-eval`, `accelerate` and the `neural` extra, in an environment of their own.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data"
# Not flan-t5: with transformers 5, its log-likelihoods in the harness are near -1,000.
MODELS = ["google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"]
TASKS = {
    "boolq": {
        "doc_to_text": "{{passage}}\nQuestion: {{question}}?\nAnswer:",
        "doc_to_choice": ["no", "yes"],
        "doc_to_target": "{{label | int}}",
    },
    "copa": {
        "doc_to_text": "{{premise}} The {{question}}:",
        "doc_to_choice": "{{[choice1, choice2]}}",
        "doc_to_target": "label",
    },
    "sst2": {
        "doc_to_text": "Review: {{sentence}}\nSentiment:",
        "doc_to_choice": ["negative", "positive"],
        "doc_to_target": "label",
    },
}


def write_tasks(folder: Path) -> None:
    """Paths are relative, so that the logs name no folder of the machine that wrote them."""
    (folder / "tasks").mkdir()
    for name, prompting in TASKS.items():
        shutil.copy(DATA / "glue" / name / "gold.jsonl", folder / f"{name}.jsonl")
        task = {
            "task": f"own_{name}",
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": f"{name}.jsonl"}},
            "test_split": "test",
            "output_type": "multiple_choice",
            "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}],
            **prompting,
        }
        (folder / "tasks" / f"{name}.yaml").write_text(json.dumps(task))


def run_harness(folder: Path, model: str) -> None:
    command = [sys.executable, "-m", "lm_eval", "--model", "hf", "--device", "cpu"]
    command += ["--model_args", f"pretrained={model},dtype=float32", "--batch_size", "16"]
    command += ["--include_path", "tasks", "--tasks", ",".join(f"own_{name}" for name in TASKS)]
    subprocess.run([*command, "--log_samples", "--output_path", "logs"], cwd=folder, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tasks(folder)
        for model in MODELS:
            run_harness(folder, model)
        for path in folder.glob("logs/*/results_*.json"):
            results = json.loads(path.read_text()) | {"pretty_env_info": ""}
            path.write_text(json.dumps(results, indent=2).replace(f"{name}/", ""))
        shutil.rmtree(DATA / "logs", ignore_errors=True)
        shutil.copytree(folder / "logs", DATA / "logs")


if __name__ == "__main__":
    main()
