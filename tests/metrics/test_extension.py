"""A metric that is registered from outside the package, and asks for the source."""

import pytest

import nlpeval
from nlpeval.core.notices import SetOption
from nlpeval.metrics import registry
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.measure import Measure, mean_of
from tests.messages import mentions, naming

SOURCES = ["Good night", "Thank you", "Café", "See you"]
REFERENCES = ["Gute Nacht", "Danke", "Kaffeehaus", "Bis bald"]
CANDIDATES = ["Gute Nacht", "thank you", "Café", "Bis dann"]


def untranslated(corpus: Corpus, *, lowercase: bool = False) -> list[Measure]:
    def is_copy(candidate, source):
        return candidate.lower() == source.lower() if lowercase else candidate == source

    return [
        mean_of("Untranslated", list(map(is_copy, texts, corpus.sources)), higher_is_better=False)
        for texts in corpus.candidates
    ]


def entry(name):
    return registry.Metric(
        name=name,
        title="Untranslated",
        measure=untranslated,
        summary="The share of segments that copy the source.",
        citation="None",
        higher_is_better=False,
        needs_source=True,
    )


@pytest.fixture(autouse=True)
def registered():
    registry.register(entry("untranslated"))
    yield
    del registry.METRICS["untranslated"]


def score(metric="untranslated", **more):
    return nlpeval.score(candidates=CANDIDATES, references=REFERENCES, metrics=metric, **more)


def files(write):
    texts = {"out.txt": CANDIDATES, "ref.txt": REFERENCES, "src.txt": SOURCES}
    return [write(name, "\n".join(lines)) for name, lines in texts.items()]


@pytest.mark.parametrize(("setting", "copies"), [("", 1), (":lowercase=true", 2)])
def test_it_gets_the_source(setting, copies):
    assert score(f"untranslated{setting}", source=SOURCES).score().value == 100 * copies / 4


def test_it_gets_the_source_from_a_column():
    rows = zip(SOURCES, REFERENCES, CANDIDATES, strict=True)
    table = [dict(zip(("source", "reference", "candidate"), row, strict=True)) for row in rows]
    assert nlpeval.score(candidates=table, metrics="untranslated").score().value == 25


def test_it_gets_the_source_from_a_flag(cli, write):
    candidates, references, source = files(write)
    result = cli.json(
        "score", candidates, "-r", references, "--source", source, "-m", "untranslated"
    )
    assert result["systems"][0]["scores"]["untranslated"]["value"] == 25


def test_the_source_is_composed_like_the_other_texts():
    decomposed = [text.replace("é", "e\u0301") for text in SOURCES]
    assert score(source=decomposed).score().value == 25
    assert score("untranslated:nfc=false", source=decomposed).score().value == 0


def test_without_a_source_the_error_names_the_setting(cli, write):
    with pytest.raises(nlpeval.InputError, match=naming("untranslated", "source=...")) as error:
        score()
    assert error.value.remedy == SetOption("source")

    candidates, references, _ = files(write)
    done = cli("score", candidates, "-r", references, "-m", "untranslated")
    assert (done.status, done.out) == (2, "")
    assert mentions(done.err, "untranslated", "--source")


def test_a_name_cannot_be_taken_twice():
    with pytest.raises(ValueError, match=naming("bleu")):
        registry.register(entry("bleu"))
