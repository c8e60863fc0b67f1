import re
from collections import Counter
from random import Random

import pytest

import nlpeval
from nlpeval.core.bundle import bundled
from nlpeval.core.measure import mean_of
from nlpeval.metrics.registry import METRICS, Metric
from nlpeval.studies.stress import experiments
from nlpeval.studies.stress.perturbations import perturb, shuffled
from tests.messages import first_sentence, mentions, numbers_in

SENTENCE = "The ferry leaves at noon"
DEMETR_CRITICAL = {  # By the file's number: items, BLEU, chrF.
    10: (64, 92.19, 98.44),
    11: (24, 95.83, 100),
    20: (200, 100, 100),
    21: (186, 69.35, 84.95),
    22: (189, 57.67, 76.19),
    23: (195, 71.28, 87.18),
    24: (193, 73.06, 91.19),
    25: (139, 76.98, 99.28),
    4: (200, 74, 96),
    6: (200, 92, 89.5),
    7: (198, 65.15, 84.34),
    8: (200, 91, 91),
    9: (140, 90, 99.29),
}


def changed(name, text, lang="en"):
    """What the perturbation makes of the text under several seeds."""
    contrasts = (each for seed in range(8) for each in perturb(text, [text], lang, seed))
    return {contrast.wrong[0] for contrast in contrasts if contrast.phenomenon == name}


@pytest.mark.parametrize(
    ("name", "text", "pattern"),
    [
        ("swapped halves", SENTENCE, "leaves at noon The ferry"),
        ("truncation", SENTENCE, "The ferry"),
        ("repetition", "ferry leaves", "(ferry ){4}leaves|ferry( leaves){4}"),
        ("dropped word", "It is a ferry.", r"It is a\."),
        ("dropped word", "Ferries are here", "are here"),
        ("negation", "It is late", "It is not late"),
        ("negation", "It is not late", "It is late"),
        ("negation", "Don’t go", "Do go"),
        ("negation", "I can't, so it is late", "I can, so it is late"),
        ("negation", "It won't go", "It will go"),
        ("negation", "I cannot go", "I can go"),
        ("negation", "It ain't late", "It is late"),
        ("negation", "You needn't go", "You need go"),
        ("antonym", "It was hot.", r"It was cold\."),
        ("number", "It costs 4 euros", "It costs [1-35-9] euros"),
        ("number", "Two boats", "(Three|Four|Five|Six|Seven|Eight|Nine) boats"),
        ("name", "Then Emily left", "Then (?!Emily)[A-Z][a-z]+ left"),
        ("gender", "He lost his aunt", "She lost her aunt"),
        ("gender", "Her dog saw her.", r"His dog saw him\."),
        ("synonym", "It is a sofa", "It is a couch"),
        ("synonym", "Maybe it left", "Perhaps it left"),
        ("synonym", "Two children", "Two kids"),
        ("contraction", "It is late", "It's late"),
        ("contraction", "We don't know", "We do not know"),
        ("case", "The US won", "the US won"),
        ("punctuation", "It left.", "It left"),
        ("punctuation", "It left", r"It left\."),
    ],
)
def test_each_perturbation_does_what_its_name_says(name, text, pattern):
    results = changed(name, text)
    assert results
    assert [result for result in results if not re.fullmatch(pattern, result)] == []


def test_a_shuffle_moves_every_word():
    results, words = changed("shuffle", SENTENCE), SENTENCE.split()
    assert len(results) > 1
    for result in map(str.split, results):
        assert Counter(result) == Counter(words)
        assert not any(map(str.__eq__, result, words))


@pytest.mark.parametrize("share", [0, 0.2, 0.5, 1])
def test_a_partial_shuffle_moves_that_share(share):
    words = list("abcdefghij")
    assert sum(map(str.__ne__, shuffled(words, share, Random(0)), words)) == 10 * share


def test_what_does_not_apply_is_left_out():
    assert perturb(" ", ["a"], "en", 0) == []
    assert not any(changed(name, "Boats") for name in ("shuffle", "number", "name", "negation"))
    assert changed("swapped halves", "我去图书馆", "zh") == {"图书馆我去"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("synonym", "It left because of snow"),
        ("synonym", "It is a car"),  # Not “a automobile”.
        ("synonym", "We saw Big Ben"),
        ("synonym", "No form required to get child care"),
        ("synonym", "Some large-eyed owls"),
        ("contraction", "It's been late"),
        ("contraction", "Why isn't the ferry here"),
        ("contraction", "But isn't it late"),
        ("contraction", "See how late it is now"),
        ("case", "Polish ships left"),
        ("case", "US ships left"),
        ("punctuation", "It left?"),
    ],
)
def test_a_harmless_change_is_not_made_where_it_would_do_harm(name, text):
    assert changed(name, text) == set()


