"""Small inputs that are easy to misread, each run through the command line.

Each folder of `tests/cases` holds the inputs and a `case.json`. That says `why` the case matters,
gives the command's `args`, and has what to expect: a word of the `refusal`, or each system's first
score in `scores`. It may add `"lower_is_better": true` or `"warns": false`.
"""

import json
from pathlib import Path

import pytest

CASES = sorted(path.parent for path in Path(__file__).parents[1].glob("cases/*/case.json"))


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(folder, cli, monkeypatch):
    case = json.loads((folder / "case.json").read_text(encoding="utf-8"))
    monkeypatch.chdir(folder)
    if "refusal" in case:
        done = cli(*case["args"], "--json")
        assert done.status == 2, case["why"]
        assert case["refusal"].lower() in done.err.lower(), case["why"]
        return
    result = cli.json(*case["args"])
    scores = [next(iter(system["scores"].values())) for system in result["systems"]]
    values = [score["value"] for score in scores]
    assert values == pytest.approx(case["scores"], abs=1e-3), case["why"]
    if case.get("lower_is_better"):
        assert scores[0].get("lower_is_better"), case["why"]
    if case.get("warns") is False:
        warnings = [each["code"] for each in result["notices"] if each["severity"] == "warning"]
        assert not warnings, case["why"]
