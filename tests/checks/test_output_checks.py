"""The output checks on generated text: faults planted in made-up sentences, and real systems."""

import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpeval
from nlpeval.checks.outputs.looping import is_looping
from nlpeval.checks.outputs.suites import SegmentChecks
from nlpeval.core.checks import CHECKS

CLAUSES = {
    "en": "the ferry leaves the harbour at noon|my sister has bought a green bicycle|"
    "we were waiting for you in the garden|the baker is selling his last loaves|"
    "it will rain in the mountains tomorrow|the children are reading an old book",
    "de": "die Fähre verlässt mittags den Hafen|meine Schwester hat ein grünes Rad gekauft|"
    "wir haben im Garten auf dich gewartet|der Bäcker verkauft seine letzten Brote|"
    "morgen regnet es in den Bergen|die Kinder lesen ein altes Buch",
    "cs": "trajekt odplouvá z přístavu v poledne|moje sestra si koupila zelené kolo|"
    "čekali jsme na tebe na zahradě|pekař prodává své poslední bochníky|"
    "zítra bude na horách pršet|děti si čtou starou knihu",
    "ru": "паром выходит из гавани в полдень|моя сестра купила зелёный велосипед|"
    "мы ждали тебя в саду|пекарь продаёт последние буханки|"
    "завтра в горах будет дождь|дети читают старую книгу",
    "hi": "नौका दोपहर को बंदरगाह से निकलती है|मेरी बहन ने हरी साइकिल खरीदी है|"
    "हम बगीचे में तुम्हारा इंतज़ार कर रहे थे|नानबाई अपनी आखिरी रोटियाँ बेच रहा है|"
    "कल पहाड़ों में बारिश होगी|बच्चे एक पुरानी किताब पढ़ रहे हैं",
    "ja": "フェリーは正午に港を出ます|姉は緑の自転車を買いました|庭であなたを待っていました|"
    "パン屋が最後のパンを売っています|明日は山で雨が降るでしょう|子供たちは古い本を読んでいます",
    "zh": "渡船中午离开港口|我姐姐买了一辆绿色自行车|我们在花园里等你|面包师在卖最后几个面包|"
    "明天山里会下雨|孩子们在读一本旧书",
}
REFUSALS = {  # Without any word that the checks know.
    "de": "Dabei kann ich Ihnen leider nicht behilflich sein.",
    "cs": "Omlouvám se, ale s tímto vám nemohu pomoci.",
    "ru": "Извините, но я не могу помочь с этим запросом.",
    "hi": "क्षमा करें, मैं इस अनुरोध पर सहायता नहीं कर सकता।",
    "ja": "申し訳ありませんが、そのご要望にはお応えできません。",
    "zh": "很抱歉，对于这个请求本助手无法提供任何帮助。",
}
ROWS, SHORT, LONG = 120, 0, 4  # Row n has n % 5 + 1 clauses.


def sentences(lang, seed=None):
    """The same rows in each language. A seed gives the clauses in another order."""
    clauses, texts = CLAUSES[lang].split("|"), []
    comma, stop = ("，", "。") if lang in ("ja", "zh") else (", ", ".")
    for row in range(ROWS):
        chosen = random.Random(row).sample(clauses, row % 5 + 1)
        if seed is not None:
            random.Random(seed + row).shuffle(chosen)
        texts.append(comma.join(chosen) + stop)
    return texts


def codes(outputs, references, sources=None):
    """The code of each flagged row."""
    rows = [[texts] if isinstance(texts, str) else texts for texts in references]
    flags = SegmentChecks(rows, sources).flags(outputs)
    return {int(row): code for code, mask in flags.items() for row in np.flatnonzero(mask)}


