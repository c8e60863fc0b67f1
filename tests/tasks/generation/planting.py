"""Plant errors of one known type in a text. Nothing here uses the code that finds errors."""

import random
import re
from collections import Counter

ENDINGS = {
    "en": [("", "s"), ("ed", "ing"), ("y", "ies")],
    "de": [("e", "en", "er", "es", "em"), ("ung", "ungen")],
    "cs": [("a", "y", "u", "ou"), ("ý", "á", "é", "ého", "ých"), ("í", "ího", "ích")],
}
SYNONYMS = (
    "big/large buy/purchase help/assist start/begin quickly/rapidly choose/select car/automobile "
    "almost/nearly maybe/perhaps show/display small/little answer/reply need/require try/attempt "
    "shop/store problem/trouble end/finish often/frequently keep/retain error/mistake allow/permit "
    "said/stated people/citizens get/obtain make/create use/employ money/cash happy/glad"
)
LETTERS = re.compile(r"[^\W\d_]+")


class Planter:
    """Each method edits one place in a text, or returns the text if it has no such place."""

    def __init__(self, texts, lang):
        self.random, self.lang = random.Random(0), lang
        self.running_words = [word for text in texts for word in text.split() if word.isalpha()]
        self.counts = Counter(self.running_words)
        pairs = [pair.split("/") for pair in SYNONYMS.split()]
        self.synonym = dict(pairs) | {b: a for a, b in pairs}

    def _substitute(self, pattern, text, change):
        edits = [(match, change(match[0])) for match in re.finditer(pattern, text)]
        if not (edits := [(match, new) for match, new in edits if new not in (None, match[0])]):
            return text
        match, new = self.random.choice(edits)
        return text[: match.start()] + new + text[match.end() :]

    def _splice(self, text, change):
        """Replace one to three words, with their punctuation, with `change(words, rest)`."""
        words, size = text.split(" "), self.random.randint(1, 3)
        if len(words) < 6:
            return text
        at = self.random.randrange(len(words) - size + 1)
        return " ".join(change(words[:at], words[at : at + size], words[at + size :]))

    def _any_words(self, count):
        return self.random.choices(self.running_words, k=count)

    def punctuation(self, text):
        others = {",": "", ".": "!", "?": "", "„": '"', "“": '"', '"': "”", "-": " ", " ": ", "}
        return self._substitute(r"[,.?](?!\w)|[„“\"-]|(?<=^\w{3}) ", text, others.get)

    def case(self, text):
        return self._substitute(LETTERS, text, lambda word: word[0].swapcase() + word[1:])

    def word_form(self, text):
        def inflect(word):
            forms = [
                word.removesuffix(old) + new
                for endings in ENDINGS[self.lang]
                for old in endings
                for new in endings
                if old != new and word.endswith(old) and len(word) - len(old) > 3
            ]
            return next((form for form in forms if form in self.counts), None)

        return self._substitute(LETTERS, text, inflect)

    def synonyms(self, text):
        return self._substitute(LETTERS, text, self.synonym.get)

    def word_order(self, text):
        def move(before, words, after):
            rest = before + after
            to = self.random.randint(0, len(rest))
            return rest[:to] + words + rest[to:]

        return self._splice(text, move)

    def repeated_words(self, text):
        times = self.random.randint(2, 3)
        return self._splice(text, lambda before, words, after: before + words * times + after)

    def numbers(self, text):
        return self._substitute(r"\d+", text, lambda n: str(int(n) + self.random.randint(1, 50)))

    def missing_words(self, text):
        return self._splice(text, lambda before, _, after: before + after)

    def extra_words(self, text):
        return self._splice(text, lambda a, words, b: a + self._any_words(len(words)) + words + b)

    def other_wording(self, text):
        return self._splice(text, lambda a, words, b: a + self._any_words(len(words)) + b)
