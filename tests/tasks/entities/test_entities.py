import json

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from seqeval.metrics import classification_report, f1_score, precision_score, recall_score

import nlpeval
from nlpeval.analysis.errors.breakdown import break_down
from nlpeval.core.bundle import bundled
from nlpeval.reporting.html.cards import card_html
from nlpeval.tasks.entities.cards import card as card_of
from nlpeval.tasks.entities.sections import TYPES
from tests.made_up import asked, warnings_of

approx = pytest.approx
METRICS = {"f1": f1_score, "precision": precision_score, "recall": recall_score}
TOKENS = [["Ann", "Lee", "left", "Rome", ","], ["#", "I", "agree"], ["Acme", "Ltd", "won"]]
GOLD = [["B-PER", "I-PER", "O", "B-LOC", "O"], ["O", "O", "O"], ["B-ORG", "I-ORG", "O"]]
PREDICTED = [["B-PER", "I-PER", "O", "B-LOC", "O"], ["O", "O", "O"], ["O", "O", "O"]]
EXPECTED = [80, 100, 200 / 3]
SAMPLE = [bundled("data", "entities", f"{n}.jsonl") for n in ("gold", "spacy-sm", "bert-base-ner")]

any_tag = st.sampled_from(["O"] * 4 + [f"{p}-{name}" for p in "BIES" for name in ("A", "b-c")])
tag_pairs = st.lists(st.lists(st.tuples(any_tag, any_tag), max_size=7), min_size=1, max_size=5)


def scores(result):
    return [result.score(metric).value for metric in METRICS]


def conll(*columns, separator=" "):
    sentences = (zip(*sentence, strict=True) for sentence in zip(*columns, strict=True))
    return "\n".join("".join(f"{separator.join(line)}\n" for line in each) for each in sentences)


def sides(pairs):
    gold, predicted = ([[pair[side] for pair in row] for row in pairs] for side in (0, 1))
    assume(any(tag != "O" for tags in gold for tag in tags))
    return gold, predicted


def costs(result, metric):
    found = break_down(result.evaluation, result.evaluation.system(), metric, 0)
    return {each.error.name: each.cost for each in found}


@given(tag_pairs)
@settings(max_examples=200, deadline=None, derandomize=True)
def test_any_tags_score_as_in_seqeval_and_the_costs_add_up(pairs):
    gold, predicted = sides(pairs)
    result = nlpeval.entities(gold=gold, predictions=predicted, accept="all")
    for metric, oracle in METRICS.items():
        expected = 100 * oracle(gold, predicted, zero_division=0)
        assert result.score(metric).value == approx(expected)
        assert sum(costs(result, metric).values()) == approx(100 - expected)


def test_each_type_scores_as_in_seqeval():
    gold, _, predicted = (pd.read_json(path, lines=True)["ner_tags"].tolist() for path in SAMPLE)
    report = classification_report(gold, predicted, output_dict=True)
    [section] = TYPES.sections(nlpeval.entities(gold=gold, predictions=predicted).focus)
    assert section.table["type"].tolist() == ["LOC", "MISC", "ORG", "PER"]
    for row in section.table.to_dict("records"):
        wanted = report[row["type"]]
        assert row["gold entities"] == wanted["support"]
        assert [row[key] / 100 for key in METRICS] == approx(
            [wanted[key] for key in ("f1-score", "precision", "recall")]
        )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("uh_ritual", [41.86, 57.54, 32.90]),
        ("spinningbytes.txt", [40.78, 47.09, 35.96]),
        ("arcada", [39.98, 47.40, 34.57]),
    ],
)
def test_wnut_2017(cli, shared, name, expected):
    folder = shared / "entities/wnut17"
    [system] = cli.json("entities", folder / "emerging.test.annotated", folder / name)["systems"]
    assert list(system["scores"]) == list(METRICS)
    assert [round(score["value"], 2) for score in system["scores"].values()] == expected


