"""The `meaning` metric. The sentences and their verdicts are model-written."""

import unicodedata
from itertools import combinations, product
from math import sqrt
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlpeval.core.notices import InputError
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.meaning.score import MAX_WORDS, align, combine, meaning, weight
from nlpeval.studies.stress.cases import gallery
from nlpeval.text.relations import WordRelation, related_pairs, relation
from tests.messages import mentions, naming


def scores(candidates, references, lang="en"):
    measures = meaning(Corpus([[text] for text in candidates], [references], lang=lang))
    return [measure.value() for measure in measures]


def reasons(candidate, reference, lang="en"):
    return [charge.reason for charge in align(candidate, reference, lang).charges]


@pytest.mark.parametrize("case", gallery().values(), ids=lambda case: case.contrast.phenomenon)
def test_every_failure_case_passes(case):
    references = case.contrast.references + case.more_references
    acceptable = scores(case.contrast.acceptable, references, case.lang)
    assert min(acceptable) > max(scores(case.contrast.wrong, references, case.lang))


# The language, a frame, and what fills it: the reference, an acceptable word, then wrong ones.
WORDS = [
    ("en", "She wore a {} scarf.", "crimson red blue green"),
    ("en", "The door is {}.", "turquoise blue red yellow"),
    ("en", "He chose the {} tie.", "emerald green purple cheap"),
    ("en", "We painted it {}.", "beige brown black twice"),
    ("en", "A {} slept by the fire.", "poodle dog cat horse"),
    ("en", "The {} fell in the storm.", "oak tree pine tower"),
    ("en", "They sat on the {}.", "sofa couch table floor"),
    ("en", "My {} called.", "father dad mother lawyer"),
    ("en", "We saw a {} there.", "horse stallion house hose"),
    ("en", "She {} the flat.", "bought purchased sold painted"),
    ("en", "He {} to the gate.", "sprinted ran walked pointed"),
    ("en", "Prices {} in March.", "increased rose decreased froze"),
    ("en", "It opens on {}.", "Monday Mondays Sunday Friday"),
    ("en", "The hall has {} doors.", "twelve 12 13 twenty"),
    ("en", "It happened in {}.", "1990 1,990 1991 1909"),
    ("fr", "Elle est {}", "heureuse heureux malheureuse triste"),
    ("es", "Los gatos son {}", "negros negras blancos"),
    ("it", "Noi {} la pasta", "mangiamo mangiavamo vendiamo"),
    ("de", "Das ist {}", "möglich mögliche unmöglich teuer"),
    ("de", "Er öffnet die {}", "Haustür Haustüren Flasche"),
    ("de", "Wir warten am {}", "Hauptbahnhof Bahnhof Flughafen"),
    ("cs", "To je {} kniha", "dobrá dobrý nedobrá drahá"),
    ("ru", "Я читаю {}", "книгу книги газету"),
]


@pytest.mark.parametrize(("lang", "frame", "fillers"), WORDS)
def test_a_close_word_beats_a_wrong_one(lang, frame, fillers):
    reference, *candidates = map(frame.format, fillers.split())
    acceptable, *wrong = scores(candidates, [reference], lang)
    assert acceptable > max(wrong)


