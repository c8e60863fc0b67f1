"""Scores from other tools, as metrics."""

import json
import random
import shlex
from statistics import fmean

import numpy as np
import pandas as pd
import pytest

import nlpeval
from nlpeval import InputError
from nlpeval.core.view import View
from nlpeval.tasks import command_line

REFERENCES = ["the cat sat down", "a dog ran off", "birds fly south", "fish swim at night"]
TEXTS = {
    "big": ["the cat sat", "a dog ran off", "birds go south", "fish swim by night"],
    "small": ["cat sat down", "dog runs", "a bird flies", "fish at night"],
}
COMET = {"big": [0.9, 0.95, 0.7, 0.85], "small": [0.6, 0.5, 0.4, -0.1]}
MEANS = pytest.approx({"big": 0.85, "small": 0.35})


def lines(items):
    return "".join(f"{item}\n" for item in items)


def means(result, metric="comet"):
    if isinstance(result, dict):
        return {each["name"]: each["scores"][metric]["value"] for each in result["systems"]}
    return means(result.to_dict(), metric)


def as_comet_writes(system):
    rows = zip(TEXTS[system], REFERENCES, COMET[system], strict=True)
    return [{"src": "x", "mt": mt, "ref": ref, "COMET": score} for mt, ref, score in rows]


def wide(text="{}", score="{}-comet"):
    columns = {text.format(name): texts for name, texts in TEXTS.items()}
    columns |= {score.format(name): scores for name, scores in COMET.items()}
    return pd.DataFrame({"reference": REFERENCES, "domain": list("aabb"), **columns})


def long():
    parts = (
        {"system": name, "id": range(4), "mt": TEXTS[name], "ref": REFERENCES, "comet": COMET[name]}
        for name in TEXTS
    )
    return pd.concat(map(pd.DataFrame, parts)).sample(frac=1, random_state=0)


@pytest.fixture
def files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("ref.txt", lines(REFERENCES))
    for name in TEXTS:
        write(f"{name}.txt", lines(TEXTS[name]))
        write(f"{name}.comet", lines(COMET[name]))
    write("one.txt", lines(COMET["big"]))
    write("two.txt", lines(COMET["small"]))
    write(
        "all.json",
        json.dumps({f"x/{n}": as_comet_writes(s) for n, s in enumerate(["small", "big"])}),
    )
    printed = (f"{n}.txt\tSegment {i}\tscore: {COMET[n][i]:.4f}" for i in range(4) for n in COMET)
    write("printed.log", lines([*printed, "big.txt\tscore: 0.8500", "small.txt\tscore: 0.3500"]))
    write("wide.csv", pd.DataFrame({"small": COMET["small"], "big": COMET["big"]}).to_csv())
    write("long.tsv", long()[["system", "id", "comet"]].to_csv(sep="\t", index=False))
    write("all.seg.score", lines(f"{n}\t{score}" for n in COMET for score in COMET[n]))
    return ["score", "big.txt", "small.txt", "-r", "ref.txt"]


@pytest.mark.parametrize(
    ("text", "score"),
    [("{}", "{}-comet"), ("{}", "{}_COMET"), ("pred_{}", "pred_{}_comet"), ("hyp_{}", "comet_{}")],
)
def test_a_wide_table_has_a_column_of_scores_for_each_system(text, score):
    result = nlpeval.score(candidates=wide(text, score), metrics=["comet", "bleu"])
    assert means(result) == pytest.approx({text.format("big"): 0.85, text.format("small"): 0.35})
    assert list(result.evaluation.extras) == ["domain"]


def test_a_column_goes_to_the_longest_name_that_fits():
    table = wide().rename(columns=lambda name: name.replace("small", "big-2"))
    result = nlpeval.score(candidates=table, metrics="comet")
    assert means(result) == pytest.approx({"big": 0.85, "big-2": 0.35})


def test_a_long_table_and_a_table_for_each_system():
    assert means(nlpeval.score(candidates=long(), metrics="comet")) == MEANS
    assert means(nlpeval.score(candidates=long().iloc[:, ::-1], metrics="comet")) == MEANS
    tables = {name: rows[["id", "mt", "comet"]] for name, rows in long().groupby("system")}
    references = pd.DataFrame({"id": range(4), "ref": REFERENCES})
    result = nlpeval.score(candidates=tables, references=references, metrics="comet")
    assert [each.each().tolist() for each in result.evaluation.measures()] == [*COMET.values()]


@pytest.mark.parametrize("table", [wide(), long()])
def test_columns_are_offered_and_are_no_features(table):
    result = nlpeval.score(candidates=table)
    [offer] = (notice for notice in result.notices if notice.code == "outside-scores")
    assert offer.remedy.value == ("bleu", "chrf", "comet")
    assert not any("comet" in name for name in result.evaluation.features)


