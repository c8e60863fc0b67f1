"""Record what the public API returns on every sample and data set, and compare two recordings.

    python scripts/record_behaviour.py record FOLDER [PATTERN]
    python scripts/record_behaviour.py compare OLD NEW [PATTERN]

Record before and after a change to see what it altered. PATTERN is a regular expression that must
match the start of a job's name, such as `squad` or `glue/dev`. The jobs are in `behaviour_jobs.py`.
Set PYTHONPATH to record another checkout. `compare` exits with 1 if any job differs.
"""

import argparse
import hashlib
import json
import math
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from behaviour_jobs import ROOT, all_jobs

Record = dict[str, Any]

STUDY_IDS = ("system", "segment", "pair", "perturbation")
SCORE_KEYS = ("value", "low", "high", "accuracy", "cost")
SHOWN = 3


def scores_in(node: Any, path: str = "") -> Iterator[tuple[str, float | None]]:
    """Yield each score and interval bound in a result's JSON, with the path that leads to it."""
    if isinstance(node, list):
        for position, item in enumerate(node):
            name = item.get("name", position) if isinstance(item, dict) else position
            yield from scores_in(item, f"{path}/{name}")
    elif isinstance(node, dict):
        for key, value in node.items():
            if key in SCORE_KEYS and not isinstance(value, dict | list):
                yield f"{path}/{key}".lstrip("/"), value
            elif key in ("systems", "scores", "metrics"):
                yield from scores_in(value, path)
            elif key not in ("reading", "notices", "details"):
                yield from scores_in(value, f"{path}/{key}")


def describe(result: Any) -> Record:
    """Return a result's scores, examples and notice codes as JSON data."""
    summary, examples = result.to_dict(), result.examples()
    numbers = examples.select_dtypes(["number", "bool"])
    texts = examples.drop(columns=numbers.columns)
    ids = examples.filter(["id"] if "id" in examples else STUDY_IDS)
    return {
        "systems": [system["name"] for system in summary.get("systems", [])],
        "examples": summary["examples"],
        "sets": {each["name"]: each["examples"] for each in summary.get("sets", [])},
        "scores": dict(scores_in(summary)),
        "ids": ["/".join(map(str, row)) for row in ids.itertuples(index=False)],
        "columns": list(examples.columns),
        "rows": {name: json.loads(numbers[name].to_json(orient="values")) for name in numbers},
        "texts": {
            name: hashlib.sha256(texts[name].to_json(orient="values").encode()).hexdigest()[:16]
            for name in texts
        },
        "notices": sorted({f"{notice.severity}:{notice.code}" for notice in result.notices}),
    }


def record(folder: Path, pattern: str) -> None:
    """Run the jobs whose names match, and write a JSON file for each."""
    os.environ["NLPEVAL_NO_PIPELINE"] = "1"
    import nlpeval

    folder = folder.resolve()
    os.chdir(ROOT)
    print(f"Recording {Path(nlpeval.__file__).parent}")
    for name, arguments in all_jobs().items():
        if not re.match(pattern, name):
            continue
        start = time.process_time()
        try:
            found = describe(getattr(nlpeval, name.split("/")[0])(**arguments))
        except nlpeval.InputError as error:
            found = {"refused": str(error)}
        except Exception as error:  # One crash must not hide what the other jobs do.
            found = {"crashed": repr(error)}
        path = folder / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found), encoding="utf-8")
        print(f"{name} ({time.process_time() - start:.1f} s): {outcome(found)}", flush=True)


def outcome(found: Record) -> str:
    """Return a short description of a record: its refusal, its crash or its first score."""
    for failure in ("refused", "crashed"):
        if failure in found:
            return f"{failure} ({' '.join(found[failure].split())[:160]})"
    name, value = next(iter(found["scores"].items()), ("no score", None))
    return f"{found['examples']} examples, {name} {brief(value)}"


def brief(value: Any) -> str:
    """Format a value for a line of the comparison."""
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def first_few(items: list[str]) -> str:
    """Join the first items, and count the others."""
    more = f" and {len(items) - SHOWN} more" if len(items) > SHOWN else ""
    return ", ".join(items[:SHOWN]) + more