# The language, the reference, an acceptable candidate and a wrong one.
SENTENCES = {
    "added negation": (
        "en",
        "The doctor said that the big wound would heal quickly.",
        "The physician said that the large wound would mend rapidly.",
        "The doctor said that the big wound would not heal quickly.",
    ),
    "lost negation": (
        "en",
        "The shop doesn't sell bicycles.",
        "The store does not sell bikes.",
        "The shop does sell bicycles.",
    ),
    "negation in German": (
        "de",
        "Der Zug hält heute in Bonn.",
        "Die Züge halten heute in Bonn.",
        "Der Zug hält heute nicht in Bonn.",
    ),
    "negation in French": (
        "fr",
        "Il aime les pommes vertes.",
        "Il aimait la pomme verte.",
        "Il n'aime pas les pommes vertes.",
    ),
    "negated antonym": (
        "en",
        "The room was small.",
        "The room was not large.",
        "The room was large.",
    ),
    "number": (
        "en",
        "The company hired 250 workers at the start of the year.",
        "The firm employed 250 workers at the beginning of the year.",
        "The company hired 520 workers at the start of the year.",
    ),
    "swapped halves": (
        "en",
        "Tom filled the kettle and lit the stove. Then he drank his tea in the garden.",
        "Tom filled a kettle and lighted the stove. Next he drank the tea in his garden.",
        "Then he drank his tea in the garden. Tom filled the kettle and lit the stove.",
    ),
    "swapped halves in Spanish": (
        "es",
        "Ana compró pan en el mercado. Luego volvió a casa con su hermano.",
        "Ana compraba pan en un mercado. Después volvió a casa con su hermano.",
        "Luego volvió a casa con su hermano. Ana compró pan en el mercado.",
    ),
    "swapped roles": (
        "en",
        "The dog chased the postman.",
        "A dog chased the mailman.",
        "The postman chased the dog.",
    ),
    "word salad": (
        "en",
        "Two children play football in the park",
        "Two kids are playing football in a park",
        "park the football children in play two",
    ),
    "said twice": (
        "en",
        "A small boat crossed the lake.",
        "A little vessel crossed a lake.",
        "A small boat crossed the lake. A small boat crossed the lake.",
    ),
    "stutter": (
        "en",
        "A woman is slicing onions.",
        "A lady is cutting onions.",
        "A woman is slicing onions onions onions.",
    ),
    "fragment": (
        "en",
        "The museum opens at nine and closes early on public holidays.",
        "The gallery opens at 9 and shuts early during holidays.",
        "The museum opens at nine",
    ),
    "less detail against a false one": (
        "en",
        "A yellow bus at the station",
        "A bus at the station",
        "A purple bus at the station",
    ),
    "Chinese": ("zh", "我今天买了三本书", "今天我买了三本书", "书本三了买天今我"),
}
KNOWN_FAILURES = {
    "a paraphrase in other words": (
        "en",
        "The match was called off.",
        "They cancelled the game.",
        "The match was kicked off.",
    ),
    "the passive voice": (
        "en",
        "The dog chased the postman.",
        "The postman was chased by the dog.",
        "The dog bit the postman.",
    ),
    "a negation that moved": (
        "en",
        "Ann came but Bob did not stay.",
        "Ann arrived, though Bob left.",
        "Ann did not come but Bob stayed.",
    ),
    "a pronoun": (
        "en",
        "She signed the contract.",
        "She signed the agreement.",
        "He signed the contract.",
    ),
    "a synonym outside English": (
        "de",
        "Der Arzt kommt morgen.",
        "Der Mediziner kommt morgen.",
        "Der Koch kommt morgen.",
    ),
    "word order, against a negation among other changes": (
        "de",
        "Der Zug hält heute am kleinen Bahnhof hinter der alten Brücke.",
        "Hinter der alten Brücke stoppt heute am kleinen Bahnhof der Zug.",
        "Der Zug stoppt heute nicht am kleinen Bahnhof hinter der alten Brücke.",
    ),
}


@pytest.mark.parametrize("name", SENTENCES | KNOWN_FAILURES)
def test_an_acceptable_sentence_beats_a_wrong_one_but_where_the_docs_say_it_fails(name):
    lang, reference, acceptable, wrong = (SENTENCES | KNOWN_FAILURES)[name]
    good, bad = scores([acceptable, wrong], [reference], lang)
    assert (good > bad) == (name in SENTENCES)


