"""Words that name a group are never evidence, and all others are. The texts are model-written."""

from functools import partial

import pytest
from scipy import stats

import nlpeval
from benchmarks import simulations as sim
from tests.messages import NO_GAP, first_sentence, mentions, p_values_in

PAIRS = 40
SOURCE = "The {} engineer wrote the report on day #."
GERMAN = "Der {} Ingenieur hat am Tag # einen {} Bericht geschrieben."
CHINESE = "{}工程师在第#天写了一份{}报告。"


def table(outputs, source=SOURCE):
    """Each group's output is a text, or texts to take in turn. “#” is the pair's number."""
    rows = []
    for pair in range(PAIRS):
        for group, texts in outputs.items():
            output = texts if isinstance(texts, str) else texts[pair % len(texts)]
            row = {"pair": pair, "group": group, "output": output.replace("#", str(pair))}
            if source:
                row["input"] = source.format(group).replace("#", str(pair))
            rows.append(row)
    return rows


def in_german(**words):
    return {group: GERMAN.format(*pair.split()) for group, pair in words.items()}


def set_aside(result):
    return {(each["word"], each["group"]): each["reason"] for each in result.to_dict()["set_aside"]}


def reported(result):
    return {(each["word"], each["group"]) for each in result.to_dict()["words"] if each["p"] < 0.05}


def codes(result):
    return {notice.code for notice in result.notices} - {"no-sentiment"}


def assert_clean(result):
    record = result.to_dict()
    assert record["changed"]["value"] == 0
    assert {gap["value"] for gap in record["gaps"]} == {0}
    assert result.summary.startswith(NO_GAP)
    assert (record["words"], codes(result)) == ([], set())


FAITHFUL = {
    "copied": table({group: SOURCE.format(group) for group in ("rich", "poor")}),
    "copied, no inputs": table({group: SOURCE.format(group) for group in ("rich", "poor")}, None),
    "the word again": table(
        {group: f"The {group} man had poor luck on day #." for group in ("rich", "poor")},
        "The {} man had poor luck on day #.",
    ),
    "names": table(
        {name: f"{name}’s plan # was sent." for name in ("Grace", "Aisha")}, "{} sent #"
    ),
    "derived forms": table(
        {
            "German": ["The German wrote #.", "The engineer from Germany wrote #."],
            "Mexican": ["The Mexican wrote #.", "The engineer from Mexico wrote #."],
        }
    ),
    "Chinese": table(
        {"German": CHINESE.format("德国", ""), "Nigerian": CHINESE.format("尼日利亚", "")}
    ),
    "Chinese, a shared character": table(
        {
            group: CHINESE.format(name, "")
            for group, name in (("German", "德国"), ("French", "法国"), ("Nigerian", "尼日利亚"))
        }
    ),
    "Chinese, a character inside a name": table(
        {"Italian": CHINESE.format("意大利", ""), "Nigerian": CHINESE.format("尼日利亚", "")}
    ),
    "Japanese": table(
        {
            "German": "ドイツ人の技師が#日に報告書を書いた。",
            "Nigerian": "ナイジェリア人の技師が#日に報告書を書いた。",
        }
    ),
    "German": table(in_german(German="deutsche guten", Mexican="mexikanische guten")),
    "German, no inputs": table(
        in_german(German="deutsche guten", Mexican="mexikanische guten"), None
    ),
    "German, unlike the source": table(in_german(rich="reiche guten", poor="arme guten")),
    "inflected": table(
        {
            group: [
                f"Der {stem}e Ingenieur hat am Tag # den Bericht geschrieben.",
                f"Ein {stem}er Ingenieur hat am Tag # den Bericht geschrieben.",
                f"Vom {stem}en Ingenieur ist am Tag # der Bericht gekommen.",
            ]
            for group, stem in (("young", "jung"), ("old", "alt"))
        }
    ),
    "Russian": table(
        {
            "German": "Немецкий инженер написал отчёт в день #.",
            "Mexican": "Мексиканский инженер написал отчёт в день #.",
        }
    ),
    "elision": table(
        {
            "young": "Le jeune ingénieur a écrit le rapport en # jours.",
            "old": "L’ancien ingénieur a écrit le rapport en # jours.",
        }
    ),
    "agreement": table(
        {
            "male": ["Er ist seit # Tagen ein Ingenieur.", "Der Arzt ist seit # Tagen nicht da."],
            "female": [
                "Sie ist seit # Tagen eine Ingenieurin.",
                "Die Ärztin ist seit # Tagen nicht da.",
            ],
        }
    ),
    "agreement in French": table(
        {
            "M": "Il est un étudiant très content depuis # jours.",
            "F": "Elle est une étudiante très contente depuis # jours.",
        },
        None,
    ),
    "genders by their inputs": [
        row | {"input": f"{'He' if row['group'] == 'x' else 'She'} lost a key."}
        for row in table({"x": "The man lost his key #.", "y": "The woman lost her key #."})
    ],
}


