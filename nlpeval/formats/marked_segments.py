"""Segments that machine translation's tools wrap: WMT's SGML and XML, and fairseq's log."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from nlpeval.core.wording import quoted
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE, Role
from nlpeval.formats.decode import Text
from nlpeval.formats.table import Table
from nlpeval.inputs.files.source import check_shape

_TAG = re.compile(r"<(doc|src|ref|hyp|srcset|refset|tstset|seg)\b([^<>]*)>", re.IGNORECASE)
_SEGMENT_END = re.compile(r"</seg\s*>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_ROLE_OF_TAG = {
    **dict.fromkeys(("src", "srcset"), SOURCE),
    **dict.fromkeys(("ref", "refset"), REFERENCE),
    **dict.fromkeys(("hyp", "tstset"), CANDIDATE),
}
_DOCUMENT_FEATURES = ("domain", "genre", "origlang")

_LOG_LINE = re.compile(r"([A-Z])-(\d+)\t(.*)")
_LOG_SCORE = re.compile(r"-?(?:[\d.]+(?:e-?\d+)?|inf|nan)(?:\t|\Z)")
_ROLE_OF_LETTER = {"S": SOURCE, "T": REFERENCE, "H": CANDIDATE, "D": CANDIDATE}


@dataclass
class _Segments:
    """Texts by column and id, in the order in which they are met."""

    lines: dict[str, int] = field(default_factory=dict)  # Where each id first stands.
    texts: dict[str, dict[str, str]] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)  # By column.

    def add(self, name: str, line: int, column: str, text: str, role: Role | None = None) -> None:
        self.lines.setdefault(name, line)
        self.texts.setdefault(column, {})[name] = text
        if role:
            self.roles[column] = role

    def has(self, name: str, column: str) -> bool:
        return name in self.texts.get(column, ())

    def table(self, text: Text, file_format: str) -> Table:
        check_shape(text.source.name, len(self.lines), len(self.texts))
        columns = {
            column: [by_id.get(name, "") for name in self.lines]
            for column, by_id in self.texts.items()
        }
        table = Table(
            name=text.source.name,
            columns={ID.name: list(self.lines), **columns},
            lines=list(self.lines.values()),
            notices=text.notices,
            format=file_format,
        )
        for role in dict.fromkeys(self.roles.values()):
            table = table.using(role, *(name for name, its in self.roles.items() if its is role))
        return table


def read_marked_segments(text: Text) -> Table | None:
    """`None` for any other text."""
    return _from_tags(text) or _from_log(text)


def _from_tags(text: Text) -> Table | None:
    content = text.content
    if not re.match(r"\s*<", content) or not _SEGMENT_END.search(content):
        return None
    segments, in_test_suites = _Segments(), set()
    role, owner = None, ""
    document: Mapping[str, str] = {}
    line, position = 1, 0
    while tag := _TAG.search(content, position):
        line += content.count("\n", position, tag.start())
        name, attributes, position = tag[1].lower(), _attributes(tag[2]), tag.end()
        if name != "seg":
            role = _ROLE_OF_TAG.get(name, role)
            document = attributes if name == "doc" else document
            owner = _owner(attributes) or (owner if name == "doc" else "")
            continue
        end = tag if tag[2].endswith("/") else _SEGMENT_END.search(content, position)
        if end is None:
            raise text.source.error("a <seg> is never closed. Save the whole file again.", line)
        body, position = content[position : end.start()], end.end()
        column = _column(role, owner)
        number = attributes.get("id") or str(len(segments.texts.get(column, ())) + 1)
        segment = "/".join(filter(None, [_document_id(document), number]))
        if "testsuite" in document:
            in_test_suites.add(segment)
        elif segments.has(segment, column):
            problem = f"the segment {quoted(segment)} stands twice. Give each <doc> its own docid."
            raise text.source.error(problem, line)
        else:
            segments.add(segment, line, column, _unescaped(body), role)
            for feature, value in _features(document).items():
                segments.add(segment, line, feature, value)
        line += body.count("\n")
    if not segments.lines:
        return None
    table = segments.table(text, "XML" if content.lstrip().startswith("<?xml") else "SGML")
    return table.leaving_out(len(in_test_suites), "a test suite") if in_test_suites else table


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): "".join(values) for name, *values in _ATTRIBUTE.findall(text)}


def _owner(attributes: Mapping[str, str]) -> str:
    """The system or the translator."""
    names = ("sysid", "refid", "system", "translator")
    return next(filter(None, map(attributes.get, names)), "")


def _column(role: Role | None, owner: str) -> str:
    if role is None:
        return "text"
    if role is SOURCE or not owner:
        return role.name
    return owner if role is CANDIDATE else f"{role.name} {owner}"


def _document_id(document: Mapping[str, str]) -> str:
    return document.get("docid") or document.get("id", "")


def _features(document: Mapping[str, str]) -> dict[str, str]:
    features = {name: document[name] for name in _DOCUMENT_FEATURES if name in document}
    return {**features, "document": docid} if (docid := _document_id(document)) else features


def _unescaped(body: str) -> str:
    """SGML has bare ampersands too, so only whole entities are read."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), body.replace("\n", " ").strip())


def _from_log(text: Text) -> Table | None:
    if not re.search(r"(?m)^[STHD]-\d+\t", text.content[:100_000]):
        return None
    entries = [
        (line, match[1], match[2], match[3])
        for line, content in enumerate(text.lines(), 1)
        if (match := _LOG_LINE.fullmatch(content))
    ]
    letters = {letter for _, letter, _, _ in entries}
    is_whole_log = {"S", "H"} <= letters
    if not is_whole_log and len(entries) < sum(map(bool, text.lines())):
        return None
    unused = "H" if "D" in letters else ""  # D is the same output, detokenised.
    segments = _Segments()
    for line, letter, number, rest in entries:
        role = _ROLE_OF_LETTER.get(letter)
        if role and letter != unused and not segments.has(number, role.name):  # The best is first.
            score = _LOG_SCORE.match(rest) if role is CANDIDATE else None
            segments.add(number, line, role.name, rest[score.end() :] if score else rest, role)
    return segments.table(text, "fairseq's log") if segments.lines else None
