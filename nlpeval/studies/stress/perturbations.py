"""Seeded changes to a text: harmful ones that a metric should notice, harmless ones it need not."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

from nlpeval.core.bundle import bundled
from nlpeval.studies.stress.contrasts import Contrast
from nlpeval.text import wordnet
from nlpeval.text.closed_classes import negated_verb
from nlpeval.text.groups import group_sets, in_case_of, swap_words
from nlpeval.text.pipeline import stop_words
from nlpeval.text.tokens import NUMBER_WORDS, SCALES, WORD

HARMFUL, HARMLESS = "harmful", "harmless"
SURFACE = ("case", "punctuation")  # Harmless, but no rewording: many metrics never see them.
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
    # “It's” is as often “it has”, or a slip for “its”.
    **{short.lower(): full for full, short in _CONTRACTIONS.items() if not short.endswith("'s")},
}
_NEGATIVE = "|".join(form for form in _OTHER_FORM if form.endswith(("not", "n't")))
_WITH_SUBJECT = "|".join(form for form in _OTHER_FORM if not form.endswith(("not", "n't")))
# Only where both forms fit: not in “why isn't it late”, nor in “how late it is now”.
_EITHER_FORM = re.compile(
    rf"(?:(?<=\w )(?<!why )(?:{_NEGATIVE})(?! (?:i|you|s?he|it|we|they|there)\b)"
    rf"|(?:^|(?<=[,.;:] ))(?:{_WITH_SUBJECT}))(?= \w)",
    re.IGNORECASE | re.ASCII,
)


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


@cache
def _synonyms(lang: str) -> tuple[Mapping[str, str], re.Pattern[str]]:
    """Each phrase's replacement, and a pattern that finds them and the fixed phrases."""
    entry = tomllib.loads(bundled("data", "synonyms.toml").read_text("utf-8"))[lang]
    replacements = {}
    for pair in entry["synonyms"].split(","):
        left, sign, right = map(str.strip, re.split("([=>])", pair))
        replacements[left] = right
        if sign == "=":
            replacements[right] = left
    fixed = map(str.strip, entry["fixed"].split(","))
    phrases = "|".join(sorted([*replacements, *fixed], key=len, reverse=True))
    return replacements, re.compile(rf"(?<![\w-])(?:{phrases})(?![\w'’-])", re.IGNORECASE)


def _synonym(subject: Subject) -> str:
    replacements, pattern = _synonyms(subject.lang)

    def options(match: re.Match[str]) -> list[str]:
        written, before = match[0], subject.text[: match.start()]
        # Inside a sentence, a capital marks a name.
        new = replacements.get(written if before else written[0].lower() + written[1:])
        if new is None:
            return []
        follows_article = re.search(r"\ban? $", before[-4:], re.IGNORECASE)
        return [] if follows_article and (new[0] in "aeiou") != (written[0] in "aeiou") else [new]

    return subject.replaced(options, pattern)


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


def _case(subject: Subject) -> str:
    """Only the capital that opens the text: others tell “US” from “us”, and names from words."""
    first = subject.text.split()[0]
    is_plain = (
        first.istitle() and first != "I" and not subject.is_content(first) and first.isalpha()
    )
    return subject.text[0].lower() + subject.text[1:] if is_plain else subject.text


def _punctuation(subject: Subject) -> str:
    """Only the full stop: a question mark says something."""
    if subject.text[-1].isalnum():
        return subject.text + ("。" if subject.lang in ("zh", "ja") else ".")
    return re.sub(r"(?<=\w)[.。]$", "", subject.text)


@dataclass(frozen=True)
class Perturbation:
    name: str
    group: str
    change: Callable[[Subject], str]
    languages: tuple[str, ...] | None = None  # None for all.

    def is_made_in(self, lang: str) -> bool:
        return self.languages is None or lang in self.languages


PERTURBATIONS = (
    Perturbation("shuffle", HARMFUL, _shuffle),
    Perturbation("swapped halves", HARMFUL, _swapped_halves),
    Perturbation("repetition", HARMFUL, _repetition),
    Perturbation("truncation", HARMFUL, _truncation),
    Perturbation("dropped word", HARMFUL, _dropped_word),
    Perturbation("negation", HARMFUL, _negation, languages=("en",)),
    Perturbation("antonym", HARMFUL, _antonym, languages=("en",)),
    Perturbation("number", HARMFUL, _number),
    Perturbation("name", HARMFUL, _name, languages=("en",)),
    Perturbation("gender", HARMFUL, _gender, languages=("en",)),
    Perturbation("synonym", HARMLESS, _synonym, languages=("en", "de")),
    Perturbation("contraction", HARMLESS, _contraction, languages=("en",)),
    Perturbation("case", HARMLESS, _case),
    Perturbation("punctuation", HARMLESS, _punctuation),
)


def untried(contrasts: Sequence[Contrast]) -> list[str]:
    """The harmful kinds that are not among the contrasts: the language or words ruled them out."""
    tried = {contrast.phenomenon for contrast in contrasts}
    return [each.name for each in PERTURBATIONS if each.group == HARMFUL and each.name not in tried]


def perturb(text: str, references: Sequence[str], lang: str, seed: int) -> list[Contrast]:
    """A contrast for each perturbation that changes the text."""
    if not (text := " ".join(text.split())):
        return []
    contrasts = []
    for perturbation in PERTURBATIONS:
        if not perturbation.is_made_in(lang):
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
