import json
import random
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from scipy.stats import spearmanr
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef

import nlpeval
from nlpeval.analysis.averages import mean_of_sets
from nlpeval.analysis.uncertainty.differences import SEED
from nlpeval.core.measure import mean_of
from nlpeval.core.notices import InputError
from nlpeval.core.options import ACCEPT, GROUP_RUNS
from nlpeval.inputs.questions import question
from nlpeval.metrics.correlation import spearman
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import METRICS, Metric
from nlpeval.tasks.arguments import run_with
from nlpeval.tasks.classification.task import CLASSIFY
from nlpeval.tasks.common.sets import BY, default_sets, sets_of
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.utils.cache import Cache

TOKENIZERS = {"en-de": "13a", "en-zh": "zh"}


def codes(result):
    return [notice.code for notice in result.notices]


@pytest.fixture(scope="module")
def stacked():
    """Two scripts, in sets of unequal size whose rows alternate."""
    chance, rows = random.Random(0), []
    for number in range(60):
        pair = "en-de" if number % 3 else "en-zh"
        words = ["der", "die", "Hund", "Katze", "sieht", "läuft", "heute", "gern"]
        words, space = (words, " ") if pair == "en-de" else (list("我你他看书走路今天"), "")
        reference = chance.choices(words, k=12)
        row = {"pair": pair, "doc": f"d{number // 6}", "reference": space.join(reference)}
        for name, noise in (("m-seed1", 0.1), ("m-seed2", 0.3), ("other", 0.5)):
            output = (chance.choice(words) if chance.random() < noise else w for w in reference)
            row[name] = space.join(output)
        rows.append(row)
    return pd.DataFrame(rows)


def translations(table, **options):
    return nlpeval.score(
        candidates={name: list(table[name]) for name in ("m-seed1", "m-seed2", "other")},
        references=list(table.reference),
        metadata=table[["pair", "doc"]],
        metrics="bleu",
        **options,
    )


def bleu(table, system, pair):
    rows = table[table.pair == pair]
    texts = list(rows[system]), [list(rows.reference)]
    return sacrebleu.corpus_bleu(*texts, tokenize=TOKENIZERS[pair]).score


def test_each_set_has_its_own_tokenizer_and_the_score_is_their_mean(stacked):
    result = translations(stacked, by="pair")
    record = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert {each["name"]: each["examples"] for each in record["sets"]} == {"en-de": 40, "en-zh": 20}
    for each in record["sets"]:
        score = each["systems"][2]["scores"]["bleu"]
        assert score["value"] == pytest.approx(bleu(stacked, "other", each["name"]))
        assert score["signature"].count("tok:") == 1
        assert f"tok:{TOKENIZERS[each['name']]}" in score["signature"]
    mean = result.score("bleu", "other")
    assert mean.value == pytest.approx(np.mean([bleu(stacked, "other", p) for p in TOKENIZERS]))
    assert mean.low < mean.value < mean.high
    assert mean.p < 0.05
    assert "mixed-scripts" not in codes(result)


def test_stacked_scripts_are_offered_their_column(stacked):
    [offer] = [notice for notice in translations(stacked).notices if notice.code == "sets"]
    assert offer.remedy == nlpeval.core.notices.SetOption("by", "pair")
    assert "sets" not in codes(translations(stacked, by="none"))


def test_runs_and_documents_hold_within_sets(stacked):
    result = translations(stacked, by="pair", group_runs=True)
    runs = [bleu(stacked, run, "en-zh") for run in ("m-seed1", "m-seed2")]
    score = result.where("pair = en-zh").score()
    assert (score.value, score.sd) == pytest.approx((np.mean(runs), np.std(runs, ddof=1)))
    assert result.evaluation.documents.unit == "document"


@pytest.mark.parametrize("where", [(), ("pair = en-zh",)])
def test_every_tab_has_a_section(stacked, where):
    result = translations(stacked, by="pair").where(*where)
    for tab in result.tabs():
        assert result.sections(tab.name)[0].title, tab.name


def test_a_cell_selects_its_set_and_system(stacked):
    [section] = translations(stacked, by="pair").sections("sets")
    targets = section.chart().data[1]
    link = section.links[5]
    assert (str(link.selection[0]), link.system) == ("pair = en-de", "other")
    assert targets.text[5].rstrip("*") == f"{bleu(stacked, 'other', 'en-de'):.2f}"


@pytest.fixture(scope="module")
def labelled():
    chance = np.random.default_rng(0)
    gold = chance.choice(["cat", "dog"], 200)
    return pd.DataFrame(
        {
            "label": gold,
            "prediction": np.where(chance.random(200) < 0.3, "cat", gold),
            "part": chance.choice(["a", "b; c", "7"], 200, p=[0.6, 0.3, 0.1]),
        }
    )


