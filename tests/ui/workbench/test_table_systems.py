"""Systems that share one table are renamed and removed from their menus, and stay so."""

import shlex

import pytest

import nlpeval
from nlpeval.store.analyses import Store
from nlpeval.tasks.registry import TASKS
from tests.store.helpers import pack

TEXT = "we sail at noon"
# In each table, `a` has everything right, `b` nothing, and `c` everything again.
TABLES = {
    "candidate columns": (
        "compare-systems",
        "Candidates",
        f"reference,candidate_a,candidate_b,candidate_c\n{TEXT},{TEXT},no,{TEXT}\n",
    ),
    "groups of rows": (
        "compare-systems",
        "Candidates",
        f"system,reference,candidate\na,{TEXT},{TEXT}\nb,{TEXT},no\nc,{TEXT},{TEXT}\n",
    ),
    "prediction columns": (
        "glue",
        "Gold data",
        "label,prediction_a,prediction_b,prediction_c\n"
        "neutral,neutral,entailment,neutral\nentailment,entailment,neutral,entailment\n",
    ),
}


def page_on(visit, layout):
    path, slot, table = TABLES[layout]
    return visit(path).set("Data", "Your files").upload(slot, "a.csv", table)


def first_scores(printed):
    return {
        each["name"]: f"{next(iter(each['scores'].values()))['value']:.2f}"
        for each in printed["systems"]
    }


@pytest.mark.parametrize("layout", TABLES)
def test_the_page_its_link_its_file_and_its_command_agree(layout, visit, cli, write, monkeypatch):
    page = page_on(visit, layout)
    colours = list(page.colours.values())
    page.set("Name", "draft", 1).set("Name", "lr=0.1", 1).click("Remove system", 0)
    page.set("Name", "best", 1)
    expected = {"lr=0.1": "0.00", "best": "100.00"}
    assert (page.scores, list(page.colours.values())) == (expected, colours[1:])

    analysis_id = page.app.query_params["analysis"]
    command = shlex.split(page.command)[1:]
    assert visit(TABLES[layout][0], analysis=analysis_id).scores == expected
    saved = write("work.nlpeval", pack(Store(TASKS).load(analysis_id)))
    assert first_scores(nlpeval.load(saved).to_dict()) == expected
    monkeypatch.chdir(write("a.csv", TABLES[layout][2]).parent)
    assert first_scores(cli.json(*command)) == expected


def test_a_taken_name_is_refused_and_the_last_system_stays_until_others_are_back(visit):
    page = page_on(visit, "groups of rows").set("Name", "b")
    assert "already" in page.app.toast[0].value
    page.click("Remove system", 1).click("Remove system", 1)
    assert page.widget("Remove system").disabled
    assert list(page.set("Removed systems", ["b"]).scores) == ["a", "c"]


def test_a_name_for_a_table_that_has_gone_is_dropped_with_a_click(visit):
    page = page_on(visit, "prediction columns").set("Name", "mine")
    page.upload("Predictions", "new.txt", "neutral\nentailment\n")
    assert page.click("Drop prediction_a=mine").scores == {"new": "100.00"}


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("--rename d=e", "a, b and c"),
        ("--without d", "“d”"),
        ("--rename a=b", "Two systems are named “b”"),
        ("--rename a=", "needs a name"),
        ("--without a --without b --without c", "Every system is left out"),
    ],
)
def test_names_that_cannot_be_used_are_refused(cli, write, words, problem):
    done = cli("score", write("all.csv", TABLES["groups of rows"][2]), *words.split())
    assert done.status == 2
    assert problem in " ".join(done.err.split())


@pytest.mark.parametrize("task", ["rte", "all"])
def test_python_takes_new_names_as_a_dict(task):
    right, wrong = "entailment", "not_entailment"
    systems = {"a": [right, wrong], "b": [wrong, right], "c": [right, right]}
    table = nlpeval.glue("rte", gold=[right, wrong], predictions=systems).examples()
    if task == "all":
        table = table.rename(columns=lambda name: name.replace("accuracy", "rte/accuracy"))
        table["id"] = [f"rte/{name}" for name in table["id"]]
    result = nlpeval.glue(task, gold=table, rename={"c": "mine"}, without="a")
    assert first_scores(result.to_dict()) == {"b": "0.00", "mine": "50.00"}