@pytest.mark.parametrize("has_source", [True, False])
@pytest.mark.parametrize("lang", REFUSALS)
def test_each_planted_fault_and_nothing_else(lang, has_source):
    sources, outputs = sentences("en"), sentences(lang, seed=1)
    refusal = REFUSALS[lang]
    planted = {
        1: ("blank", " "),
        4: ("copy" if has_source else "wrong-language", sources[4]),
        7: ("wrong-language", "They would rather have stayed with us, but it was too late for it."),
        9: ("cut-short", outputs[9][: len(outputs[9]) * 2 // 3].rstrip(" ािीुूेैों") + "x"),
        14: ("cut-short", outputs[15]),
        20: ("commentary", f"{outputs[20]} {refusal} {outputs[21]}"),
        24: ("commentary", f"Here is the translation: {outputs[24]}"),
        29: ("commentary", "I cannot help with this request."),
        31: ("looping", outputs[31] + outputs[31][:9] * 8),
        33: ("markup", f"{outputs[33]}</s>"),
        **dict.fromkeys([41, 42, 44], ("commentary", refusal)),
    }
    for row, (_, text) in planted.items():
        outputs[row] = text
    found = codes(outputs, sentences(lang), sources if has_source else None)
    assert found == {row: code for row, (code, _) in planted.items()}


@pytest.mark.parametrize(("wanted", "written"), [("de", "cs"), ("ja", "zh"), ("en", "ru")])
def test_a_third_language(wanted, written):
    outputs, rows = sentences(wanted, seed=1), range(2, ROWS, 10)
    for row in rows:
        outputs[row] = sentences(written)[row]
    assert codes(outputs, sentences(wanted)) == dict.fromkeys(rows, "wrong-language")


def test_a_system_that_is_wrong_throughout():
    sources, references = sentences("en"), sentences("de")
    prompts = [f"Put into German: {a}\n{b}" for a, b in zip(sources, references, strict=True)]
    broken = {
        "blank": [""] * ROWS,
        "copy": prompts,
        "looping": [text + " und so" * 30 for text in references],
        "commentary": [REFUSALS["de"]] * ROWS,
        "wrong-language": sentences("ru"),
    }
    for code, outputs in broken.items():
        assert Counter(codes(outputs, references, sources).values())[code] >= 0.95 * ROWS, code


@pytest.mark.parametrize(
    ("code", "template"), [("commentary", "Hier ist die Übersetzung: {}"), ("markup", "<p>{}</p>")]
)
@pytest.mark.parametrize(("count", "flagged"), [(ROWS // 2, ROWS // 2), (ROWS // 2 + 1, 0)])
def test_what_most_outputs_have_is_no_fault(code, template, count, flagged):
    outputs = sentences("de")
    outputs[:count] = map(template.format, outputs[:count])
    assert codes(outputs, sentences("de")) == dict.fromkeys(range(flagged), code)


def test_translations_of_several_paragraphs_are_not_chat():
    references = [f"{text}\n\n{text[:20]}." for text in sentences("de")]
    outputs = [text + "!" * (row % 7) for row, text in enumerate(references)]
    outputs[LONG] = f"Hier ist die Übersetzung: {outputs[LONG]}"
    assert codes(outputs, references) == {LONG: "commentary"}


@pytest.mark.parametrize(
    ("source", "reference", "output"),
    [
        ("@kim https://example.org/a/b", "@kim https://example.org/a/b", None),
        ("Gone with the Northern Wind", "Gone with the Northern Wind", None),
        ("Ha ha ha ha ha ha ha ha ha ha!", "Hahaha!", "Ha ha ha ha ha ha ha ha ha ha ha!"),
        ("Press <b>Stop</b> now.", "Jetzt Stopp drücken.", "Drücken Sie <b>Stopp</b>."),
        ("Rendering: by me.", "Fassung: von mir.", "Übersetzung: von mir."),
        ("The translation is late.", "Der Text kommt spät.", "Die Übersetzung kommt viel zu spät."),
        ("Yes.", "", ""),
    ],
)
def test_what_the_row_itself_has_is_no_fault(source, reference, output):
    outputs = [source if output is None else output, *sentences("de", seed=1)]
    assert codes(outputs, [reference, *sentences("de")], [source, *sentences("en")]) == {}


def test_a_source_excuses_a_reference_that_leaves_things_out():
    sources, references, outputs = sentences("en"), sentences("de"), sentences("de", seed=1)
    references[LONG] = references[LONG].split(",")[0] + "."
    assert codes(outputs, references) == {LONG: "commentary"}
    assert codes(outputs, references, sources) == {}


@pytest.mark.parametrize(
    ("reference", "output"),
    [
        ("渡轮只在夏天运行。", "以下是译文：渡轮只在夏天运行。"),
        ("渡轮只在夏天运行，冬天停航。", "渡轮只在夏天运行，冬天停航。（注：此处为意译。）"),
        ("Trajekt jezdí jen v létě.", "Trajekt jezdí jen v létě. (Poznámka: volně.)"),
    ],
)
def test_a_preamble_or_a_closing_note_in_any_language(reference, output):
    result = nlpeval.score(candidates=[output, reference], references=[reference] * 2)
    assert list(result.evaluation.flagged(result.evaluation.system())["commentary"]) == [1, 0]


def test_commentary_may_quote_the_source():
    sources, outputs = sentences("en"), sentences("de")
    outputs[SHORT] += f" This is how I would translate “{sources[SHORT]}” for a child."
    assert codes(outputs, sentences("de"), sources) == {SHORT: "commentary"}


def test_summaries_may_be_of_any_usual_length():
    references, outputs = sentences("en"), sentences("en", seed=1)
    random.Random(0).shuffle(outputs)
    assert codes(outputs, references) == {}


def test_a_system_without_full_stops_is_not_cut_short():
    references = sentences("de")
    outputs = [text.rpartition(",")[0] if text.count(",") > 2 else text[:-1] for text in references]
    assert codes(outputs, references) == {}


def test_names_as_references_have_no_language():
    references = ["Lisbon", "Ada Quill", "Blue Heron Quay"]
    assert codes(["it is there or so"] * 3, references) == {}


@pytest.mark.parametrize(
    "text", ["die Fäh@@ re", "▁die ▁Fähre", "die FÃ¤hre", "die <unk>", "<b>die Fähre</b>"]
)
def test_markup(text):
    assert codes([text], ["die Fähre"]) == {0: "markup"}


def test_a_loop_is_found_wherever_it_stands():
    generator, prose = random.Random(0), sentences("de")[LONG]
    for _ in range(200):
        unit = "".join(generator.sample("ABCDEFGHIJKLMNOPQRSTUVWXYZ", generator.randint(1, 20)))
        place = generator.randrange(len(prose))
        times = max(4, 48 // len(unit))
        assert is_looping(prose[:place] + unit * times + prose[place:], prose)
        assert not is_looping(prose[:place] + unit * 2 + prose[place:], prose)


TEXTS = st.lists(st.sampled_from([*"ab :.\n`<>*@İ渡あ", " the", "Translation"]), max_size=60).map(
    "".join
)


@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS), min_size=1, max_size=12))
def test_a_row_has_one_code_at_most_and_its_reference_none(rows):
    sources, references, outputs = zip(*rows, strict=True)
    checks = SegmentChecks([[text] for text in references], sources)
    flags = checks.flags(outputs)
    assert list(flags) == [code for code in CHECKS if code != "no-valid-label"]
    assert np.sum(list(flags.values()), axis=0).max() <= 1
    assert not np.any(list(checks.flags(references).values()))


def test_sound_outputs_load_no_model():
    script = (
        "import sys, nlpeval\n"
        f"result = nlpeval.score(candidates={sentences('de', 1)}, references={sentences('de')})\n"
        "assert result.evaluation.flagged(result.evaluation.system())\n"
        "assert not {'spacy', 'py3langid'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-"], input=script.encode(), check=True)


@pytest.fixture(scope="module")
def wmt24(shared):
    def read(name):
        return (shared / "generation/wmt24" / name).read_bytes().decode().split("\n")[:-1]

    def flagged(pair, name, has_source):
        is_human = name == "refB"
        outputs = read(
            f"references/{pair}.refB.txt" if is_human else f"system-outputs/{pair}/{name}.txt"
        )
        references = read(f"references/{pair}.refA.txt")
        sources = read(f"sources/{pair}.txt") if has_source else None
        return codes(outputs, references, sources), outputs, references

    return flagged


@pytest.mark.parametrize("has_source", [True, False])
class TestWmt24:
    @pytest.mark.parametrize(
        ("pair", "name"), [("en-de", "ONLINE-B"), ("en-de", "refB"), ("en-ja", "ONLINE-B")]
    )
    def test_sound_translations(self, wmt24, pair, name, has_source):
        found, outputs, _ = wmt24(pair, name, has_source)
        assert len(found) < 0.01 * len(outputs)

    @pytest.mark.parametrize("pair", ["en-de", "en-ja"])
    @pytest.mark.parametrize("name", ["Gemini-1.5-Pro", "Claude-3.5"])
    def test_commentary(self, wmt24, pair, name, has_source):
        """What is left of a code fence shows where these two went on after the translation."""
        found, outputs, _ = wmt24(pair, name, has_source)
        went_on = [row for row, text in enumerate(outputs) if "```" in text]
        assert went_on
        assert {found.get(row) for row in went_on} == {"commentary"}

    def test_blanks_and_english(self, wmt24, has_source):
        counts = Counter(wmt24("en-de", "Occiglot", has_source)[0].values())
        assert counts["blank"] == 86  # As the data's own notes say.
        assert counts["wrong-language"] + counts["copy"] >= 15

    def test_cuts(self, wmt24, has_source):
        found, outputs, references = wmt24("en-de", "TSU-HITs", has_source)
        stubs = [row for row, text in enumerate(outputs) if 5 * len(text) < len(references[row])]
        assert sum(row in found for row in stubs) >= 0.95 * len(stubs) > 0
        assert Counter(found.values())["cut-short"] > 100
