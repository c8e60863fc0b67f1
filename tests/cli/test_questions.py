"""Each answer to a question is printed as a flag or a keyword that works when it is pasted."""

import shlex

import pandas as pd
import pytest

import nlpeval
from tests.made_up import sentences, table

IDS = [f"q{row}" for row in range(40)]
RIGHT = sentences(40)
WRONG = [f"nothing like it {row}" for row in range(40)]
HALF = [*RIGHT[:20], *WRONG[20:]]
SHIFTED = [*RIGHT[:10], *RIGHT[11:31], *RIGHT[30:]]
FILES = {
    "gold.csv": table(id=IDS, answers=RIGHT),
    "odd gold.csv": table(id=IDS, **{"it's true": RIGHT, "remark": WRONG[::-1]}),
    "odd.csv": table(id=IDS, **{"first try": ["no idea at all", *HALF[1:]], "2nd try": HALF}),
    "right.csv": table(id=IDS, prediction=RIGHT),
    "a.csv": table(id=IDS, prediction=WRONG, predictions=RIGHT),
    "b.csv": table(id=IDS, prediction=WRONG, predictions=HALF),
    "quoted.csv": table(id=IDS, prediction=[f'"{text}"' for text in HALF], predictions=WRONG),
    "three.csv": table(answers=["red barn", "blue lake", "green hill"]),
    "counted.csv": table(id=[1, 3, 2], prediction=["red barn", "blue lake", "red barn"]),
    "shifted.csv": table(id=IDS, prediction=SHIFTED),
}
# The files, a part of each label to pick in turn, and each system's exact match after that.
ANSWERS = [
    (["odd gold.csv", "odd.csv"], ["2nd try", "it's true"], [50]),
    (["odd gold.csv", "right.csv", "odd.csv"], ["first try", "it's true"], [100, 47.5]),
    (["gold.csv", "a.csv", "b.csv"], ["for b", "“predictions”"], [100, 50]),
    (["gold.csv", "a.csv", "b.csv"], ["for a", "“prediction”"], [100, 0]),
    (["gold.csv", "a.csv", "b.csv"], ["“prediction”"], [0, 0]),
    (["gold.csv", "quoted.csv"], ["“prediction”", "Remove"], [50]),
    (["gold.csv", "quoted.csv"], ["“prediction”", "as text"], [50]),  # SQuAD ignores quotes.
    (["three.csv", "counted.csv"], ["by position"], [200 / 3]),
    (["three.csv", "counted.csv"], ["by “id”"], [100 / 3]),
]


@pytest.fixture(autouse=True)
def _files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        write(name, text)


def printed_choice(message, label):
    choices = (line.partition(": ") for line in message.splitlines() if line.startswith("  "))
    [setting] = (setting for text, _, setting in choices if label in text)
    return setting


@pytest.mark.parametrize(("files", "labels", "expected"), ANSWERS)
def test_flags_can_be_added_to_the_command(cli, files, labels, expected):
    command = ["squad", *files]
    for label in labels:
        done = cli(*command)
        assert (done.status, done.out) == (2, "")
        command += shlex.split(printed_choice(done.err, label))
    scores = [system["scores"]["exact"]["value"] for system in cli.json(*command)["systems"]]
    assert scores == pytest.approx(expected)


@pytest.mark.parametrize(("files", "labels", "expected"), ANSWERS)
def test_keywords_can_be_put_into_the_call(files, labels, expected):
    arguments = {"gold": files[0], "predictions": files[1:]}
    for label in labels:
        with pytest.raises(nlpeval.InputError) as asked:
            nlpeval.squad(**arguments)
        arguments |= eval(f"dict({printed_choice(str(asked.value), label)})")
    systems = nlpeval.squad(**arguments).to_dict()["systems"]
    assert [system["scores"]["exact"]["value"] for system in systems] == pytest.approx(expected)


def test_a_keyword_for_one_table_repeats_the_earlier_answer():
    rows = [{"truth": "we sail at noon", "first": "we sail at ten", "second": "they left by bus"}]
    with pytest.raises(nlpeval.InputError) as asked:
        nlpeval.score(candidates=rows, columns={"reference": "truth"})
    keyword = printed_choice(str(asked.value), "first")
    assert keyword == "columns={'reference': 'truth', 'candidate': 'first'}"


def test_one_choice_gives_each_system_its_own_label_order():
    gold = ["entailment", "neutral", "contradiction"] * 20
    systems = {"given": [2, 1, 0] * 20, "reversed": [2, 1, 0] * 20, "rotated": [1, 2, 0] * 20}
    with pytest.raises(nlpeval.InputError) as asked:
        nlpeval.glue("mnli", gold=gold, predictions=systems, labels={"given": gold[2::-1]})
    keyword = eval(f"dict({printed_choice(str(asked.value), 'fits better')})")
    result = nlpeval.glue("mnli", gold=gold, predictions=systems, **keyword)
    assert [result.score(system=name).value for name in systems] == [100, 100, 100]


def test_a_question_names_every_file_that_accepting_it_would_settle():
    with pytest.raises(nlpeval.InputError) as asked:
        nlpeval.squad(gold="gold.csv", predictions=["a.csv", "right.csv", "b.csv"])
    named = [name for name in ("a.csv", "right.csv", "b.csv") if name in asked.value.message]
    assert named == ["a.csv", "b.csv"]
    assert list(asked.value.reading.first_rows["predictions"]) == RIGHT[:5]


def test_an_unknown_code_accepts_nothing_and_is_no_error(cli):
    assert cli("squad", "gold.csv", "right.csv", "--accept", "nonsense").status == 0
    assert cli("squad", "gold.csv", "a.csv", "--accept", "nonsense").status == 2


def test_a_warning_about_shifted_rows_prints_the_condition_that_selects_them(cli):
    warning = cli("squad", "gold.csv", "shifted.csv").out.splitlines()[0]
    flag = shlex.split(warning[warning.index("--where") :])
    cli("squad", "gold.csv", "shifted.csv", *flag, "--examples", "rows.csv")
    assert list(pd.read_csv("rows.csv")["id"]) == IDS[10:30]


def test_removed_markup_is_part_of_the_reading(cli, write, tmp_path):
    write("marked.csv", table(id=IDS, prediction=[f"{text}</s>" for text in RIGHT]))
    done = cli("squad", "gold.csv", "marked.csv", "--report", "report.html")
    [line] = (line for line in done.out.splitlines() if line.startswith("Read "))
    assert "</s>" in line
    reading = (tmp_path / "report.html").read_text("utf-8").rpartition("How the files were read")[2]
    assert "&lt;/s&gt;" in reading.partition("</table>")[0]
