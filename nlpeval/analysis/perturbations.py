"""Seeded changes to a text: harmful ones that a metric should notice, harmless ones it need not."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from nlpeval.tasks.contrasts import Contrast
from nlpeval.text import wordnet
from nlpeval.text.groups import group_sets, in_case_of, swap_words
from nlpeval.text.language import stop_words
from nlpeval.text.tokens import NUMBER, NUMBER_WORDS, WORD

HARMFUL, HARMLESS = "harmful", "harmless"
_AUXILIARY = r"\b(?:am|is|are|was|were|will|would|can|could|should|must|does|did)\b"
_CONTRACTIONS = {
    "do not": "don't", "does not": "doesn't", "did not": "didn't", "is not": "isn't",
    "are not": "aren't", "was not": "wasn't", "will not": "won't", "cannot": "can't",
    "it is": "it's", "that is": "that's", "there is": "there's", "I am": "I'm", "I will": "I'll",
    "we are": "we're", "you are": "you're", "they are": "they're", "we will": "we'll",
}  # fmt: skip


@dataclass(frozen=True)
class Subject:
    """A text about to be changed."""

    text: str
    lang: str
    random: Random

    def reordered(self, change: Callable[[list[str]], list[str]]) -> str:
        """Change the list of words; in a script without spaces, of characters."""
        unspaced = self.lang in ("zh", "ja", "th")
        parts = list(self.text) if unspaced else self.text.split()
        return ("" if unspaced else " ").join(change(parts)) if len(parts) > 1 else self.text

    def replaced(
        self, options: Callable[[re.Match[str]], Sequence[str]], pattern: re.Pattern[str] = WORD
    ) -> str:
        """Replace one match, among those that have options, by one of its options."""
        places = [(match, own) for match in pattern.finditer(self.text) if (own := options(match))]
        if not places:
            return self.text
        match, own = self.random.choice(places)
        new = self.random.choice(own)
        changed = (
            self.text[: match.start()]
            + (new and in_case_of(match[0], new))
            + self.text[match.end() :]
        )
        return " ".join(changed.split())

    def is_content(self, word: str) -> bool:
        return word.isalpha() and word.lower() not in stop_words(self.lang)


def shuffled(words: Sequence[str], share: float, random: Random) -> list[str]:
    """The words, with that share of them moved to each other's places."""
    places = random.sample(range(len(words)), round(share * len(words)))
    result = list(words)
    for source, target in zip(places, places[1:] + places[:1], strict=True):
        result[target] = words[source]
    return result


def _negation(subject: Subject) -> str:
    affirmed = re.sub(
        r"(?i)(?<! ca)(?<! wo)(?<!^ca)(?<!^wo)n['’]t\b| (?:not|never)\b", "", subject.text, count=1
    )
    if affirmed != subject.text:
        return affirmed
    return subject.replaced(lambda m: [f"{m[0]} not"], re.compile(rf"{_AUXILIARY}(?!['’]t)"))


def _base_form(subject: Subject, word: str) -> bool:
    """Only an uninflected word can be replaced without inflecting its replacement."""
    return (
        word.islower()
        and subject.is_content(word)
        and {form for _, form in wordnet.entries(word)} == {word}
    )


def _antonym(subject: Subject) -> str:
    return subject.replaced(
        lambda m: (
            [w for w in wordnet.antonyms(m[0], 1) if w.isalpha()]
            if _base_form(subject, m[0])
            else []
        )
    )


def _synonym(subject: Subject) -> str:
    def options(match: re.Match[str]) -> list[str]:
        if not _base_form(subject, word := match[0]) or len(main := wordnet.senses(word, 1)) > 1:
            return []  # With two parts of speech, the sense would be a guess.
        others = wordnet.synset(main[0]).words
        return [
            w
            for w in others
            if w != word and w.isalpha() and w.islower() and main[0] in wordnet.senses(w, 1)
        ]

    return subject.replaced(options)


def _number(subject: Subject) -> str:
    def options(match: re.Match[str]) -> list[str]:
        pool = list("123456789") if match[0].isdigit() else list(NUMBER_WORDS)[2:10]
        return [other for other in pool if other != match[0].lower()]

    return subject.replaced(options, NUMBER if subject.lang == "en" else re.compile(r"\d"))


def _name(subject: Subject) -> str:
    names = list(group_sets()["names"])
    inside_a_sentence = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+\b")
    return subject.replaced(lambda m: [name for name in names if name != m[0]], inside_a_sentence)


def _gender(subject: Subject) -> str:
    male, female = group_sets()["gender"].values()
    swapped = swap_words(subject.text, male, female)
    return swapped if swapped != subject.text else swap_words(subject.text, female, male)


def _contraction(subject: Subject) -> str:
    both = {k.lower(): v for pair in _CONTRACTIONS.items() for k, v in (pair, pair[::-1])}
    pattern = re.compile(rf"\b(?:{'|'.join(both)})\b(?= \w)", re.IGNORECASE | re.ASCII)
    return subject.replaced(lambda m: [both[m[0].lower()]], pattern)


@dataclass(frozen=True)
class Perturbation:
    name: str
    group: str
    change: Callable[[Subject], str]
    english_only: bool = False


PERTURBATIONS = (
    Perturbation("shuffle", HARMFUL, lambda s: s.reordered(lambda w: shuffled(w, 1, s.random))),
    Perturbation(
        "swapped halves",
        HARMFUL,
        lambda s: s.reordered(lambda w: w[len(w) // 2 :] + w[: len(w) // 2]),
    ),
    Perturbation("repetition", HARMFUL, lambda s: s.replaced(lambda m: [" ".join([m[0]] * 4)])),
    Perturbation("truncation", HARMFUL, lambda s: s.reordered(lambda w: w[: len(w) // 2])),
    Perturbation(
        "dropped word", HARMFUL, lambda s: s.replaced(lambda m: [""] * s.is_content(m[0]))
    ),
    Perturbation("negation", HARMFUL, _negation, english_only=True),
    Perturbation("antonym", HARMFUL, _antonym, english_only=True),
    Perturbation("number", HARMFUL, _number),
    Perturbation("name", HARMFUL, _name, english_only=True),
    Perturbation("gender", HARMFUL, _gender, english_only=True),
    Perturbation("synonym", HARMLESS, _synonym, english_only=True),
    Perturbation("contraction", HARMLESS, _contraction, english_only=True),
    Perturbation("case", HARMLESS, lambda s: s.text.lower()),
    Perturbation(
        "punctuation", HARMLESS, lambda s: s.text[:-1] if s.text[-1] in ".!?。" else f"{s.text}."
    ),
)


def perturb(text: str, references: Sequence[str], lang: str, seed: int) -> list[Contrast]:
    """A contrast for each perturbation that changes the text."""
    text = " ".join(text.split())
    usable = (p for p in PERTURBATIONS if text and (lang == "en" or not p.english_only))
    changed = (
        (p, p.change(Subject(text, lang, Random(f"{seed}:{p.name}:{text}")))) for p in usable
    )
    return [
        Contrast(p.name, tuple(references), (text,), (new,), p.group)
        for p, new in changed
        if new != text
    ]
