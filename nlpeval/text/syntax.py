"""Count passives and subordinate clauses, using a trained spaCy pipeline's dependency parse.

The labels are those of spaCy's English pipelines and of Universal Dependencies. A construction is
not counted if the parser does not have its labels. The German parser has none of them.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from nlpeval.text import pipeline
from nlpeval.text.pipeline import Arc
from nlpeval.text.words import Words, words

MOST_WORDS = 50_000  # The most words to parse for one construction, which takes about four seconds.
_LONG_WORD = 10  # Every 10 characters count as at least one word, since markup takes time to parse.
_LEAST_STOP_WORDS = 0.15  # Text with a lower share of stop words is not prose in this language.
# Not aux:pass, which the French parser also gives to the perfect “il est arrivé”.
_PASSIVE = frozenset({"auxpass"})
_RELATIVE = frozenset({"relcl", "acl:relcl"})
# Not pcomp, which the English parser gives to the main verb of “In what year did it open?”.
_SUBORDINATE = {"advcl", "ccomp", "csubj", "csubjpass", "acl", "relcl"}
_OPENS_A_CLAUSE = {"nsubj", "nsubjpass", "csubj", "expl", "mark"}
_AUXILIARIES = "am is are was were be been being 's 're 'm get gets got gotten getting"
_FRONTED = "do does did is are was were has have had can could may might must should will would"
# English participles end in -ed, in -en, or in one of these.
_IRREGULAR = """
    beat become begun bent beset bet bid bled blown born borne bought bound bred broke brought built
    burnt burst cast caught come cost crept cut dealt done drawn dreamt drunk dug fed felt flown
    flung fought found gone got ground grown had heard held hewn hit hung hurt kept knit known laid
    learnt led left lent let lit lost made meant met mown paid put quit read rid run rung said sent
    set sewn shed shod shorn shot shown shrunk shut slain slid slit slung sold sought sown spelt
    spent spilt split spoilt spread sprung spun stood strewn struck strung stuck stung sung sunk
    swept sworn swum swung taught thought thrown thrust told torn wept wet won worn wound wrought
    wrung
"""
_PARTICIPLE_ENDINGS = ("ed", "en", *_IRREGULAR.split())


@dataclass(frozen=True)
class Construction:
    """A grammatical construction that can be counted in a parse."""

    count: Callable[[list[Arc]], int]  # Counts it in one text's parse.
    labels: frozenset[str]  # The parser must know one of these labels.
    # A quick test, from the words and the language, of whether a text could contain it.
    is_possible: Callable[[Words, str], bool] = lambda _words, _lang: True


def _may_be_passive(text_words: Words, lang: str) -> bool:
    """Return whether a text could be passive. English needs an auxiliary and then a participle."""
    if lang != "en":
        return True
    auxiliaries = _AUXILIARIES.split()
    first = next((at for at, word in enumerate(text_words) if word in auxiliaries), len(text_words))
    return any(word.endswith(_PARTICIPLE_ENDINGS) for word in text_words[first + 1 :])


def _passives(arcs: list[Arc]) -> int:
    return sum(arc.label in _PASSIVE for arc in arcs)


def _subordinate_clauses(arcs: list[Arc]) -> set[int]:
    """Return the positions of the heads of subordinate clauses.

    A clause must have its own subject or conjunction. Without that rule, the “found” in “Where is
    the mineral found?” would often be counted as a clause.
    """
    heads = {arc.head for arc in arcs if arc.label.partition(":")[0] in _OPENS_A_CLAUSE}
    # In languages that drop subjects, a fronted object marks it: “la canción que escribiste”.
    heads |= {arc.head for at, arc in enumerate(arcs) if arc.label == "obj" and at < arc.head}
    subordinate = {head for head in heads if arcs[head].label.partition(":")[0] in _SUBORDINATE}
    introduced = {arc.head for arc in arcs if arc.label == "mark"}
    return subordinate - {head for head in subordinate - introduced if _is_main_verb(arcs, head)}


def _is_main_verb(arcs: list[Arc], place: int) -> bool:
    """Return whether a supposed clause is really the main verb of a question.

    In “Which roads did the storm close?”, the parser can mistake “did” for the main verb.
    """
    verb = arcs[place]
    follows_an_auxiliary = verb.head < place and arcs[verb.head].word in _FRONTED.split()
    return verb.label == "ccomp" and follows_an_auxiliary


def _relative_clauses(arcs: list[Arc]) -> int:
    return sum(arcs[head].label in _RELATIVE for head in _subordinate_clauses(arcs))


def _depth(arcs: list[Arc]) -> int:
    """Return how deeply the subordinate clauses are nested."""
    heads = _subordinate_clauses(arcs)

    def level(place: int) -> int:
        clauses = 0
        while arcs[place].head != place:
            clauses += place in heads
            place = arcs[place].head
        return clauses

    return max(map(level, heads), default=0)


PASSIVES = Construction(_passives, labels=_PASSIVE, is_possible=_may_be_passive)
RELATIVE_CLAUSES = Construction(_relative_clauses, labels=_RELATIVE)
CLAUSE_DEPTH = Construction(_depth, labels=frozenset({"advcl"}))


def constructions(texts: Iterable[str], lang: str) -> dict[Construction, dict[str, int]]:
    """Count passives, relative clauses and clause depth in each text.

    A construction is left out if counting it would mean parsing more than `MOST_WORDS` words.
    """
    if not (name := pipeline.installed_pipeline(lang)):
        return {}
    words_of = {text: words(text, lang) for text in dict.fromkeys(texts)}
    if not _is_prose(words_of.values(), lang):
        return {}
    to_parse = {}
    for construction in (PASSIVES, RELATIVE_CLAUSES, CLAUSE_DEPTH):
        possible = [text for text in words_of if construction.is_possible(words_of[text], lang)]
        size = sum(max(len(words_of[text]), len(text) // _LONG_WORD) for text in possible)
        if size <= MOST_WORDS and construction.labels & pipeline.parser_labels(name):
            to_parse[construction] = possible
    distinct = list(dict.fromkeys(text for possible in to_parse.values() for text in possible))
    # To the parser, a line break or a second space would be a word.
    parsed = pipeline.parsed(name, (" ".join(text.split()) for text in distinct))
    arcs = dict(zip(distinct, parsed, strict=True))
    return {
        construction: dict.fromkeys(words_of, 0)
        | {text: construction.count(arcs[text]) for text in possible}
        for construction, possible in to_parse.items()
    }


def _is_prose(texts: Collection[Words], lang: str) -> bool:
    """Return whether the texts look like prose in this language, so that a parse makes sense."""
    stop_words = pipeline.stop_words(lang)
    common = sum(word in stop_words for text in texts for word in text)
    return common > _LEAST_STOP_WORDS * sum(map(len, texts))
