"""Which encoding some bytes are in."""

import codecs
import io
import re
from itertools import islice

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# Detectors guess badly on short text, so common languages are first tried by their letters.
_ALPHABETS = {
    "cp1252": ["äöüßé", "àâæçéèêëîïôœùûü", "áéíñóúüªº", "áàâãçéêíóôõúªº", "àèéìòù", "åäæéöø"],
    "cp1250": ["áäčďéěíĺľňóôŕřšťúůýžöü", "ąćęłńóśźż", "áéíóöőúüű", "ăâîşţ", "čćđšž"],
    "cp1254": ["âçğıîöşüi"],
}
_FREQUENT = {  # A language's commonest characters, and their least share of those outside ASCII.
    "cp932": ("[ぁ-ヶ]", 0.2),
    "euc_jp": ("[ぁ-ヶ]", 0.2),
    "cp1251": ("[оеаинтср]", 0.4),
    "koi8_r": ("[оеаинтср]", 0.4),
    "gb18030": ("[，。的一是不了在人有我他这中大来上个们到说为以和您]", 0.08),
    "cp949": ("[가-힣]", 0.97),
}
_OTHERS = [
    "cp1253",
    "cp1255",
    "cp1256",
    "cp1257",
    "cp874",
    "big5",
    "iso8859_2",
    "mac_roman",
    "cp850",
]
_PUNCTUATION = "\xa0\xad‘’‚“”„–—…•«»€§©®°·´×"
_START = 4096


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    if utf16 := _unmarked_utf16(data[:_START]):
        return utf16
    return "utf-8" if _is_utf8(data) else _code_page(data)


def looks_binary(data: bytes, encoding: str) -> bool:
    start = data[:_START].decode(encoding, errors="replace")
    return len(re.findall(r"[\x00-\x08]", start)) > 2 + len(start) // 50


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _unmarked_utf16(start: bytes) -> str | None:
    """In UTF-16, a space or a line feed has a NUL beside it, on the side that gives the order."""
    as_utf8 = start.decode(errors="replace")
    controls = len(re.findall(r"[\x00-\x08]", as_utf8))
    has_stray_nul = "\ufffd" not in as_utf8[:-1] and 4 * controls < len(start)
    if b"\0" not in start or has_stray_nul:
        return None

    def merit(encoding: str) -> tuple[int, int]:
        text = start.decode(encoding, errors="replace")
        if "\ufffd" in text[:-1]:
            return 0, 0
        return text.count(" ") + text.count("\n"), len(re.findall("[!-~]", text))

    best = max("utf-16-le", "utf-16-be", key=merit)
    return best if 8 * sum(merit(best)) > start.count(b" ") + start.count(b"\n") else None


def _code_page(data: bytes) -> str:
    """The likeliest code page, or UTF-8 when the file is that with a few bad bytes."""
    lines = (line for line in io.BytesIO(data) if not line.isascii())
    sample = b"".join(islice(lines, 2000))[: 2**20]
    as_utf8 = sample.decode(errors="replace")
    if len(re.findall(r"[^\x00-\x7f\ufffd]", as_utf8)) >= as_utf8.count("\ufffd"):
        return "utf-8"
    for encoding, alphabets in _ALPHABETS.items():
        if _fits_an_alphabet(sample.decode(encoding, errors="replace"), alphabets):
            return encoding
    for encoding, (frequent, share) in _FREQUENT.items():
        text = sample.decode(encoding, errors="replace")
        is_whole = "\ufffd" not in text[:-1]  # The sample may end inside a character.
        if is_whole and len(re.findall(frequent, text)) >= share * len(_outside_ascii(text)):
            return encoding

    from charset_normalizer import from_bytes

    allowed = [*_ALPHABETS, *_FREQUENT, *_OTHERS]
    best = from_bytes(sample, cp_isolation=allowed, steps=20, chunk_size=2048).best()
    return best.encoding if best else "utf-8"


def _outside_ascii(text: str) -> list[str]:
    return re.findall(rf"[^\x00-\x7f{_PUNCTUATION}]", text)


def _fits_an_alphabet(text: str, alphabets: list[str]) -> bool:
    """Whether the text is in Latin letters, with the accents of one language."""
    # After a letter, most of these signs are more likely the letters of another code page.
    text = re.sub(r"(?<![^\W\d])[¡¿£¥µ±½]|[²™]", " ", text)
    accented = [character.lower()[0] for character in _outside_ascii(text)]
    # Another script, misread, gives long runs of accented letters and few beside a plain one.
    among_plain = re.findall(r"(?<=[A-Za-z])[^\x00-\x7f]|[^\x00-\x7f](?=[A-Za-z])|\b[à-ÿ]\b", text)
    fitting = max(sum(letter in alphabet for letter in accented) for alphabet in alphabets)
    return 2 * len(among_plain) >= len(accented) and fitting >= 0.97 * len(accented)
