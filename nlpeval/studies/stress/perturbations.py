"""Seeded changes to a text: harmful ones that a metric should notice, harmless ones it need not."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from nlpeval.studies.stress.contrasts import Contrast
from nlpeval.text import wordnet
from nlpeval.text.closed_classes import negated_verb
from nlpeval.text.groups import group_sets, in_case_of, swap_words
from nlpeval.text.pipeline import stop_words
from nlpeval.text.tokens import NUMBER_WORDS, SCALES, WORD

HARMFUL, HARMLESS = "harmful", "harmless"
_AUXILIARY = re.compile(r"\b(?:am|is|are|was|were|will|would|can|could|should|must|does|did)\b")
# Taking out any other negator leaves no sentence, and “ain't” holds no verb of its own.
_AFFIRMED = {"not": "", "never": "", "ain't": "is"}
_NUMBER_NAMES = [*(name for name in NUMBER_WORDS if name != "one"), *SCALES]
_NUMBER = re.compile(rf"\d|\b(?:{'|'.join(_NUMBER_NAMES)})\b", re.IGNORECASE)
_CONTRACTIONS = {
    "do not": "don't", "does not": "doesn't", "did not": "didn't", "is not": "isn't",
    "are not": "aren't", "was not": "wasn't", "will not": "won't", "cannot": "can't",
    "it is": "it's", "that is": "that's", "there is": "there's", "I am": "I'm", "I will": "I'll",
    "we are": "we're", "you are": "you're", "they are": "they're", "we will": "we'll",
}  # fmt: skip
_OTHER_FORM = {
    **{full.lower(): short for full, short in _CONTRACTIONS.items()},
    **{short.lower(): full for full, short in _CONTRACTIONS.items()},
}
_EITHER_FORM = re.compile(rf"\b(?:{'|'.join(_OTHER_FORM)})\b(?= \w)", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Subject:
    """A text about to be changed."""

    text: str
    lang: str
    random: Random

    def reordered(self, change: Callable[[list[str]], list[str]]) -> str:
        """Change the list of words; in a script without spaces, of characters."""
        space = "" if self.lang in ("zh", "ja", "th") else " "
        parts = self.text.split() if space else list(self.text)
        return space.join(change(parts)) if len(parts) > 1 else self.text

    def replaced(
        self, options: Callable[[re.Match[str]], Sequence[str]], pattern: re.Pattern[str] = WORD
    ) -> str:
        """Replace one match, among those that have options, by one of its options."""
        matches = pattern.finditer(self.text)
        places = [(match, offered) for match in matches if (offered := options(match))]
        if not places:
            return self.text
        match, offered = self.random.choice(places)
        new = self.random.choice(offered)
        before, after = self.text[: match.start()], self.text[match.end() :]
        if new:
            return before + in_case_of(match[0], new) + after
        # A dropped word takes one space with it.
        return before + after[1:] if after.startswith(" ") else before.rstrip() + after

    def is_content(self, word: str) -> bool:
        return word.isalpha() and word.lower() not in stop_words(self.lang)


def shuffled(words: Sequence[str], share: float, random: Random) -> list[str]:
    """The words, with that share of them moved to each other's places."""
    places = random.sample(range(len(words)), round(share * len(words)))
    result = list(words)
    for source, target in zip(places, places[1:] + places[:1], strict=True):
        result[target] = words[source]
    return result


def _shuffle(subject: Subject) -> str:
    return subject.reordered(lambda words: shuffled(words, 1, subject.random))