def test_each_error_costs_what_fixing_it_gains():
    gold = ["B-A O", "B-A O", "B-A I-A", "O O", "B-A O", "B-B O"]
    predicted = ["B-A O", "B-B O", "B-A B-B", "O B-A", "O O", "B-B O"]
    result = nlpeval.entities(gold=gold, predictions=predicted)
    names = ["wrong type", "wrong boundary", "spurious entity", "missed entity"]
    # Correct of predicted, with 5 gold: 2 of 6, then 3 of 6, 4 of 5, 4 of 4 and 5 of 5.
    for metric, gains in {
        "precision": [50 - 100 / 3, 30, 20, 0],
        "recall": [20, 20, 0, 20],
        "f1": [200 / 11, 80 - 600 / 11, 800 / 9 - 80, 100 / 9],
    }.items():
        assert costs(result, metric) == approx(dict(zip(names, gains, strict=True)))


@pytest.mark.parametrize("separator", [" ", "\t", "  \t", ",", ";", "|"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_conll_files(write, separator, line_end):
    chunks = [["B-NP"] * len(tags) for tags in GOLD]
    gold = write("gold.conll", "# id = 1\n" + conll(TOKENS, chunks, chunks, GOLD) + "\n\n")
    text = conll(TOKENS, PREDICTED, separator=separator).replace("\n", line_end)
    result = nlpeval.entities(gold=gold, predictions=write("p.txt", text))
    assert (scores(result), warnings_of(result)) == (approx(EXPECTED), [])


@pytest.mark.parametrize(
    "text",
    [
        conll(PREDICTED),
        conll(TOKENS, GOLD, PREDICTED),
        "\n".join(map(" ".join, PREDICTED)),
        json.dumps(PREDICTED),
        pd.DataFrame({"tokens": TOKENS, "labels": PREDICTED}).to_csv(),
        pd.DataFrame({"id": range(3), "ours": map(" ".join, PREDICTED)}).to_csv(index=False),
    ],
    ids=["tags alone", "conlleval", "a sentence a line", "JSON", "lists in CSV", "any name"],
)
def test_other_layouts_of_predictions(write, text):
    gold, predictions = write("gold", conll(TOKENS, GOLD)), write("predictions", text)
    assert scores(nlpeval.entities(gold=gold, predictions=predictions)) == approx(EXPECTED)


def test_one_file_with_gold_and_predicted_tags(cli, write):
    path = write("output.txt", conll(TOKENS, GOLD, PREDICTED))
    assert cli.json("entities", path)["systems"][0]["scores"]["f1"]["value"] == approx(80)
    table = pd.DataFrame({"tokens": TOKENS, "tags": GOLD, "pred_a": PREDICTED, "pred_b": GOLD})
    result = nlpeval.entities(gold=table)
    assert [measure.value() for measure in result.evaluation.measures()] == approx([80, 100])


def test_chunk_tags_are_not_taken_for_gold_or_predicted_tags(write):
    chunks = [["B-NP"] * len(tags) for tags in GOLD]
    with pytest.raises(nlpeval.InputError):
        nlpeval.entities(gold=write("gold", conll(TOKENS, chunks, GOLD)))


def test_classify_points_to_this_task(write):
    path = write("gold.tsv", conll(TOKENS, GOLD, separator="\t"))
    with pytest.raises(nlpeval.InputError, match="entities"):
        nlpeval.classify(gold=path, predictions=path)


def test_documents_are_resampled_whole(write):
    gold, predictions = (
        write(name, f"-DOCSTART- -X- O O\n\n{conll(TOKENS, tags)}\n" * 7)
        for name, tags in (("gold", GOLD), ("predictions", PREDICTED))
    )
    result = nlpeval.entities(gold=gold, predictions=predictions)
    assert scores(result) == approx(EXPECTED)
    assert result.evaluation.measures()[0].clusters.tolist() == sorted([*range(7)] * 3)


def test_numbered_tags_need_their_names():
    names = ["O", "B-PER", "I-PER", "B-LOC", "B-ORG", "I-ORG"]
    numbers = [list(map(names.index, tags)) for tags in GOLD]
    gold = {"tokens": TOKENS, "pos_tags": numbers[::-1], "ner_tags": numbers}
    for too_few in ([], names[:-1]):
        with pytest.raises(nlpeval.InputError) as raised:
            nlpeval.entities(gold=gold, predictions=PREDICTED, labels=too_few)
        assert raised.value.remedy.name == "labels"
    result = nlpeval.entities(gold=gold, predictions=PREDICTED, labels=names)
    assert scores(result) == approx(EXPECTED)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (conll(TOKENS, PREDICTED).replace("agree O\n", ""), "line 7"),
        (conll(TOKENS, PREDICTED).replace("agree O", "agree"), "line 9"),
        (conll(TOKENS, PREDICTED).replace("B-LOC", "U-LOC"), "line 1"),
        (conll(TOKENS[:2], PREDICTED[:2]), "2 sentences"),
    ],
    ids=["a token", "a tag", "another scheme", "a sentence"],
)
def test_broken_predictions_are_refused_with_their_place(write, text, place):
    with pytest.raises(nlpeval.InputError, match=place):
        nlpeval.entities(gold=write("gold", conll(TOKENS, GOLD)), predictions=write("p", text))