def classes(table, **options):
    gold = table.drop(columns="prediction")
    return nlpeval.classify(gold=gold, predictions=list(table.prediction), **options)


@pytest.mark.parametrize(
    ("metric", "oracle"), [("accuracy", accuracy_score), ("mcc", matthews_corrcoef)]
)
def test_a_set_is_scored_as_if_it_were_alone(labelled, metric, oracle):
    result, expected = classes(labelled, by="part"), []
    for name, rows in labelled.groupby("part"):
        expected.append(100 * oracle(rows.label, rows.prediction))
        inside, alone = result.where(f"part = {name}").score(metric), classes(rows).score(metric)
        assert inside.value == pytest.approx(expected[-1])
        assert (inside.low, inside.high) == pytest.approx((alone.low, alone.high))
    assert result.score(metric).value == pytest.approx(np.mean(expected))
    two = result.where("part != 7").score(metric).value
    assert two == pytest.approx(np.mean(expected[1:]))
    for tab in result.tabs():
        assert result.sections(tab.name)[0].title, tab.name


def test_a_set_without_a_score_is_left_out_with_a_warning(labelled):
    table = labelled.assign(label=labelled.label.where(labelled.part != "7", "cat"))
    result, others = classes(table, by="part"), table[table.part != "7"].groupby("part")
    expected = np.mean([matthews_corrcoef(rows.label, rows.prediction) for _, rows in others])
    assert result.score("mcc").value == pytest.approx(100 * expected)
    assert "incomplete-sets" in codes(result)


def test_an_unknown_column_is_refused_with_the_choices(labelled):
    with pytest.raises(InputError, match="Choose among part"):
        classes(labelled, by="subject")


def test_a_mean_is_a_sum_only_if_its_parts_are():
    gold, predicted = np.random.default_rng(1).random((2, 40))
    sets = sets_of("half", ["even", "odd"] * 20)
    halves = {"even": slice(0, None, 2), "odd": slice(1, None, 2)}
    ranks = {name: spearman(gold[rows], predicted[rows]) for name, rows in halves.items()}
    means = {name: mean_of("Mean", gold[rows]) for name, rows in halves.items()}
    expected = np.mean([spearmanr(gold[rows], predicted[rows])[0] for rows in halves.values()])
    assert mean_of_sets(ranks, sets).value() == pytest.approx(100 * expected)
    assert mean_of_sets(means, sets).is_sum


def weighted_by_size(sets):
    return replace(sets, weights=np.bincount(sets.of_row).tolist())


def with_default_sets(labelled, declare):
    """Return `classify` with the column "part" as its default sets, as `declare` weights them."""

    def evaluate(request, cache):
        evaluation = CLASSIFY.evaluate(request, cache)
        return replace(evaluation, sets=declare(default_sets("part", evaluation.extras)))

    gold = labelled.drop(columns="prediction")
    task = replace(CLASSIFY, evaluate=evaluate)
    return partial(run_with, task, gold=gold, predictions=list(labelled.prediction))


def test_default_sets_can_be_weighted_by_size(labelled):
    run = with_default_sets(labelled, weighted_by_size)
    parts = [rows for _, rows in labelled.groupby("part")]
    each = [100 * matthews_corrcoef(rows.label, rows.prediction) for rows in parts]
    expected = np.average(each, weights=list(map(len, parts)))
    assert run().score("mcc").value == pytest.approx(expected)
    assert run(by="part").score("mcc").value == pytest.approx(expected)
    pooled = 100 * matthews_corrcoef(labelled.label, labelled.prediction)
    assert run(by="none").score("mcc").value == pytest.approx(pooled)
    assert "sets" not in run(by="none").to_dict()


def test_default_sets_can_have_given_weights(labelled):
    weights = {"7": 3, "a": 1, "b; c": 0}
    result = with_default_sets(
        labelled, lambda sets: replace(sets, weights=[weights[name] for name in sets.names])
    )()
    right = 100 * (labelled.label == labelled.prediction).groupby(labelled.part).mean()
    assert result.score("accuracy").value == pytest.approx((3 * right["7"] + right["a"]) / 4)
    assert result.where("part = b; c").score("accuracy").value == pytest.approx(right["b; c"])


def test_a_weighted_mean_is_undefined_if_a_set_is(labelled):
    table = labelled.assign(label=labelled.label.where(labelled.part != "7", "cat"))
    assert with_default_sets(table, weighted_by_size)().score("mcc").value is None


