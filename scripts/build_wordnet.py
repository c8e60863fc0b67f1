"""Build data/wordnet from WordNet 3.0's database files (Debian: `wordnet-base`).

Usage: python scripts/build_wordnet.py /usr/share/wordnet

The index is three blocks of tab-separated lines, with a blank line between blocks:

- synsets, numbered by position: words, then the hypernyms, similar adjectives, synsets of
  derived words, and antonyms as `own word:synset:word` (words by position)
- lemmas: `pos lemma`, its synsets with the most frequent sense first
- irregular forms: `pos form`, its base forms
"""

import lzma
import re
import sys
from pathlib import Path

TARGET = Path(__file__).parent.parent / "data" / "wordnet"
FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
POINTERS = ({"@", "@i"}, {"&"}, {"+", "\\"})


def records(path: Path) -> list[list[str]]:
    """The fields of each line, without the licence at the top and without glosses."""
    lines = path.read_text("utf-8").splitlines()
    return [line.split("|")[0].split() for line in lines if not line.startswith(" ")]


def synset_line(fields: list[str], numbers: dict[tuple[str, str], int]) -> str:
    end = 4 + 2 * int(fields[3], 16)
    words = [re.sub(r"\(\w+\)$", "", word) for word in fields[4:end:2]]
    starts = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
    links = [
        (symbol, numbers[pos.replace("s", "a"), offset], bytes.fromhex(ends))
        for symbol, offset, pos, ends in (fields[start : start + 4] for start in starts)
    ]
    related = [sorted({to for symbol, to, _ in links if symbol in kind}) for kind in POINTERS]
    antonyms = [f"{ends[0] - 1}:{to}:{ends[1] - 1}" for symbol, to, ends in links if symbol == "!"]
    return "\t".join(" ".join(map(str, part)) for part in (words, *related, antonyms))


def main(folder: Path) -> None:
    data = [(pos, row) for pos, name in FILES.items() for row in records(folder / f"data.{name}")]
    numbers = {(pos, row[0]): number for number, (pos, row) in enumerate(data)}
    synsets = [synset_line(row, numbers) for _, row in data]
    lemmas = [
        f"{pos} {row[0]}\t" + " ".join(str(numbers[pos, at]) for at in row[-int(row[2]) :])
        for pos, name in FILES.items()
        for row in records(folder / f"index.{name}")
    ]
    irregular = [
        f"{pos} {form}\t{' '.join(bases)}"
        for pos, name in FILES.items()
        for form, *bases in records(folder / f"{name}.exc")
    ]
    text = "\n\n".join("\n".join(block) for block in (synsets, lemmas, irregular))
    (TARGET / "index.txt.xz").write_bytes(lzma.compress(text.encode(), preset=9))
    header = re.findall(r"(?m)^  \d+ (.*?) *$", (folder / "data.adv").read_text("utf-8"))
    (TARGET / "LICENSE").write_text("\n".join(header) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
