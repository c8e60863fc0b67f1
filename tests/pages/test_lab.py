import pytest

CANDIDATES = [
    "A car on the road",
    "A gray car in front of a house on the road",
    "on car gray the car road",
    "car car car car car car",
]


def test_the_lab_opens_on_the_worked_example(visit):
    lab = visit("bleu")
    for readout in (
        "57.89  5/5 · 3/4 · 2/3 · 1/2 · BP 0.82",
        "23.46  6/11",
        "12.14  5/6",
        "8.12  1/6",
    ):
        assert readout in lab.text
    assert lab.app.latex[0].value.endswith("= 57.89\n$$")
    assert list(lab.table("matched")["matched"]) == ["5 / 5", "3 / 4", "2 / 3", "1 / 2"]


def test_each_step_ranks_the_candidates_again(visit):
    lab = visit("bleu").tab("Build it up")
    ranks = lab.table("rank").set_index("candidate")
    assert list(ranks.loc[CANDIDATES, "rank"]) == [1, 4, 1, 1]
    assert list(ranks.loc[CANDIDATES, "recall"]) == ["5/6", "6/6", "5/6", "1/6"]
    ranks = lab.set("Step", "Clipping").table("rank").set_index("candidate")
    assert list(ranks.loc[CANDIDATES, "rank"]) == [1, 3, 2, 4]


def test_the_misprinted_penalty_is_among_the_other_numbers(visit):
    notes = visit("bleu").tab("Why does my number differ?").table("difference")["setting or cause"]
    assert any("0.846 for 0.819" in note for note in notes)


def test_a_zero_is_explained(visit):
    lab = visit("bleu", ref="A gray car on the road", cand=CANDIDATES[1], metric="bleu:smooth=none")
    assert "BLEU is 0: no 4-gram matches" in lab.text


@pytest.mark.parametrize("metric", ["bleu:order=99", "chrf", "bertscore:model=/etc"])
def test_a_link_with_bad_settings_keeps_its_sentences(visit, metric):
    lab = visit("bleu", ref="good morning everyone", cand="good morning everyone", metric=metric)
    assert "were not used" in lab.app.warning[0].value
    assert "BLEU is 100" in lab.text


def test_a_mistake_loses_no_input(visit):
    lab = visit("bleu").set("Candidate 1", "my own words").set("Reference 1", "")
    assert "no reference" in lab.errors[0]
    assert "BLEU is 100" in lab.set("Reference 1", "my own words").text


def test_pasted_lines_of_unequal_count_are_refused_with_both_counts(visit):
    lab = visit("bleu").set("Mode", "Corpus").set("Data", "Paste")
    lab.set("Candidates", "the ferry leaves the harbour at noon").set("References", "a\nb")
    assert "1 segment but References has 2" in lab.errors[0]
    assert "BLEU is 100" in lab.set("References", "the ferry leaves the harbour at noon").text


def test_a_segment_opens_in_the_sentence_view(visit):
    lab = visit("bleu").set("Mode", "Corpus").tab("Segments")
    first = lab.table("candidate").iloc[0]
    lab.set("Open in the sentence view", True)
    assert lab.widget("Candidate 1").value == first["candidate"]
    assert f"BLEU is {first['BLEU']:.2f}" in lab.text