def test_wmt24_stacked_keeps_each_pairs_bleu(shared):
    def lines(name):
        files = (shared / "generation/wmt24" / name.format(pair) for pair in ("en-de", "en-ja"))
        return [line for file in files for line in file.read_text().split("\n")[:-1]]

    result = nlpeval.score(
        candidates=lines("system-outputs/{}/GPT-4.txt"),
        references=lines("references/{}.refA.txt"),
        metadata=pd.DataFrame({"pair": ["en-de"] * 998 + ["en-ja"] * 998}),
        metrics="bleu",
        by="pair",
    )
    values = [each["systems"][0]["scores"]["bleu"]["value"] for each in result.to_dict()["sets"]]
    assert values == pytest.approx([33.1461, 40.7628], abs=5e-5)


def test_mecab_is_used_only_on_the_sets_of_its_language():
    pytest.importorskip("MeCab")
    references = ["Der Hund sieht heute die Katze im Garten.", "今日は犬が庭で猫を見ています。"]
    outputs = ["Der Hund sieht heute eine Katze im Garten.", "今日は犬が庭で鳥を見ています。"]
    result = nlpeval.score(
        candidates=outputs * 2,
        references=references * 2,
        metadata={"pair": ["de", "ja"] * 2},
        by="pair",
        tokenize="ja-mecab",
    )
    for place, (name, tokenizer) in enumerate({"de": "13a", "ja": "ja-mecab"}.items()):
        expected = sacrebleu.corpus_bleu(
            [outputs[place]], [[references[place]]], tokenize=tokenizer
        )
        score = result.where(f"pair = {name}").score("bleu")
        assert score.value == pytest.approx(expected.score)
        assert f"tok:{tokenizer}" in score.signature


@pytest.fixture
def seen(monkeypatch):
    """Register the metric "counting", and return how often it has scored each output."""
    counts = Counter()

    def measure(corpus):
        counts.update(text for texts in corpus.candidates for text in texts)
        return [mean_of("Short", [len(t) < 12 for t in texts]) for texts in corpus.candidates]

    monkeypatch.setitem(METRICS, "counting", Metric("counting", "Counting", measure, "", ""))
    return counts


RUNS = {name: [f"{name} {row}" for row in range(30)] for name in ("m-seed1", "m-seed2", "other")}
ONCE_EACH = Counter(text for texts in RUNS.values() for text in texts)


@pytest.fixture
def counting_request(seen):
    result = nlpeval.score(
        candidates=RUNS,
        references=[f"row {row}" for row in range(30)],
        metadata={"part": ["a", "b", "c"] * 10},
        metrics="counting",
    )
    seen.clear()
    return result.origin[1]


@pytest.mark.parametrize("by", [None, "part"])
@pytest.mark.parametrize("group_runs", [False, True])
def test_nothing_is_scored_twice(seen, counting_request, by, group_runs):
    request = counting_request.with_option(BY, by).with_option(GROUP_RUNS, group_runs)
    record = GENERATION.run(request, Cache()).to_dict()
    assert len(record.get("sets", ())) == (3 if by else 0)
    assert len(record["systems"]) == (2 if group_runs else 3)
    assert seen == ONCE_EACH


@pytest.mark.parametrize("by", [None, "part"])
def test_other_settings_reuse_the_cached_scores(seen, counting_request, by):
    request, cache = counting_request.with_option(BY, by), Cache()
    GENERATION.run(request, cache)
    for option, value in ((TEXT_METRICS, ("bleu", "counting")), (GROUP_RUNS, True), (SEED, 1)):
        request = request.with_option(option, value)
        GENERATION.run(request, cache)
    assert seen == ONCE_EACH


def test_the_bleu_gap_of_a_set_reuses_its_scores(stacked, caplog):
    with caplog.at_level("DEBUG", "nlpeval"):
        inside = translations(stacked, by="pair").where("pair = en-zh")
        [ours] = inside.sections("bleu-gap")
        selected = [inside.meeting(link.selection) for link in ours.links]
    assert caplog.messages.count("Scoring BLEU") == len(TOKENIZERS)
    rows = np.flatnonzero(stacked.pair == "en-zh")
    alone = translations(stacked.iloc[rows].reset_index(drop=True))
    [expected] = alone.sections("bleu-gap")
    pd.testing.assert_frame_equal(ours.table, expected.table)
    for found, link in zip(selected, expected.links, strict=True):
        assert list(np.intersect1d(found, rows)) == list(rows[alone.meeting(link.selection)])