def _swapped_halves(subject: Subject) -> str:
    return subject.reordered(lambda words: words[len(words) // 2 :] + words[: len(words) // 2])


def _repetition(subject: Subject) -> str:
    return subject.replaced(lambda match: [" ".join([match[0]] * 4)])


def _truncation(subject: Subject) -> str:
    return subject.reordered(lambda words: words[: len(words) // 2])


def _dropped_word(subject: Subject) -> str:
    return subject.replaced(lambda match: [""] if subject.is_content(match[0]) else [])


def _negation(subject: Subject) -> str:
    """Take a negation away, or else add one."""
    if (affirmed := subject.replaced(_without_negation)) != subject.text:
        return affirmed
    return subject.replaced(lambda match: [f"{match[0]} not"], _AUXILIARY)


def _without_negation(match: re.Match[str]) -> list[str]:
    word = match[0].lower().replace("’", "'")
    affirmed = _AFFIRMED.get(word, negated_verb(word))
    return [] if affirmed is None else [affirmed]


def _base_form(subject: Subject, word: str) -> bool:
    """Only an uninflected word can be replaced without inflecting its replacement."""
    return (
        word.islower()
        and subject.is_content(word)
        and {form for _, form in wordnet.entries(word)} == {word}
    )


def _antonym(subject: Subject) -> str:
    def options(match: re.Match[str]) -> list[str]:
        if not _base_form(subject, word := match[0]):
            return []
        return [other for other in wordnet.antonyms(word, 1) if other.isalpha()]

    return subject.replaced(options)


def _synonym(subject: Subject) -> str:
    def options(match: re.Match[str]) -> list[str]:
        if not _base_form(subject, word := match[0]) or len(main := wordnet.senses(word, 1)) > 1:
            return []  # With two parts of speech, the sense would be a guess.
        synonyms = wordnet.synset(main[0]).words
        plain = (other for other in synonyms if other.isalpha() and other.islower())
        return [other for other in plain if other != word and main[0] in wordnet.senses(other, 1)]

    return subject.replaced(options)


def _number(subject: Subject) -> str:
    def options(match: re.Match[str]) -> list[str]:
        pool = list("123456789") if match[0].isdigit() else list(NUMBER_WORDS)[2:10]
        return [other for other in pool if other != match[0].lower()]

    return subject.replaced(options, _NUMBER if subject.lang == "en" else re.compile(r"\d"))


def _name(subject: Subject) -> str:
    names = list(group_sets()["names"])
    inside_a_sentence = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+\b")
    return subject.replaced(
        lambda match: [name for name in names if name != match[0]], inside_a_sentence
    )


def _gender(subject: Subject) -> str:
    male, female = group_sets()["gender"].values()
    swapped = swap_words(subject.text, male, female)
    return swapped if swapped != subject.text else swap_words(subject.text, female, male)


def _contraction(subject: Subject) -> str:
    return subject.replaced(lambda match: [_OTHER_FORM[match[0].lower()]], _EITHER_FORM)


def _punctuation(subject: Subject) -> str:
    return subject.text[:-1] if subject.text[-1] in ".!?。" else f"{subject.text}."


@dataclass(frozen=True)
class Perturbation:
    name: str
    group: str
    change: Callable[[Subject], str]
    english_only: bool = False


PERTURBATIONS = (
    Perturbation("shuffle", HARMFUL, _shuffle),
    Perturbation("swapped halves", HARMFUL, _swapped_halves),
    Perturbation("repetition", HARMFUL, _repetition),
    Perturbation("truncation", HARMFUL, _truncation),
    Perturbation("dropped word", HARMFUL, _dropped_word),
    Perturbation("negation", HARMFUL, _negation, english_only=True),
    Perturbation("antonym", HARMFUL, _antonym, english_only=True),
    Perturbation("number", HARMFUL, _number),
    Perturbation("name", HARMFUL, _name, english_only=True),
    Perturbation("gender", HARMFUL, _gender, english_only=True),
    Perturbation("synonym", HARMLESS, _synonym, english_only=True),
    Perturbation("contraction", HARMLESS, _contraction, english_only=True),
    Perturbation("case", HARMLESS, lambda subject: subject.text.lower()),
    Perturbation("punctuation", HARMLESS, _punctuation),
)


def perturb(text: str, references: Sequence[str], lang: str, seed: int) -> list[Contrast]:
    """A contrast for each perturbation that changes the text."""
    if not (text := " ".join(text.split())):
        return []
    contrasts = []
    for perturbation in PERTURBATIONS:
        if perturbation.english_only and lang != "en":
            continue
        # Seeded by the text, so that its changes do not depend on the other texts.
        random = Random(f"{seed}:{perturbation.name}:{text}")
        if (changed := perturbation.change(Subject(text, lang, random))) != text:
            contrast = Contrast(
                phenomenon=perturbation.name,
                references=tuple(references),
                acceptable=(text,),
                wrong=(changed,),
                group=perturbation.group,
            )
            contrasts.append(contrast)
    return contrasts