def test_a_column_is_a_feature_until_it_is_a_metric():
    table = pd.DataFrame({"mt": TEXTS["big"], "ref": REFERENCES, "mine": COMET["big"]})
    plain = nlpeval.score(candidates=table)
    assert "mine" in plain.evaluation.features
    assert "outside-scores" not in [notice.code for notice in plain.notices]
    assert "mine" not in nlpeval.score(candidates=table, metrics="mine").evaluation.features


@pytest.mark.parametrize(
    "words",
    [
        ["comet=one.txt", "comet=two.txt"],
        ["comet=small.comet", "comet=big.comet"],
        ["small.comet", "big.comet"],
        ["small=comet=two.txt", "comet=one.txt"],
        ["all.json"],
        ["comet=printed.log"],
        ["comet=wide.csv"],
        ["comet=long.tsv"],
        ["comet=all.seg.score"],
    ],
)
def test_files_find_their_systems_and_stay_with_them(cli, files, words):
    flags = [part for word in words for part in ("--scores", word)]
    printed = cli.json(*files, *flags, "--save", "kept.nlpeval")
    assert list(printed["systems"][0]["scores"]) == ["bleu", "chrf", "comet"]
    assert means(printed) == MEANS
    opened = nlpeval.load("kept.nlpeval")
    assert [each.each().tolist() for each in opened.evaluation.measures("comet")] == [
        *COMET.values()
    ]
    command = command_line.spell(*opened.origin, View(baseline="small"))
    assert means(cli.json(*shlex.split(command)[1:])) == MEANS


def test_files_for_the_systems_of_one_table(cli, files, write):
    write("table.csv", wide("pred_{}").iloc[:, :4].rename(columns=str).to_csv())
    printed = cli.json(
        *("score", "table.csv", "--scores", "pred_small=comet=two.txt"),
        *("--scores", "comet=one.txt", "--rename", "pred_big=big", "--rename", "pred_small=small"),
    )
    assert means(printed) == MEANS


def test_python_takes_numbers_by_system():
    scores = {"comet": {"small": np.array(COMET["small"]), "big": COMET["big"]}}
    assert means(nlpeval.score(candidates=TEXTS, references=REFERENCES, scores=scores)) == MEANS


@pytest.mark.parametrize("seed", range(5))
def test_scores_follow_their_rows_in_any_order(seed):
    chance = random.Random(seed)
    ids = [f"s{number}" for number in range(12)]
    value = {name: chance.random() for name in ids}
    own, other = chance.sample(ids, 12), chance.sample(ids, 12)
    for scores in (
        [value[name] for name in own],
        {name: value[name] for name in other},
        [{"mt": f"text {name}", "score": value[name]} for name in other],
    ):
        result = nlpeval.score(
            candidates=pd.DataFrame({"id": own, "mt": [f"text {name}" for name in own]}),
            references=pd.DataFrame({"id": ids, "ref": [f"text {name} ." for name in ids]}),
            metrics="q",
            scores={"q": scores},
        )
        assert result.evaluation.measures()[0].each().tolist() == list(value.values())


def test_lower_can_be_better():
    result = nlpeval.score(candidates=wide(), metrics="comet:lower=true")
    assert means(result, "comet:lower=true") == MEANS
    assert result.focus.gains(result.evaluation.system("small")).min() == pytest.approx(0.3)


@pytest.mark.parametrize(
    "marks", [[1, 0, 1, 1], [True, False, True, True], ["yes", "No", "yes", "yes"]]
)
def test_right_or_wrong_is_a_percentage_with_wilsons_interval(marks):
    from statsmodels.stats.proportion import proportion_confint

    score = nlpeval.score(candidates=TEXTS["big"], scores={"ok": marks}).score("ok")
    low, high = proportion_confint(3, 4, method="wilson")
    assert (score.value, score.low, score.high) == pytest.approx(
        (75, 100 * low, 100 * high), abs=0.01
    )


