import pytest

import nlpeval
from nlpeval.analysis.slices.phrasing import described
from nlpeval.core.view import Condition, Relation
from nlpeval.text import pipeline, syntax
from nlpeval.text.pipeline import Arc
from nlpeval.text.syntax import CLAUSE_DEPTH, PASSIVES, RELATIVE_CLAUSES, constructions
from tests.messages import mentions

# Each with its passives, its relative clauses and its depth.
SENTENCES = {
    "The cook opened the door.": (0, 0, 0),
    "The door was opened by the cook.": (1, 0, 0),
    "The bridge has\nbeen   rebuilt twice.": (1, 0, 0),
    "She has written three books.": (0, 0, 0),
    "They are painting the wooden fence.": (0, 0, 0),
    "He wants to leave.": (0, 0, 0),
    "Where is the copper found?": (1, 0, 0),
    "In what year did the baker open his shop?": (0, 0, 0),
    "How many islands did the old kingdom contain in the 12th century?": (0, 0, 0),
    "We stayed at home because it rained.": (0, 0, 1),
    "I like the song that you wrote.": (0, 1, 1),
    "The trouble is that nobody came.": (0, 0, 1),
    "She said that the man who sold the car was arrested.": (1, 1, 2),
    "We left when it rained. They stayed because it stopped.": (0, 0, 1),
    "": (0, 0, 0),
}
ACTIVE, PASSIVE = list(SENTENCES)[:2]
GERMAN = ["Der Koch hat die Tür geöffnet, weil es warm war.", "Die Tür wurde von ihm geöffnet."]


@pytest.fixture
def trained(monkeypatch):
    monkeypatch.delenv("NLPEVAL_NO_PIPELINE")
    if not pipeline.installed_pipeline("en"):
        pytest.skip("needs a trained spaCy pipeline for English")


def test_constructions_in_english(trained):
    found = constructions(SENTENCES, "en")
    kinds = (PASSIVES, RELATIVE_CLAUSES, CLAUSE_DEPTH)
    assert {text: tuple(found[kind][text] for kind in kinds) for text in SENTENCES} == SENTENCES


def test_nothing_without_a_pipeline():
    assert constructions(SENTENCES, "en") == {}


def test_another_language_that_passes_for_english_is_not_parsed(trained):
    assert constructions(["Mpishi alifungua mlango asubuhi."], "en") == {}


def test_above_the_limit_only_what_needs_few_words_is_found(trained, monkeypatch):
    texts = [ACTIVE, PASSIVE, PASSIVE]  # Of 5 and 7 words. A repeat costs nothing.
    for limit, kinds in {12: 3, 11: 1, 7: 1, 6: 0}.items():
        monkeypatch.setattr(syntax, "MOST_WORDS", limit)
        assert len(constructions(texts, "en")) == kinds


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("advcl acl:relcl aux:pass", {RELATIVE_CLAUSES: 1, CLAUSE_DEPTH: 1}),
        ("advcl acl", {CLAUSE_DEPTH: 1}),
        ("sb oc rc", {}),
    ],
)
def test_other_schemes_give_what_they_have_labels_for(monkeypatch, labels, expected):
    text = "il ponte che fu distrutto"
    tree = [(1, "det"), (1, "ROOT"), (4, "nsubj:pass"), (4, "aux:pass"), (1, "acl:relcl")]
    arcs = [Arc(word, *arc) for word, arc in zip(text.split(), tree, strict=True)]
    monkeypatch.setattr(pipeline, "installed_pipeline", lambda lang: "it_made_up")
    monkeypatch.setattr(pipeline, "parser_labels", lambda name: frozenset(labels.split()))
    monkeypatch.setattr(pipeline, "parsed", lambda name, texts: [arcs for _ in texts])
    assert {kind: found[text] for kind, found in constructions([text], "it").items()} == expected


def test_a_clause_without_a_subject_is_known_by_its_pronoun():
    tree = [("canción", 0, "ROOT"), ("que", 2, "obj"), ("escribiste", 0, "acl")]
    assert CLAUSE_DEPTH.count([Arc(*arc) for arc in tree]) == 1


@pytest.mark.parametrize(
    ("sources", "references", "side"),
    [([ACTIVE, PASSIVE], GERMAN, "source"), (GERMAN, [ACTIVE, PASSIVE], "reference")],
)
def test_a_segment_is_parsed_on_the_side_with_a_pipeline(
    trained, monkeypatch, sources, references, side
):
    english = pipeline.installed_pipeline("en")
    monkeypatch.setattr(pipeline, "installed_pipeline", {"en": english}.get)
    result = nlpeval.score(candidates=references, references=references, source=sources)
    name = f"passive in the {side}"
    assert result.evaluation.features[name].values == ["no", "yes"]
    condition = Condition(name, Relation.EQUALS, "yes")
    assert mentions(described(result.evaluation, (condition,)), "segments", "passive", side)
    assert "=" not in described(result.evaluation, (condition,))


def test_a_pair_has_what_either_text_has(trained):
    pairs = [(ACTIVE, ACTIVE), (ACTIVE, PASSIVE), (PASSIVE, ACTIVE)]
    rows = [{"premise": a, "hypothesis": b, "label": "x", "prediction": "x"} for a, b in pairs]
    features = nlpeval.classify(gold=rows).evaluation.features
    assert features["passive"].values == ["no", "yes", "yes"]