def equal(old: Any, new: Any) -> bool:
    """Return whether two values are equal but for rounding errors."""
    if isinstance(old, int | float) and isinstance(new, int | float):
        return math.isclose(old, new, rel_tol=1e-7, abs_tol=1e-9)
    return bool(old == new)


def list_changes(old: list[str], new: list[str]) -> list[str]:
    """Return the items that were removed or added, or else say if their order changed."""
    changes = [f"-{item}" for item in sorted(set(old) - set(new))]
    changes += [f"+{item}" for item in sorted(set(new) - set(old))]
    return changes or ([] if old == new else ["in another order or number"])


def value_changes(old: Record, new: Record) -> list[str]:
    """Return the values that changed, then the keys that were removed or added."""
    return [
        f"{key} {brief(old[key])} -> {brief(new[key])}"
        for key in old
        if key in new and not equal(old[key], new[key])
    ] + list_changes(sorted(old), sorted(new))


def row_changes(old: Record, new: Record) -> Iterator[str]:
    """Yield each numeric column that changed, with a count of its rows and the first one's id."""
    for name, values in old["rows"].items():
        if name not in new["rows"]:
            if name in new["texts"]:
                yield f"{name} (now text)"
        elif len(values) == len(new["rows"][name]):
            rows = zip(old["ids"], values, new["rows"][name], strict=True)
            changed = [row_id for row_id, before, after in rows if not equal(before, after)]
            if changed:
                yield f"{name} ({len(changed)}, first at {changed[0]})"


def differences(old: Record, new: Record) -> list[str]:
    """Return what differs between two records of a job. The wording of a refusal is ignored."""
    if "scores" not in old or "scores" not in new:
        both_refused = "refused" in old and "refused" in new
        return [] if both_refused else [f"{outcome(old)} -> {outcome(new)}"]
    counts = (old["examples"], new["examples"])
    changes = {
        "systems": list_changes(old["systems"], new["systems"]),
        "examples": [] if equal(*counts) else [f"{counts[0]} -> {counts[1]}"],
        "sets": value_changes(old["sets"], new["sets"]),
        "scores": value_changes(old["scores"], new["scores"]),
        "ids": list_changes(old["ids"], new["ids"]),
        "rows": list(row_changes(old, new)),
        "texts": [
            name
            for name, digest in old["texts"].items()
            if name in new["columns"] and new["texts"].get(name) != digest
        ],
        "columns": list_changes(old["columns"], new["columns"]),
        "notices": list_changes(old["notices"], new["notices"]),
    }
    return [f"{part}: {first_few(items)}" for part, items in changes.items() if items]


def read_recording(folder: Path, pattern: str) -> dict[str, Record]:
    """Read the records of the jobs whose names match."""
    paths = {f"{path.parent.name}/{path.stem}": path for path in folder.glob("*/*.json")}
    return {
        name: json.loads(path.read_text(encoding="utf-8"))
        for name, path in paths.items()
        if re.match(pattern, name)
    }


def compare(old_folder: Path, new_folder: Path, pattern: str) -> bool:
    """Print a line for each job that differs, and return whether there were jobs and none did."""
    old, new = read_recording(old_folder, pattern), read_recording(new_folder, pattern)
    names = sorted(old.keys() | new.keys())
    different = 0
    for name in names:
        if name in old and name in new:
            found = differences(old[name], new[name])
        else:
            found = [f"only in {old_folder if name in old else new_folder}"]
        if found:
            different += 1
            print(f"{name}: {'; '.join(found)}")
    print(f"{different} of {len(names)} jobs differ")
    return bool(names) and not different


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    recording, comparing = commands.add_parser("record"), commands.add_parser("compare")
    recording.add_argument("folder", type=Path)
    comparing.add_argument("old", type=Path)
    comparing.add_argument("new", type=Path)
    for command in (recording, comparing):
        command.add_argument("pattern", nargs="?", default="")
    arguments = parser.parse_args()
    if arguments.command == "record":
        record(arguments.folder, arguments.pattern)
    elif not compare(arguments.old, arguments.new, arguments.pattern):
        sys.exit(1)


if __name__ == "__main__":
    main()