def test_runs_are_grouped(cli, files):
    runs = ["m-seed1=big.txt", "m-seed2=small.txt", "-r", "ref.txt", "--group-runs"]
    for flags in (
        ["--scores", "comet=one.txt", "--scores", "comet=two.txt"],
        ["--scores", "all.json"],
    ):
        assert means(cli.json("score", *runs, *flags)) == pytest.approx({"m": 0.6})
    table = wide().rename(columns=lambda c: c.replace("big", "m-s1").replace("small", "m-s2"))
    result = nlpeval.score(candidates=table, metrics="comet", group_runs=True)
    assert means(result) == pytest.approx({"m": 0.6})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0.1\n0.2\n0.3\n", "bad.txt has 3 rows but small has 4"),
        ("0.1\n\n0.3\n0.4\n", "line 2: .* has no score"),
        ("0.1\n0.2\noops\n0.4\n", "line 3: “oops” .* is not a number"),
        ("0.1\n0.2\n0.3\nnan\n", "line 4: .* has no score"),
        (json.dumps({"x": [{"mt": "other", "COMET": 1}] * 4}), "other texts than those of small"),
    ],
)
def test_bad_scores_are_refused(files, write, content, message):
    scores = {"comet": {"big": COMET["big"], "small": write("bad.txt", content)}}
    with pytest.raises(InputError, match=message):
        nlpeval.score(candidates=TEXTS, references=REFERENCES, scores=scores)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--scores", "comet=one.txt"], "big has no scores"),
        (["--scores", "big=comet=one.txt"], "small has no scores"),
        (["--scores", "bleu=all.json"], "cannot be named “bleu”"),
        (["--scores", "comet=gone.txt"], ": gone.txt:"),
        (["--scores", "all.json", "-m", "comet:order=2"], "one setting: lower=true"),
        (["-m", "comet"], "There is no metric “comet”"),
    ],
)
def test_what_is_missing_is_named(cli, files, flags, message):
    done = cli(*files, *flags)
    assert (done.status, done.out) == (2, "")
    assert message in ": " + " ".join(done.err.split())


def test_scores_of_outputs_that_have_since_changed_are_a_question():
    given = {
        "candidates": ["a new text", *TEXTS["big"][1:]],
        "scores": {"comet": as_comet_writes("big")},
    }
    with pytest.raises(InputError):
        nlpeval.score(**given)
    result = nlpeval.score(**given, accept="stale-scores")
    assert [n.code for n in result.notices if n.severity == "warning"] == ["stale-scores"]


def test_a_metric_may_be_a_function_whose_scores_are_saved(tmp_path):
    def extra(output, gold):
        return len(output) - len(gold)

    def whole(candidates, references):
        return np.array([text in own for text, own in zip(candidates, references, strict=True)])

    metrics = [extra, "chrf", whole, {"size:lower=true": lambda candidate: len(candidate)}]
    result = nlpeval.score(candidates=TEXTS, references=REFERENCES, metrics=metrics)
    result.save(tmp_path / "kept.nlpeval")
    sizes = {name: fmean(map(len, texts)) for name, texts in TEXTS.items()}
    gaps = {name: size - fmean(map(len, REFERENCES)) for name, size in sizes.items()}
    for each in (result, nlpeval.load(tmp_path / "kept.nlpeval")):
        assert each.evaluation.metrics == ["extra", "chrf", "whole", "size:lower=true"]
        assert means(each, "extra") == pytest.approx(gaps)
        assert means(each, "whole") == {"big": 25, "small": 0}
        assert means(each, "size:lower=true") == pytest.approx(sizes)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda candidate: None, "for segment 1. Return a number"),
        (lambda candidates: [1], "gave 1 score for 4 segments"),
        (lambda candidate, source: 1, "nothing to pass to lambda as “source”"),
    ],
)
def test_a_function_that_gives_no_scores_is_refused(function, message):
    with pytest.raises(InputError, match=message):
        nlpeval.score(candidates=TEXTS, references=REFERENCES, metrics=function)


@pytest.mark.parametrize(
    "arguments",
    [
        {"candidates": TEXTS, "scores": {"comet": COMET}},
        {"candidates": TEXTS, "scores": {"comet": COMET}, "source": REFERENCES},
        {"candidates": wide().rename(columns={"reference": "source"}), "metrics": "comet"},
        {"candidates": long().drop(columns="ref"), "metrics": "comet"},
        {
            "candidates": dict(
                list(long()[["id", "mt", "comet"]].groupby(long()["system"].values))
            ),
            "metrics": "comet",
        },
    ],
)
def test_outside_scores_need_no_references(arguments):
    result = nlpeval.score(**arguments)
    assert means(result) == MEANS
    assert result.evaluation.metrics == ["comet"]
    assert [notice for notice in result.notices if notice.severity == "warning"] == []
    assert "words" not in [tab.name for tab in result.tabs()]
    assert "(no references)" not in result.report()


def test_every_tab_takes_an_outside_score_and_the_export_is_read_again(tmp_path):
    result = nlpeval.score(candidates=wide(), metrics=["comet", "bleu"])
    assert "comet and BLEU" in result.report()
    assert result.show(*(tab.name for tab in result.tabs())).to_dict()["systems"]
    for metrics in (["comet", "bleu"], ["comet"]):
        nlpeval.score(candidates=wide(), metrics=metrics).examples().to_csv(
            tmp_path / "e.csv", index=False
        )
        again = nlpeval.score(candidates=tmp_path / "e.csv", metrics="comet")
        assert means(again) == MEANS


