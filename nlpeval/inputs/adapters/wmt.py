"""Reading WMT's test sets and submissions, in XML or in the older SGML."""

import html
import re
from dataclasses import replace

from nlpeval.inputs.files.decode import DecodedText
from nlpeval.inputs.files.records import table_from_records
from nlpeval.inputs.tables.table import Table
from nlpeval.utils.wording import quoted

_ROLE_OF_TAG = {
    **dict.fromkeys(("src", "srcset"), "source"),
    **dict.fromkeys(("ref", "refset"), "reference"),
    **dict.fromkeys(("hyp", "tstset"), "candidate"),
    "supplemental": "supplemental",
}
# SGML is not well-formed XML, so tags are found by pattern. A segment ends at the next such tag.
_TAG = re.compile(rf"<(/?(?:doc|seg)|{'|'.join(_ROLE_OF_TAG)})\b([^<>]*)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_ROOT = re.compile(r"<(dataset|mteval|srcset|refset|tstset)\b", re.IGNORECASE)
_OWNERS = ("sysid", "refid", "system", "translator")
_FEATURES = ("domain", "genre", "origlang")


def read_wmt(text: DecodedText) -> Table | None:
    """Return a row for each segment, with its source, each reference and each output."""
    content = text.content
    if not re.match(r"\s*<", content) or not re.search(r"</seg\s*>", content, re.IGNORECASE):
        return None
    if (root := _ROOT.search(content)) and f"</{root[1]}" not in content:
        raise text.source.error(f"it is cut short: <{root[1]}> is never closed. Download it again.")
    rows: dict[str, dict[str, str]] = {}
    roles: dict[str, dict[str, None]] = {}
    document: dict[str, str] = {}
    role, owner, count, in_test_suites = "text", "", 0, set()
    _, *parts = _TAG.split(content)
    for tag, markup, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        tag, attributes = tag.lower(), _attributes(markup)
        if tag == "doc" or tag in _ROLE_OF_TAG:
            role, count = _ROLE_OF_TAG.get(tag, role), 0
            document = attributes if tag == "doc" else document
            owner = next(filter(None, map(attributes.get, _OWNERS)), owner if tag == "doc" else "")
        if tag != "seg" or role == "supplemental":
            continue
        count += 1
        features = _features(document)
        name = "/".join(filter(None, [features.get("document"), attributes.get("id", str(count))]))
        if "testsuite" in document:
            in_test_suites.add(name)
            continue
        row, column = rows.setdefault(name, {"id": name, **features}), _column(role, owner)
        if column in row:
            raise text.source.error(f"the segment {quoted(name)} occurs twice. Check each docid.")
        row[column] = _unescaped(body)
        roles.setdefault(role, {})[column] = None
    table = replace(
        table_from_records(text.source.name, list(rows.values())),
        format="XML" if content.lstrip().startswith("<?xml") else "SGML",
        roles={role: tuple(columns) for role, columns in roles.items() if role != "text"},
    )
    return table.counting_left_out(len(in_test_suites), "a test suite")


def _attributes(markup: str) -> dict[str, str]:
    return {name.lower(): "".join(values) for name, *values in _ATTRIBUTE.findall(markup)}


def _features(document: dict[str, str]) -> dict[str, str]:
    features = {name: document[name] for name in _FEATURES if name in document}
    name = document.get("docid") or document.get("id")
    return {**features, "document": name} if name else features


def _column(role: str, owner: str) -> str:
    if role == "candidate" and owner:
        return owner
    return f"{role} {owner}" if role == "reference" and owner else role


def _unescaped(body: str) -> str:
    """Decode complete entities only, since SGML may also have bare ampersands."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), body.replace("\n", " ").strip())