def test_a_headline_names_the_few_sets_that_it_leaves_out():
    domains = ["canary"] + list("abcdef") * 10
    table = pd.DataFrame({"id": range(61), "domain": domains, "correct": [1, 0] * 30 + [1]})
    assert (
        "60 examples from all test sets except canary"
        in nlpeval.compare(table, by="domain").summary
    )


def test_a_question_is_asked_before_anything_is_scored(seen, counting_request):
    def evaluate(request, cache):
        doubt = question("other", "doubt", "it may be the wrong file.")
        return replace(GENERATION.evaluate(request, cache), notices=[doubt])

    task = replace(GENERATION, evaluate=evaluate)
    with pytest.raises(InputError, match="wrong file"):
        task.run(counting_request, Cache())
    assert not seen
    task.run(counting_request.with_option(ACCEPT, ("doubt",)), Cache())
    assert seen == ONCE_EACH


@pytest.mark.parametrize(("other", "has_f1"), [("0", True), ("2", False)])
def test_the_whole_data_decides_whether_there_is_a_positive_class(other, has_f1):
    gold, guesses = list("0110" + "1111" + "1" + other * 3), list("0100" + "1111" + "1111")
    table = pd.DataFrame({"label": gold, "prediction": guesses, "part": list("aaaabbbbcccc")})
    result = classes(table, by="part")
    assert ("f1" in result.evaluation.metrics) == has_f1
    if has_f1:
        each = [f1_score(r.label, r.prediction, pos_label="1") for _, r in table.groupby("part")]
        assert result.score("f1").value == pytest.approx(100 * np.mean(each))


@pytest.mark.parametrize("step", [1, 0.37])
def test_a_set_has_the_ranges_that_it_would_have_alone(labelled, step):
    sizes = np.random.default_rng(0).integers(40, size=200) * np.where(labelled.part == "a", 1, 9)
    table = labelled.assign(size=sizes * step)
    result, alone = classes(table, by="part"), classes(table[table.part == "a"]).slices("size")
    inside = result.where("part = a").slices("size")
    assert inside[["slice", "examples"]].equals(alone[["slice", "examples"]])
    for name, count in zip(inside["slice"], inside["examples"], strict=True):
        assert len(result.where("part = a", f"size = {name}").examples()) == count


@pytest.mark.parametrize("names", [list("abcdef"), list("012345")])
def test_a_set_has_the_classes_that_it_would_have_alone(names):
    chance = np.random.default_rng(0)
    classes_of = {"low": names[:2], "gap": [names[1], names[3], names[4]], "all": names}
    gold = np.concatenate([chance.choice(each, 40) for each in classes_of.values()])
    guesses = np.where(chance.random(120) < 0.3, chance.choice(names, 120), gold)
    table = pd.DataFrame(
        {"label": gold, "prediction": guesses, "part": np.repeat([*classes_of], 40)}
    )
    result = classes(table, by="part")
    for name, rows in table.groupby("part"):
        inside, alone = result.where(f"part = {name}"), classes(rows.reset_index(drop=True))
        for metric in ("accuracy", "macro_f1", "mcc"):
            ours, theirs = inside.score(metric), alone.score(metric)
            assert (ours.value, ours.low) == pytest.approx((theirs.value, theirs.low))
            assert ours.details == pytest.approx(theirs.details)
    low = table[table.part == "low"]
    expected = f1_score(low.label, low.prediction, labels=names[:2], average="macro")
    assert result.where("part = low").score("macro_f1").value == pytest.approx(100 * expected)


def first_score(result):
    return next(iter(result.to_dict()["systems"][0]["scores"].values()))


def test_a_tiny_set_is_shown_and_left_out_of_the_mean():
    domains = ["canary"] + ["news", "speech"] * 20
    table = pd.DataFrame({"id": range(41), "domain": domains, "correct": [1] + [0, 0, 1, 1] * 10})
    result = nlpeval.compare(table, by="domain")
    score = first_score(result)
    assert (score["value"], score["examples"], score["sets"]) == (50, 40, ["news", "speech"])
    assert "tiny-sets" in codes(result)
    [section] = result.sections("sets")
    assert "canary" in section.note
    assert "canary" in result.sections("table")[0].exported().caption
    rows = section.table.to_numpy().tolist()
    assert (rows[0], rows[-1]) == (["canary", 1, "100.00"], ["Mean", 40, "50.00"])
    alone = first_score(result.where("domain = canary"))
    assert (alone["value"], alone["examples"], alone["sets"]) == (100, 1, ["canary"])