def test_the_chat_task(cli, shared):
    path = shared / "generation/wmt24-chat/en-de-scores.csv"
    found = means(cli.json("score", path, "-m", "comet"))
    published = {"baseline": 0.898069, "unbabel+it": 0.928532, "HW-TSC": 0.934419}
    assert len(found) == 7
    assert {n: found[f"submission_{n}"] for n in published} == pytest.approx(published, abs=1e-6)


def test_the_remedy_for_missing_scores_names_the_metric():
    with pytest.raises(InputError) as refusal:
        nlpeval.score(
            candidates={"a": ["x"], "b": ["y"]}, references=["x"], scores={"comet": {"a": [0.5]}}
        )
    assert str(refusal.value).endswith("scores={'comet': {'b': ...}}")


@pytest.mark.parametrize(
    ("scores", "metric", "is_lower_better"),
    [
        ([2, 3], "metricx", True),
        ([-2, -3], "metricx", False),
        ([2, 3], "metricx:lower=false", False),
    ],
)
def test_a_score_named_like_an_error_is_better_when_lower(scores, metric, is_lower_better):
    result = nlpeval.score(
        candidates=["x", "y"], references=["x", "z"], scores={"metricx": scores}, metrics=[metric]
    )
    remedies = [each.remedy.value for each in result.notices if each.code == "score-direction"]
    assert remedies == ([("metricx:lower=false",)] if is_lower_better else [])
    [score] = result.to_dict()["systems"][0]["scores"].values()
    assert score.get("lower_is_better", False) == result.score().lower_is_better == is_lower_better


@pytest.mark.parametrize("path", ["comet/{}/scores.txt", "{}/en-de/scores.txt", "{}.comet"])
def test_a_folder_or_another_spelling_names_the_system(files, write, tmp_path, path):
    given = []
    for system, spelling in (("small", "Sm-all"), ("big", "BIG")):
        (tmp_path / path.format(spelling)).parent.mkdir(parents=True, exist_ok=True)
        given.append(write(path.format(spelling), lines(COMET[system])))
    result = nlpeval.score(candidates=["big.txt", "small.txt"], scores={"comet": given})
    assert means(result) == MEANS


@pytest.mark.parametrize(
    ("name", "index"), [("a.csv", None), ("a.csv", "Unnamed: 0"), ("a.parquet", None)]
)
@pytest.mark.parametrize("is_sorted", [True, False])
def test_a_sorted_frame_follows_its_index(files, name, index, is_sorted):
    table = pd.DataFrame({"comet": COMET["big"]}).rename_axis(index)
    table = table.sort_values("comet") if is_sorted else table
    (table.to_csv if name.endswith("csv") else table.to_parquet)(name)
    result = nlpeval.score(candidates="big.txt", scores={"comet": name})
    assert result.evaluation.measures("comet")[0].each().tolist() == COMET["big"]


@pytest.mark.parametrize(("factor", "is_doubted"), [(1, False), (100, True)])
def test_scores_on_two_scales_are_doubted(factor, is_doubted):
    scores = {"big": COMET["big"], "small": [factor * abs(each) for each in COMET["small"]]}
    result = nlpeval.score(candidates=TEXTS, scores={"comet": scores})
    assert ("mixed-scales" in [notice.code for notice in result.notices]) == is_doubted


def test_an_unnamed_index_may_stand_in_any_column(files, write):
    scores = write("a.csv", "comet,\n0.7,2\n0.85,3\n0.9,0\n0.95,1\n")
    result = nlpeval.score(candidates="big.txt", scores={"comet": scores})
    assert result.evaluation.measures("comet")[0].each().tolist() == COMET["big"]


@pytest.mark.parametrize("seed", range(3))
def test_a_functions_scores_follow_shuffled_rows_with_repeated_texts(seed, tmp_path):
    chance, ids = random.Random(seed), [f"s{number}" for number in range(1, 9)]
    references = pd.DataFrame({"id": ids, "ref": ["x" * number for number in range(1, 9)]})
    systems = {name: pd.DataFrame({"id": chance.sample(ids, 8), "mt": "same"}) for name in "ab"}

    def size(_, reference, /):
        return len(reference)

    result = nlpeval.score(candidates=systems, references=references, metrics=size)
    result.save(tmp_path / "kept.nlpeval")
    for each in (result, nlpeval.load(tmp_path / "kept.nlpeval")):
        assert [m.each().tolist() for m in each.evaluation.measures()] == [[*range(1, 9)]] * 2


@pytest.mark.parametrize("table", [wide(), long()])
def test_a_function_scores_each_system_of_one_table(table):
    metrics = {"size": lambda candidate: len(candidate)}
    result = nlpeval.score(candidates=table, metrics=metrics, rename={"big": "large"})
    sizes = {"large": fmean(map(len, TEXTS["big"])), "small": fmean(map(len, TEXTS["small"]))}
    assert means(result, "size") == pytest.approx(sizes)
