"""Cards show each task's own marks, and users' text stays text in them."""

import json
from html.parser import HTMLParser
from random import Random

import pytest

from nlpeval.core.files import File
from nlpeval.reporting.html.cards import card_html
from nlpeval.reporting.html.passages import answer_sentences
from nlpeval.tasks.arguments import run_with, sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.utils.cache import Cache

PIECES = ["<i onx=1>", "</span>", "'><i>", '" onx="1', "&lt;", "<!--", "$x$", "مرحبا", "你好", "a"]
OURS = "article small p div span bdi details summary ol li table thead tbody tr th td dl dt dd"


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text, self.marked, self.classes = set(), set(), "", {}, []
        self.feed(str(html))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)
        self.classes = dict(attrs).get("class", "").split()

    def handle_endtag(self, tag):
        self.classes = []

    def handle_data(self, data):
        self.text += data
        for name in self.classes:
            self.marked.setdefault(name.removeprefix("nl-"), []).append(data)


def first_card(task, **arguments):
    return Parsed(card_html(run_with(TASKS[task], **arguments).listing.cards([0])[0]))


def hostile_arguments(name, text):
    """A task's inputs, with `text()` in every field that is free."""
    a, b, c, d = (text() for _ in range(4))
    ids = [text(), text()]

    def labelled(label, **fields):
        gold = [{"idx": id_, **fields, "label": label} for id_ in ids]
        return {"gold": gold, "predictions": {d: [{"idx": id_, "label": label} for id_ in ids]}}

    def file(file_name, lines):
        return File.from_text(file_name, "\n".join(lines))

    query, document = ("".join(each.split()) for each in ids)
    question = {"id": ids[0], "question": a, "answers": [{"text": b, "answer_start": 0}]}
    options = [{"idx": 0, "text": c, "label": 1}, {"idx": 1, "text": d, "label": 0}]
    nested = {"text": a, "questions": [{"idx": 0, "question": b, "answers": options}]}
    squad = {"data": [{"title": a, "paragraphs": [{"context": f"{b}. {c}", "qas": [question]}]}]}
    pair = [{"idx": n, "premise": text(), "hypothesis": a, "label": "entailment"} for n in (0, 1)]
    passages = [{"is_selected": flag, "passage_text": f"{b} {c}"} for flag in (1, 0)]
    return {
        "score": {"candidates": {a: [b], c: [d]}, "references": [text()], "sources": [text()]},
        "squad": {
            "gold": file("gold.json", [json.dumps(squad)]),
            "predictions": {d: {ids[0]: c}},
        },
        "classify": {
            "gold": [
                {"text": a, "label": b, "prediction": c},
                {"text": d, "label": c, "prediction": c},
            ]
        },
        "stsb": labelled(2.5, sentence1=a, sentence2=b),
        "boolq": labelled(True, question=a, passage=b),
        "copa": labelled(0, premise=a, choice1=b, choice2=c, question=d),
        "wic": labelled(True, word=a, sentence1=f"{a} {b}", sentence2=c, start1=0, end1=3),
        "wsc": labelled(True, text=f"{a} {b} {c}", target={"span1_text": a, "span2_text": c}),
        "ax-g": {"gold": pair, "predictions": {d: pair}},
        "multirc": {
            "gold": [{"idx": 0, "passage": nested}],
            "predictions": {d: [{"idx": 0, "passage": nested}]},
        },
        "record": {
            "gold": [
                {"idx": 0, "passage": f"{a} {b}", "query": f"{c} @placeholder", "answers": [a]}
            ],
            "predictions": {d: [{"idx": 0, "label": b}]},
        },
        "qna": {
            "references": [{"query_id": ids[0], "query": a, "answers": [b], "passages": passages}],
            "candidates": {d: [{"query_id": ids[0], "answers": [c]}]},
        },
        "keyphrases": {
            "gold": [{"url": ids[0], "text": a, "KeyPhrases": [b, c]}],
            "predictions": {d: [{"url": ids[0], "KeyPhrases": [b, a]}]},
        },
        "rank": {
            "qrels": {query: {document: 1}},
            "runs": {d: {query: {document: 2.0, "<i>": 1.0}}},
            "queries": file("queries.tsv", [f"{query}\t{a}"]),
            "collection": file("collection.tsv", [f"{document}\t{b}"]),
        },
        "correlate": {
            "table": [
                {
                    "system": system,
                    "segment": a,
                    "reference": b,
                    "candidate": text(),
                    "score": n,
                    d: n,
                }
                for n, system in enumerate(ids)
            ]
        },
        "stress": {"texts": [{"reference": a, "good": b, "bad": c, "phenomenon": d}]},
        "bias": {
            "table": [{"pair": a, "group": id_, "input": text(), "output": text()} for id_ in ids]
        },
    }[name]


