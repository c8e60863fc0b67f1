"""How `--open` hands a command's arguments to the dashboard: never through the browser."""

import json
import os
from collections.abc import Mapping
from typing import Any

_VARIABLE = "NLPEVAL_OPENED"
PAGES = {
    "score": "compare-systems",
    "correlate": "compare-metrics",
    "stress": "compare-metrics",
    "squad": "squad",
    "glue": "glue",
    "classify": "glue",
    "rank": "msmarco",
    "qna": "msmarco",
    "keyphrases": "msmarco",
    "bias": "bias",
}


def hand_over(arguments: Mapping[str, Any]) -> None:
    os.environ[_VARIABLE] = json.dumps(arguments, default=os.fspath)


def opened(*commands: str) -> dict[str, Any]:
    """The arguments that the server was started with, if that was by one of these commands."""
    arguments: dict[str, Any] = json.loads(os.environ.get(_VARIABLE, "{}"))
    return arguments if arguments.get("command") in commands else {}
