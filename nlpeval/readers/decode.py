"""The one decoder: how a file was saved is not its text."""

import codecs
import re
from dataclasses import dataclass

from nlpeval.readers.source import Source
from nlpeval.results import Notice
from nlpeval.wording import numbered

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_CODE_PAGES = [
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp1257",
    "cp874",
    "cp932",
    "gb18030",
    "big5",
    "cp949",
    "euc_jp",
    "koi8_r",
    "iso8859_2",
    "mac_roman",
    "cp850",
]
_ODD_BREAKS = "\r\x0b\x0c\x85\u2028\u2029"


@dataclass(frozen=True)
class Text:
    """A file's text with LF line ends, and what was done to get it."""

    source: Source
    content: str
    notices: tuple[Notice, ...]

    def lines(self) -> list[str]:
        """Split on LF alone: other breaks would shift every later segment."""
        return self.content.removesuffix("\n").split("\n") if self.content else []

    def break_notices(self) -> list[Notice]:
        if not any(character in self.content for character in _ODD_BREAKS):
            return []
        odd = [i for i, line in enumerate(self.lines()) if re.search(f"[{_ODD_BREAKS}]", line)]
        message = (
            f"{self.source.name}, {numbered('line', odd)}: a character that some tools take for "
            "a line break (a lone CR, a form feed, U+2028) was read as a space."
        )
        return [Notice("odd-line-breaks", message)]


def decode(source: Source, data: bytes | None = None) -> Text:
    data = source.read() if data is None else data
    encoding = _encoding(source, data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise source.error(
            f"byte 0x{error.object[error.start]:02X} is not valid {error.encoding.upper()}. "
            "Mend that line, or save the file again as UTF-8.",
            data.count(b"\n", 0, error.start) + 1,
        ) from None
    if len(re.findall(r"[\x00-\x08]", text[:4096])) > 2 + len(text[:4096]) // 20:
        raise source.error("this is not a text file. Save it as UTF-8 text, CSV, JSON or xlsx.")
    changes = []
    if encoding == "utf-8-sig":
        changes.append("its byte-order mark was dropped")
    elif encoding != "utf-8":
        guess = "" if encoding.startswith("utf") else ", a guess; if accents look wrong, use UTF-8"
        changes.append(f"it was read as {encoding}{guess}")
    if "\r" in text:
        text = re.sub(r"\r{1,2}\n", "\n", text) if "\n" in text else text.replace("\r", "\n")
        changes.append("its line ends were read as LF")
    # Files joined with `cat` carry a mark at the start of each part.
    text = text.replace("\n\ufeff", "\n").lstrip("\ufeff")
    notice = Notice("decoded", f"{source.name}: {' and '.join(changes)}.")
    return Text(source, text, (notice,) if changes else ())


def _encoding(source: Source, data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    start = data[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if abs(even - odd) > 1 + len(start) // 16:
        return "utf-16-le" if odd > even else "utf-16-be"
    try:
        data.decode()
    except UnicodeDecodeError:
        return _legacy_encoding(data)
    return "utf-8"


def _legacy_encoding(data: bytes) -> str:
    """The likeliest code page, or UTF-8 when the file is that with a few bad bytes."""
    from charset_normalizer import from_bytes

    sample = b"\n".join(line for line in data[: 2**22].split(b"\n") if not line.isascii())
    as_utf8 = sample.decode(errors="replace")
    bad = as_utf8.count("\ufffd")
    if len(re.findall(r"[^\x00-\x7f\ufffd]", as_utf8)) >= bad:
        return "utf-8"
    if _reads_as_western(sample):
        return "cp1252"
    best = from_bytes(sample, cp_isolation=_CODE_PAGES, steps=20, chunk_size=2048).best()
    return best.encoding if best else "utf-8"


def _reads_as_western(sample: bytes) -> bool:
    """Whether Windows-1252 gives one western alphabet: detectors guess badly on short text."""
    text = sample.decode("cp1252", errors="replace").lower()
    alphabets = ("äöüßé", "àâæçéèêëîïôœùûü", "áéíñóúüªº", "áàâãçéêíóôõúªº", "àèéìòù", "åäæéöø")
    letters = re.findall(r"(?=[^\x00-\x7fµ²³½])[\w\ufffd]", text)
    fitting = max(sum(letter in alphabet for letter in letters) for alphabet in alphabets)
    symbol_in_word = re.search(r"[a-z][\x80-\x9f¡-¬®-³¶¸-¿ƒ†‡ˆ‰‹›˜™][a-z]", text)
    mostly_ascii = not re.search(r"[à-ÿ]{4}", text)
    return mostly_ascii and not symbol_in_word and fitting >= 0.97 * len(letters)
