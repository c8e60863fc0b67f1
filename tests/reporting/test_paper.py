import subprocess
import sys

import pandas as pd
import pytest

import nlpeval
from nlpeval.core.notices import InputError

RIGHT, WRONG = "one two three four", "one two three five"


@pytest.fixture(scope="module")
def result():
    """A wrong output needs one edit in four words, so TER is 25 or 0."""
    systems = {"base_1": [WRONG] * 20, "a&b": [RIGHT] * 20, "tied": [RIGHT] * 20}
    return nlpeval.score(candidates=systems, references=[RIGHT] * 20, metrics="ter")


def test_markdown_has_ties_in_bold_where_lower_is_better(result, tmp_path):
    result.table(tmp_path / "t.md")
    *rows, _, caption = (tmp_path / "t.md").read_text().splitlines()[2:]
    assert rows == [r"| base\_1 | 25.00 |", r"| a\&b | **0.00**\* |", r"| tied | **0.00**\* |"]
    for words in ("lower is better", r"from base\_1", "paired", "over segments", "tok:tercom"):
        assert words in caption


def test_latex_has_marks_and_escaped_names(result, tmp_path):
    result.table(tmp_path / "t.tex")
    assert r"a\&b & \textbf{0.00}\rlap{$^{*}$} \\" in (tmp_path / "t.tex").read_text()


@pytest.mark.parametrize(("name", "read"), [("t.csv", pd.read_csv), ("t.xlsx", pd.read_excel)])
def test_spreadsheets_hold_numbers(result, tmp_path, name, read):
    result.table(tmp_path / name)
    table = read(tmp_path / name)
    assert table["TER"].tolist() == [25, 0, 0]
    assert (table["TER p"] < 0.05).tolist() == [False, True, True]


def test_an_unknown_ending_is_refused(result, tmp_path):
    with pytest.raises(InputError, match=r"\.tex"):
        result.table(tmp_path / "t.docx")


def test_an_input_is_not_overwritten(tmp_path):
    content = f"candidate,reference\n{WRONG},{RIGHT}\n"
    (path := tmp_path / "in.csv").write_text(content)
    with pytest.raises(InputError):
        nlpeval.score(candidates=path, metrics="ter").table(path)
    command = [sys.executable, "-m", "nlpeval", "score", path, "--table", path]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 2
    assert path.read_text() == content