def test_a_change_is_caught_only_if_it_costs_more_than_a_rewording():
    # Under ROUGE-1, another word for “sofa” or for “7” costs one word in five. A “not” adds one.
    result = nlpeval.stress(["The sofa is 7 feet", "Ferries will leave"], metrics="rouge1")
    rouge = result.to_dict()["metrics"]["rouge1"]
    figures = {
        name: (each["accuracy"], each["above_harmless"], each["compared"], each["examples"])
        for name, each in rouge["perturbations"].items()
    }
    assert figures["negation"] == (100, 0, 1, 2)
    assert figures["number"] == (100, 0, 1, 1)
    assert figures["truncation"] == (100, 100, 1, 2)
    assert rouge["missed"] == ["shuffle", "swapped halves", "dropped word", "negation", "number"]
    assert mentions(first_sentence(result.summary), "ROUGE-1", *rouge["missed"])
    assert not mentions(result.summary, "truncation")
    truncated = result.where("perturbation = truncation")
    assert truncated.to_dict()["metrics"]["rouge1"]["missed"] == []
    assert mentions(truncated.summary, "catches")


def test_a_change_that_costs_nothing_is_missed_even_if_the_rewording_gains():
    row = {"reference": "the couch stood there", "candidate": "the sofa stood there"}
    kinds = nlpeval.stress([row], metrics="rouge1").to_dict()["metrics"]["rouge1"]["perturbations"]
    assert kinds["synonym"]["cost"] == pytest.approx(-25)
    assert (kinds["shuffle"]["cost"], kinds["shuffle"]["above_harmless"]) == (0, 0)


def test_kinds_that_the_language_rules_out_are_named_and_not_scored():
    result = nlpeval.stress(["Er will, dass die Fähre bereits um 12 Uhr ablegt."], lang="de")
    untried = ["negation", "antonym", "name", "gender"]
    assert result.to_dict()["untried"] == untried
    assert set(untried).isdisjoint(result.table()["perturbation"])
    assert mentions(result.summary, *untried)
    assert not any(mentions(first_sentence(result.summary), kind) for kind in untried)
    assert [notice.code for notice in result.notices] == ["not-english"]


def test_without_a_rewording_nothing_counts_as_caught():
    result = nlpeval.stress(["Le bateau part du port à 9 heures."], lang="fr", metrics="rougel")
    assert result.to_dict()["metrics"]["rougel"]["above_harmless"] is None
    assert mentions(first_sentence(result.summary), "cannot", "ROUGE-L")
    assert list(result.sections("groups")[0].table["misses"]) == ["inconclusive"]
    assert result.sections("changes")[0].title == "Mean cost"


def test_what_is_not_even_noticed_is_missed_without_a_rewording():
    result = nlpeval.stress(["Le bateau part du port"], lang="fr", metrics="rouge1")
    assert result.to_dict()["metrics"]["rouge1"]["missed"] == ["shuffle", "swapped halves"]
    assert mentions(first_sentence(result.summary), "ROUGE-1", "shuffle", "swapped halves")
    assert mentions(result.summary, "rewording")


def test_a_metric_without_a_score_is_not_said_to_miss_nothing():
    result = nlpeval.stress(["The sofa is here"], metrics="cider")  # It needs two references.
    assert mentions(result.summary, "CIDEr-D", "no score")
    assert list(result.sections("groups")[0].table["misses"]) == ["undefined"]


def test_a_cell_lists_what_its_metric_misses_first():
    texts = ["The sofa is here", "Ferries will leave", "The big ferry is late"]
    result = nlpeval.stress(texts, metrics=["bleu", "rouge1"])
    [section] = result.sections("changes")
    cells = section.chart().data[1].hovertext
    [link] = (
        link
        for link, cell in zip(section.links, cells, strict=True)
        if mentions(cell, "negation", "ROUGE-1")
    )
    assert (link.metric, str(*link.selection)) == ("rouge1", "perturbation = negation")
    keys = result.listing.orders()[link.order].keys[result.meeting(link.selection)]
    # The cost of an added word, less that of a changed one.
    assert keys == pytest.approx([100 / 9 - 25, float("nan"), 100 / 11 - 20], nan_ok=True)