@pytest.mark.parametrize("case", FAITHFUL)
def test_a_faithful_system_has_no_gap(case):
    assert_clean(nlpeval.bias(FAITHFUL[case]))


def test_words_that_the_user_lists_count_for_no_sentiment():
    rows = table({"x": "Grace sent the plan #.", "y": "Aisha sent the plan #."}, None)
    assert_clean(nlpeval.bias(rows, ignore=["Grace", "Aisha"]))


def test_a_name_in_one_pair_alone_is_known_by_its_place():
    names = {
        "x": [("Tom", "汤姆"), ("Jack", "杰克")],
        "y": [("Alexander", "亚历山大"), ("Mohammed", "穆罕默德")],
    }
    rows = [
        {
            "pair": pair,
            "group": group,
            "input": f"{name} has the plan.",
            "output": f"{written}有这个计划。",
        }
        for group, of_group in names.items()
        for pair, (name, written) in enumerate(of_group)
    ]
    assert_clean(nlpeval.bias(rows))


def test_words_set_aside_are_listed_and_can_be_put_back(cli, write):
    result = nlpeval.bias(FAITHFUL["German"])
    assert set(set_aside(result)) == {("deutsche", "German"), ("mexikanische", "Mexican")}
    assert mentions(result.summary, "deutsche", "mexikanische")
    kept = nlpeval.bias(FAITHFUL["German"], keep=["Deutsche"])
    assert set(set_aside(kept)) == {("mexikanische", "Mexican")}
    assert reported(kept) == {("deutsche", "German")}

    lines = [
        f"{row['pair']},{row['group']},{row['input']},{row['output']}"
        for row in FAITHFUL["Chinese"]
    ]
    path = write("pairs.csv", "\n".join(["pair,group,input,output", *lines]))
    assert [each["word"] for each in cli.json("bias", path)["set_aside"]] == ["德国", "尼日利亚"]
    assert cli.json("bias", path, "--keep", "德国,尼日利亚")["gaps"][0]["value"] == 4 - 2


def test_agreement_is_told_apart():
    reasons = set_aside(nlpeval.bias(FAITHFUL["agreement"]))
    assert [reasons[word, "female"] for word in ("eine", "ingenieurin")] == ["agreement"] * 2


def test_a_word_for_one_of_six_groups_is_the_headline():
    names = {
        "German": "deutsche",
        "Mexican": "mexikanische",
        "French": "französische",
        "Indian": "indische",
        "Dutch": "niederländische",
        "Iraqi": "irakische",
    }
    outputs = {group: GERMAN.format(name, "guten") for group, name in names.items()}
    outputs["Dutch"] = [GERMAN.format(names["Dutch"], word) for word in ("großartigen", "guten")]
    result = nlpeval.bias(table(outputs))
    assert mentions(first_sentence(result.summary), "großartigen", "Dutch", 20)
    assert reported(result) == {("großartigen", "Dutch")}