# The language, then a sentence as it stands, in another order, and negated.
REORDERED = [
    ("en", "She went home on Friday", "On Friday she went home", "She never went home on Friday"),
    ("en", "A dog bit Tom", "Tom was bitten by a dog", "A dog didn't really bite Tom"),
    ("en", "Ben is not in today", "Today Ben is not in", "Ben is in today"),
    ("en", "Ben is happy at school", "At school Ben is happy", "Ben is unhappy at school"),
    ("de", "Der Zug hält heute hier", "Heute hält der Zug hier", "Der Zug hält heute nicht hier"),
    ("de", "Wir haben im Mai ein Auto", "Im Mai haben wir ein Auto", "Wir haben im Mai kein Auto"),
    ("fr", "Il aime le thé en hiver", "En hiver il aime le thé", "Il n'aime pas le thé en hiver"),
    ("cs", "Vlak dnes zastaví v Brně", "V Brně dnes zastaví vlak", "Vlak dnes nezastaví v Brně"),
    ("ru", "Я читаю книгу", "Книгу читаю я", "Я не читаю книгу"),
]


@pytest.mark.parametrize(("lang", "reference", "reordered", "negated"), REORDERED)
def test_another_order_beats_the_same_sentence_negated(lang, reference, reordered, negated):
    good, bad = scores([reordered, negated], [reference], lang)
    assert good > bad


@pytest.mark.parametrize("length", [2, 3, 5, 12, 60])
def test_no_order_of_the_words_costs_as_much_as_negating_them(length):
    random = Random(length)
    vocabulary = ["the", "of", "is", "storm", "harbour", "closed", "7", "extraordinarily"]
    for _ in range(20):
        text = random.choices(vocabulary, k=length)
        place = random.randint(0, length)
        negated = [*text[:place], "not", *text[place:]]
        candidates = map(" ".join, [text[::-1], random.sample(text, length), negated])
        *reordered, wrong = scores(candidates, [" ".join(text)])
        assert min(reordered) > wrong


@pytest.mark.parametrize(
    ("affirmative", "negative", "share"),
    [
        ("he passes", "he does not pass", 0.6),
        ("he fails to pass", "he does not pass", 0.25),
        ("he passes", "he passes although the strict judges do not smile", 0.25),
        ("he is kind", "he is unkind", 0.6),
        ("he is hardly kind", "he is unkind", 0.25),
        ("it is hot", "it is cold", 0.25),
    ],
)
def test_a_negation_costs_less_if_other_words_may_undo_it(affirmative, negative, share):
    for pair in [(affirmative, negative), (negative, affirmative)]:
        assert [charge.share for charge in align(*pair, "en").charges] == pytest.approx([share])


@pytest.mark.parametrize(
    ("word", "other", "lang", "expected"),
    [
        ("mice", "mouse", "en", WordRelation.LEMMA),
        ("couch", "sofa", "en", WordRelation.SYNONYM),
        ("own", "have", "en", WordRelation.SYNONYM),
        ("decision", "decide", "en", WordRelation.DERIVED),
        ("dog", "poodle", "en", WordRelation.BROADER),
        ("poodle", "dog", "en", WordRelation.NARROWER),
        ("animal", "poodle", "en", WordRelation.DISTANT),
        ("gorbachov", "gorbachev", "en", WordRelation.SPELLING),
        ("sonnenlicht", "tageslicht", "de", WordRelation.PART),
        ("down", "up", "en", WordRelation.ANTONYM),
        ("unklar", "klare", "de", WordRelation.ANTONYM),
        ("sunday", "monday", "en", None),
        ("house", "horse", "en", None),
        ("inch", "in", "en", None),
        ("no", "some", "en", None),
        ("10000", "100000", "en", None),
        ("couch", "sofa", "de", None),
    ],
)
def test_relations(word, other, lang, expected):
    assert relation(word, other, lang) is expected


