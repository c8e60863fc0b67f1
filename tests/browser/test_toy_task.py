"""A task from outside the package, whole in this file, gets all that the built-in ones have.

Run as a script, this file is the `nlpeval` command with that task added.
"""

import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from scipy.stats import binomtest

from benchmarks.browser import serving
from nlpeval.cli import main
from nlpeval.core.evaluation import Evaluation, Feature, System
from nlpeval.core.measure import mean_of
from nlpeval.core.options import Integer, Slot
from nlpeval.core.task import Page
from nlpeval.inputs.load import load_table
from nlpeval.inputs.tables.kinds import NUMBER
from nlpeval.inputs.tables.roles import Role, assign_roles, convert_cells
from nlpeval.tasks import registry
from nlpeval.tasks.arguments import run_with
from nlpeval.tasks.scoring_task import ScoringTask
from tests.browser.steps import choose, click_bar, navigate, open_slices, upload

PROBLEMS = Slot(name="problems", label="Problems", help="A table of the numbers a and b to add.")
ANSWERS = Slot(name="answers", label="Answers", help="For each system, a table of its sums.")
TOLERANCE = Integer(name="tolerance", label="Tolerance", help="The error allowed.", default=0)


def numbers(data, *columns):
    roles = [Role(column, column, NUMBER, required=True) for column in columns]
    table = convert_cells(assign_roles(load_table(data, roles), roles), roles)
    return [table.values[column] for column in columns]


def evaluate(request, cache):
    pairs = list(zip(*numbers(request.file(PROBLEMS), "a", "b"), strict=True))
    systems = []
    for system in request.systems:
        [sums] = numbers(system.file(ANSWERS), "sum")
        errors = [abs(a + b - answer) for (a, b), answer in zip(pairs, sums, strict=True)]
        right = mean_of("Right", [error <= request.get(TOLERANCE) for error in errors])
        systems.append(System(name=system.name, measures={"right": right}, outputs={"sum": sums}))
    questions = [f"{a:g} + {b:g}" for a, b in pairs]
    return Evaluation(
        task="sums",
        unit="problem",
        ids=questions,
        inputs=questions,
        texts={"problem": questions},
        describe=lambda: {"carry": Feature(["yes" if a + b > 9 else "no" for a, b in pairs])},
        systems=systems,
    )


SUMS = ScoringTask(
    name="sums",
    title="Sums",
    help="Score answers to sums.",
    page=Page("sums", "Sums", "Whether a model can add."),
    slots=[PROBLEMS],
    system_slots=[ANSWERS],
    options=[TOLERANCE],
    evaluate=evaluate,
)

# Of the 100 sums of two digits, 45 need a carry. The forgetful system drops it.
DIGITS = [(a, b) for a in range(10) for b in range(10)]


@pytest.fixture
def files(write):
    def table(name, header, rows):
        return write(name, "\n".join([header, *map(str, rows)]))

    return (
        table("problems.csv", "a,b", (f"{a},{b}" for a, b in DIGITS)),
        table("forgetful.csv", "sum", ((a + b) % 10 for a, b in DIGITS)),
        table("careful.csv", "sum", (a + b for a, b in DIGITS)),
    )


@pytest.fixture
def registered():
    registry.register(SUMS)
    yield
    del registry.TASKS[SUMS.name]


def test_it_gets_intervals_tests_slices_discovery_and_a_report(files):
    result = run_with(SUMS, problems=files[0], answers=files[1:])
    score, wilson = result.score(), binomtest(55, 100).proportion_ci(method="wilson")
    assert score.value == pytest.approx(55)
    assert (score.low, score.high) == pytest.approx((100 * wilson.low, 100 * wilson.high), abs=0.1)
    assert result.score(system="careful").p < 0.01
    by_carry = result.slices("carry").query("system == 'forgetful'").set_index("slice")
    assert by_carry["value"].to_dict() == {"no": 100, "yes": 0}
    assert list(result.discover().loc[0, ["slice", "examples"]]) == ["carry = yes", 45]
    assert "Right by carry" in result.report()


def test_it_gets_a_command_with_its_options(registered, cli, files):
    [forgetful, _] = cli.json("sums", *files, "--discover")["systems"]
    assert forgetful["findings"][0]["slice"] == "carry = yes"
    [forgiven] = cli.json("sums", *files[:2], "--tolerance", "10")["systems"]
    assert forgiven["scores"]["right"]["value"] == 100


def test_its_name_cannot_be_taken_twice(registered):
    with pytest.raises(ValueError, match="already a task named sums"):
        registry.register(replace(SUMS, title="Other sums"))


def test_it_gets_a_page_in_the_navigation(page, files, pytestconfig):
    root = str(pytestconfig.rootpath)
    with serving(sys.executable, __file__, "app", PYTHONPATH=root) as server:
        page.goto(server.url)
        expect(page.get_by_test_id("stMain").get_by_role("link", name="Sums")).to_be_visible()
        navigate(page, "Analyse a model", "Sums")
        upload(page, "Problems", files[0])
        upload(page, "Answers", *files[1:])
        expect(page.locator(".nl-system b")).to_have_text(["55.00", "100.00"])
        open_slices(page)
        click_bar(page, 1)
        expect(page.locator(".nl-heading")).to_contain_text("55 of 100")
        page.get_by_role("button", name="carry = no").click()
        expect(page.locator(".nl-heading")).to_contain_text("100 problems")
        choose(page, "Where")
        choose(page, "Weak slices")
        page.get_by_role("button", name="carry = yes").click()
        expect(page.locator(".nl-heading")).to_contain_text("45 of 100")
        expect(page.locator(".nl-example").first).to_contain_text("1 + 9")


if __name__ == "__main__":
    registry.register(SUMS)
    main()
