"""Decoding a file's bytes as text."""

import re
from dataclasses import dataclass

import chardet

from nlpeval.core.notices import Notice, notice_about, warning_about
from nlpeval.inputs.files.source import Source, check_shape


@dataclass(frozen=True)
class DecodedText:
    """A file's text, with LF line ends."""

    source: Source
    content: str
    notices: tuple[Notice, ...]

    def lines(self) -> list[str]:
        """Split the text at LF only, since other line breaks such as U+2028 may be in a segment."""
        check_shape(self.source.name, self.content.count("\n"))
        return self.content.removesuffix("\n").split("\n") if self.content else []


def decode(source: Source, data: bytes) -> DecodedText:
    """Decode a file's bytes. A notice names any encoding other than UTF-8."""
    detected = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)
    encoding = detected["encoding"] or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise source.error("this is not a text file. Save it as UTF-8, or as xlsx.") from None
    notices = []
    if not data.isascii() and not encoding.lower().startswith("utf"):
        _refuse_damaged_utf8(source, data)
        statement = f"the text was read as {encoding}. If accents look wrong, save it as UTF-8."
        notices.append(notice_about(source.name, "decoded", statement))
    if source.may_be_text:
        statement = (
            "a file has this name, so the file's contents were scored. To score the name itself "
            "as text, put it in a file."
        )
        notices.append(warning_about(source.name, "word-as-file", statement))
    # A lone CR ends a line only in a file that has no LF. CRLF that is converted twice is CRCRLF.
    for line_end in ("\r\r\n", "\r\n") if "\n" in text else ("\r",):
        text = text.replace(line_end, "\n")
    # Files joined with `cat` have a byte-order mark at the start of each part.
    return DecodedText(source, text.replace("\n\ufeff", "\n").lstrip("\ufeff"), tuple(notices))


def _refuse_damaged_utf8(source: Source, data: bytes) -> None:
    """Raise an error for UTF-8 with a few bad bytes, which another encoding would garble."""
    text = data.decode(errors="replace")
    if len(re.findall(r"[^\x00-\x7f\ufffd]", text)) > text.count("\ufffd"):
        line = text.count("\n", 0, text.find("\ufffd")) + 1
        raise source.error("it has bytes that are not valid UTF-8. Fix that line.", line)
