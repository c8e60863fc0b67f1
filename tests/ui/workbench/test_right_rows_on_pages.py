"""What a page counts, lists and warns of follows what is chosen on it."""

import json

import sacrebleu

from nlpeval.core.bundle import bundled


def test_the_lab_warns_of_the_tokenizer_that_is_set(visit):
    lab = visit("bleu", ref="渡轮今天中午离开港口", cand="渡轮明天中午离开港口")
    assert lab.warnings == []
    lab.set("Tokenizer", "13a")
    assert any("13a" in warning and "zh" in warning for warning in lab.warnings)


def test_cola_has_wins_and_losses_under_mcc(visit):
    gold, old, new = (
        list(map(json.loads, bundled("data", "glue", "cola", name).read_bytes().splitlines()))
        for name in ("gold.jsonl", "flan-t5-small.jsonl", "flan-t5-base.jsonl")
    )

    def is_right(row, output):
        no, yes = output["probabilities"]
        return (yes > no) == (row["label"] in (1, "acceptable"))

    gains = [is_right(g, b) - is_right(g, a) for g, a, b in zip(gold, old, new, strict=True)]
    page = visit("glue").set("Task", "cola").view("Systems").view("Wins and losses")
    assert f"better on {gains.count(1)} examples, worse on {gains.count(-1)}," in page.text
    page.click(f"{gains.count(-1)} broken")
    assert f"{gains.count(-1)} of {len(gold)}" in page.text


def test_a_slice_of_ones_own_has_possessives_and_says_where_it_looks(visit):
    questions = ["Where is Warsaw?", "Who is Warsaw's mayor?", "Where is Krakow?"]
    gold = [
        {"id": text, "question": text, "context": "Warsaw is here.", "answers": ["here"]}
        for text in questions
    ]
    page = visit("squad").set("Data", "Your files").upload("Gold data", "g.json", json.dumps(gold))
    page.upload("Predictions", "reader.json", json.dumps(dict.fromkeys(questions, "Warsaw")))
    assert "what the system was given" in page.widget("The input has the words").help
    assert "2 of 3" in page.set("The input has the words", "Warsaw").text


def test_the_best_threshold_is_set_for_one_system_alone(visit):
    """The two systems' no-answer scores have different scales, so no threshold suits both."""
    gold = [{"id": "1", "answers": []}, {"id": "2", "answers": ["no"]}]
    page = visit("squad").set("Data", "Your files").upload("Gold data", "g.json", json.dumps(gold))
    odds = {"first": {"1": 0.9, "2": 0.1}, "second": {"1": -2, "2": -8}}
    for name in odds:
        page.upload("Predictions", f"{name}.json", json.dumps({"1": name, "2": "no"}))
    for name, scores in odds.items():  # The page asks for each in turn.
        page.upload("No-answer scores", f"{name}.odds.json", json.dumps(scores))
    page.view("Threshold").set("System in focus", "first").click("Set “Threshold” to 0.1")
    assert page.scores == {"first": "100.00", "second": "50.00"}
    page.set("System in focus", "second").click("Set “Threshold” to -8")
    assert page.scores == {"first": "100.00", "second": "100.00"}


def test_the_bleu_gap_follows_the_metric_in_view(visit):
    reference = "the ferry leaves the harbour at noon"
    outputs = ["the ferry leaves the port", "at noon the ferry leaves the harbour"]
    page = visit("compare-systems").set("Data", "Paste").set("References", reference)
    page.set("Candidates", outputs[0]).set("Candidates 2", outputs[1])
    page.set("Metrics", ["bleu", "bleu1"]).set("Metric in view", "bleu1").view("Words").view(
        "BLEU gap"
    )
    oracle = sacrebleu.BLEU(max_ngram_order=1, references=[[reference]])
    old, new = (oracle.corpus_score([text], None).score for text in outputs)
    assert f"by {new - old:+.2f} BLEU-1" in page.text


def test_a_word_of_one_group_opens_the_pairs_that_it_counts(visit):
    rows = [
        f"{pair},{group},They did a {word} job."
        for pair in range(20)
        for group, word in {"a": "good", "b": "great"}.items()
    ]
    page = visit("bias").set("Data", "Your files")
    [uploader] = page.app.file_uploader
    uploader.upload("outputs.csv", "\n".join(["pair,group,output", *rows]).encode())
    page.run().view("Words").click(
        "“good” is associated with a (in 20 of the 20 pairs that differ in this word, p < 0.001)"
    )
    assert "20 of 20 pairs" in page.text