def test_a_weighted_mean_keeps_a_tiny_set(labelled):
    table = labelled.assign(part=["tiny"] + ["a", "b"] * 99 + ["a"])
    result = with_default_sets(table, weighted_by_size)()
    expected = 100 * accuracy_score(table.label, table.prediction)
    assert result.score("accuracy").value == pytest.approx(expected)
    assert first_score(result)["examples"] == 200


def test_wmt24_by_domain_leaves_out_the_canary(shared):
    folder = shared / "generation/wmt24"
    files = folder / "system-outputs/en-de/GPT-4.txt", folder / "references/en-de.refA.txt"
    metadata = folder / "metadata/en-de.jsonl"
    result = nlpeval.score(
        candidates=files[0], references=files[1], metadata=metadata, metrics="bleu", by="domain"
    )
    table = pd.read_json(metadata, lines=True)
    table["output"], table["gold"] = (file.read_text().split("\n")[:-1] for file in files)
    domains = table[table.domain != "canary"].groupby("domain")
    each = [sacrebleu.corpus_bleu(list(r.output), [list(r.gold)]).score for _, r in domains]
    assert result.score().value == pytest.approx(np.mean(each))
    assert "33.10 for GPT-4 on 997 segments" in result.summary


def test_logs_count_the_rows_of_the_subtasks_that_have_the_metric(shared):
    result = nlpeval.compare(shared / "logs/lm-eval/google-t5__t5-small")
    record, score = result.to_dict(), first_score(result)
    sizes = {each["name"]: each["examples"] for each in record["sets"]}
    assert (record["examples"], score["examples"]) == (757, 577)
    assert sum(sizes[name] for name in score["sets"]) == 577
    assert "on 577 examples" in result.summary
    assert all((name in result.summary) == (name in score["sets"]) for name in sizes)


def test_qna_counts_the_queries_that_have_an_answer():
    answers = [["It is red."], ["No Answer Present."], ["Two."]]
    rows = [{"query_id": row, "answers": each} for row, each in enumerate(answers)]
    result = nlpeval.qna(references=rows, candidates=rows)
    scores = result.to_dict()["systems"][0]["scores"]
    assert (scores["rougel"]["examples"], scores["f1"]["examples"]) == (2, 3)
    assert "on 2 queries" in result.summary


@pytest.fixture(scope="module")
def benchmark():
    """GLUE tasks with 50%, 75% and 100% right, and a diagnostic set."""
    labels = ["entailment", "neutral", "contradiction", "neutral"] * 5

    def wrong(labels, other, every):
        return [other if row % every == 0 else label for row, label in enumerate(labels)]

    return {
        "MNLI-m": (labels, wrong(labels, "neutral", 2)),
        "MNLI-mm": (labels, wrong(labels, "neutral", 4)),
        "SST-2": (["0", "1"] * 4, ["0", "1"] * 4),
        "AX": (labels, labels[::-1]),
    }


def glue_all(benchmark, write, **options):
    def file(folder, task, column, labels):
        lines = [f"index\t{column}", *(f"{row}\t{label}" for row, label in enumerate(labels))]
        return write(f"{folder}/{task}.tsv", "\n".join(lines))

    gold = [file("gold", task, "label", pair[0]) for task, pair in benchmark.items()]
    predicted = [file("model", task, "prediction", pair[1]) for task, pair in benchmark.items()]
    options["accept"] = "shifted-rows"  # The diagnostic labels repeat, so reversing shifts them.
    return nlpeval.glue(task="all", gold=gold, predictions={"model": predicted}, **options)


@pytest.mark.parametrize("by", [None, "task", "none"])
def test_the_glue_average_is_a_weighted_mean_over_its_tasks(benchmark, write, by):
    result = glue_all(benchmark, write, by=by)
    assert result.score("average").value == pytest.approx(((50 + 75) / 2 + 100) / 2)
    assert result.score("mnli-mm/accuracy").value == pytest.approx(75)
    assert first_score(result)["examples"] == 20 + 20 + 8
    assert "on 48 examples" in result.summary


def test_a_glue_task_is_selected_as_a_test_set(benchmark, write):
    result = glue_all(benchmark, write)
    assert first_score(result)["sets"] == ["sst2", "mnli", "mnli-mm"]
    assert result.where("task != sst2").score("average").value == pytest.approx(62.5)
    keys = [list(each["systems"][0]["scores"]) for each in result.to_dict()["sets"]]
    assert (keys[0], keys[-1]) == (["average", "sst2/accuracy"], ["ax/mcc"])
    assert result.where("task = ax").focus.metric == "ax/mcc"
    for tab in result.tabs():
        assert result.sections(tab.name)[0].title, tab.name
