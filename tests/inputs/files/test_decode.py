"""How a file was saved is not its text."""

import bz2
import codecs
import gzip
import lzma

import pytest

from nlpeval.core.notices import InputError
from nlpeval.inputs.files.decode import decode
from nlpeval.inputs.files.source import Source

TEXT = "le café ferme tôt\nпаром уходит\n我去图书馆\n"


def decoded(data):
    return decode(source := Source("a.txt", data), source.read())


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32")),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        *(TEXT.replace("\n", end).encode() for end in ("\r\n", "\r", "\r\r\n")),
        b"".join(line.encode("utf-8-sig") for line in TEXT.splitlines(keepends=True)),
    ],
    ids=["bom", "utf-16", "utf-32", "big-endian", "crlf", "cr", "crcrlf", "joined-with-cat"],
)
def test_marks_and_line_ends_are_undone(data):
    text = decoded(data)
    assert text.content == TEXT


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, bz2.compress, lambda data: bz2.compress(data, 1), lzma.compress]
)
def test_compression_is_told_from_the_bytes(pack):
    text = decoded(pack(TEXT.encode()))
    assert (text.content, text.notices) == (TEXT, ())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line", ["the ferry", "Привет", "我今天上午去图书馆", "きょうはさむい"])
def test_utf16_without_a_mark(line, encoding):
    assert decoded(f"{line}\n".encode(encoding)).lines() == [line]


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("cp1252", "Où est le café ? Ça coûte 5 €."),
        ("cp1252", "„Größe“ – für Bäume"),
        ("cp1252", "¿Qué año?"),
        ("cp1250", "Příliš těžký kůň"),
        ("cp1250", "Śnieg padał całą noc."),
        ("cp1254", "Bugün hava çok soğuk."),
        ("cp1251", "Паром уходит в полдень."),
        ("koi8_r", "Паром уходит в полдень."),
        ("cp1253", "Το πλοίο φεύγει το μεσημέρι."),
        ("shift_jis", "今日はとても寒いですね。"),
        ("euc_jp", "今日はとても寒いですね。"),
        ("gbk", "我今天上午去图书馆看书。"),
        ("cp949", "배는 정오에 항구를 떠난다."),
    ],
)
def test_one_line_in_a_legacy_code_page(encoding, line):
    text = decoded(f"{line}\n".encode(encoding))
    assert text.lines() == [line]
    assert [notice.code for notice in text.notices] == ["decoded"]


@pytest.mark.parametrize(
    ("pair", "encoding"),
    [("en-de", "cp1252"), ("en-cs", "cp1250"), ("en-zh", "gbk"), ("en-zh", "utf-16-le")],
)
def test_real_translations_saved_in_another_encoding(shared, pair, encoding):
    path = min((shared / "generation" / f"wmt22-{pair}").glob("*.ref.*"))
    data = path.read_text("utf-8").encode(encoding, errors="ignore")
    assert decoded(data).content == data.decode(encoding)


def test_a_stray_nul_does_not_make_utf16():
    assert decoded(b"the ferry\0\nat noon\n").lines() == ["the ferry\0", "at noon"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TEXT.encode() + b"bad \xff\n", "a.txt, line 4: .*UTF-8"),
        (b"\xef\xbb\xbfa\nb\xff", "a.txt"),
        (bytes(range(256)) * 4, "not a text file"),
        (gzip.compress(TEXT.encode())[:-9], "cannot be read"),
    ],
    ids=["bad-byte", "after-a-mark", "binary", "cut-short"],
)
def test_what_cannot_be_decoded_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        decoded(data)


@pytest.mark.parametrize(
    ("name", "message"), [("absent", "no such file"), ("a\0b", "no such file"), ("", "a folder")]
)
def test_a_path_that_is_not_a_file(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        Source.from_path(tmp_path / name).read()