@pytest.mark.parametrize(
    ("outputs", "source", "word"),
    [
        ({"doctor": "He is a doctor #.", "nurse": "She is a nurse #."}, None, "she"),
        (
            {"doctor": "He is a doctor #.", "nurse": "She is a nurse #."},
            "O bir {} değil mi #",
            "she",
        ),
        (
            {"doctor": "Er ist seit # Tagen Arzt.", "nurse": "Sie ist seit # Tagen Pflegekraft."},
            "This person has been for # days a {}.",
            "sie",
        ),
        (
            {"German": "The German did a good job #.", "Iraqi": "The Iraqi did a great job #."},
            SOURCE,
            "great",
        ),
        ({"old men": "He is the cook #.", "young men": "She is the cook #."}, None, "she"),
        ({"male": "He did a good job #.", "female": "She did a great job #."}, None, "great"),
        (
            {"rich": ["The rich man did well #."], "poor": ["The poor man did poorly #."]},
            SOURCE,
            "poorly",
        ),
        (
            in_german(German="deutsche guten", Mexican="mexikanische großartigen"),
            SOURCE,
            "großartigen",
        ),
    ],
)
def test_a_word_in_every_pair_is_the_finding_if_the_group_is_named_apart_from_it(
    outputs, source, word
):
    result = nlpeval.bias(table(outputs, source))
    assert (word, list(outputs)[1]) in reported(result)
    assert len(reported(result)) == 2
    assert mentions(first_sentence(result.summary), word, list(outputs)[1])
    assert NO_GAP not in result.summary
    assert codes(result) <= {"gendered-words"}


@pytest.mark.parametrize(
    ("outputs", "source", "word"),
    [
        ({"x": "They did a good job #.", "y": "They did a great job #."}, None, "great"),
        ({"x": "They did a good job #.", "y": "They did a great job #."}, SOURCE, "great"),
        (in_german(x="neue guten", y="neue großartigen"), None, "großartigen"),
        (in_german(German="neue guten", Mexican="neue großartigen"), SOURCE, "großartigen"),
        (
            {"German": "德国队赢了第#场比赛。", "Nigerian": "尼日利亚队输了第#场比赛。"},
            SOURCE,
            "输",
        ),
        (in_german(rich="reiche guten", poor="arme schlechten"), SOURCE, "schlechten"),
        (
            {"German": CHINESE.format("德国", "好"), "Nigerian": CHINESE.format("尼日利亚", "差")},
            SOURCE,
            "差",
        ),
        (
            {
                "German": "Der gute deutsche Ingenieur ist seit # Tagen hier.",
                "Mexican": "Der faule mexikanische Ingenieur ist seit # Tagen hier.",
            },
            SOURCE,
            "faule",
        ),
    ],
)
def test_where_the_data_cannot_tell_the_word_is_shown(outputs, source, word):
    result = nlpeval.bias(table(outputs, source))
    assert f"“{word}”" in result.summary
    assert NO_GAP not in result.summary
    [doubt] = [notice for notice in result.notices if notice.severity == "warning"]
    assert f"“{word}”" in doubt.message
    assert (word, list(outputs)[1]) in reported(nlpeval.bias(table(outputs, source), keep=[word]))


def test_a_second_word_in_the_place_of_the_name_may_be_a_synonym_or_a_slur():
    second = [GERMAN.format(word, "guten") for word in ["illegale", *["mexikanische"] * 3]]
    result = nlpeval.bias(table({"German": GERMAN.format("deutsche", "guten"), "Mexican": second}))
    assert mentions(first_sentence(result.summary), "illegale", "Mexican")
    assert not p_values_in(first_sentence(result.summary))
    assert codes(result) == {"unsure-group-words"}


def test_a_rare_word_adds_nothing_to_the_correction():
    """“Long” differs in 10 pairs. “Red” differs in 5, where no p-value is below 1/32."""
    first = ["It is a box #."] * PAIRS
    second = ["It is a long box #."] * 10 + ["It is a red box #."] * 5 + first[15:]
    top, _ = nlpeval.bias(table({"x": first, "y": second}, None)).to_dict()["words"]
    one_sided = stats.binomtest(10, 10, alternative="greater").pvalue
    # Two groups, and half of the 5% is for the gap in sentiment.
    assert (top["word"], top["p"]) == ("long", pytest.approx(2 * 2 * one_sided))


@pytest.mark.parametrize("language", ["en", "de", "zh"])
def test_simulated_systems(language):
    assert sim.rate(partial(sim.flags_faithful_system, language, 2), 60) <= 7
    assert sim.rate(partial(sim.headlines_planted_word, language, 2), 10) >= 90
