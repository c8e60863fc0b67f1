"""The one decoder: how a file was saved is not its text."""

import re
from dataclasses import dataclass

from nlpeval.core.notices import Notice, about, warning_about
from nlpeval.core.wording import numbered
from nlpeval.formats.encodings import encoding_of, looks_binary
from nlpeval.inputs.files.source import Source, check_shape

_ODD_BREAKS = "\r\x0b\x0c\x85\u2028\u2029"


@dataclass(frozen=True)
class Text:
    """A file's text with LF line ends, and what was done to get it."""

    source: Source
    content: str
    notices: tuple[Notice, ...]

    def lines(self) -> list[str]:
        """Split on LF alone: other breaks would shift every later segment."""
        check_shape(self.source.name, self.content.count("\n"))
        return self.content.removesuffix("\n").split("\n") if self.content else []

    def break_notices(self) -> list[Notice]:
        if not any(character in self.content for character in _ODD_BREAKS):
            return []
        odd = [i for i, line in enumerate(self.lines()) if re.search(f"[{_ODD_BREAKS}]", line)]
        message = (
            "a character that some tools take for a line break, such as a lone CR or U+2028, was "
            "read as a space."
        )
        return [about(self.source.name, "odd-line-breaks", message, evidence=numbered("line", odd))]


def decode(source: Source, data: bytes | None = None) -> Text:
    data = source.read() if data is None else data
    encoding = encoding_of(data)
    if looks_binary(data, encoding):
        raise source.error("this is not a text file. Save it as UTF-8 text, CSV, JSON or xlsx.")
    text = _decoded(source, data, encoding)
    changes = []
    if encoding == "utf-8-sig":
        changes.append("the byte-order mark was dropped")
    elif encoding != "utf-8":
        guess = "" if encoding.startswith("utf") else ", a guess; if accents look wrong, use UTF-8"
        changes.append(f"the text was read as {encoding}{guess}")
    if (with_lf := _with_lf(text)) != text:
        changes.append("line ends were read as LF")
    # Files joined with `cat` carry a mark at the start of each part.
    text = with_lf.replace("\n\ufeff", "\n").lstrip("\ufeff")
    notices = [about(source.name, "decoded", f"{' and '.join(changes)}.")] if changes else []
    if source.may_be_text:
        message = (
            "this word was read as the name of a file in the working folder. To say so, start it "
            "with “./”; to score it as text, put it in a table."
        )
        notices.append(warning_about(source.name, "word-as-file", message))
    return Text(source, text, tuple(notices))


def _decoded(source: Source, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, errors="replace")
        raise source.error(
            f"byte 0x{error.object[error.start]:02X} is not valid "
            f"{encoding.removesuffix('-sig').upper()}. Mend that line, or save the file again as "
            "UTF-8.",
            before.count("\n") + 1,
        ) from None


def _with_lf(text: str) -> str:
    """A lone CR ends a line only in a file that has no LF. CRLF, converted twice, is CRCRLF."""
    if "\n" not in text:
        return text.replace("\r", "\n")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n") if "\r" in text else text