@pytest.mark.parametrize(
    "name",
    """score squad classify stsb boolq copa wic wsc ax-g multirc record qna keyphrases rank
    correlate stress bias""".split(),  # noqa: SIM905
)
def test_hostile_text_in_every_field_stays_text(name):
    random = Random(name)

    def text():
        return f"w <i onx={random.randrange(10**6)}> {' '.join(random.sample(PIECES, 5))} w"

    for _ in range(3):
        result = run_with(TASKS[name], **hostile_arguments(name, text))
        for row, card in enumerate(result.listing.cards(range(len(result.rows)))):
            parsed = Parsed(card_html(card, result.rows.ids[row]))
            assert parsed.tags <= set(OURS.split())
            assert parsed.attributes <= {"class", "dir", "style", "title"}
            assert "<i onx=" in parsed.text


def test_only_the_sentences_with_answers_are_in_view():
    context = "Ann came. Bo left early. Cy stayed. Di sang."
    [line] = answer_sentences(context, gold=["left"], gold_start=13, answer="di")
    parsed = Parsed(line.text)
    assert parsed.text == "Bo left early. … Di sang."
    assert parsed.marked == {"gold": ["left"], "predicted": ["Di"]}
    assert not answer_sentences(context, gold=[], gold_start=0, answer="")


def test_chinese_and_japanese_outputs_are_marked_by_character():
    for old, new, changed in [
        ("我爱猫", "我爱狗", ["猫", "狗"]),
        ("ねこです", "ねこでした", ["す", "した"]),
    ]:
        card = first_card("score", candidates={"a": [old], "b": [new]}, references=[old])
        assert card.marked["changed"] == changed


def test_copa_asks_its_question_and_marks_the_gold_option():
    row = {"premise": "It froze.", "choice1": "A", "choice2": "B", "question": "cause", "label": 1}
    card = first_card("copa", gold=[row], predictions={"m": [{"label": 0}]})
    assert "It froze. What was the cause?" in card.text
    assert (card.marked["gold"], card.marked["aside"]) == (["B"], ["gold", "wrong"])


def test_wsc_marks_the_pronoun_that_is_asked_about():
    target = {"span1_text": "Al", "span1_index": 0, "span2_text": "he", "span2_index": 4}
    row = {"text": "Al said he knew He won", "target": target, "label": True}
    card = first_card("wsc", gold=[row], predictions={"m": [{"label": True}]})
    assert (card.marked["predicted"], card.marked["changed"]) == (["Al"], ["He"])


def test_multirc_keeps_an_option_that_repeats_beside_its_own_labels():
    def paragraph(*labels):
        options = [{"idx": n, "text": "a | b", "label": label} for n, label in enumerate(labels)]
        questions = [{"idx": 0, "question": "Who?", "answers": options}]
        return [{"idx": 0, "passage": {"text": "Long.", "questions": questions}}]

    card = first_card("multirc", gold=paragraph(1, 0), predictions={"m": paragraph(1, 1)})
    assert "a | btruetruea | bfalsetruem 1 of 2 correct wrong" in card.text


def test_key_phrases_show_the_address_with_hits_and_misses():
    def page(*phrases):
        return [{"url": "https://example.org/a", "KeyPhrases": list(phrases)}]

    card = first_card("keyphrases", gold=page("x", "y"), predictions={"m": page("z", "x")})
    assert card.marked["title"] == ["https://example.org/a"]
    assert (card.marked["missed"], card.marked["unmatched"]) == (["y"], ["z"])


def test_all_tasks_at_once_use_each_tasks_own_card():
    task = TASKS["all"]
    result = task.run(sample_request(task, task.samples[0]), Cache())
    first, last = result.listing.cards([0, len(result.rows) - 1])
    assert [line.label for line in first.lines[:2]] == ["sentence", "gold"]
    assert [line.label for line in last.lines[:3]] == ["sentence1", "sentence2", "gold"]