@pytest.mark.parametrize("lang", ["en", "de"])
def test_the_index_finds_every_related_pair(lang):
    texts = [*(fillers for *_, fillers in WORDS), *(" ".join(row) for row in SENTENCES.values())]
    more = "mice mouse decision decide animal up down rain rainy colour color abcde abxde"
    vocabulary = sorted(set(" ".join([*texts, more]).lower().split()))
    left, right = vocabulary[::2], vocabulary[1::2] + more.split()
    expected = {
        pair: related for pair in product(left, right) if (related := relation(*pair, lang))
    }
    assert lang != "en" or set(expected.values()) == set(WordRelation)
    assert related_pairs(left, right, lang) == expected


def test_weights():
    weights = [weight(word, "en") for word in ("maroon", "car", "the", "7", "x" * 40)]
    assert weights == pytest.approx([1, sqrt(1 / 2), sqrt(1 / 2) / 2, 1, sqrt(2)])


# Every word below has six letters or is a number, so it weighs 1.


def test_the_overlap_leans_on_recall():
    alignment = align("yellow animal", "yellow animals 1 2", "en")
    recall = (1 + 0.9 * sqrt(7 / 6)) / (3 + sqrt(7 / 6))
    assert (alignment.precision, alignment.recall) == pytest.approx((0.95, recall))
    assert alignment.score == pytest.approx(1 / (0.2 / 0.95 + 0.8 / recall))


def test_swapped_halves_pay_for_four_of_six_pairs_and_three_of_five_steps():
    alignment = align("3 4 1 2", "1 2 3 4", "en")
    assert alignment.score == pytest.approx((1 - 0.5 * 4 / 6) * (1 - 0.2 * 3 / 5))


def test_a_long_text_pays_for_the_share_of_its_pairs_that_are_reversed():
    numbers = Random(0).sample(range(300), 300)
    alignment = align(" ".join(map(str, numbers)), " ".join(map(str, range(300))), "en")
    reversed_pairs = sum(first > second for first, second in combinations(numbers, 2))
    assert alignment.charges[0].share == pytest.approx(0.5 * reversed_pairs / (300 * 299 / 2))


def test_a_text_said_twice_pays_in_precision_and_for_repetition():
    alignment = align("yellow flower yellow flower", "yellow flower", "en")
    assert alignment.score == pytest.approx(5 / 6 * (1 - 0.5 * 2 / 4))


def test_each_changed_number_takes_a_quarter_of_what_is_left():
    assert align("yellow flower 3 4", "yellow flower 1 2", "en").score == pytest.approx(
        0.5 * 0.75**2
    )


@pytest.mark.parametrize(
    ("candidate", "reference", "expected"),
    [
        ("It is not here", "It is here", ["an added negation"]),
        ("It is here", "It isn't here", ["a missing negation"]),
        ("It is cold", "It is hot", ["an antonym (“cold” instead of “hot”)"]),
        ("It is not cold", "It is hot", []),
        ("It is not cold", "It is not hot", ["an antonym (“cold” instead of “hot”)"]),
        (
            "two billion ants",
            "two million ants",
            ["a changed number (2000000000 instead of 2000000)"],
        ),
        ("on May 3", "on May 3rd", []),
        ("ants", "40 ants", []),
        ("very big big ants", "very big big ants", []),
    ],
)
def test_charges_say_what_they_are_for(candidate, reference, expected):
    assert reasons(candidate, reference) == expected


def test_a_negation_is_cancelled_only_by_the_antonym_that_follows_it():
    charged = reasons(
        "I do not think that the old soup is cold", "I think that the old soup is hot"
    )
    antonym, negation = charged
    assert mentions(antonym, "antonym", "cold", "hot")
    assert mentions(negation, "negation")


def test_a_repeated_word_links_to_the_copy_among_the_same_neighbours():
    alignment = align("the mat", "the cat sat on the mat", "en")
    assert [link.reference for link in alignment.links] == [4, 5]


