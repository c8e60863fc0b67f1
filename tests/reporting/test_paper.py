import shutil
import subprocess
import sys

import pandas as pd
import pytest

import nlpeval
from nlpeval.core.notices import InputError
from tests.messages import mentions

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
    assert mentions(caption, "lower", r"base\_1", "paired", "segments", "tok:tercom")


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


def scored_rows(systems, sets, metrics=("acc",)):
    """System `s` is right on the first `s + 1` of each set's 20 rows."""
    rows = [
        {"model": system, "subtask": name, "id": row, **dict.fromkeys(metrics, int(row <= place))}
        for place, system in enumerate(systems)
        for name in sets
        for row in range(20)
    ]
    return nlpeval.compare(rows)


def test_every_metric_is_given_on_every_set(tmp_path):
    result = scored_rows(["a", "b"], ["de", "ja"], ["acc", "em"])
    result.table(tmp_path / "t.csv")
    table = pd.read_csv(tmp_path / "t.csv", index_col="System")
    titles = [f"{metric} {name}" for metric in ("acc", "em") for name in ("de", "ja", "Mean")]
    assert table[titles].to_numpy().tolist() == [[5] * 6, [10] * 6]
    result.table(tmp_path / "t.tex")
    latex = (tmp_path / "t.tex").read_text()
    assert r"\multicolumn{3}{c}{acc} & \multicolumn{3}{c}{em}" in latex
    assert r"\cmidrule(lr){2-4}\cmidrule(lr){5-7}" in latex
    assert "System & de & ja & Mean & de & ja & Mean" in latex


def test_many_sets_are_rows_of_one_table(tmp_path):
    scored_rows(["a", "b"], [f"subject {n}" for n in range(12, 0, -1)]).table(tmp_path / "t.md")
    header, _, *rows, _, caption = (tmp_path / "t.md").read_text().splitlines()
    assert header == "| Test set | a | b |"
    names = [*(f"subject {n}" for n in range(1, 13)), "Mean"]
    assert [row.removesuffix(" |").removesuffix(r"\*") for row in rows] == [
        f"| {name} | 5.00 | **10.00**" for name in names
    ]
    assert mentions(caption, "row")
    assert not mentions(caption, "column")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_tables_compile_and_fit_the_text_width(tmp_path):
    """Without graphicx, so that nothing is shrunk to fit."""
    odd = ["50% & $x_1$ #2 {~^}", "[模型] „Grüße“", "a\\b <c>|*"]
    shapes = [
        (odd, ["de", "ja"], ["acc", "em"], 1),
        (
            ["base", "an-instruction-tuned-model-70B"],
            [f"a_long_subject_{n}" for n in range(12)],
            ["acc"],
            1,
        ),
        ([f"system-{n}" for n in range(8)], ["manuals", "news", "reviews"], ["acc", "em"], 1),
        (
            [f"long-system-{n}" for n in range(6)],
            ["en-de", "en-ja", "en-zh"],
            ["acc", "em", "f1"],
            2,
        ),
    ]
    body = ""
    for systems, sets, metrics, floats in shapes:
        scored_rows(systems, sets, metrics).table(tmp_path / "t.tex")
        body += (latex := (tmp_path / "t.tex").read_text())
        assert latex.count(r"\begin{table}") == floats
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{body}\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout
    assert b"Overfull" not in done.stdout
