"""WMT's statistics, verdicts, ranks and documents in `correlate`."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix

import nlpeval
from benchmarks.judges import rated_documents
from nlpeval.core.view import View
from nlpeval.studies.correlation.departures import all_departures
from tests.messages import mentions, naming
from tests.studies.correlation.test_correlation import ratings


def values(result, statistic):
    return {key: score.value for key, score in result.ranking(statistic).scores.items()}


@pytest.mark.parametrize(
    ("folder", "soft", "calibrated", "all_ties"),
    [
        ("mqm-ted-zh-en", (0.661, 0.651), (0.4161, 0.4162), 0.4160),
        ("mqm-ted-en-de", (0.669, 0.669), (0.4803, 0.4803), 0.4803),
    ],
)
def test_the_figures_of_mt_metrics_eval(shared, folder, soft, calibrated, all_ties):
    result = nlpeval.correlate(shared / "generation" / folder / "human.tsv")
    for statistic, (bleu, chrf), tolerance in [
        ("soft_pairwise_accuracy", soft, 0.002),
        ("tie_calibrated_accuracy", calibrated, 0.00005),
    ]:
        expected = {"bleu": bleu, "chrf": chrf}
        assert values(result, statistic) == pytest.approx(expected, abs=tolerance)
    by_ties = result.under(View().choosing("Statistic", "tie_calibrated_accuracy"))
    assert by_ties.chart("tie_calibrated_accuracy").data[0].x[-1] == pytest.approx(all_ties, 2e-4)
    assert mentions(result.summary, "tied", "BLEU", "chrF")


@pytest.mark.parametrize("seed", range(3))
def test_tie_calibration_against_trying_every_threshold(seed):
    random = np.random.default_rng(seed)
    human = random.integers(3, size=(4, 15))
    table = ratings(human, judge=(human + random.normal(0, 0.5, human.shape)).round(1))
    table = [row for row in table if random.random() < 0.8]  # Some outputs were not rated.
    by_segment = [
        [(a["judge"] - b["judge"], np.sign(a["human"] - b["human"])) for a, b in pairs]
        for n in range(15)
        if (pairs := list(combinations([row for row in table if row["segment"] == n], 2)))
    ]

    def accuracy(limit):
        rights = ([np.sign(d) * (abs(d) > limit) == h for d, h in own] for own in by_segment)
        return np.mean(list(map(np.mean, rights)))

    record = nlpeval.correlate(table, metrics="judge").to_dict()
    best = max(accuracy(abs(d)) for pairs in [[(0, 0)], *by_segment] for d, _ in pairs)
    assert record["metrics"]["judge"]["tie_calibrated_accuracy"]["value"] == pytest.approx(best)
    assert record["all_ties"]["value"] == pytest.approx(accuracy(np.inf))


@pytest.mark.parametrize("seed", range(3))
def test_soft_pairwise_accuracy_against_every_permutation(seed):
    human, noise = np.random.default_rng(seed).normal(size=(2, 4, 14))
    signs = np.array(list(product((-1, 1), repeat=14)))

    def p_values(scores):
        return np.array(
            [np.mean(signs @ (a - b) >= sum(a - b)) for a, b in combinations(scores, 2)]
        )

    expected = 1 - abs(p_values(human) - p_values(human + noise)).mean()
    result = nlpeval.correlate(ratings(human, judge=human + noise), metrics="judge")
    assert values(result, "soft_pairwise_accuracy")["judge"] == pytest.approx(expected, abs=0.01)


def judged(size=200):
    random = np.random.default_rng(0)
    human = random.random(size) < 0.7
    judges = {name: human ^ (random.random(size) < 0.1) for name in ("careful", "twin")}
    table = {"system": ["a", "b"] * (size // 2), "output": [f"answer {n}" for n in range(size)]}
    return pd.DataFrame({**table, "human": human, **judges, "coin": random.random(size) < 0.5})


@pytest.mark.parametrize("words", [(True, False), (1, 0), ("Yes", "No"), ("correct", "incorrect")])
def test_verdicts_against_scikit_learn(words):
    table = judged()
    columns = {name: np.where(table[name], *words) for name in ("human", "careful", "twin", "coin")}
    result = nlpeval.correlate(table.assign(**columns))
    for statistic, oracle in ("kappa", cohen_kappa_score), ("accuracy", accuracy_score):
        expected = {name: oracle(table["human"], table[name]) for name in list(columns)[1:]}
        assert values(result, statistic) == pytest.approx(expected)
    assert result.ranking().ranks == {"careful": 1, "twin": 1, "coin": 2}
    assert mentions(result.summary, "tied", "careful", "twin", "kappa")
    assert "kendall" not in set(result.table()["statistic"])


def test_a_cell_of_the_confusion_matrix_selects_the_rows_that_it_counts():
    table = judged()
    result = nlpeval.correlate(table).under(View(metric="coin"))
    [section] = result.sections("confusion")
    expected = confusion_matrix(table["human"], table["coin"], labels=[True, False]).ravel()
    assert list(section.table["examples"]) == list(expected)
    assert [len(result.meeting(link.selection)) for link in section.links] == list(expected)


def test_a_row_that_a_judge_left_blank_is_left_out():
    table = judged().astype({"careful": object})
    table.loc[0, "careful"] = None
    expected = cohen_kappa_score(table["human"][1:], table["careful"][1:].astype(bool))
    result = nlpeval.correlate(table)
    assert values(result, "kappa")["careful"] == pytest.approx(expected)
    assert "skipped-rows" in [notice.code for notice in result.notices]


def test_scores_become_verdicts_that_accept_as_many_outputs_as_people_do():
    table = judged()
    table["loss"] = np.random.default_rng(1).normal(size=len(table)) - table["human"]
    accepted = table["loss"].rank() <= table["human"].sum()
    result = nlpeval.correlate(table, metrics="loss:lower=true")
    expected = cohen_kappa_score(table["human"], accepted)
    assert values(result, "kappa")["loss"] == pytest.approx(expected)


def test_a_judge_that_always_agrees_still_has_an_interval():
    table = judged(30).assign(careful=lambda table: table["human"])
    for statistic in ("kappa", "accuracy"):
        assert nlpeval.correlate(table).ranking(statistic).scores["careful"].low < 0.95


def test_a_metric_without_references_is_refused():
    with pytest.raises(nlpeval.InputError, match=naming("references")):
        nlpeval.correlate(judged(), metrics="exact")


def test_short_answers_get_the_metrics_for_answers():
    outputs = [("Oslo", 1), ("It is Oslo.", 1), ("Rome", 0), ("The Norwegian capital", 1)]
    table = [
        {"question": f"Where {n}?", "gold_answer": "Oslo", "output": output, "human": verdict}
        for n, (output, verdict) in enumerate(outputs)
    ]
    result = nlpeval.correlate(table)
    assert values(result, "accuracy") == {"exact": 0.5, "f1": 0.75, "contains": 0.75}
    assert result.listing.cards([1])[0].lines[0].text == "Where 1?"
    assert result.listing.outputs(1)[0].explain()


def test_evouna(shared):
    result = nlpeval.correlate(shared / "answers/evouna/NQ.json.gz", metrics=["exact", "contains"])
    assert len(result.rows) == 5 * 3019
    assert result.ranking().ranks == {"contains": 1, "exact": 2}
    assert values(result, "pairwise_accuracy") == {"contains": 0.6, "exact": 0.1}
    assert mentions(result.summary, "Contains", "Exact match", "backwards")
    for system, exact, contains in [
        ("fid", 0.7249, 0.7752),
        ("gpt35", 0.0294, 0.6781),
        ("chatgpt", 0.0111, 0.5692),
        ("gpt4", 0, 0.5750),
        ("newbing", 0, 0.4013),
    ]:
        expected = pytest.approx({"exact": exact, "contains": contains}, abs=0.00005)
        assert values(result.where(f"system = {system}"), "kappa") == expected


def test_departures_by_system_and_by_length():
    table = judged()
    is_long = np.arange(len(table)) % 4 < 2
    table["output"] += np.where(is_long, " and more words", "")
    table["wordy"] = table["human"] | is_long
    result = nlpeval.correlate(table).under(View(metric="wordy"))
    gaps = 100 * (table["wordy"].astype(int) - table["human"])
    for feature, groups in ("system", table["system"]), ("output length", is_long):
        [section] = result.under(result.view.choosing("Slice by", feature)).sections("slices")
        assert list(section.table["value"]) == pytest.approx(list(gaps.groupby(groups).mean()))
        assert [len(result.meeting(link.selection)) for link in section.links] == [100, 100]


def test_copying_the_segments_of_a_document_does_not_narrow_the_interval():
    table = rated_documents(np.random.default_rng(0), 30)
    copies = pd.concat(table.assign(seg_id=table["seg_id"] + 1000 * n) for n in range(4))

    def width(rows, **options):
        result = nlpeval.correlate(rows, metrics="first", **options)
        score = result.ranking("pearson").scores["first"]
        return score.high - score.low

    assert width(copies) == pytest.approx(width(table), rel=0.15)
    assert width(copies, cluster="none") < width(copies) / 2
    assert width(copies.rename(columns={"doc_id": "batch_id"}), cluster="batch_id") == width(copies)
    with pytest.raises(nlpeval.InputError, match=naming("rater_id", "doc_id")):
        width(table.assign(rater_id=table["system"]), cluster="rater_id")


def test_segments_may_be_numbered_within_documents():
    table = rated_documents(np.random.default_rng(0), 12)
    restarting = table.assign(seg_id=table.groupby("doc_id")["seg_id"].rank("dense").astype(int))
    first, second = (nlpeval.correlate(rows, metrics="first") for rows in (table, restarting))
    assert list(second.table()["value"]) == pytest.approx(list(first.table()["value"]))
    assert second.rows.documents


def test_intervals_with_documents_cover_the_truth():
    random = np.random.default_rng(0)
    population = rated_documents(random, 3000).drop(columns="second")
    truth, covered = stats.pearsonr(population["first"], population["human"]).statistic, 0
    for _ in range(30):
        result = nlpeval.correlate(rated_documents(random, 15), metrics="first")
        score = result.ranking("pearson").scores["first"]
        covered += score.low <= truth <= score.high
    assert covered >= 26


def test_judges_that_differ_on_four_rows_are_tied():
    table = judged(60).drop(columns="coin").assign(careful=lambda table: table["human"])
    table["twin"] = table["human"] ^ (np.arange(60) < 4)
    for statistic in ("kappa", "accuracy"):
        lead = nlpeval.correlate(table).ranking(statistic).lead("careful", "twin")
        assert lead.p == pytest.approx(stats.binomtest(0, 4).pvalue, abs=0.03)
        assert lead.low <= 0 <= lead.high


def test_systems_are_ranked_by_the_verdicts_that_a_threshold_gives():
    """The better system is right more often, but its right answers get lower scores."""
    is_better, place = np.repeat([True, False], 50), np.tile(np.arange(50), 2)
    human = place < np.where(is_better, 40, 25)
    table = {"system": is_better, "seg_id": place, "output": "a", "reference": "a", "human": human}
    table["overlap"] = human * np.where(is_better, 0.2, 0.9)
    result = nlpeval.correlate(pd.DataFrame(table), metrics="overlap")
    assert values(result, "pairwise_accuracy") == {"overlap": 1}
    [section] = result.sections("systems")
    assert section.table.iloc[:, 1:].to_numpy().tolist() == [[50, 50], [80, 80]]


def test_a_judge_that_tosses_a_coin_is_not_advised():
    table = judged().drop(columns=["careful", "twin"])
    if cohen_kappa_score(table["human"], table["coin"]) < 0:
        table["coin"] = ~table["coin"]
    assert mentions(nlpeval.correlate(table).summary, "chance")


def test_a_card_shows_a_judges_verdict_as_a_word():
    table = judged().assign(careful=True, twin=False)
    assert mentions(nlpeval.correlate(table).listing.cards([0])[0].lines[-1].text, "right", "wrong")


def test_only_a_slice_that_differs_from_the_rest_is_named():
    table = judged(600).assign(topic=np.repeat(["law", "art", "maths"], 200))
    table["harsh"] = table["human"] & (np.random.default_rng(1).random(600) < 0.7)
    table["biased"] = table["coin"] & (table["topic"] != "maths")
    result = nlpeval.correlate(table)
    for judge, is_named in ("harsh", False), ("biased", True):
        view = View(metric=judge).choosing("Slice by", "topic")
        answer = result.under(view).sections("slices")[0].answer
        named = [topic for topic in ("law", "art", "maths") if mentions(answer, topic)]
        assert named == ["maths"] * is_named
    assert any(mentions(each.answer, "biased", "maths") for each in all_departures(result))


def scores_in_json(result):
    by_metric = result.to_dict()["metrics"]["first"]
    return [each for each in by_metric.values() if isinstance(each, dict) and each["value"]]


def test_intervals_are_labelled_if_there_are_too_few_documents_to_resample():
    table = rated_documents(np.random.default_rng(0), 4)
    result = nlpeval.correlate(table, metrics="first")
    notes = [each["interval_note"] for each in scores_in_json(result) if each["low"] is not None]
    assert notes
    assert all(mentions(text, "4", "documents") for text in [*notes, result.summary])
    assert "documents" not in nlpeval.correlate(table, metrics="first", cluster="none").summary


@pytest.mark.parametrize("segments", [2, 20])
def test_a_missing_interval_has_a_reason(segments):
    human = np.random.default_rng(0).normal(size=(3, segments))
    result = nlpeval.correlate(ratings(human, first=human), metrics="first")
    kendall, *_ = scores = scores_in_json(result)
    assert kendall["low"] is None
    assert kendall["interval_note"] in result.summary
    assert all(s["interval_note"] if s["low"] is None else s["low"] < s["high"] for s in scores)


def test_the_table_for_a_paper(cli, tmp_path):
    judged().to_csv(source := tmp_path / "judged.csv", index=False)
    for name in ("table.tex", "table.csv"):
        record = cli.json("correlate", source, "--table", tmp_path / name)
    kappa = record["metrics"]["coin"]["kappa"]["value"]
    written = pd.read_csv(tmp_path / "table.csv").set_index(["metric", "statistic"])
    assert written.loc["coin", "kappa"]["value"] == pytest.approx(kappa)
    assert f"{abs(kappa):.3f} (2)" in (tmp_path / "table.tex").read_text("utf-8")


def test_the_correlation_of_bleu_and_ter_has_the_sign_of_the_scatter_plot():
    words = ["the", "ferry", "leaves", "our", "harbour", "at", "noon"]
    table = [
        {"reference": " ".join(words), "candidate": " ".join(words[:n]), "human": n}
        for n in range(1, 8)
    ]
    result = nlpeval.correlate(table, metrics=["bleu", "ter"])
    expected = stats.spearmanr(result.examples()["bleu"], result.examples()["ter"]).statistic
    assert expected < 0
    assert f"{expected:.2f}" in result.sections("metrics")[0].answer
