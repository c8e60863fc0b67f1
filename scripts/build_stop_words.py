"""Build data/stop-words from the installed spaCy: a JSON object from a language to its words.

Usage: python scripts/build_stop_words.py

New lists change the `meaning` metric's scores, so raise the version in its signature with them.
"""

import json
import lzma
from importlib.metadata import distribution
from pathlib import Path

from nlpeval.text.pipeline import spacy_languages, stop_words

TARGET = Path(__file__).parent.parent / "data" / "stop-words"


def main() -> None:
    lists = {lang: sorted(stop_words(lang)) for lang in sorted(spacy_languages())}
    text = json.dumps(lists, ensure_ascii=False)
    TARGET.mkdir(exist_ok=True)
    (TARGET / "lists.json.xz").write_bytes(lzma.compress(text.encode(), preset=9))
    (TARGET / "LICENSE").write_text(distribution("spacy").read_text("licenses/LICENSE"), "utf-8")


if __name__ == "__main__":
    main()