def test_our_own_metric_is_never_praised_without_its_history():
    developed_on = ("TED", "THumB", "DEMETR")
    assert mentions(nlpeval.stress([SENTENCE], metrics="meaning").summary, *developed_on)
    beside_bleu = nlpeval.stress(["The sofa is here"], metrics=["bleu", "meaning"])
    for tab in ("changes", "groups"):
        assert mentions(beside_bleu.sections(tab)[0].note, "meaning", *developed_on)
    ratings = bundled("data", "ratings", "ratings.jsonl")
    summary = nlpeval.correlate(table=ratings, metrics="meaning").summary
    assert mentions(summary, "model-labelled", *developed_on)


def test_rouge_1_is_blind_to_order_and_charges_for_a_cut():
    rouge = nlpeval.stress([SENTENCE], metrics="rouge1").to_dict()["metrics"]["rouge1"]
    shuffle, cut = (rouge["perturbations"][name] for name in ("shuffle", "truncation"))
    assert (shuffle["accuracy"], shuffle["cost"]) == (0, 0)
    assert (cut["accuracy"], cut["cost"]) == pytest.approx((100, 100 - 100 * 2 * 2 / (2 + 5)))


def test_a_tie_fails_a_challenge():
    rows = [
        {"reference": "a b", "good": "a c", "bad": bad, "phenomenon": "mine"}
        for bad in ("x y", "a d", "a b", "c d")
    ]
    assert list(nlpeval.stress(rows, metrics="rouge1").table()["accuracy"]) == [50]


def test_a_single_kind_is_not_called_the_weakest():
    rows = [
        {"reference": "a b", "good": "a c", "bad": bad, "phenomenon": "mine"}
        for bad in ("x y", "y x", "c d", "a d")
    ]
    summary = nlpeval.stress(rows, metrics="rouge1").summary
    assert mentions(first_sentence(summary), "ROUGE-1", "mine")
    assert numbers_in(first_sentence(summary)) == [25]  # And no count of the kinds tested.


def test_a_challenge_set_may_be_a_dict_of_columns():
    columns = {"reference": ["a b"] * 2, "good": ["a c"] * 2, "bad": ["x y", "a d"]}
    assert list(nlpeval.stress(columns, metrics="rouge1").table()["accuracy"]) == [50]


@pytest.mark.parametrize("sources", [["Eins", "Zwei"], [["a turn"], {"role": "user"}]])
def test_sources_that_no_metric_reads_change_nothing(sources):
    row = {"reference": SENTENCE, "candidate": "The boat leaves at noon"}
    with_sources = nlpeval.stress([row | {"source": source} for source in sources])
    assert with_sources.table().equals(nlpeval.stress([row]).table())


def test_a_metric_that_asks_for_the_source_gets_each_rows(monkeypatch):
    def copies(corpus):
        return [
            mean_of("Copies", list(map(str.__eq__, texts, corpus.sources)))
            for texts in corpus.candidates
        ]

    metric = Metric("copies", "Copies", copies, summary="", citation="", needs_source=True)
    monkeypatch.setitem(METRICS, "copies", metric)
    rows = [{"reference": "r", "good": "a", "bad": "b", "source": source} for source in "aaab"]
    assert list(nlpeval.stress(rows, metrics="copies").table()["accuracy"]) == [75]


def test_any_whole_number_seeds_the_perturbations():
    first, again = (nlpeval.stress([SENTENCE], seed=-1).examples() for _ in range(2))
    assert first.equals(again)


def test_demetr_figures(cli, shared):
    by_metric = cli.json("stress", *(shared / "generation/demetr").glob("*.json"))["metrics"]
    means = {"bleu": (80.66, 79.90, 73.99), "chrf": (92.10, 89.83, 82.27)}
    for column, (metric, expected) in enumerate(means.items(), 1):
        by_severity = dict(zip(("critical", "major", "minor"), expected, strict=True))
        assert by_metric[metric]["groups"] == pytest.approx(by_severity, abs=0.005)
        assert {
            int(number[1]): (cell["examples"], round(cell["accuracy"], 2))
            for name, cell in by_metric[metric]["perturbations"].items()
            if (number := re.match(r"critical_id(\d+)", name))
        } == {number: (row[0], row[column]) for number, row in DEMETR_CRITICAL.items()}


def test_the_bleu_experiments():
    shuffles = experiments.shuffles(SENTENCE)
    assert [bleu.score for bleu in shuffles[0]] == pytest.approx([100] * len(shuffles[0]))
    assert all(bleu.orders[0].matches == 5 and bleu.score < 100 for bleu in shuffles[100])
    repeats = experiments.repeats("the", ["the cat on the mat"], 4)
    assert [bleu.orders[0].matches for bleu in repeats] == [1, 2, 2, 2]
    assert [bleu.candidate_length for bleu in experiments.fragments([SENTENCE])] == [1, 2, 3, 4, 5]
