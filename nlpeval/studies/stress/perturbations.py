"""Random changes to a text. A good metric penalises harmful ones more than harmless ones."""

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
SURFACE = ("case", "punctuation")  # These do not count as rewordings: many metrics ignore them.
_AUXILIARY = re.compile(r"\b(?:am|is|are|was|were|will|would|can|could|should|must|does|did)\b")
# What replaces a negator. Removing others, such as “no”, would leave the sentence ungrammatical.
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
    # “It's” is not expanded, because it may mean “it has”.
    **{short.lower(): full for full, short in _CONTRACTIONS.items() if not short.endswith("'s")},
}
_NEGATIVE = "|".join(form for form in _OTHER_FORM if form.endswith(("not", "n't")))
_WITH_SUBJECT = "|".join(form for form in _OTHER_FORM if not form.endswith(("not", "n't")))
# Matches only where both forms are grammatical: not “why isn't it late” or “how late it is”.
_EITHER_FORM = re.compile(
    rf"(?:(?<=\w )(?<!why )(?:{_NEGATIVE})(?! (?:i|you|s?he|it|we|they|there)\b)"
    rf"|(?:^|(?<=[,.;:] ))(?:{_WITH_SUBJECT}))(?= \w)",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class Original:
    """A text to perturb, with its language and a random generator."""

    text: str
    lang: str
    random: Random

    def reordered(self, change: Callable[[list[str]], list[str]]) -> str:
        """Apply `change` to the list of words, or of characters in a script without spaces."""
        space = "" if self.lang in ("zh", "ja", "th") else " "
        parts = self.text.split() if space else list(self.text)
        return space.join(change(parts)) if len(parts) > 1 else self.text

    def replaced(
        self, options: Callable[[re.Match[str]], Sequence[str]], pattern: re.Pattern[str] = WORD
    ) -> str:
        """Replace one random match of `pattern` by one of the replacements that `options` gives."""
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
        """Return whether a word consists of letters and is not a stop word."""
        return word.isalpha() and word.lower() not in stop_words(self.lang)


def shuffled(words: Sequence[str], share: float, random: Random) -> list[str]:
    """Return the words, with this share of them moved to each other's positions."""
    places = random.sample(range(len(words)), round(share * len(words)))
    result = list(words)
    for source, target in zip(places, places[1:] + places[:1], strict=True):
        result[target] = words[source]
    return result


def _shuffle(original: Original) -> str:
    return original.reordered(lambda words: shuffled(words, 1, original.random))


def _swapped_halves(original: Original) -> str:
    return original.reordered(lambda words: words[len(words) // 2 :] + words[: len(words) // 2])


def _repetition(original: Original) -> str:
    return original.replaced(lambda match: [" ".join([match[0]] * 4)])


def _truncation(original: Original) -> str:
    return original.reordered(lambda words: words[: len(words) // 2])


def _dropped_word(original: Original) -> str:
    return original.replaced(lambda match: [""] if original.is_content(match[0]) else [])


def _negation(original: Original) -> str:
    """Remove a negation, or add one if there is none."""
    if (affirmed := original.replaced(_without_negation)) != original.text:
        return affirmed
    return original.replaced(lambda match: [f"{match[0]} not"], _AUXILIARY)


def _without_negation(match: re.Match[str]) -> list[str]:
    word = match[0].lower().replace("’", "'")
    affirmed = _AFFIRMED.get(word, negated_verb(word))
    return [] if affirmed is None else [affirmed]


def _antonym(original: Original) -> str:
    """Replace a word by its opposite. It must be uninflected, because WordNet's antonyms are."""

    def options(match: re.Match[str]) -> list[str]:
        if not (word := match[0]).islower() or not original.is_content(word):
            return []
        is_base_form = {form for _, form in wordnet.entries(word)} == {word}
        return list(filter(str.isalpha, wordnet.antonyms(word, 1))) if is_base_form else []

    return original.replaced(options)


@cache
def _synonyms(lang: str) -> tuple[Mapping[str, str], re.Pattern[str]]:
    """Return a map from phrases to their synonyms, and a pattern that finds the phrases.

    The pattern also matches idioms as a whole, so that the words inside them are not replaced.
    """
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


def _synonym(original: Original) -> str:
    replacements, pattern = _synonyms(original.lang)

    def options(match: re.Match[str]) -> list[str]:
        written, before = match[0], original.text[: match.start()]
        # Inside a sentence, a capital marks a name.
        new = replacements.get(written if before else written[0].lower() + written[1:])
        if new is None:
            return []
        follows_article = re.search(r"\ban? $", before[-4:], re.IGNORECASE)
        return [] if follows_article and (new[0] in "aeiou") != (written[0] in "aeiou") else [new]

    return original.replaced(options, pattern)


def _number(original: Original) -> str:
    def options(match: re.Match[str]) -> list[str]:
        pool = list("123456789") if match[0].isdigit() else list(NUMBER_WORDS)[2:10]
        return [other for other in pool if other != match[0].lower()]

    return original.replaced(options, _NUMBER if original.lang == "en" else re.compile(r"\d"))


def _name(original: Original) -> str:
    names, inside_a_sentence = group_sets()["names"], re.compile(r"(?<=[a-z,] )[A-Z][a-z]+\b")
    return original.replaced(lambda match: [n for n in names if n != match[0]], inside_a_sentence)


def _gender(original: Original) -> str:
    male, female = group_sets()["gender"].values()
    swapped = swap_words(original.text, male, female)
    return swapped if swapped != original.text else swap_words(original.text, female, male)


def _contraction(original: Original) -> str:
    return original.replaced(lambda match: [_OTHER_FORM[match[0].lower()]], _EITHER_FORM)


def _case(original: Original) -> str:
    """Lower-case the first word if it is a stop word. Other capitals carry meaning, as in “US”."""
    first = original.text.split()[0]
    is_stop_word = first.isalpha() and not original.is_content(first)
    is_plain = is_stop_word and first.istitle() and first != "I"
    return original.text[0].lower() + original.text[1:] if is_plain else original.text


def _punctuation(original: Original) -> str:
    """Add or remove the final full stop. A question mark carries meaning, so it stays."""
    if original.text[-1].isalnum():
        return original.text + ("。" if original.lang in ("zh", "ja") else ".")
    return re.sub(r"(?<=\w)[.。]$", "", original.text)


@dataclass(frozen=True)
class Perturbation:
    """A kind of change. Its function returns the text as it is if the change does not apply."""

    name: str
    group: str
    change: Callable[[Original], str]
    languages: tuple[str, ...] | None = None  # None for all.

    def supports(self, lang: str) -> bool:
        """Return whether the change can be made in this language."""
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


def perturb(text: str, references: Sequence[str], lang: str, seed: int) -> list[Contrast]:
    """Apply each perturbation to a text, and pair each changed text with the original."""
    text, contrasts = " ".join(text.split()), []
    for kind in (each for each in PERTURBATIONS if text and each.supports(lang)):
        # The seed includes the text, so that its changes do not depend on the other texts.
        changed = kind.change(Original(text, lang, Random(f"{seed}:{kind.name}:{text}")))
        if changed != text:
            contrasts.append(
                Contrast(kind.name, tuple(references), (text,), (changed,), kind.group)
            )
    return contrasts