def test_doubtful_input_is_a_question(write):
    gold = write("gold", conll(TOKENS, GOLD))
    other = write("other", conll(TOKENS, PREDICTED).replace("Rome", "Oslo"))
    assert asked(nlpeval.entities, gold=gold, predictions=other)[0] == "other-tokens"
    assert asked(nlpeval.entities, gold=GOLD[0], predictions=PREDICTED[0])[0] == "one-tag-per-row"
    by_id = dict(zip("abc", GOLD, strict=True))
    code, result = asked(nlpeval.entities, gold=by_id, predictions={"b": GOLD[1], "a": GOLD[0]})
    assert (code, scores(result)) == ("missing-predictions", approx(EXPECTED))


def test_other_names_for_types_get_a_warning():
    result = nlpeval.entities(gold=["B-PER O", "B-LOC O"], predictions=["B-PERSON O", "B-LOC O"])
    assert warnings_of(result) == ["unknown-types"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize("systems", [1, 2])
def test_examples_are_read_back(cli, tmp_path, suffix, systems):
    path = tmp_path / f"examples.{suffix}"
    before = cli.json("entities", *SAMPLE[: systems + 1], "--examples", path)["systems"]
    for files in ([path], [path, path]):
        after = cli.json("entities", *files)["systems"]
        assert [each["scores"] for each in after] == [each["scores"] for each in before]


def test_runs_and_test_sets_add_up():
    runs = {f"m-seed{seed}": path for seed, path in enumerate(SAMPLE[1:])}
    result = nlpeval.entities(gold=SAMPLE[0], predictions=runs, group_runs=True, by="genre")
    assert sum(costs(result, "f1").values()) == approx(100 - result.score().value)
    assert len(TYPES.sections(result.focus)[0].table) == 4


def test_a_card_marks_each_entity_and_escapes_its_text():
    gold = [{"tokens": ["<i>", "a", "b", "c"], "tags": ["B-<b>", "O", "B-X", "O"]}]
    result = nlpeval.entities(gold=gold, predictions=[["B-<b>", "B-X", "O", "O"]])
    card = card_of(result.focus, 0)
    wanted, given = (line.text for line in card.lines)
    assert 'title="missed entity">b<sup>X' in wanted
    assert 'title="spurious entity">a<sup>X' in given
    assert 'title="correct">&lt;i&gt;<sup>&lt;b&gt;' in card_html(card)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("O B-LOC I-LOC I-LOC O O", "article or punctuation"),
        ("O O B-LOC I-LOC I-LOC I-LOC", "article or punctuation"),
        ("O B-ORG I-ORG I-ORG O O", "wrong boundary"),
        ("B-LOC I-LOC I-LOC I-LOC O O", "wrong boundary"),
        ("O B-LOC I-LOC O O O", "wrong boundary"),
    ],
)
def test_only_an_article_or_a_mark_is_an_error_of_form(tags, expected):
    gold = [{"tokens": "In the Red Sea 's .", "tags": "O O B-LOC I-LOC O O"}]
    result = nlpeval.entities(gold=gold, predictions=[tags], accept="all")
    assert costs(result, "f1") == approx({expected: 100})