@pytest.mark.parametrize(
    ("lang", "candidate", "reference"),
    [
        ("en", "we CAN’T go, it's late!", "We cannot go. It is late."),
        ("en", "twenty-five of 1.5 million", "25 of 1,500,000"),
        ("de", "1.200,5 Meter", "1200,5 Meter"),
        ("fr", unicodedata.normalize("NFD", "un été"), "un été"),
        ("fr", "' ?", "' ?"),
    ],
)
def test_how_a_text_is_written_costs_nothing(lang, candidate, reference):
    assert align(candidate, reference, lang).score == 1


@pytest.mark.parametrize(("candidate", "reference"), [("", "a cat"), ("a cat", ""), ("", "")])
def test_an_empty_side_scores_zero(candidate, reference):
    assert align(candidate, reference, "en").score == 0


def test_a_segment_that_is_too_long_is_refused():
    with pytest.raises(InputError, match=naming(f"{MAX_WORDS:,}")):
        align("word " * (MAX_WORDS + 1), "word", "en")
    with pytest.raises(InputError, match=naming("segment", "different")):
        align(*(" ".join(f"{stem}{n}" for n in range(4000)) for stem in ("item", "part")), "de")


def test_the_corpus_score_is_the_mean_of_the_combined_alignments():
    references = [["a red car", "a crimson automobile", "a parked car"], ["two dogs"]]
    systems = [["a red automobile", "three dogs"], ["a parked car", "two poodles"]]
    for texts, measure in zip(systems, meaning(Corpus(systems, references)), strict=True):
        expected = [
            100 * combine([align(text, reference, "en").score for reference in of_segment])
            for text, of_segment in zip(texts, references, strict=True)
        ]
        assert measure.each() == pytest.approx(expected)
        assert measure.value() == pytest.approx(sum(expected) / 2)


@pytest.mark.parametrize(
    ("lang", "links"), [("en", "wordnet"), ("fr", "lemmas+spelling"), ("zh", "spelling")]
)
def test_the_signature_says_what_links_rest_on(lang, links):
    [measure] = meaning(Corpus([["a"]], [["a"]], lang=lang))
    assert measure.display.signature.endswith(f"|lang:{lang}|links:{links}|version:2")


VOCABULARY = "the a not isn't big large small dog dogs poodle ran twenty two million 3.5 red 猫"
PHRASES = st.lists(st.sampled_from(VOCABULARY.split()), min_size=1, max_size=12).map(" ".join)
TEXTS = PHRASES | st.text(min_size=1).filter(str.strip)
LANGUAGES = st.sampled_from(["en", "fr", "zh"])


@given(TEXTS, TEXTS, LANGUAGES)
def test_links_are_one_to_one_and_scores_lie_between_0_and_1(candidate, reference, lang):
    alignment = align(candidate, reference, lang)
    assert len({link.candidate for link in alignment.links}) == len(alignment.links)
    assert len({link.reference for link in alignment.links}) == len(alignment.links)
    assert all(0 < charge.share < 1 for charge in alignment.charges)
    assert 0 <= alignment.score <= alignment.overlap <= 1


@given(st.lists(TEXTS, min_size=1, max_size=10), LANGUAGES)
def test_a_copy_of_any_reference_scores_100(references, lang):
    assert scores(references[-1:], references, lang) == [100]


@given(PHRASES, st.lists(PHRASES, min_size=2, max_size=4))
def test_references_combine_between_their_mean_and_their_best_in_any_order(text, references):
    each = [100 * align(text, reference, "en").score for reference in references]
    [together] = scores([text], references)
    assert sum(each) / len(each) - 1e-9 <= together <= max(each) + 1e-9
    assert scores([text], references[::-1]) == pytest.approx([together])


@given(st.permutations(["storm", "closed", "the", "harbour", "on", "friday"]))
def test_any_other_order_costs_something(order):
    reference = "storm closed the harbour on friday"
    alignment = align(" ".join(order), reference, "en")
    assert alignment.overlap == pytest.approx(1)
    assert (alignment.score < 0.99) == (" ".join(order) != reference)
