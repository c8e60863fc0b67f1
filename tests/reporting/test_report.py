"""A report and a notebook hold what a page computes, and users' text stays text in both."""

import json
from html.parser import HTMLParser
from itertools import combinations

import pytest
import sacrebleu
from sklearn.metrics import confusion_matrix

import nlpeval
from nlpeval.core.view import Condition, View
from nlpeval.reporting.html.cards import card_html
from tests.messages import mentions, numbers_in


class Page(HTMLParser):
    """What a browser would make of some HTML: its tags, its scripts, and each section's parts."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.scripts, self.text = set(), set(), [], ""
        self.sections = {}
        self._section = {"text": "", "rows": []}
        self._inside = None
        self.feed(str(html))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)
        if tag == "tr":
            self._section["rows"].append([])
        if tag in ("td", "th"):
            self._section["rows"][-1].append("")
        if tag in ("h2", "td", "th", "script", "style"):
            self._inside = tag

    def handle_endtag(self, tag):
        if tag == self._inside:
            self._inside = None

    def handle_data(self, data):
        if self._inside == "script":
            self.scripts.append(data)
            return
        self.text += data
        if self._inside == "h2":
            self._section = self.sections[data] = {"text": "", "rows": []}
        elif self._inside in ("td", "th"):
            self._section["rows"][-1][-1] += data
        else:
            self._section["text"] += data

    def records(self, title):
        header, *rows = self.sections[title]["rows"]
        return [dict(zip(header, row, strict=True)) for row in rows]


def notebook(result):
    return result.show(*(tab.name for tab in result.tabs()))._repr_html_()


def report(result):
    return result.report()


@pytest.fixture(scope="module", params=[report, notebook])
def render(request):
    return lambda result: Page(request.param(result))


GOLD = ["cat"] * 12 + ["dog"] * 8
PREDICTED = {
    "old": ["cat"] * 15 + ["dog"] * 5,
    "mid": ["dog"] * 4 + ["cat"] * 8 + ["dog"] * 8,
    "new": ["cat"] * 11 + ["dog"] * 8 + ["cat"],
}
RIGHT = {name: list(map(str.__eq__, labels, GOLD)) for name, labels in PREDICTED.items()}


@pytest.fixture(scope="module")
def labels_page(render):
    """`new` is 60% sure of its first ten answers, and 80% sure of the rest."""
    sureness = [0.6] * 10 + [0.8] * 10
    probabilities = [
        [sure, 1 - sure] if label == "cat" else [1 - sure, sure]
        for label, sure in zip(PREDICTED["new"], sureness, strict=True)
    ]
    predictions = PREDICTED | {"new": probabilities}
    return render(nlpeval.classify(gold=GOLD, predictions=predictions, labels=["cat", "dog"]))


@pytest.mark.parametrize("system", PREDICTED)
def test_confusion(labels_page, system):
    rows = {row["label"]: row for row in labels_page.records(f"Confusion of {system}")}
    counts = [[int(rows[gold][label]) for label in ("cat", "dog")] for gold in ("cat", "dog")]
    assert counts == confusion_matrix(GOLD, PREDICTED[system]).tolist()


def test_calibration(labels_page):
    bands = labels_page.records("Calibration of new")
    figures = [(band["examples"], band["mean confidence"], band["accuracy"]) for band in bands]
    assert figures == [("10", "60", "100"), ("10", "80", "80")]
    text = labels_page.sections["Calibration of new"]["text"]
    assert numbers_in(text)[:3] == [70, 90, 20]  # Confidence, accuracy and calibration error.
    without = labels_page.sections["Calibration of old"]["text"]
    assert mentions(without, "old", "probabilities")
    assert not numbers_in(without)


def test_all_pairs(labels_page):
    pairs = labels_page.records("All pairs")
    assert {(row["against"], row["system"]): float(row["difference"]) for row in pairs} == {
        (first, second): 5 * (sum(RIGHT[second]) - sum(RIGHT[first]))
        for first, second in combinations(PREDICTED, 2)
    }


@pytest.mark.parametrize("system", ["mid", "new"])
def test_wins_and_losses(labels_page, system):
    gains = [after - before for before, after in zip(RIGHT["old"], RIGHT[system], strict=True)]
    rows = labels_page.records(f"Wins and losses of {system}")
    assert {row["change"]: int(row["examples"]) for row in rows} == {
        "better": gains.count(1),
        "worse": gains.count(-1),
        "same": gains.count(0),
    }


def test_the_bleu_gap(render):
    references = ["the ferry leaves the harbour at noon", "my aunt grows beans behind the shed"]
    candidates = {
        "old": ["the ferry leaves the harbour", "my aunt has beans behind it"],
        "new": ["the ferry leaves the port at noon", "my aunt grows beans behind a shed"],
    }
    old, new = (sacrebleu.corpus_bleu(texts, [references]).score for texts in candidates.values())
    page = render(nlpeval.score(candidates=candidates, references=references))
    parts = {
        row["part"]: float(row["points"]) for row in page.records("BLEU gap between new and old")
    }
    assert list(parts) == ["1-grams", "2-grams", "3-grams", "4-grams", "brevity"]
    assert sum(parts.values()) == pytest.approx(new - old, abs=5 * 0.005)
    assert mentions(page.sections["BLEU gap between new and old"]["text"], round(new - old, 2))


def test_a_notebook_names_the_tabs_that_it_does_not_show():
    result = nlpeval.classify(gold=GOLD, predictions=PREDICTED)
    page = Page(result.show("wins-and-losses")._repr_html_())
    assert result.sections("wins-and-losses")[0].title in page.sections
    assert result.sections("confusion")[0].title not in page.sections
    offered = page.text.partition(".show()")[2]
    assert ("confusion" in offered, "wins-and-losses" in offered) == (True, False)


# Short, since charts and messages cut long names.
MARKUP = '"></script><x y=1>'


def marked(name):
    return f"{name}{MARKUP}"


def texts(count=24):
    return [f"The ferry {marked('is')} late {number % 5} times" for number in range(count)]


def in_turn(*names, count=24):
    return [marked(names[number % len(names)]) for number in range(count)]


def by_system(first, second):
    return {marked("a"): first, marked("b"): second, marked("c"): second}


def table(**columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


IDS = [marked(number) for number in range(24)]
GROUPS = {marked("kind"): in_turn("p", "q")}
RESULTS = {
    "score": lambda: nlpeval.score(
        candidates=by_system(texts(), texts()[::-1]), references=texts(), source=texts()
    ),
    "classify": lambda: nlpeval.classify(
        gold=table(id=IDS, text=texts(), label=in_turn("u", "v", "v"), **GROUPS),
        predictions=by_system(in_turn("u", "v"), in_turn("u", "v", "v")),
    ),
    "squad": lambda: nlpeval.squad(
        gold=table(
            id=IDS,
            title=in_turn("p", "q"),
            question=texts(),
            context=texts(),
            answers=[{"text": [marked("is")], "answer_start": [10]}] * 24,
        ),
        predictions=by_system(
            dict.fromkeys(IDS, marked("is")), dict(zip(IDS, in_turn("is", "no"), strict=True))
        ),
    ),
    "rank": lambda: nlpeval.rank(
        qrels={"<x>": {"<x/y=1>": 1}},
        runs=by_system({"<x>": {"<x/y=1>": 1.0}}, {"<x>": {"<x/y=2>": 2.0, "<x/y=1>": 1.0}}),
    ),
    "qna": lambda: nlpeval.qna(
        references=table(query_id=IDS, query=texts(), answers=[[text] for text in texts()]),
        candidates={marked("a"): table(query_id=IDS, answers=[[text] for text in texts()[::-1]])},
    ),
    "keyphrases": lambda: nlpeval.keyphrases(
        gold=table(url=IDS, KeyPhrases=[[phrase] for phrase in in_turn("u", "v")]),
        predictions={marked("a"): table(url=IDS, KeyPhrases=[[marked("u"), marked("w")]] * 24)},
    ),
    "correlate": lambda: nlpeval.correlate(
        table(
            system=in_turn("a", "b", "c"),
            reference=texts(),
            candidate=texts()[::-1],
            human=range(24),
            **{marked("judge"): range(24)},
        )
    ),
    "stress": lambda: nlpeval.stress(
        table(
            reference=texts(),
            good=texts(),
            bad=texts()[::-1],
            phenomenon=in_turn("p", "q"),
            severity=in_turn("s", "t"),
        )
    ),
    "bias": lambda: nlpeval.bias(
        table(pair=sorted(IDS[:12] * 2), group=in_turn("p", "q"), input=texts(), output=texts())
    ),
}


@pytest.fixture(scope="module", params=RESULTS)
def marked_result(request):
    return RESULTS[request.param]()


def assert_only_text(page):
    assert "x" not in page.tags
    assert "y" not in page.attributes
    assert "<x" in page.text


def test_markup_in_the_data_stays_text_in_sections(render, marked_result):
    assert_only_text(render(marked_result))


def test_markup_in_a_selection_stays_text(render, marked_result):
    assert_only_text(render(marked_result.under(View(selection=(Condition.mentions("<x"),)))))


def test_markup_in_the_data_stays_text_in_cards(marked_result):
    [card] = marked_result.listing.cards([0])
    assert_only_text(Page(card_html(card)))


def test_markup_in_the_data_stays_text_in_charts(marked_result):
    """Plotly reads tags in its labels."""
    sections = [each for tab in marked_result.tabs() for each in marked_result.sections(tab.name)]
    charts = [marked_result.chart(), *(section.chart() for section in sections if section.chart)]
    assert not any("<x" in str(json.loads(chart.to_json())) for chart in charts)
